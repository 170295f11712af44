/* What surrounds a linear layer's matrix products. Their operands are staged in bf16, with zeros
 * for all padding, since a product sums over it. */
#ifndef GGSD_CUDA_LINEAR_H
#define GGSD_CUDA_LINEAR_H

#include "kernels/kernel.h"
#include "nn/rows.h"

#include <string.h>

/* Tensor cores want sizes that are multiples of this many bf16 numbers. */
enum { HALF_ALIGN = 8 };

BODY int whole_halves(int count) { return (count + HALF_ALIGN - 1) / HALF_ALIGN * HALF_ALIGN; }

/* To the nearest, and ties to even. */
BODY uint16_t to_half(float x) {
    uint32_t bits = 0;
    memcpy(&bits, &x, sizeof x);
    return x != x ? 0x7fc0 : (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

typedef struct __attribute__((aligned(8), may_alias)) {
    uint16_t v[4];
} half_quad;

BODY void stage(void *matrix, int cols, int row, int q, quad x) {
    half_quad halves = {{0, 0, 0, 0}};
    EACH_MEMBER (i)
        halves.v[i] = to_half(x.v[i]);
    ((half_quad *)matrix)[(size_t)row * (cols / 4) + q] = halves;
}

/* The input's parts are joined, and a column of ones makes the biases one more row of weights. */
BODY int staged_inputs(int inputs) { return whole_halves(inputs + 1); }

BODY bool is_padding_row(const op_job *job, int row) { return row >= live_rows(job, &job->out[0]); }

/* Makes `col` a column of the part that is returned. */
BODY const nn_tensor *part_at(const op_job *job, int *col) {
    const nn_tensor *part = &job->in[1];
    while (*col >= part->cols)
        *col -= part++->cols;
    return part;
}

BODY quad joined_inputs(const op_job *job, int row, int first) {
    int col = first;
    if (first < job->inputs) {
        const nn_tensor *part = part_at(job, &col);
        if (col % 4 == 0 && col + 4 <= part->cols)
            return load(part, row, col / 4);
    }
    quad x = quad_of(0);
    EACH_MEMBER (i) {
        col = first + i;
        if (col < job->inputs) {
            const nn_tensor *part = part_at(job, &col);
            x.v[i] = row_of(part, row)[col];
        } else {
            x.v[i] = col == job->inputs ? 1.0F : 0.0F;
        }
    }
    return x;
}

KERNEL(op, stage_inputs) {
    stage(job->spare, staged_inputs(job->inputs), row, col,
          is_padding_row(job, row) ? quad_of(0) : joined_inputs(job, row, 4 * col));
}

/* The gradient before the activation. */
KERNEL(op, stage_gradient) {
    const nn_tensor *y = &job->out[0], *slope = &job->out[1];
    quad x = is_padding_row(job, row) ? quad_of(0) : load_gradient(y, row, col);
    if (slope->data && !is_padding_row(job, row))
        x = add_product(quad_of(0), x, load(slope, row, col));
    EACH_MEMBER (i)
        x.v[i] = 4 * col + i < y->cols ? x.v[i] : 0.0F;
    stage(job->spare, y->stride, row, col, x);
}

/* Both activations are x sigmoid(linear x + cubic x^3). */
BODY void store_activated(const op_job *job, int row, int q, quad y) {
    const bool gelu = job->activation == NN_GELU;
    const float linear = gelu ? NN_GELU_LINEAR : 1.0F, cubic = gelu ? NN_GELU_CUBIC : 0.0F;
    quad slope = quad_of(0);
    if (job->activation != NN_IDENTITY)
        EACH_MEMBER (i) {
            const float bend = cubic * y.v[i] * y.v[i];
            const float gate = quick_inverse(1.0F + quick_exp(-y.v[i] * (linear + bend)));
            y.v[i] *= gate;
            slope.v[i] = gate + y.v[i] * (1.0F - gate) * (linear + 3.0F * bend);
        }
    store(&job->out[0], row, q, y);
    if (job->out[1].data)
        store(&job->out[1], row, q, slope);
}

KERNEL(op, activate) { store_activated(job, row, col, load(&job->out[0], row, col)); }

#endif
