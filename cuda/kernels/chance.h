/* Random draws and losses. */
#ifndef GGSD_CUDA_CHANCE_H
#define GGSD_CUDA_CHANCE_H

#include "kernels/sums.h"
#include "nn/rows.h"

BODY void fill_noise(const op_job *job, int row, bool eigen) {
    const nn_tensor *y = &job->out[0];
    const int g = graph_of(job, y, row);
    nn_noise_row(job->batch.key[g], job->salt, *row_of(&job->in[0], g),
                 eigen ? length_at(job->batch.first[NN_NODES], g) - 1 : y->cols,
                 row - job->batch.first[y->domain][g], y->cols, row_of(y, row));
}

KERNEL(op, noise_forward) { fill_noise(job, row, false); }

KERNEL(op, eigen_noise_forward) { fill_noise(job, row, true); }

BODY const float *row_if_any(const nn_tensor *x, int row) {
    return x->data ? row_of(x, row) : NULL;
}

KERNEL(op, draw_forward) {
    const int g = graph_of(job, &job->out[0], row), index = row - job->batch.first[NN_PAIRS][g];
    const philox4x32_ctr_t block =
        nn_random(job->batch.key[g], job->salt, *row_of(&job->in[0], g), (uint64_t)index / 4);
    uint32_t bits = 0;
    EACH_MEMBER (i) /* an index that varies would push the block out of registers */
        bits = i == index % 4 ? block.v[i] : bits;
    nn_draw_pair(bits, row_of(&job->in[1], g), row_of(&job->in[2], row),
                 row_if_any(&job->in[3], row), row_if_any(&job->in[4], row), job->out[0].cols,
                 row_of(&job->out[0], row));
}

BODY float error_at(const op_job *job, int row, int col) {
    return row_of(&job->in[0], row)[col] - row_of(&job->in[1], row)[col];
}

SUM_KERNEL(sum_squared_error) {
    float sum = 0;
    for (int c = 0; c < job->in[0].cols; c++)
        sum += error_at(job, row, c) * error_at(job, row, c);
    return quad_of(*row_of(&job->in[2], g) * sum);
}

KERNEL(op, squared_error_backward) {
    const float weight = *row_of(&job->in[2], graph_of(job, &job->in[0], row));
    give_one(&job->in[0], row, col, 2.0F * weight * error_at(job, row, col));
}

SUM_KERNEL(sum_cross_entropy) {
    return quad_of(*row_of(&job->in[2], g) * nn_cross_entropy(row_of(&job->in[0], row),
                                                              row_of(&job->in[1], row),
                                                              job->in[0].cols));
}

KERNEL(op, cross_entropy_backward) {
    const float weight = *row_of(&job->in[2], graph_of(job, &job->in[0], row));
    const float *logits = row_of(&job->in[0], row), total = nn_label_total(logits, job->in[0].cols);
    give_one(&job->in[0], row, col,
             weight * nn_cross_entropy_slope(logits, row_of(&job->in[1], row), total, col));
}

#endif
