/* Ops that work along rows, or between a graph and its rows. A thread takes a quad. */
#ifndef GGSD_CUDA_ROWWISE_H
#define GGSD_CUDA_ROWWISE_H

#include "kernels/sums.h"

BODY float dot_quads(quad a, quad b) { return sum_members(add_product(quad_of(0), a, b)); }

BODY float inverse_norm(const nn_tensor *x, int row, int col) {
    const int quads = x->cols / 4;
    float square = 0;
    if (is_team(quads))
        square = team_sum(quads, dot_quads(load(x, row, col), load(x, row, col)));
    else
        for (int q = 0; q < quads; q++)
            square += dot_quads(load(x, row, q), load(x, row, q));
    return 1.0F / sqrtf(square / (float)x->cols + NN_NORM_EPSILON);
}

BODY quad through_film(const nn_tensor *film, int g, int q, quad x) {
    return film->data ? add_product(x, x, load(film, g, q)) : x;
}

KERNEL(op, norm_forward) {
    const nn_tensor *x = &job->in[0], *film = &job->in[1];
    const int g = graph_of(job, x, row);
    const quad y = through_film(film, g, col, scaled(inverse_norm(x, row, col), load(x, row, col)));
    store(&job->out[0], row, col, film->data ? add(y, load(film, g, x->cols / 4 + col)) : y);
}

/* Leaves each row's inverse norm in `spare`. */
KERNEL(op, norm_backward) {
    const nn_tensor *x = &job->in[0], *film = &job->in[1], *y = &job->out[0];
    const int g = graph_of(job, x, row);
    const int quads = x->cols / 4;
    const float scale = inverse_norm(x, row, col);
    const quad gradient = through_film(film, g, col, load_gradient(y, row, col));
    float along = 0;
    if (is_team(quads))
        along = team_sum(quads, dot_quads(gradient, load(x, row, col)));
    else
        for (int q = 0; q < quads; q++)
            along += dot_quads(through_film(film, g, q, load_gradient(y, row, q)), load(x, row, q));
    const float radial = along * scale * scale / (float)x->cols;
    give(x, row, col, scaled(scale, add_scaled(gradient, -radial, load(x, row, col))));
    if (col == 0)
        job->spare[row] = scale;
}

SUM_KERNEL(sum_film_gradient) {
    const int quads = job->in[0].cols / 4;
    if (q >= quads)
        return load_gradient(&job->out[0], row, q - quads);
    const quad unit = scaled(job->spare[row], load(&job->in[0], row, q));
    return add_product(quad_of(0), unit, load_gradient(&job->out[0], row, q));
}

KERNEL(op, copy_forward) { store(&job->out[0], row, col, load(&job->in[0], row, col)); }
KERNEL(op, copy_backward) { give(&job->in[0], row, col, load_gradient(&job->out[0], row, col)); }

BODY float mix_at(const op_job *job, int row, int col) {
    return job->in[2].data ? row_of(&job->in[2], graph_of(job, &job->out[0], row))[col] : 1.0F;
}

KERNEL(op, blend_forward) {
    const quad first = scaled(mix_at(job, row, 0), load(&job->in[0], row, col));
    store(&job->out[0], row, col,
          add_scaled(first, mix_at(job, row, 1), load(&job->in[1], row, col)));
}

KERNEL(op, blend_backward) {
    const quad gradient = load_gradient(&job->out[0], row, col);
    give(&job->in[0], row, col, scaled(mix_at(job, row, 0), gradient));
    give(&job->in[1], row, col, scaled(mix_at(job, row, 1), gradient));
}

KERNEL(op, impose_forward) {
    const nn_tensor *from = &job->in[row_of(&job->in[2], row)[col] > 0.5F];
    row_of(&job->out[0], row)[col] = row_of(from, row)[col];
}

KERNEL(op, pool_backward) {
    const nn_tensor *x = &job->in[0];
    const int g = graph_of(job, x, row);
    give(x, row, col,
         scaled(share_at(job->batch.first[x->domain], g), load_gradient(&job->out[0], g, col)));
}

KERNEL(op, spread_forward) {
    const quad context = load(&job->in[1], graph_of(job, &job->in[0], row), col);
    store(&job->out[0], row, col, add(load(&job->in[0], row, col), context));
}

/* The gradient of the first input gets `source` less its mean, which is in `total`. */
KERNEL(op, subtract_mean) {
    const quad mean = load(&job->total, graph_of(job, &job->source, row), col);
    give(&job->in[0], row, col, add_scaled(load(&job->source, row, col), -1, mean));
}

#endif
