/* The only file that nvcc compiles. The rest is C, and launches these by their addresses. */
#define KERNEL_ENTRY(name)                                                                         \
    extern "C" __global__ void __launch_bounds__(GPU_BLOCK)                                        \
        name(const __grid_constant__ gpu_arguments arguments) {                                    \
        name##_thread(&arguments, threadIdx.x + GPU_BLOCK * blockIdx.x);                           \
    }

#include "kernels/all.h"
