/* The back end's own kernels, each as a loop over its launch's threads. */
#include "inside.h"

static struct {
    unsigned threads, block;
    bool reversed;
} running;

#define KERNEL_ENTRY(name, size)                                                                   \
    gpu_kernel name;                                                                               \
    void name(gpu_arguments arguments) {                                                           \
        RULE(running.block == (size));                                                             \
        if (stand_in.skipped_kernel == __COUNTER__ + 1)                                            \
            return;                                                                                \
        for (unsigned t = 0; t < running.threads; t++)                                             \
            name##_thread(&arguments, running.reversed ? running.threads - 1 - t : t);             \
    }

#include "kernels/all.h"

int stand_in_kernels(void) { return __COUNTER__; }

typedef struct {
    gpu_kernel *kernel;
    unsigned threads, block;
    gpu_arguments arguments;
} launch;

static void run_launch(const void *arguments) {
    const launch *l = arguments;
    running.threads = l->threads;
    running.block = l->block;
    running.reversed = !running.reversed;
    l->kernel(l->arguments);
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args,
                             size_t sharedMem, cudaStream_t stream) {
    CALL;
    _Static_assert(sizeof(gpu_arguments) <= 4096, "CUDA's limit on a kernel's parameters");
    RULE(gridDim.x > 0 && gridDim.x <= INT32_MAX && gridDim.y == 1 && gridDim.z == 1);
    RULE(blockDim.y == 1 && blockDim.z == 1 && !sharedMem);
    if (must_fail())
        return failure(cudaErrorLaunchOutOfResources);
    const launch l = {(gpu_kernel *)func, gridDim.x * blockDim.x, blockDim.x,
                      *(gpu_arguments *)args[0]};
    enqueue(stream, run_launch, &l, sizeof l);
    stand_in.launches++;
    return cudaSuccess;
}
