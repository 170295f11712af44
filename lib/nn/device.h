/* A back end, opened. Work runs in lanes: each has its own memory, does its calls in order, and is
 * driven by one host thread at a time. */
#ifndef GGSD_NN_DEVICE_H
#define GGSD_NN_DEVICE_H

#include "core/pool.h"
#include "nn/update.h"

typedef struct nn_device nn_device;

/* `rows` runs of `bytes` each, a pitch apart. */
typedef struct {
    void *to;
    const void *from;
    size_t bytes, rows, to_pitch, from_pitch;
} nn_transfer;

struct nn_device {
    char name[96];
    size_t lanes;
    size_t batch_rows; /* how many rows a lane should be given at once */

    /* Zeroed and 64-byte aligned. */
    ggsd_status (*allocate)(nn_device *device, size_t bytes, void **memory);
    void (*release)(nn_device *device, void *memory);
    /* The host's memory may be reused as soon as these return. */
    ggsd_status (*write)(nn_device *device, size_t lane, nn_transfer transfer);
    ggsd_status (*read)(nn_device *device, size_t lane, nn_transfer transfer);

    /* Of `batch`, only the row counts, most_nodes and tokens are read. */
    size_t (*scratch_bytes)(const nn_device *device, const nn_call *call, const nn_batch *batch);
    ggsd_status (*run)(nn_device *device, size_t lane, const nn_context *context,
                       const nn_call *calls, size_t count);

    /* These two wait for all lanes, and every lane's later work sees their results. */
    size_t (*packed_bytes)(const nn_device *device, const nn_layout *layout);
    ggsd_status (*pack)(nn_device *device, const nn_layout *layout, const float *values,
                        void *packed);
    size_t (*update_bytes)(const nn_device *device, const nn_layout *layout);
    ggsd_status (*update)(nn_device *device, thread_pool *pool, const nn_update *update,
                          float *gradient_norm);

    void (*close)(nn_device *device);
};

static inline nn_transfer nn_flat_transfer(void *to, const void *from, size_t bytes) {
    const nn_transfer transfer = {to, from, bytes, 1, bytes, bytes};
    return transfer;
}

#endif
