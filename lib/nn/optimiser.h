/* The state that training keeps for one network. nn/update.h defines a step. */
#ifndef GGSD_NN_OPTIMISER_H
#define GGSD_NN_OPTIMISER_H

#include "nn/weights.h"

/* The parameter buffers that make up the state. */
typedef enum { NN_VALUES, NN_AVERAGE, NN_FIRST_MOMENT, NN_SECOND_MOMENT, NN_STATE_PARTS } nn_part;

typedef struct {
    nn_weights weights;
    nn_weights average; /* pack it before running it */
    float *moments[2];
    float *gradients;
    void *scratch;
    float *host;  /* where layers are spectrally normalised after a step, if any is */
    float *taken; /* on the host, if it is open to it: each lane's gradient, and then zeros */
} nn_optimiser;

/* nn_optimiser_clear is safe after a failure, and on a zeroed struct. */
ggsd_status nn_optimiser_init(nn_optimiser *optimiser, nn_device *device, const nn_layout *layout,
                              const float *values);
void nn_optimiser_clear(nn_optimiser *optimiser);

/* Where a lane's backward passes add up their gradient. */
float *nn_optimiser_gradient(const nn_optimiser *optimiser, size_t lane);

/* For a gradient that is to be changed on the host before a step. Once the optimiser is open to it:
 * take each lane's, on the device lane that made it; sum them; change the sum; and return it. */
ggsd_status nn_optimiser_open_to_host(nn_optimiser *optimiser);
ggsd_status nn_optimiser_take_gradient(const nn_optimiser *optimiser, size_t lane,
                                       size_t device_lane);
ggsd_status nn_optimiser_sum_taken(nn_optimiser *optimiser, thread_pool *pool, float **sum);
ggsd_status nn_optimiser_return_gradient(const nn_optimiser *optimiser);

/* Takes step number `step`, counting from 1. If the gradient's norm comes back not finite, the
 * gradient was dropped. */
ggsd_status nn_optimiser_step(nn_optimiser *optimiser, thread_pool *pool, uint64_t step, float rate,
                              float decay, float averaging, float *gradient_norm);

/* Forgets all steps, and starts again from these values. */
ggsd_status nn_optimiser_restart(nn_optimiser *optimiser, const float *values);

/* To and from the host. */
ggsd_status nn_optimiser_read(const nn_optimiser *optimiser, nn_part part, float *host);
ggsd_status nn_optimiser_write(nn_optimiser *optimiser, nn_part part, const float *host);

#endif
