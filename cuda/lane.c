/* A stream, and copies to and from it. */
#include "gpu.h"
#include "kernels/rows.h"

#include <string.h>

ggsd_status gpu_status(cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return GGSD_OK;
    (void)cudaGetLastError(); /* or the host would find our error after a call of its own */
    if (error == cudaErrorMemoryAllocation)
        return FAIL(GGSD_ERROR_MEMORY, "out of GPU memory in %s", call);
    return FAIL(GGSD_ERROR_DEVICE, "%s failed: %s", call, cudaGetErrorString(error));
}

ggsd_status lane_init(gpu_lane *lane, pthread_mutex_t *capture_lock) {
    *lane = (gpu_lane){.capture_lock = capture_lock};
    TRY(CUDA(cudaStreamCreateWithFlags, &lane->stream, cudaStreamNonBlocking));
    TRY(CUDA(cudaMalloc, &lane->workspace, WORKSPACE_BYTES));
    TRY(CUDA(cudaHostAlloc, (void **)&lane->staging, STAGING_BYTES, cudaHostAllocMapped));
    TRY(blas_status(cublasLtCreate(&lane->blas), "cublasLtCreate"));
    TRY(norms_new(&lane->norms));
    return replays_new(&lane->replays);
}

void lane_clear(gpu_lane *lane) {
    if (lane->stream)
        (void)cudaStreamSynchronize(lane->stream);
    replays_free(lane->replays);
    norms_free(lane->norms);
    if (lane->blas)
        (void)cublasLtDestroy(lane->blas);
    if (lane->staging)
        (void)cudaFreeHost(lane->staging);
    if (lane->workspace)
        (void)cudaFree(lane->workspace);
    if (lane->stream)
        (void)cudaStreamDestroy(lane->stream);
    *lane = (gpu_lane){0};
}

ggsd_status lane_launch(gpu_lane *lane, gpu_kernel *kernel, const gpu_arguments *arguments) {
    const uint64_t threads = (uint64_t)arguments->grid.rows * arguments->grid.cols;
    if (threads > INT32_MAX)
        return FAIL(GGSD_ERROR_LIMIT, "a batch of graphs is too large for the GPU");
    if (!threads)
        return GGSD_OK;
    const dim3 block = {arguments->grid.wide ? GPU_WIDE_BLOCK : GPU_BLOCK, 1, 1};
    const dim3 grid = {(unsigned)((threads + block.x - 1) / block.x), 1, 1};
    void *parameters[] = {(void *)arguments};
    return CUDA(cudaLaunchKernel, (const void *)kernel, grid, block, parameters, 0, lane->stream);
}

static ggsd_status finish(gpu_lane *lane) {
    TRY(CUDA(cudaStreamSynchronize, lane->stream));
    lane->staged = 0;
    return GGSD_OK;
}

static bool is_flat(nn_transfer t) {
    return t.rows == 1 || (t.to_pitch == t.bytes && t.from_pitch == t.bytes);
}

static void copy_on_host(nn_transfer t) {
    if (is_flat(t))
        memcpy(t.to, t.from, t.rows * t.bytes);
    else
        for (size_t r = 0; r < t.rows; r++)
            memcpy((char *)t.to + r * t.to_pitch, (const char *)t.from + r * t.from_pitch, t.bytes);
}

/* Copy engines are slow over short rows, so a kernel moves those across the bus. */
static ggsd_status copy_on_stream(gpu_lane *lane, nn_transfer t) {
    if (is_flat(t))
        return CUDA(cudaMemcpyAsync, t.to, t.from, t.rows * t.bytes, cudaMemcpyDefault,
                    lane->stream);
    const size_t size = sizeof(float);
    const rows_job job = {t.to, t.from, t.to_pitch / size, t.from_pitch / size, 0};
    const gpu_grid grid = {(unsigned)t.rows, (unsigned)(t.bytes / size), NULL, false};
    return lane_launch(lane, copy_rows, &(gpu_arguments){grid, {.rows = job}});
}

static ggsd_status copy_through_staging(gpu_lane *lane, nn_transfer t, bool to_device) {
    if (is_flat(t))
        t = (nn_transfer){t.to, t.from, 1, t.rows * t.bytes, 1, 1};
    else if ((t.bytes | t.to_pitch | t.from_pitch) % sizeof(float) || t.bytes > STAGING_BYTES)
        return FAIL(GGSD_ERROR_LIMIT, "rows of %zu bytes can't be copied to the GPU", t.bytes);
    for (size_t first = 0, rows = 0; t.bytes && first < t.rows; first += rows) {
        rows = MIN(t.rows - first, STAGING_BYTES / t.bytes);
        if (lane->staged + rows * t.bytes > STAGING_BYTES)
            TRY(finish(lane));
        char *staging = lane->staging + lane->staged;
        lane->staged += gpu_aligned(rows * t.bytes);
        const nn_transfer in = {staging, (const char *)t.from + first * t.from_pitch,
                                t.bytes, rows,
                                t.bytes, t.from_pitch};
        const nn_transfer out = {
            (char *)t.to + first * t.to_pitch, staging, t.bytes, rows, t.to_pitch, t.bytes};
        if (to_device) {
            copy_on_host(in);
            TRY(copy_on_stream(lane, out));
        } else {
            TRY(copy_on_stream(lane, in));
            TRY(finish(lane));
            copy_on_host(out);
        }
    }
    return GGSD_OK;
}

ggsd_status lane_write(gpu_lane *lane, nn_transfer transfer) {
    return copy_through_staging(lane, transfer, true);
}

ggsd_status lane_read(gpu_lane *lane, nn_transfer transfer) {
    return copy_through_staging(lane, transfer, false);
}
