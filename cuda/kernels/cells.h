/* Ops on a graph's dense matrices. */
#ifndef GGSD_CUDA_CELLS_H
#define GGSD_CUDA_CELLS_H

#include "kernels/sums.h"
#include "nn/rows.h"

/* INSTANCE_NORM keeps these means for each graph in `spare`, each as wide as its input. */
enum { MEAN_INPUT, MEAN_SQUARE, MEAN_GRADIENT, MEAN_ALONG, INSTANCE_MEANS };

BODY quad instance_mean(const op_job *job, int g, int which, int q) {
    return ((const quad *)
                job->spare)[((size_t)g * INSTANCE_MEANS + which) * (job->in[0].stride / 4) + q];
}

BODY quad centred_input(const op_job *job, int g, int row, int q) {
    return add_scaled(load(&job->in[0], row, q), -1, instance_mean(job, g, MEAN_INPUT, q));
}

BODY quad over_deviation(const op_job *job, int g, int q, quad x) {
    const quad variance = instance_mean(job, g, MEAN_SQUARE, q);
    EACH_MEMBER (i)
        x.v[i] /= sqrtf(variance.v[i] + NN_INSTANCE_EPSILON);
    return x;
}

SUM_KERNEL(sum_centred_squares) {
    const quad centred = centred_input(job, g, row, q);
    return add_product(quad_of(0), centred, centred);
}

SUM_KERNEL(sum_along_output) {
    return add_product(quad_of(0), load(&job->out[0], row, q), load_gradient(&job->out[0], row, q));
}

KERNEL(op, instance_norm_forward) {
    const int g = graph_of(job, &job->in[0], row);
    store(&job->out[0], row, col, over_deviation(job, g, col, centred_input(job, g, row, col)));
}

KERNEL(op, instance_norm_backward) {
    const nn_tensor *y = &job->out[0];
    const int g = graph_of(job, y, row);
    const quad shared = add_product(instance_mean(job, g, MEAN_GRADIENT, col),
                                    instance_mean(job, g, MEAN_ALONG, col), load(y, row, col));
    give(&job->in[0], row, col,
         over_deviation(job, g, col, add_scaled(load_gradient(y, row, col), -1, shared)));
}

/* A row's place in its graph's matrix, whose rows begin at `first`. */
typedef struct {
    int first, n, i, j;
} cell_place;

BODY cell_place place_of(const op_job *job, int row) {
    const int g = job->batch.owner[NN_CELLS][row], first = job->batch.first[NN_CELLS][g];
    const int n = length_at(job->batch.first[NN_NODES], g);
    const cell_place place = {first, n, (row - first) / n, (row - first) % n};
    return place;
}

BODY int cell_at(cell_place at, int i, int j) { return at.first + i * at.n + j; }

KERNEL(op, matrix_product_forward) {
    const cell_place at = place_of(job, row);
    quad sum = quad_of(0);
    for (int m = 0; m < at.n; m++)
        sum = add_product(sum, load(&job->in[0], cell_at(at, at.i, m), col),
                          load(&job->in[1], cell_at(at, m, at.j), col));
    store(&job->out[0], row, col, scaled(1.0F / sqrtf((float)at.n), sum));
}

KERNEL(op, matrix_product_backward) {
    const nn_tensor *y = &job->out[0];
    const cell_place at = place_of(job, row);
    quad left = quad_of(0), right = quad_of(0);
    for (int m = 0; m < at.n; m++) {
        left = add_product(left, load_gradient(y, cell_at(at, at.i, m), col),
                           load(&job->in[1], cell_at(at, at.j, m), col));
        right = add_product(right, load_gradient(y, cell_at(at, m, at.j), col),
                            load(&job->in[0], cell_at(at, m, at.i), col));
    }
    give(&job->in[0], row, col, scaled(1.0F / sqrtf((float)at.n), left));
    give(&job->in[1], row, col, scaled(1.0F / sqrtf((float)at.n), right));
}

KERNEL(op, adjacency_forward) {
    const cell_place at = place_of(job, row);
    const float logit = nn_adjacency_logit(row_of(&job->in[0], at.first), at.n, at.i, at.j);
    *row_of(&job->out[0], row) = logit;
    *row_of(&job->out[1], row) = nn_sigmoid(logit);
}

KERNEL(op, adjacency_backward) {
    const cell_place at = place_of(job, row);
    give_one(&job->in[0], row, 0, nn_adjacency_gradient(job->out, at.first, at.n, at.i, at.j));
}

#endif
