#include "predictor/steer.h"

#include "nn/shape.h"

/* The feature of unlike degrees, about, if they are a matter of chance. */
#define USUAL_UNEVENNESS 0.8

/* Few pairs of most graphs would be bridges, so it takes more to move their count as far. */
#define BRIDGE_WEIGHT 3

void predictor_steer(const nn_layout *layout, float *weights, usual_edge usual, steering by) {
    float centre[NN_SHAPE_PAIR];
    nn_shape_counts((float)usual.triangles, (float)usual.squares, (float)usual.degree,
                    (float)usual.degree, centre);
    const double change[NN_SHAPE_PAIR + 1] = {
        [NN_PAIR_TRIANGLES] = by.of[STEER_TRIANGLES],
        [NN_PAIR_SQUARES] = by.of[STEER_SQUARES],
        [NN_PAIR_DEGREES] = by.of[STEER_HUBS],
        [NN_PAIR_UNEVENNESS] = by.of[STEER_UNEVEN],
        [NN_PAIR_BRIDGE] = BRIDGE_WEIGHT * by.of[STEER_BRIDGES],
        [NN_PAIR_APART] = BRIDGE_WEIGHT * by.of[STEER_BRIDGES],
        [NN_SHAPE_PAIR] = by.of[STEER_ALL] - by.of[STEER_TRIANGLES] * centre[NN_PAIR_TRIANGLES] -
                          by.of[STEER_SQUARES] * centre[NN_PAIR_SQUARES] -
                          by.of[STEER_HUBS] * centre[NN_PAIR_DEGREES] -
                          by.of[STEER_UNEVEN] * USUAL_UNEVENNESS};
    /* The features are the layer's last inputs, and the biases follow. */
    const nn_layer *last = &layout->layers[layout->layer_count - 1];
    const size_t stride = (size_t)nn_stride(last->outputs);
    float *rows = weights + last->offset + (size_t)(last->inputs - NN_SHAPE_PAIR) * stride;
    for (size_t row = 0; row <= NN_SHAPE_PAIR; row++)
        rows[row * stride] += (float)change[row];
}
