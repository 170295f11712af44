/* A network's parameters on a device, ready to run. */
#ifndef GGSD_NN_WEIGHTS_H
#define GGSD_NN_WEIGHTS_H

#include "nn/device.h"

typedef struct {
    nn_device *device;
    const nn_layout *layout;
    float *values;
    void *packed;
} nn_weights;

/* Fills a zeroed host buffer with the values that training starts from. */
void nn_layout_randomise(const nn_layout *layout, uint64_t key, float *values);

/* The parameters, not counting padding. */
size_t nn_layout_parameters(const nn_layout *layout);

/* `values` is a host buffer. nn_weights_clear is safe after a failure, and on a zeroed struct. */
ggsd_status nn_weights_init(nn_weights *weights, nn_device *device, const nn_layout *layout,
                            const float *values);
ggsd_status nn_weights_set(nn_weights *weights, const float *values);
void nn_weights_clear(nn_weights *weights);

/* Brings `packed` up to date with `values`. */
ggsd_status nn_weights_pack(nn_weights *weights);

#endif
