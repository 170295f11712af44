/* The parts of ops that work on single numbers, shared by all back ends. */
#ifndef GGSD_NN_ROWS_H
#define GGSD_NN_ROWS_H

#include "core/random.h"
#include "nn/ops.h"

/* The columns of DRAW's odds. */
enum { NN_ODDS_KEEP, NN_ODDS_NETWORK, NN_ODDS_PRIOR, NN_ODDS };

PORTABLE philox4x32_ctr_t nn_random(uint64_t key, uint32_t salt, float round, uint64_t index) {
    return random_block(key, (uint64_t)salt << 32 | (uint32_t)round, index);
}

/* Row `row` of a graph's noise. The columns from `live` on are 0. */
PORTABLE void nn_noise_row(uint64_t key, uint32_t salt, float round, int live, int row, int cols,
                           float *out) {
    for (int c = 0; c < cols; c += 4) {
        const philox4x32_ctr_t bits =
            nn_random(key, salt, round, (uint64_t)row << 32 | (unsigned)c);
        float normals[4] = {0, 0, 0, 0};
        bits_to_normals(bits.v[0], bits.v[1], normals);
        if (c + 2 < cols)
            bits_to_normals(bits.v[2], bits.v[3], normals + 2);
        for (int i = 0; i < 4 && c + i < cols; i++)
            out[c + i] = c + i < live ? normals[i] : 0.0F;
    }
}

PORTABLE float nn_sigmoid(float x) { return 1.0F / (1.0F + expf(-x)); }

PORTABLE float nn_entry(const float *row, int c) { return row ? row[c] : 0.0F; }

/* The logarithm of the sum that turns a row of logits into the shares of its labels. */
PORTABLE float nn_label_total(const float *logits, int labels) {
    float peak = 0;
    for (int c = 1; c < labels; c++)
        peak = fmaxf(peak, nn_entry(logits, c));
    float sum = labels > 1 ? expf(-peak) : 1.0F;
    for (int c = 1; c < labels; c++)
        sum += expf(nn_entry(logits, c) - peak);
    return labels > 1 ? peak + logf(sum) : 0.0F;
}

/* A graph's pair p takes its `bits` from nn_random(key, salt, round, p / 4).v[p % 4]. A row that is
 * NULL counts as zeros. */
PORTABLE void nn_draw_pair(uint32_t bits, const float *odds, const float *prior, const float *edge,
                           const float *logits, int labels, float *out) {
    const float guessed = odds[NN_ODDS_PRIOR] * nn_sigmoid(prior[0]);
    const float predicted = odds[NN_ODDS_NETWORK] * nn_sigmoid(nn_entry(logits, 0));
    const float prior_total = nn_label_total(prior, labels), total = nn_label_total(logits, labels);
    float left = bits_to_uniform(bits);
    out[0] = left < odds[NN_ODDS_KEEP] * nn_entry(edge, 0) + guessed + predicted ? 1.0F : 0.0F;
    for (int c = 1; c < labels; c++) {
        const float share = odds[NN_ODDS_KEEP] * nn_entry(edge, c) +
                            guessed * expf(prior[c] - prior_total) +
                            predicted * expf(nn_entry(logits, c) - total);
        out[c] = left >= 0 && left < share ? out[0] : 0.0F;
        left -= share;
    }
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

/* Of whether there is an edge, plus that of its label if there is. */
PORTABLE float nn_cross_entropy(const float *logits, const float *target, int labels) {
    float sum = fmaxf(logits[0], 0.0F) + logf(1.0F + expf(-fabsf(logits[0]))) +
                target[0] * nn_label_total(logits, labels);
    for (int c = 0; c < labels; c++)
        sum -= logits[c] * target[c];
    return sum;
}

/* Its derivative by logit c. `total` is the row's nn_label_total. */
PORTABLE float nn_cross_entropy_slope(const float *logits, const float *target, float total,
                                      int c) {
    return (c ? target[0] * expf(logits[c] - total) : nn_sigmoid(logits[0])) - target[c];
}

#endif
