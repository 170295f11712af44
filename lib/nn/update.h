/* One optimiser step, as a back end sees it: Muon on hidden weights, AdamW on the rest, and a
 * moving average of the result.
 *
 * The gradients of all lanes are summed in order, and zeroed. If the sum's norm is not finite
 * nothing else changes. Otherwise it is scaled down to a norm of at most NN_CLIP_NORM, and
 *  - a hidden layer's weights, without its biases, take nn_muon_direction, divide it by its
 * Frobenius norm + 1e-7, apply X <- a X + b X X'X + c X (X'X)^2 NN_MUON_STEPS times, and move by
 * nn_muon_step;
 *  - all else moves by nn_adam_step;
 *  - average += averaging * (values - average), and `packed` is made again. */
#ifndef GGSD_NN_UPDATE_H
#define GGSD_NN_UPDATE_H

#include "nn/ops.h"

#include <math.h>

enum { NN_MUON_STEPS = 5 };
#define NN_MUON_A 3.4445F
#define NN_MUON_B (-4.7750F)
#define NN_MUON_C 2.0315F
#define NN_MUON_MOMENTUM 0.95F
#define NN_ADAM_BETA1 0.9F
#define NN_ADAM_BETA2 0.99F
#define NN_CLIP_NORM 1.0F

/* A network's parameters. */
typedef struct {
    nn_layer *layers;
    size_t layer_count;
    size_t floats; /* the length of a parameter buffer */
} nn_layout;

typedef struct {
    float rate, decay, averaging;
    float first_correction, second_correction; /* Adam's 1 / (1 - beta^step) */
} nn_rates;

/* All buffers are the device's. */
typedef struct {
    const nn_layout *layout;
    nn_rates rates;
    float *values, *average, *first_moment, *second_moment;
    void *packed;
    float *gradients; /* one buffer after another for the device's lanes */
    void *scratch;
} nn_update;

PORTABLE float nn_clip_scale(float norm) {
    return norm > NN_CLIP_NORM ? NN_CLIP_NORM / norm : 1.0F;
}

/* Nesterov momentum. */
PORTABLE float nn_muon_direction(float gradient, float *momentum) {
    *momentum = NN_MUON_MOMENTUM * *momentum + gradient;
    return gradient + NN_MUON_MOMENTUM * *momentum;
}

/* Gives an orthogonalised update the typical size of an AdamW one, so that both share a rate. */
PORTABLE float nn_muon_scale(const nn_layer *layer) {
    return 0.2F * sqrtf((float)(layer->inputs > layer->outputs ? layer->inputs : layer->outputs));
}

PORTABLE float nn_muon_step(nn_rates rates, float value, float scaled_direction) {
    return value - rates.rate * (rates.decay * value + scaled_direction);
}

PORTABLE float nn_adam_step(nn_rates rates, float value, float gradient, float *first,
                            float *second) {
    *first += (1.0F - NN_ADAM_BETA1) * (gradient - *first);
    *second += (1.0F - NN_ADAM_BETA2) * (gradient * gradient - *second);
    const float direction =
        *first * rates.first_correction / (sqrtf(*second * rates.second_correction) + 1e-8F);
    return value - rates.rate * (rates.decay * value + direction);
}

#endif
