/* The module's entry point, and nn_device on top of the lanes. */
#include "gpu.h"
#include "model/module.h"

#include <cuda.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* More lanes let more cores prepare batches, but make every launch smaller. */
enum { MOST_LANES = 8, ROWS_A_MULTIPROCESSOR = 2048, OLDEST_MAJOR = 8 };

typedef struct {
    nn_device device;
    CUcontext context;
    __typeof__(cuCtxPushCurrent) *push;
    __typeof__(cuCtxPopCurrent) *pop;
    cudaStream_t zeroing;
    pthread_mutex_t capture_lock;
    gpu_lane lanes[MOST_LANES];
} gpu_device;

/* Messages belong in libggsd's thread-local buffer, which it doesn't export. */
static _Atomic(module_report_fn) report;

void set_last_error(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report("%s", message);
}

static gpu_device *gpu_of(nn_device *device) { return (gpu_device *)device; }

static ggsd_status driver_status(CUresult result, const char *call) {
    if (result == CUDA_SUCCESS)
        return GGSD_OK;
    if (result == CUDA_ERROR_OUT_OF_MEMORY)
        return FAIL(GGSD_ERROR_MEMORY, "out of GPU memory in %s", call);
    return FAIL(GGSD_ERROR_DEVICE, "%s failed with CUDA driver error %d", call, result);
}

/* Pushing and popping leaves the thread's own device or context as it was. Going back with
 * cudaSetDevice would create a context on a GPU that nobody asked for. */
static ggsd_status enter(gpu_device *gpu) {
    return driver_status(gpu->push(gpu->context), "cuCtxPushCurrent");
}

static ggsd_status leave(gpu_device *gpu, ggsd_status status) {
    CUcontext ours = NULL;
    (void)gpu->pop(&ours);
    return status;
}

static ggsd_status wait_for_lanes(gpu_device *gpu) {
    ggsd_status status = GGSD_OK;
    pthread_mutex_lock(&gpu->capture_lock);
    for (size_t lane = 0; lane < gpu->device.lanes && status == GGSD_OK; lane++)
        status = CUDA(cudaStreamSynchronize, gpu->lanes[lane].stream);
    pthread_mutex_unlock(&gpu->capture_lock);
    return status;
}

/* cudaFree may wait for the whole device, which must not happen during a capture. */
static void free_memory(gpu_device *gpu, void *memory) {
    pthread_mutex_lock(&gpu->capture_lock);
    (void)cudaFree(memory);
    pthread_mutex_unlock(&gpu->capture_lock);
}

static ggsd_status zero(gpu_device *gpu, void *memory, size_t bytes) {
    TRY(CUDA(cudaMemsetAsync, memory, 0, bytes, gpu->zeroing));
    return CUDA(cudaStreamSynchronize, gpu->zeroing);
}

/* Large blocks leave room for what CUDA allocates by itself during a run, where running out could
 * no longer be mended by a smaller batch. */
static ggsd_status take_memory(size_t bytes, void **block) {
    enum { LARGE = 1 << 20, HEADROOM = 256 << 20 };
    size_t available = SIZE_MAX, total = 0;
    if (bytes >= LARGE)
        TRY(CUDA(cudaMemGetInfo, &available, &total));
    if (available < HEADROOM || bytes > available - HEADROOM)
        return FAIL(GGSD_ERROR_MEMORY,
                    "out of GPU memory: %zu MB and a reserve of %d are needed, and %zu are free",
                    bytes >> 20, HEADROOM >> 20, available >> 20);
    return CUDA(cudaMalloc, block, bytes);
}

static ggsd_status allocate(nn_device *device, size_t bytes, void **memory) {
    gpu_device *gpu = gpu_of(device);
    void *block = *memory = NULL;
    bytes = MAX(bytes, 1);
    TRY(enter(gpu));
    ggsd_status status = take_memory(bytes, &block);
    if (status == GGSD_OK && (status = zero(gpu, block, bytes)) != GGSD_OK)
        free_memory(gpu, block);
    if (status == GGSD_OK)
        *memory = block;
    return leave(gpu, status);
}

static void release(nn_device *device, void *memory) {
    gpu_device *gpu = gpu_of(device);
    if (!memory || enter(gpu) != GGSD_OK)
        return;
    (void)wait_for_lanes(gpu);
    free_memory(gpu, memory);
    leave(gpu, GGSD_OK);
}

static ggsd_status write_rows(nn_device *device, size_t lane, nn_transfer transfer) {
    gpu_device *gpu = gpu_of(device);
    TRY(enter(gpu));
    return leave(gpu, lane_write(&gpu->lanes[lane], transfer));
}

static ggsd_status read_rows(nn_device *device, size_t lane, nn_transfer transfer) {
    gpu_device *gpu = gpu_of(device);
    TRY(enter(gpu));
    return leave(gpu, lane_read(&gpu->lanes[lane], transfer));
}

static size_t scratch_bytes(const nn_device *device, const nn_call *call, const nn_batch *batch) {
    (void)device;
    return ops_scratch_bytes(call, batch);
}

static ggsd_status run(nn_device *device, size_t lane, const nn_context *context,
                       const nn_call *calls, size_t count) {
    gpu_device *gpu = gpu_of(device);
    TRY(enter(gpu));
    return leave(gpu, ops_run(&gpu->lanes[lane], context, calls, count));
}

static size_t packed_bytes(const nn_device *device, const nn_layout *layout) {
    (void)device;
    return update_packed_bytes(layout);
}

static ggsd_status pack(nn_device *device, const nn_layout *layout, const float *values,
                        void *packed) {
    gpu_device *gpu = gpu_of(device);
    TRY(enter(gpu));
    ggsd_status status = wait_for_lanes(gpu);
    if (status == GGSD_OK)
        status = update_pack(&gpu->lanes[0], layout, values, packed);
    return leave(gpu, status == GGSD_OK ? wait_for_lanes(gpu) : status);
}

