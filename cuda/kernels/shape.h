/* The steps of nn/shape.h. */
#ifndef GGSD_CUDA_SHAPE_H
#define GGSD_CUDA_SHAPE_H

#include "kernels/kernel.h"
#include "nn/shape.h"

/* `keys` has a bit for each of a node's neighbours, which nodes this far apart share. */
enum { MARK_BITS = 64 };

BODY nn_shape shape_of(const op_job *job) {
    return nn_shape_in(job->spare, live_rows(job, &job->out[1]));
}

BODY int nodes_beside(const op_job *job, const nn_tensor *x, int row) {
    return length_at(job->batch.first[NN_NODES], graph_of(job, x, row));
}

KERNEL(op, shape_links) {
    const nn_shape shape = shape_of(job);
    uint64_t marks = 0;
    nn_shape_link(shape, &job->batch, &job->in[0], row);
    NN_EACH_NEIGHBOUR (other, shape, row)
        marks |= (uint64_t)1 << (unsigned)*other % MARK_BITS;
    job->keys[row] = marks;
}

/* Searches branch differently, so each gets a warp to itself. */
KERNEL(op, shape_graphs) {
    const int32_t *first = job->batch.first[NN_NODES];
    if (col == 0)
        nn_shape_graph(shape_of(job), first[row], length_at(first, row), row_of(&job->out[2], row));
}

KERNEL(op, shape_nodes) {
    nn_shape_node(shape_of(job), nodes_beside(job, &job->out[1], row), row,
                  row_of(&job->out[1], row));
}

BODY int bit_count(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

BODY int common_neighbours(const op_job *job, nn_shape shape, int nodes, int i, int j) {
    const uint64_t marks = job->keys[i] & job->keys[j];
    if (nodes <= MARK_BITS || !marks)
        return bit_count(marks);
    const int32_t *other = shape.neighbours + shape.visits[j].start;
    const int32_t *end = other + shape.visits[j].degree;
    int common = 0;
    NN_EACH_NEIGHBOUR (own, shape, i) {
        while (other < end && *other < *own)
            other++;
        common += other < end && *other == *own;
    }
    return common;
}

KERNEL(op, shape_pairs) {
    const nn_shape shape = shape_of(job);
    const nn_link ends = job->batch.ends[row];
    const int nodes = nodes_beside(job, &job->out[0], row);
    nn_walks walks = {*row_of(&job->in[0], row) > 0.5F,
                      common_neighbours(job, shape, nodes, ends.a, ends.b), 0};
    NN_EACH_NEIGHBOUR (via, shape, ends.a)
        walks.three += common_neighbours(job, shape, nodes, *via, ends.b);
    nn_shape_pair(shape, nodes, ends, walks, row_of(&job->out[0], row));
}

#endif
