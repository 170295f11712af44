/* The parts of ops that work on single numbers, shared by all back ends. */
#ifndef GGSD_NN_ROWS_H
#define GGSD_NN_ROWS_H

#include "core/random.h"
#include "nn/ops.h"

/* The columns of DRAW's odds. */
enum { NN_ODDS_KEEP, NN_ODDS_NETWORK, NN_ODDS_PRIOR, NN_ODDS_SHARPNESS, NN_ODDS };

PORTABLE philox4x32_ctr_t nn_random(uint64_t key, uint32_t salt, float round, uint64_t index) {
    return random_block(key, (uint64_t)salt << 32 | (uint32_t)round, index);
}

/* Row `row` of a graph's noise. A graph has only nodes - 1 eigenpairs, so later columns are 0. */
PORTABLE void nn_noise_row(uint64_t key, uint32_t salt, float round, int nodes, int row, int cols,
                           float *out) {
    for (int c = 0; c < cols; c += 4) {
        const philox4x32_ctr_t bits =
            nn_random(key, salt, round, (uint64_t)row << 32 | (unsigned)c);
        float normals[4] = {0, 0, 0, 0};
        bits_to_normals(bits.v[0], bits.v[1], normals);
        if (c + 2 < cols)
            bits_to_normals(bits.v[2], bits.v[3], normals + 2);
        for (int i = 0; i < 4 && c + i < cols; i++)
            out[c + i] = c + i < nodes - 1 ? normals[i] : 0.0F;
    }
}

PORTABLE float nn_sigmoid(float x) { return 1.0F / (1.0F + expf(-x)); }

/* A graph's pair p takes its `bits` from nn_random(key, salt, round, p / 4).v[p % 4]. An input that
 * is left out counts as 0. */
PORTABLE float nn_draw_pair(uint32_t bits, const float *odds, float prior, float edge,
                            float logit) {
    const float chance = odds[NN_ODDS_KEEP] * edge + odds[NN_ODDS_PRIOR] * nn_sigmoid(prior) +
                         odds[NN_ODDS_NETWORK] * nn_sigmoid(odds[NN_ODDS_SHARPNESS] * logit);
    return bits_to_uniform(bits) < chance ? 1.0F : 0.0F;
}

/* Cell (i, j) of ADJACENCY's logits. `x` is at its input's first row of a graph of n nodes. */
PORTABLE float nn_adjacency_logit(const float *x, int n, int i, int j) {
    return i == j ? NN_LOOP_LOGIT
                  : 0.5F * (x[(size_t)(i * n + j) * NN_ALIGN] + x[(size_t)(j * n + i) * NN_ALIGN]);
}

/* The gradient of that cell of its input, in a graph whose cells begin at `first`. */
PORTABLE float nn_adjacency_gradient(const nn_tensor *out, int first, int n, int i, int j) {
    const size_t at = (size_t)(first + i * n + j) * NN_ALIGN,
                 mirror = (size_t)(first + j * n + i) * NN_ALIGN;
    const float chance = out[1].data[at];
    const float sum = out[0].gradient[at] + out[0].gradient[mirror] +
                      chance * (1.0F - chance) * (out[1].gradient[at] + out[1].gradient[mirror]);
    return i == j ? 0.0F : 0.5F * sum;
}

PORTABLE float nn_cross_entropy(float logit, float target) {
    return (logit > 0 ? logit : 0.0F) - logit * target + logf(1.0F + expf(-fabsf(logit)));
}

#endif
