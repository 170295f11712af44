/* One optimiser step on seeded numbers, which can be taken on any device. */
#ifndef GGSD_CHECK_STEP_H
#define GGSD_CHECK_STEP_H

#include "nn/optimiser.h"

enum { CHECK_STEP_LAYERS = 5, CHECK_STEP_NUMBER = 3 };
#define CHECK_STEP_RATE 0.5F
#define CHECK_STEP_DECAY 0.1F
#define CHECK_STEP_AVERAGING 0.25F

/* All on the host. A step points into itself, so it can't be moved. */
typedef struct {
    nn_layer layers[CHECK_STEP_LAYERS];
    nn_layout layout;
    size_t lanes;
    float *state[NN_STATE_PARTS];
    float *gradients; /* one buffer after another for the lanes */
    float norm;
} check_step;

/* The gradient's norm is several times `size`. check_step_clear is safe after a failure, and on a
 * zeroed struct. */
ggsd_status check_step_init(check_step *step, size_t lanes, float size);
void check_step_clear(check_step *step);

/* Replaces the state and the gradients with what the device leaves. It has `lanes` lanes. */
ggsd_status check_step_run(check_step *step, nn_device *device);

/* As check_trial_compare. */
ggsd_status check_step_compare(const check_step *got, const check_step *wanted, float coarse);

#endif
