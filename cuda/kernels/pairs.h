/* Ops between pairs, their end nodes and their triangles. A thread gathers for one quad of its own
 * row, so nothing is scattered. */
#ifndef GGSD_CUDA_PAIRS_H
#define GGSD_CUDA_PAIRS_H

#include "kernels/kernel.h"
#include "nn/shape.h"

#define EACH_LINK(l, first, row)                                                                   \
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

KERNEL(op, paths_forward) {
    const nn_tensor *sides = &job->in[0];
    const int right = job->out[0].cols / 4 + col;
    quad sum = quad_of(0);
    EACH_LINK (l, job->batch.first_path, row) {
        const nn_link path = job->batch.paths[l];
        sum = add_product(sum, load(sides, path.a, col), load(sides, path.b, right));
        sum = add_product(sum, load(sides, path.a, right), load(sides, path.b, col));
    }
    store(&job->out[0], row, col, scaled(NN_PATH_SCALE, sum));
}

/* A pair's path (a, b) means that it lies on a path of a, with b, and on one of b, with a. */
KERNEL(op, paths_backward) {
    const nn_tensor *sides = &job->in[0], *y = &job->out[0];
    const int quads = y->cols / 4, q = col % quads, opposite = col < quads ? quads + q : q;
    quad sum = quad_of(0);
    EACH_LINK (l, job->batch.first_path, row) {
        const nn_link path = job->batch.paths[l];
        sum = add_product(sum, load_gradient(y, path.a, q), load(sides, path.b, opposite));
        sum = add_product(sum, load_gradient(y, path.b, q), load(sides, path.a, opposite));
    }
    give(sides, row, col, scaled(NN_PATH_SCALE, sum));
}

/* Every node has room in `spare` for a visit and a row of the largest graph's adjacency matrix. */
BODY size_t shape_node_bytes(const nn_batch *batch) {
    return sizeof(nn_visit) + nn_shape_words(batch->most_nodes) * sizeof(uint64_t);
}

BODY nn_shape shape_of(const op_job *job, int g) {
    const int32_t *first = job->batch.first[NN_NODES];
    const int nodes = length_at(first, g);
    nn_visit *visits = (nn_visit *)((char *)job->spare + first[g] * shape_node_bytes(&job->batch));
    const nn_shape shape = {nodes, nn_shape_words(nodes), (uint64_t *)(visits + nodes), visits};
    return shape;
}

KERNEL(op, shape_links) {
    const int g = job->batch.owner[NN_NODES][row], first = job->batch.first[NN_NODES][g];
    nn_shape_link(shape_of(job, g), &job->batch, &job->in[0], first, row - first);
}

/* Searches branch differently, so each gets a warp to itself. */
enum { SEARCH_THREADS = 32 };

KERNEL(op, shape_graphs) {
    if (col == 0)
        nn_shape_graph(shape_of(job, row), row_of(&job->out[2], row));
}

KERNEL(op, shape_nodes) {
    const int g = job->batch.owner[NN_NODES][row];
    nn_shape_node(shape_of(job, g), row - job->batch.first[NN_NODES][g], row_of(&job->out[1], row));
}

KERNEL(op, shape_pairs) {
    const int g = job->batch.owner[NN_PAIRS][row], first = job->batch.first[NN_NODES][g];
    const nn_link ends = job->batch.ends[row];
    nn_shape_pair(shape_of(job, g), ends.a - first, ends.b - first, row_of(&job->out[0], row));
}

#endif
