/* The SHAPE op: what is cheap to compute about the current graph and hard for a network to learn.
 * Shared by all back ends. The steps run in this order; rows within a step are independent. */
#ifndef GGSD_NN_SHAPE_H
#define GGSD_NN_SHAPE_H

#include "nn/ops.h"

#include <math.h>

enum { NN_SHAPE_PAIR = 9, NN_SHAPE_NODE = 2, NN_SHAPE_GRAPH = 3 };

/* A node in a depth-first search. Node numbers count from the start of the graph. */
typedef struct {
    int32_t degree, order, low, parent, root, size, word;
    uint64_t unseen;
} nn_visit;

/* One graph's scratch memory. */
typedef struct {
    int nodes, words;
    uint64_t *adjacent; /* a row of `words` for each node, a bit for each neighbour */
    nn_visit *visits;
} nn_shape;

PORTABLE int nn_shape_words(int nodes) { return (nodes + 63) / 64; }

PORTABLE int nn_bit_count(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __popcll(bits);
#else
    return __builtin_popcountll(bits);
#endif
}

PORTABLE int nn_lowest_bit(uint64_t bits) { return nn_bit_count((bits - 1) & ~bits); }

/* Step 1, for each node. `first` is the graph's first node. */
PORTABLE void nn_shape_link(nn_shape shape, const nn_batch *batch, const nn_tensor *edges,
                            int first, int node) {
    uint64_t *adjacent = shape.adjacent + (size_t)node * shape.words;
    int degree = 0;
    for (int w = 0; w < shape.words; w++)
        adjacent[w] = 0;
    for (int l = batch->first_link[first + node]; l < batch->first_link[first + node + 1]; l++) {
        const int other = batch->links[l].a - first;
        const int present = edges->data[(size_t)batch->links[l].b * edges->stride] > 0.5F;
        adjacent[other / 64] |= (uint64_t)present << other % 64;
        degree += present;
    }
    const nn_visit unvisited = {degree, -1, -1, -1, -1, 1, 0, adjacent[0]};
    shape.visits[node] = unvisited;
}

/* Tarjan's search of one component. Returns the next free `order`. */
PORTABLE int nn_shape_search(nn_shape shape, int root, int order) {
    for (int node = root; node >= 0;) {
        nn_visit *here = shape.visits + node;
        if (here->order < 0) {
            here->order = here->low = order++;
            here->root = root;
        }
        while (!here->unseen && here->word + 1 < shape.words)
            here->unseen = shape.adjacent[(size_t)node * shape.words + ++here->word];
        if (here->unseen) {
            const int next = here->word * 64 + nn_lowest_bit(here->unseen);
            here->unseen &= here->unseen - 1;
            nn_visit *there = shape.visits + next;
            if (there->order < 0) {
                there->parent = node;
                node = next;
            } else if (next != here->parent && there->order < here->low) {
                here->low = there->order;
            }
            continue;
        }
        node = here->parent;
        if (node >= 0) {
            nn_visit *above = shape.visits + node;
            above->size += here->size;
            above->low = here->low < above->low ? here->low : above->low;
        }
    }
    return order;
}

/* Step 2, once: log components, log(1 + independent cycles) and log(1 + edges a node). */
PORTABLE void nn_shape_graph(nn_shape shape, float *out) {
    int components = 0, order = 0, ends = 0;
    for (int node = 0; node < shape.nodes; node++) {
        ends += shape.visits[node].degree;
        if (shape.visits[node].order < 0) {
            components++;
            order = nn_shape_search(shape, node, order);
        }
    }
    const int edges = ends / 2;
    out[0] = logf((float)components);
    out[1] = 0.5F * logf((float)(1 + edges - shape.nodes + components));
    out[2] = logf(1.0F + (float)edges / (float)shape.nodes);
}

/* Step 3, for each node: its degree, and the share of the graph that it cannot reach. */
PORTABLE void nn_shape_node(nn_shape shape, int node, float *out) {
    const nn_visit *visit = shape.visits + node;
    out[0] = sqrtf((float)visit->degree) - 2.0F;
    out[1] = 2.0F * sqrtf(1.0F - (float)shape.visits[visit->root].size / (float)shape.nodes);
}

PORTABLE int nn_shape_common(nn_shape shape, int i, int j) {
    int common = 0;
    for (int w = 0; w < shape.words; w++)
        common += nn_bit_count(shape.adjacent[(size_t)i * shape.words + w] &
                               shape.adjacent[(size_t)j * shape.words + w]);
    return common;
}

/* Step 3, for each pair. Counts leave the pair's own edge out, so they tell what is around it:
 * the edge, paths of two and three edges, the degrees, whether the ends are joined without it, and
 * if not, the share of the graph on the smaller side. */
PORTABLE void nn_shape_pair(nn_shape shape, int i, int j, float *out) {
    const uint64_t *adjacent = shape.adjacent + (size_t)i * shape.words;
    const nn_visit *a = shape.visits + i, *b = shape.visits + j;
    const int edge = (int)(adjacent[j / 64] >> j % 64 & 1);
    int three = edge * (1 - a->degree - b->degree);
    for (int w = 0; w < shape.words; w++)
        for (uint64_t rest = adjacent[w]; rest; rest &= rest - 1)
            three += nn_shape_common(shape, w * 64 + nn_lowest_bit(rest), j);

    const nn_visit *lower = a->order > b->order ? a : b;
    const int bridge = edge & (a->parent == j || b->parent == i) & (lower->low == lower->order);
    const int apart = a->root != b->root;
    const int near_side = bridge ? lower->size : shape.visits[a->root].size;
    const int far_side = shape.visits[b->root].size - (bridge ? lower->size : 0);
    const int smaller = (bridge | apart) * (near_side < far_side ? near_side : far_side);
    const float degree_a = sqrtf((float)(a->degree - edge));
    const float degree_b = sqrtf((float)(b->degree - edge));
    const int two = nn_shape_common(shape, i, j);

    out[0] = 3.0F * (float)edge;
    out[1] = sqrtf((float)two);
    out[2] = 0.5F * sqrtf((float)three);
    out[3] = degree_a + degree_b - 4.0F;
    out[4] = 2.0F * fabsf(degree_a - degree_b);
    out[5] = 2.0F * (float)bridge;
    out[6] = 2.0F * (float)apart;
    out[7] = 3.0F * sqrtf((float)smaller / (float)shape.nodes);
    out[8] = (float)(two < 4 ? two : 4) - 1.0F;
}

#endif