static size_t update_bytes(const nn_device *device, const nn_layout *layout) {
    (void)device;
    return update_scratch_bytes(layout);
}

static ggsd_status take_step(nn_device *device, thread_pool *pool, const nn_update *update,
                             float *gradient_norm) {
    (void)pool;
    gpu_device *gpu = gpu_of(device);
    TRY(enter(gpu));
    ggsd_status status = wait_for_lanes(gpu);
    if (status == GGSD_OK)
        status = update_run(&gpu->lanes[0], update, device->lanes, gradient_norm);
    return leave(gpu, status);
}

/* The primary context stays, as it does for any user of the CUDA runtime. */
static void close_device(nn_device *device) {
    gpu_device *gpu = gpu_of(device);
    if (gpu->context && enter(gpu) == GGSD_OK) {
        for (size_t lane = 0; lane < device->lanes; lane++)
            lane_clear(&gpu->lanes[lane]);
        if (gpu->zeroing)
            (void)cudaStreamDestroy(gpu->zeroing);
        leave(gpu, GGSD_OK);
    }
    pthread_mutex_destroy(&gpu->capture_lock);
    free(gpu);
}

static ggsd_status find_gpu(int index, struct cudaDeviceProp *properties) {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    const ggsd_status status = gpu_status(error, "cudaGetDeviceCount");
    if (error == cudaErrorInsufficientDriver)
        return FAIL(GGSD_ERROR_DEVICE, "the NVIDIA driver is too old for CUDA %d.%d",
                    CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    if (error == cudaErrorNoDevice)
        return FAIL(GGSD_ERROR_DEVICE, "the NVIDIA driver finds no GPU");
    TRY(status);
    if (index >= count)
        return FAIL(GGSD_ERROR_DEVICE, "there is no GPU number %d: the NVIDIA driver finds %d",
                    index, count);
    TRY(CUDA(cudaGetDeviceProperties, properties, index));
    if (properties->major < OLDEST_MAJOR)
        return FAIL(GGSD_ERROR_DEVICE, "%s has compute capability %d.%d, and %d.0 is needed",
                    properties->name, properties->major, properties->minor, OLDEST_MAJOR);
    return GGSD_OK;
}

/* Through the runtime, so that building needs no driver to link against. */
static ggsd_status driver_function(const char *name, void *function) {
    enum { ABI_VERSION = 12000 };
    enum cudaDriverEntryPointQueryResult found = cudaDriverEntryPointSymbolNotFound;
    TRY(CUDA(cudaGetDriverEntryPointByVersion, name, function, ABI_VERSION, cudaEnableDefault,
             &found));
    return found == cudaDriverEntryPointSuccess
               ? GGSD_OK
               : FAIL(GGSD_ERROR_DEVICE, "the NVIDIA driver lacks %s", name);
}

static ggsd_status find_context(gpu_device *gpu, int index) {
    __typeof__(cuDeviceGet) *get = NULL;
    __typeof__(cuDevicePrimaryCtxRetain) *retain = NULL;
    TRY(driver_function("cuDeviceGet", &get));
    TRY(driver_function("cuDevicePrimaryCtxRetain", &retain));
    TRY(driver_function("cuCtxPushCurrent", &gpu->push));
    TRY(driver_function("cuCtxPopCurrent", &gpu->pop));
    CUdevice handle = 0;
    TRY(driver_status(get(&handle, index), "cuDeviceGet"));
    return driver_status(retain(&gpu->context, handle), "cuDevicePrimaryCtxRetain");
}

static ggsd_status start(gpu_device *gpu, int index) {
    TRY(find_context(gpu, index));
    TRY(enter(gpu));
    ggsd_status status = CUDA(cudaStreamCreateWithFlags, &gpu->zeroing, cudaStreamNonBlocking);
    for (size_t lane = 0; lane < gpu->device.lanes && status == GGSD_OK; lane++)
        status = lane_init(&gpu->lanes[lane], &gpu->capture_lock);
    return leave(gpu, status);
}

GGSD_API module_open_fn ggsd_cuda_open;

ggsd_status ggsd_cuda_open(module_report_fn set_error, const char *version, uint64_t contract,
                           int index, size_t threads, nn_device **device) {
    report = set_error;
    if (strcmp(version, GGSD_VERSION) != 0 || contract != MODULE_CONTRACT)
        return FAIL(GGSD_ERROR_DEVICE, "%s (%s) was not built with this libggsd (%s)", MODULE_FILE,
                    GGSD_VERSION, version);
    struct cudaDeviceProp properties;
    TRY(find_gpu(index, &properties));
    gpu_device *gpu = NEW(gpu_device, 1);
    if (!gpu)
        return FAIL_MEMORY();
    gpu->capture_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    gpu->device =
        (nn_device){.lanes = MIN(threads, MOST_LANES),
                    .batch_rows = (size_t)properties.multiProcessorCount * ROWS_A_MULTIPROCESSOR,
                    .allocate = allocate,
                    .release = release,
                    .write = write_rows,
                    .read = read_rows,
                    .scratch_bytes = scratch_bytes,
                    .run = run,
                    .packed_bytes = packed_bytes,
                    .pack = pack,
                    .update_bytes = update_bytes,
                    .update = take_step,
                    .close = close_device};
    (void)snprintf(gpu->device.name, sizeof gpu->device.name, "cuda:%d (%.70s)", index,
                   properties.name);
    const ggsd_status status = start(gpu, index);
    if (status == GGSD_OK)
        *device = &gpu->device;
    else
        close_device(&gpu->device);
    return status;
}
