/* The optimiser step of nn/update.h, one layer at a time. */
#ifndef GGSD_CPU_UPDATE_H
#define GGSD_CPU_UPDATE_H

#include "cpu/kernels/linear.h"

static float sum_gradients(const nn_update *update, const nn_layer *layer, size_t lanes) {
    float *gradient = update->gradients + layer->offset;
    const size_t floats = layer_floats(layer), apart = update->layout->floats;
    vec square = {0};
    for (size_t i = 0; i < floats; i += LANES) {
        vec sum = load(gradient + i);
        for (size_t lane = 1; lane < lanes; lane++) {
            sum += load(gradient + lane * apart + i);
            store(gradient + lane * apart + i, (vec){0});
        }
        store(gradient + i, sum);
        square += sum * sum;
    }
    return sum_lanes(square);
}

static size_t update_scratch(const nn_layer *layer) {
    return layer->hidden ? 6 * (size_t)nn_stride(layer->inputs) * nn_stride(layer->outputs) : 0;
}

/* x [rows, cols] as words across its rows. */
static const float *across_rows(float *to, const float *x, int rows, int cols) {
    for (int r = 0; PER_WORD > 1 && r < rows; r += PER_WORD)
        EACH_VECTOR (c, cols) {
            vec across[PER_WORD];
            for (int w = 0; w < PER_WORD; w++)
                across[w] = load(x + (size_t)(r + w) * cols + c);
            store(to + (size_t)r / PER_WORD * cols + c, words_across(across));
        }
    return PER_WORD > 1 ? to : x;
}

static const float *along_rows(float *to, const float *x, int count) {
    for (int i = 0; PER_WORD > 1 && i < count; i += LANES)
        store_along(to, i, load(x + i));
    return PER_WORD > 1 ? to : x;
}

/* square [cols, cols] = x'x, by way of `words`. */
static void gram_of(float *square, float *words, const float *x, int rows, int cols) {
    const size_t stride = (size_t)cols;
    x = across_rows(words, x, rows, cols);
    multiply_words(&(product){cols, cols, words_for(rows), x, 1, stride, x, stride, square, stride,
                              NULL, NULL});
}

/* Newton and Schulz's iteration on x [rows, cols], with cols <= rows so that x'x is the smaller
 * Gram matrix. `spare` is as large as x, and `gram` four times that; the result is in x or `spare`.
 */
static float *orthogonalise(float *x, float *spare, float *gram, int rows, int cols) {
    const size_t stride = (size_t)cols;
    float *factor = gram + stride * stride, *factor_words = factor + stride * stride;
    float *words = factor_words + stride * stride;
    for (int step = 0; step < NN_MUON_STEPS; step++) {
        gram_of(gram, words, x, rows, cols);
        gram_of(factor, words, gram, cols, cols);
        EACH_VECTOR (i, cols * cols) {
            store(factor + i, NN_MUON_B * load(gram + i) + NN_MUON_C * load(factor + i));
        }
        for (size_t i = 0; i < stride; i++)
            factor[i * stride + i] += NN_MUON_A;
        multiply_words(&(product){
            rows, cols, words_for(cols), along_rows(words, x, rows * cols), (size_t)words_for(cols),
            1, across_rows(factor_words, factor, cols, cols), stride, spare, stride, NULL, NULL});
        float *result = spare;
        spare = x;
        x = result;
    }
    return x;
}

static void muon(const nn_update *update, const nn_layer *layer, float clip, float *scratch) {
    const int rows = nn_stride(layer->inputs), cols = nn_stride(layer->outputs);
    const int count = layer->inputs * cols, padded = rows * cols;
    const float *restrict gradient = update->gradients + layer->offset;
    float *restrict momentum = update->first_moment + layer->offset;
    float *x = scratch, *spare = x + padded, *gram = spare + padded;
    for (int i = 0; i < count; i++)
        x[i] = nn_muon_direction(clip * gradient[i], &momentum[i]);
    memset(x + count, 0, (size_t)(padded - count) * sizeof(float));
    vec square = {0};
    EACH_VECTOR (i, count)
        square += load(x + i) * load(x + i);
    const float shrink = 1.0F / (sqrtf(sum_lanes(square)) + 1e-7F);
    EACH_VECTOR (i, count)
        store(x + i, load(x + i) * shrink);

    const float *direction = NULL;
    if (cols <= rows) {
        direction = orthogonalise(x, spare, gram, rows, cols);
    } else {
        transpose(spare, (size_t)rows, x, (size_t)cols, rows, cols);
        const float *flipped = orthogonalise(spare, x, gram, cols, rows);
        float *other = flipped == x ? spare : x;
        transpose(other, (size_t)cols, flipped, (size_t)rows, cols, rows);
        direction = other;
    }
    float *restrict values = update->values + layer->offset;
    const nn_rates rates = update->rates;
    const float scale = nn_muon_scale(layer);
    for (int i = 0; i < count; i++)
        values[i] = nn_muon_step(rates, values[i], scale * direction[i]);
}

static void adam(nn_rates rates, float clip, size_t count, float *restrict values,
                 const float *restrict gradient, float *restrict first, float *restrict second) {
    for (size_t i = 0; i < count; i++)
        values[i] = nn_adam_step(rates, values[i], clip * gradient[i], &first[i], &second[i]);
}

static void update_layer(const nn_update *update, const nn_layer *layer, float clip,
                         float *scratch) {
    const size_t end = layer->offset + layer_floats(layer);
    const size_t start = layer->hidden ? end - (size_t)nn_stride(layer->outputs) : layer->offset;
    if (layer->hidden)
        muon(update, layer, clip, scratch);
    adam(update->rates, clip, end - start, update->values + start, update->gradients + start,
         update->first_moment + start, update->second_moment + start);

    float *values = update->values, *average = update->average, *gradient = update->gradients;
    const float averaging = update->rates.averaging;
    for (size_t i = layer->offset; i < end; i += LANES) {
        store(average + i, load(average + i) + averaging * (load(values + i) - load(average + i)));
        store(gradient + i, (vec){0});
    }
    linear_pack(layer, values, update->packed);
}

#endif
