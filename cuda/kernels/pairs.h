/* Ops between pairs, their end nodes and their triangles. A thread gathers for one quad of its own
 * row, so nothing is scattered. */
#ifndef GGSD_CUDA_PAIRS_H
#define GGSD_CUDA_PAIRS_H

#include "kernels/kernel.h"

#define EACH_LINK(l, first, row)                                                                   \
    SOMEWHAT_UNROLLED                                                                              \
    for (int l = (first)[row], stop = (first)[(row) + 1]; (l) < stop; (l)++)

KERNEL(op, gather_forward) {
    const nn_tensor *x = &job->in[0];
    quad all = quad_of(0), joined = quad_of(0);
    EACH_LINK (l, job->batch.first_link, row) {
        const int pair = job->batch.links[l].b;
        all = add(all, load(x, pair, col));
        joined = add_scaled(joined, *row_of(&job->in[1], pair), load(x, pair, col));
    }
    store(&job->out[0], row, col, scaled(share_at(job->batch.first_link, row), all));
    store(&job->out[0], row, x->cols / 4 + col, scaled(NN_GATHER_SCALE, joined));
}

KERNEL(op, gather_backward) {
    const nn_tensor *x = &job->in[0], *y = &job->out[0];
    const nn_link ends = job->batch.ends[row];
    const int second = x->cols / 4 + col;
    quad sum = scaled(NN_GATHER_SCALE * *row_of(&job->in[1], row),
                      add(load_gradient(y, ends.a, second), load_gradient(y, ends.b, second)));
    sum = add_scaled(sum, share_at(job->batch.first_link, ends.a), load_gradient(y, ends.a, col));
    sum = add_scaled(sum, share_at(job->batch.first_link, ends.b), load_gradient(y, ends.b, col));
    give(x, row, col, sum);
}

KERNEL(op, ends_forward) {
    const nn_tensor *x = &job->in[0], *node = &job->in[1];
    const nn_link ends = job->batch.ends[row];
    const int second = x->cols / 4 + col;
    const quad sum = add(load(x, row, col), add(load(node, ends.a, col), load(node, ends.b, col)));
    store(&job->out[0], row, col,
          add_product(sum, load(node, ends.a, second), load(node, ends.b, second)));
}

KERNEL(op, ends_backward) {
    const nn_tensor *node = &job->in[1], *y = &job->out[0];
    const int second = y->cols / 4 + col;
    quad added = quad_of(0), multiplied = quad_of(0);
    EACH_LINK (l, job->batch.first_link, row) {
        const nn_link link = job->batch.links[l];
        const quad gradient = load_gradient(y, link.b, col);
        added = add(added, gradient);
        multiplied = add_product(multiplied, gradient, load(node, link.a, second));
    }
    give(node, row, col, added);
    give(node, row, second, multiplied);
}

/* A block takes a long run of pairs, as they share most of their paths' sides. */
#define EACH_QUAD_OF_RUN(pair, q, x)                                                               \
    for (int quads_ = (x)->cols / 4, at_ = col, pair = row * PATH_RUN + at_ / quads_,              \
             q = at_ % quads_, live_ = live_rows(job, x);                                          \
         at_ < PATH_RUN * quads_ && pair < live_;                                                  \
         at_ += GPU_WIDE_BLOCK, pair = row * PATH_RUN + at_ / quads_, q = at_ % quads_)

enum { PATH_RUN = 512 };

BODY int opposite_quad(const op_job *job, int q) {
    const int half = job->out[0].cols / 4;
    return q < half ? q + half : q - half;
}

/* One of the two products in a quad of the result. */
BODY quad path_products(const op_job *job, int pair, int q) {
    const nn_tensor *sides = &job->in[0];
    const int opposite = opposite_quad(job, q);
    quad sum = quad_of(0);
    EACH_LINK (l, job->batch.first_path, pair) {
        const nn_link path = job->batch.paths[l];
        sum = add_product(sum, load(sides, path.a, q), load(sides, path.b, opposite));
    }
    return sum;
}

/* A pair's threads read whole rows, which takes half the cache's cycles that half rows would. */
WIDE_KERNEL(op, paths_forward) {
    const int half = job->out[0].cols / 4;
    EACH_QUAD_OF_RUN (pair, q, &job->in[0]) {
        quad sum = path_products(job, pair, q);
        if (is_team(2 * half))
            EACH_MEMBER (i)
                sum.v[i] += from_partner(2 * half, half, sum.v[i]);
        else if (q < half)
            sum = add(sum, path_products(job, pair, q + half));
        if (q < half)
            store(&job->out[0], pair, q, scaled(NN_PATH_SCALE, sum));
    }
}

/* A pair's path (a, b) means that it lies on a path of a, with b, and on one of b, with a. */
WIDE_KERNEL(op, paths_backward) {
    const nn_tensor *sides = &job->in[0], *y = &job->out[0];
    EACH_QUAD_OF_RUN (pair, side, sides) {
        const int q = side % (y->cols / 4), opposite = opposite_quad(job, side);
        quad sum = quad_of(0);
        EACH_LINK (l, job->batch.first_path, pair) {
            const nn_link path = job->batch.paths[l];
            sum = add_product(sum, load_gradient(y, path.a, q), load(sides, path.b, opposite));
            sum = add_product(sum, load_gradient(y, path.b, q), load(sides, path.a, opposite));
        }
        give(sides, pair, side, scaled(NN_PATH_SCALE, sum));
    }
}

#endif
