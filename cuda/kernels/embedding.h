/* Ops on the spectral embedding. A thread takes one of a node's k columns, in every block. */
#ifndef GGSD_CUDA_EMBEDDING_H
#define GGSD_CUDA_EMBEDDING_H

#include "kernels/sums.h"

/* squash(x) is x times this, and its derivative is this cubed. */
BODY float squash_factor(float x) { return 1.0F / sqrtf(1.0F + x * x * 0.0625F); }

BODY float squash_slope(float x) {
    const float factor = squash_factor(x);
    return factor * factor * factor;
}

BODY float sign_of(float x) { return (float)((x > 0) - (x < 0)); }

KERNEL(op, sign_blind_forward) {
    const int k = job->in[0].cols, wide = job->in[2].cols;
    const float y = row_of(&job->in[0], row)[col];
    float *out = row_of(&job->out[0], row);
    out[col] = fabsf(y);
    out[k + col] = (y - row_of(&job->in[1], row)[col]) * y;
    for (int at = col; at < wide; at += k) {
        const float pull = row_of(&job->in[2], row)[at];
        out[2 * k + at] = fabsf(pull);
        out[2 * k + wide + at] = pull * y * squash_factor(pull * y);
    }
    for (int head = col; head < job->in[3].cols; head += k) {
        const float crowd = row_of(&job->in[3], row)[head] - 2.0F;
        out[2 * (k + wide) + head] = crowd * squash_factor(crowd);
    }
}

KERNEL(op, sign_blind_backward) {
    const int k = job->in[0].cols, wide = job->in[2].cols;
    const float y = row_of(&job->in[0], row)[col], *out = gradient_of(&job->out[0], row);
    float gradient =
        out[col] * sign_of(y) + out[k + col] * (2.0F * y - row_of(&job->in[1], row)[col]);
    for (int at = col; at < wide; at += k) {
        const float pull = row_of(&job->in[2], row)[at];
        const float both = out[2 * k + wide + at] * squash_slope(pull * y);
        give_one(&job->in[2], row, at, out[2 * k + at] * sign_of(pull) + both * y);
        gradient += both * pull;
    }
    give_one(&job->in[0], row, col, gradient);
    for (int head = col; head < job->in[3].cols; head += k)
        give_one(&job->in[3], row, head,
                 out[2 * (k + wide) + head] * squash_slope(row_of(&job->in[3], row)[head] - 2.0F));
}

/* A graph's total is y'y / n, with rows of whole quads. */
BODY int gram_floats(int k) { return k * 4 * quads_in(k); }

SUM_KERNEL(sum_grams) {
    const nn_tensor *y = &job->in[0];
    return scaled(row_of(y, row)[q / quads_in(y->cols)], load(y, row, q % quads_in(y->cols)));
}

KERNEL(op, skew_forward) {
    const nn_tensor *y = &job->in[0];
    const float *gram = row_of(&job->total, graph_of(job, y, row));
    float sum = 0;
    for (int a = 0; a < y->cols; a++)
        sum += a == col ? 0.0F : row_of(y, row)[a] * gram[a * 4 * quads_in(y->cols) + col];
    row_of(&job->out[0], row)[col] = sum;
}

/* The input and column that MOVE's gate number `at` multiplies. */
BODY const nn_tensor *gated(const op_job *job, int at, int *col) {
    const int past = at - job->in[2].cols, k = job->out[0].cols;
    *col = past < 0 ? at : past % k;
    return &job->in[past < 0 ? 2 : 3 + past / k];
}

KERNEL(op, move_forward) {
    float sum = job->in[0].data ? row_of(&job->in[0], row)[col] : 0.0F;
    for (int at = col, c = 0; at < job->in[1].cols; at += job->out[0].cols) {
        const nn_tensor *x = gated(job, at, &c);
        sum += row_of(&job->in[1], row)[at] * row_of(x, row)[c];
    }
    row_of(&job->out[0], row)[col] = sum;
}

KERNEL(op, move_backward) {
    const float gradient = gradient_of(&job->out[0], row)[col];
    for (int at = col, c = 0; at < job->in[1].cols; at += job->out[0].cols) {
        const nn_tensor *x = gated(job, at, &c);
        give_one(&job->in[1], row, at, gradient * row_of(x, row)[c]);
        give_one(x, row, c, gradient * row_of(&job->in[1], row)[at]);
    }
}

#endif
