#include "nn/spectral_norm.h"

#include "core/memory.h"

#include <string.h>

enum { POWER_STEPS = 24 };

size_t nn_spectral_norm_scratch(const nn_layout *layout) {
    size_t floats = 0;
    for (const nn_layer *layer = layout->layers; layer < layout->layers + layout->layer_count;
         layer++)
        if (layer->normalised)
            floats = MAX(floats, 2 * (size_t)layer->outputs);
    return floats;
}

static float dot(const float *a, const float *b, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The power method on W'W. It always starts afresh, so a checkpoint needs nothing of it. */
static float largest_singular_value(const nn_layer *layer, const float *weights, float *scratch) {
    const int cols = layer->outputs;
    float *unit = scratch, *next = scratch + cols, square = 0;
    for (int c = 0; c < cols; c++)
        unit[c] = 1.0F / sqrtf((float)cols);
    for (int step = 0; step < POWER_STEPS; step++) {
        memset(next, 0, (size_t)cols * sizeof(float));
        for (int r = 0; r < layer->inputs; r++) {
            const float *row = weights + (size_t)r * nn_stride(cols), along = dot(row, unit, cols);
            for (int c = 0; c < cols; c++)
                next[c] += along * row[c];
        }
        square = sqrtf(dot(next, next, cols));
        for (int c = 0; square > 0 && c < cols; c++)
            unit[c] = next[c] / square;
    }
    return sqrtf(square);
}

void nn_spectral_norm(const nn_layout *layout, float *values, float *scratch) {
    for (const nn_layer *layer = layout->layers; layer < layout->layers + layout->layer_count;
         layer++) {
        float *weights = values + layer->offset;
        const float norm = layer->normalised ? largest_singular_value(layer, weights, scratch) : 0;
        for (size_t i = 0; norm > 0 && i < (size_t)layer->inputs * nn_stride(layer->outputs); i++)
            weights[i] /= norm;
    }
}
