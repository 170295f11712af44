/* The only file that nvcc compiles. The rest is C, and launches these by their addresses. */
#define KERNEL_ENTRY(name, block)                                                                  \
    extern "C" __global__ void __launch_bounds__(block)                                            \
        name(const __grid_constant__ gpu_arguments arguments) {                                    \
        name##_thread(&arguments, threadIdx.x + blockDim.x * blockIdx.x);                          \
    }

#include "kernels/all.h"
