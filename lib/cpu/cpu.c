#include "cpu/cpu.h"

#include "core/memory.h"
#include "cpu/bands.h"

#include <stdio.h>
#include <string.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* About what keeps a lane's activations in its second-level cache. */
enum { BATCH_ROWS = 64 };

typedef struct {
    nn_device device;
    const cpu_table *table;
} cpu_device;

typedef struct {
    const char *name;
    const cpu_table *table;
} variant;

static variant find_variant(size_t index) {
    variant found[5] = {0};
    size_t count = 0;
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512vl");
    if (avx512 && __builtin_cpu_supports("avx512bf16"))
        found[count++] = (variant){"avx512bf16", &cpu_table_avx512bf16};
    if (avx512)
        found[count++] = (variant){"avx512", &cpu_table_avx512};
    if (avx2)
        found[count++] = (variant){"avx2", &cpu_table_avx2};
#endif
    found[count++] = (variant){"portable", &cpu_table_portable};
    return found[MIN(index, count)];
}

const char *cpu_variant(size_t index) { return find_variant(index).name; }

/* x86 cores can take a hundred times longer over denormal numbers, which small gradients reach. */
static unsigned flush_denormals(void) {
#ifdef __x86_64__
    enum { NEAREST_MASKED_FLUSHING = 0x9fc0 };
    const unsigned mode = _mm_getcsr();
    _mm_setcsr(NEAREST_MASKED_FLUSHING);
    return mode;
#else
    return 0;
#endif
}

static void restore_denormals(unsigned mode) {
#ifdef __x86_64__
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}

static const cpu_table *table_of(const nn_device *device) {
    return ((const cpu_device *)device)->table;
}

static ggsd_status allocate(nn_device *device, size_t bytes, void **memory) {
    (void)device;
    *memory = memory_new_aligned(bytes, 1);
    return *memory ? GGSD_OK
                   : FAIL(GGSD_ERROR_MEMORY, "out of memory: %zu MB are needed", (bytes >> 20) + 1);
}

static void release(nn_device *device, void *memory) {
    (void)device;
    free(memory);
}

static ggsd_status copy(nn_device *device, size_t lane, nn_transfer transfer) {
    (void)device, (void)lane;
    for (size_t r = 0; r < transfer.rows; r++)
        memcpy((char *)transfer.to + r * transfer.to_pitch,
               (const char *)transfer.from + r * transfer.from_pitch, transfer.bytes);
    return GGSD_OK;
}

static size_t scratch_bytes(const nn_device *device, const nn_call *call, const nn_batch *batch) {
    return (BAND_SCRATCH_FLOATS + table_of(device)->scratch_floats(call, batch)) * sizeof(float);
}

static ggsd_status run(nn_device *device, size_t lane, const nn_context *context,
                       const nn_call *calls, size_t count) {
    (void)lane;
    const unsigned mode = flush_denormals();
    for (size_t c = 0; c < count;)
        c += run_in_bands(table_of(device), context, calls + c, count - c);
    restore_denormals(mode);
    return GGSD_OK;
}

static size_t packed_bytes(const nn_device *device, const nn_layout *layout) {
    (void)device;
    return (CPU_PACKED_FLOATS * layout->floats + NN_ALIGN) * sizeof(float);
}

static ggsd_status pack(nn_device *device, const nn_layout *layout, const float *values,
                        void *packed) {
    for (size_t l = 0; l < layout->layer_count; l++)
        table_of(device)->pack(&layout->layers[l], values, packed);
    return GGSD_OK;
}

/* The scratch memory of an update is a squared norm for each layer, then a part for each lane. */
static size_t norm_floats(const nn_layout *layout) {
    return (size_t)nn_stride((int)layout->layer_count);
}

static size_t lane_floats(const nn_device *device, const nn_layout *layout) {
    size_t most = 0;
    for (size_t l = 0; l < layout->layer_count; l++) {
        const size_t floats = table_of(device)->update_floats(&layout->layers[l]);
        most = MAX(most, floats);
    }
    return most;
}

static size_t update_bytes(const nn_device *device, const nn_layout *layout) {
    return (norm_floats(layout) + device->lanes * lane_floats(device, layout)) * sizeof(float);
}

typedef struct {
    const nn_device *device;
    const nn_update *update;
    size_t lane_floats;
    float clip;
} update_job;

static ggsd_status sum_layer(void *context, size_t layer, size_t thread) {
    (void)thread;
    const update_job *job = context;
    const nn_update *update = job->update;
    const unsigned mode = flush_denormals();
    ((float *)update->scratch)[layer] =
        table_of(job->device)
            ->sum_gradients(update, &update->layout->layers[layer], job->device->lanes);
    restore_denormals(mode);
    return GGSD_OK;
}

static ggsd_status update_layer(void *context, size_t layer, size_t thread) {
    const update_job *job = context;
    const nn_update *update = job->update;
    float *scratch =
        (float *)update->scratch + norm_floats(update->layout) + thread * job->lane_floats;
    const unsigned mode = flush_denormals();
    table_of(job->device)->update(update, &update->layout->layers[layer], job->clip, scratch);
    restore_denormals(mode);
    return GGSD_OK;
}

/* The pool has at most as many threads as the device has lanes. */
static ggsd_status take_step(nn_device *device, thread_pool *pool, const nn_update *update,
                             float *gradient_norm) {
    const nn_layout *layout = update->layout;
    update_job job = {device, update, lane_floats(device, layout), 1.0F};
    TRY(pool_run(pool, layout->layer_count, sum_layer, &job));
    float square = 0;
    for (size_t l = 0; l < layout->layer_count; l++)
        square += ((const float *)update->scratch)[l];
    *gradient_norm = sqrtf(square);
    if (!isfinite(square)) {
        memset(update->gradients, 0, layout->floats * sizeof(float));
        return GGSD_OK;
    }
    job.clip = nn_clip_scale(*gradient_norm);
    return pool_run(pool, layout->layer_count, update_layer, &job);
}

static void close_device(nn_device *device) { free(device); }

ggsd_status cpu_open(const char *name, size_t lanes, nn_device **device) {
    variant chosen = find_variant(0);
    for (size_t index = 1; name && chosen.name && strcmp(name, chosen.name) != 0; index++)
        chosen = find_variant(index);
    if (!chosen.name)
        return FAIL(GGSD_ERROR_DEVICE,
                    "this CPU can't run '%s' kernels; its best are '%s', of avx512bf16, avx512, "
                    "avx2 and portable",
                    name, cpu_variant(0));
    cpu_device *cpu = NEW(cpu_device, 1);
    if (!cpu)
        return FAIL_MEMORY();
    cpu->table = chosen.table;
    cpu->device = (nn_device){.lanes = lanes,
                              .batch_rows = BATCH_ROWS,
                              .allocate = allocate,
                              .release = release,
                              .write = copy,
                              .read = copy,
                              .scratch_bytes = scratch_bytes,
                              .run = run,
                              .packed_bytes = packed_bytes,
                              .pack = pack,
                              .update_bytes = update_bytes,
                              .update = take_step,
                              .close = close_device};
    (void)snprintf(cpu->device.name, sizeof cpu->device.name, "cpu:%s", chosen.name);
    *device = &cpu->device;
    return GGSD_OK;
}
