#include "nn/optimiser.h"

#include "core/memory.h"
#include "nn/spectral_norm.h"

static size_t buffer_bytes(const nn_optimiser *optimiser) {
    return optimiser->weights.layout->floats * sizeof(float);
}

ggsd_status nn_optimiser_init(nn_optimiser *optimiser, nn_device *device, const nn_layout *layout,
                              const float *values) {
    *optimiser = (nn_optimiser){0};
    const size_t scratch = nn_spectral_norm_scratch(layout);
    if (scratch && !(optimiser->host = NEW(float, layout->floats + scratch)))
        return FAIL_MEMORY();
    TRY(nn_weights_init(&optimiser->weights, device, layout, values));
    TRY(nn_weights_init(&optimiser->average, device, layout, values));
    const size_t bytes = buffer_bytes(optimiser);
    TRY(device->allocate(device, bytes, (void **)&optimiser->moments[0]));
    TRY(device->allocate(device, bytes, (void **)&optimiser->moments[1]));
    TRY(device->allocate(device, device->lanes * bytes, (void **)&optimiser->gradients));
    return device->allocate(device, device->update_bytes(device, layout), &optimiser->scratch);
}

void nn_optimiser_clear(nn_optimiser *optimiser) {
    nn_device *device = optimiser->weights.device;
    if (device) {
        device->release(device, optimiser->moments[0]);
        device->release(device, optimiser->moments[1]);
        device->release(device, optimiser->gradients);
        device->release(device, optimiser->scratch);
    }
    free(optimiser->host);
    free(optimiser->taken);
    nn_weights_clear(&optimiser->weights);
    nn_weights_clear(&optimiser->average);
    *optimiser = (nn_optimiser){0};
}

float *nn_optimiser_gradient(const nn_optimiser *optimiser, size_t lane) {
    return optimiser->gradients + lane * optimiser->weights.layout->floats;
}

ggsd_status nn_optimiser_open_to_host(nn_optimiser *optimiser) {
    optimiser->taken = memory_new(optimiser->weights.device->lanes + 1, buffer_bytes(optimiser));
    return optimiser->taken ? GGSD_OK : FAIL_MEMORY();
}

static float *taken_from(const nn_optimiser *optimiser, size_t lane) {
    return optimiser->taken + lane * optimiser->weights.layout->floats;
}

ggsd_status nn_optimiser_take_gradient(const nn_optimiser *optimiser, size_t lane,
                                       size_t device_lane) {
    nn_device *device = optimiser->weights.device;
    float *gradient = nn_optimiser_gradient(optimiser, lane);
    const size_t bytes = buffer_bytes(optimiser);
    TRY(device->read(device, device_lane,
                     nn_flat_transfer(taken_from(optimiser, lane), gradient, bytes)));
    /* The first lane's will be overwritten by the sum. */
    return lane ? device->write(
                      device, device_lane,
                      nn_flat_transfer(gradient, taken_from(optimiser, device->lanes), bytes))
                : GGSD_OK;
}

enum { SUM_SLICE = 4096 };

static ggsd_status sum_slice(void *context, size_t slice, size_t thread) {
    (void)thread;
    const nn_optimiser *optimiser = context;
    const size_t end = MIN((slice + 1) * SUM_SLICE, optimiser->weights.layout->floats);
    float *restrict sum = optimiser->taken;
    for (size_t lane = 1; lane < optimiser->weights.device->lanes; lane++) {
        const float *restrict part = taken_from(optimiser, lane);
        for (size_t i = slice * SUM_SLICE; i < end; i++)
            sum[i] += part[i];
    }
    return GGSD_OK;
}

ggsd_status nn_optimiser_sum_taken(nn_optimiser *optimiser, thread_pool *pool, float **sum) {
    *sum = optimiser->taken;
    return pool_run(pool, optimiser->weights.layout->floats / SUM_SLICE + 1, sum_slice, optimiser);
}

ggsd_status nn_optimiser_return_gradient(const nn_optimiser *optimiser) {
    nn_device *device = optimiser->weights.device;
    return device->write(
        device, 0,
        nn_flat_transfer(optimiser->gradients, optimiser->taken, buffer_bytes(optimiser)));
}

static ggsd_status normalise(nn_optimiser *optimiser) {
    const nn_layout *layout = optimiser->weights.layout;
    TRY(nn_optimiser_read(optimiser, NN_VALUES, optimiser->host));
    nn_spectral_norm(layout, optimiser->host, optimiser->host + layout->floats);
    return nn_optimiser_write(optimiser, NN_VALUES, optimiser->host);
}

ggsd_status nn_optimiser_step(nn_optimiser *optimiser, thread_pool *pool, uint64_t step, float rate,
                              float decay, float averaging, float *gradient_norm) {
    const nn_update update = {.layout = optimiser->weights.layout,
                              .rates = {rate, decay, averaging,
                                        (float)(1 / (1 - pow(NN_ADAM_BETA1, (double)step))),
                                        (float)(1 / (1 - pow(NN_ADAM_BETA2, (double)step)))},
                              .values = optimiser->weights.values,
                              .average = optimiser->average.values,
                              .first_moment = optimiser->moments[0],
                              .second_moment = optimiser->moments[1],
                              .packed = optimiser->weights.packed,
                              .gradients = optimiser->gradients,
                              .scratch = optimiser->scratch};
    nn_device *device = optimiser->weights.device;
    TRY(device->update(device, pool, &update, gradient_norm));
    return optimiser->host ? normalise(optimiser) : GGSD_OK;
}

static float *buffer_of(const nn_optimiser *optimiser, nn_part part) {
    float *const buffers[NN_STATE_PARTS] = {optimiser->weights.values, optimiser->average.values,
                                            optimiser->moments[0], optimiser->moments[1]};
    return buffers[part];
}

ggsd_status nn_optimiser_read(const nn_optimiser *optimiser, nn_part part, float *host) {
    nn_device *device = optimiser->weights.device;
    return device->read(
        device, 0, nn_flat_transfer(host, buffer_of(optimiser, part), buffer_bytes(optimiser)));
}

ggsd_status nn_optimiser_write(nn_optimiser *optimiser, nn_part part, const float *host) {
    nn_device *device = optimiser->weights.device;
    TRY(device->write(device, 0,
                      nn_flat_transfer(buffer_of(optimiser, part), host, buffer_bytes(optimiser))));
    return part == NN_VALUES ? nn_weights_pack(&optimiser->weights) : GGSD_OK;
}

ggsd_status nn_optimiser_restart(nn_optimiser *optimiser, const float *values) {
    float *zeros = NEW(float, optimiser->weights.layout->floats);
    ggsd_status status = zeros ? GGSD_OK : FAIL_MEMORY();
    /* The values come last, as packing them waits for all that was written before. */
    for (int part = NN_STATE_PARTS - 1; part >= 0 && status == GGSD_OK; part--)
        status = nn_optimiser_write(optimiser, (nn_part)part, part <= NN_AVERAGE ? values : zeros);
    free(zeros);
    return status;
}
