/* The CUDA back end's parts. All of these need the device's context to be current. */
#ifndef GGSD_CUDA_GPU_H
#define GGSD_CUDA_GPU_H

#include "core/memory.h"
#include "kernels/kernel.h"
#include "nn/device.h"

#include <cublasLt.h>
#include <cuda_runtime_api.h>
#include <pthread.h>

/* NVIDIA recommends this much workspace for cuBLAS on Hopper. cuDNN shares it. */
enum { WORKSPACE_BYTES = 32 << 20, STAGING_BYTES = 4 << 20, GPU_ALIGN = 256 };

typedef struct gpu_norms gpu_norms;
typedef struct gpu_replays gpu_replays;

typedef struct {
    cudaStream_t stream;
    cublasLtHandle_t blas;
    void *workspace;
    char *staging; /* pinned host memory, which the GPU can address */
    size_t staged; /* the bytes of it that queued work may still use */
    gpu_norms *norms;
    gpu_replays *replays;
    /* The device's. A stream that is being captured must not be waited for. */
    pthread_mutex_t *capture_lock;
} gpu_lane;

static inline size_t gpu_aligned(size_t bytes) {
    return (bytes + GPU_ALIGN - 1) / GPU_ALIGN * GPU_ALIGN;
}

/* lane.c */

ggsd_status gpu_status(cudaError_t error, const char *call);
#define CUDA(function, ...) gpu_status(function(__VA_ARGS__), #function)

/* lane_clear is safe after a failure, and on a zeroed struct. */
ggsd_status lane_init(gpu_lane *lane, pthread_mutex_t *capture_lock);
void lane_clear(gpu_lane *lane);

ggsd_status lane_launch(gpu_lane *lane, gpu_kernel *kernel, const gpu_arguments *arguments);
ggsd_status lane_write(gpu_lane *lane, nn_transfer transfer);
ggsd_status lane_read(gpu_lane *lane, nn_transfer transfer);

/* replay.c */

/* Queues work on the lane, and never waits for it. */
typedef ggsd_status (*gpu_work)(gpu_lane *lane, const void *subject);

/* Work is known by a key, which must cover every address and size that it passes to the GPU. */
typedef struct {
    uint64_t *words;
    size_t count, capacity;
    ggsd_status status;
} gpu_key;

ggsd_status replays_new(gpu_replays **replays);
void replays_free(gpu_replays *replays);

/* The lane's key, emptied. */
gpu_key *replay_key(gpu_lane *lane);
void key_add(gpu_key *key, const uint64_t *words, size_t count);
#define KEY_ADD(key, ...)                                                                          \
    key_add(key, (const uint64_t[]){__VA_ARGS__},                                                  \
            sizeof(const uint64_t[]){__VA_ARGS__} / sizeof(uint64_t))

/* Does the work: directly when the lane's key is new, and from then on as one CUDA graph. */
ggsd_status replay(gpu_lane *lane, gpu_work work, const void *subject);

/* product.c */

/* Row-major, as it is stored. */
typedef struct {
    const void *data;
    int stride;
    bool transposed;
} gpu_operand;

/* to [rows, cols] = alpha a b + beta addend, summed in f32. Addresses and rows are aligned to 16
 * bytes. The `count` matrices of a batch lie one after another. */
typedef struct {
    int rows, cols, depth, count;
    cudaDataType type; /* of a and b; the rest are f32 */
    gpu_operand a, b;
    float alpha, beta;
    const float *addend; /* may be `to`, or NULL for none */
    float *to;
    int stride; /* of both */
} gpu_product;

ggsd_status blas_status(cublasStatus_t status, const char *call);
ggsd_status multiply(gpu_lane *lane, const gpu_product *product);

/* norm.c */

ggsd_status norms_new(gpu_norms **norms);
void norms_free(gpu_norms *norms);

/* NORM without a film, by cuDNN. `done` is false if it has no engine for the shape. A shape must
 * first be met outside a capture. */
ggsd_status normalise(gpu_lane *lane, const float *x, float *y, int rows, int cols, bool *done);

/* ops.c */

size_t ops_scratch_bytes(const nn_call *call, const nn_batch *batch);
ggsd_status ops_run(gpu_lane *lane, const nn_context *context, const nn_call *calls, size_t count);

/* linear.c */

size_t linear_scratch_bytes(const nn_call *call, const nn_batch *batch);
ggsd_status linear_run(gpu_lane *lane, const nn_context *context, const nn_call *call, op_job job);

/* update.c */

size_t update_packed_bytes(const nn_layout *layout);
ggsd_status update_pack(gpu_lane *lane, const nn_layout *layout, const float *values, void *packed);
size_t update_scratch_bytes(const nn_layout *layout);
/* Waits for the step to end. */
ggsd_status update_run(gpu_lane *lane, const nn_update *update, size_t lanes, float *gradient_norm);

/* A thread for each of `cols` places in each row of `x`. The count of rows is read on the GPU, so
 * one recording serves all batches with the same span. */
static inline ggsd_status launch_over(gpu_lane *lane, gpu_kernel *kernel, const op_job *job,
                                      const nn_tensor *x, int cols) {
    const nn_batch *batch = &job->batch;
    const gpu_grid grid = {(unsigned)nn_span(batch->rows[x->domain]), (unsigned)cols,
                           batch->first[x->domain] + batch->rows[NN_GRAPHS], false};
    return lane_launch(lane, kernel, &(gpu_arguments){grid, {.op = *job}});
}

/* The same with `cols` threads for each `tile` rows. The kernel skips the rows past the last. */
static inline ggsd_status launch_tiles(gpu_lane *lane, gpu_kernel *kernel, const op_job *job,
                                       const nn_tensor *x, int tile, int cols, bool wide) {
    const int tiles = (nn_span(job->batch.rows[x->domain]) + tile - 1) / tile;
    const gpu_grid grid = {(unsigned)tiles, (unsigned)cols, NULL, wide};
    return lane_launch(lane, kernel, &(gpu_arguments){grid, {.op = *job}});
}

#endif
