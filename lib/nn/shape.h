/* The SHAPE op: what is cheap to compute about the current graph and hard for a network to learn.
 * Shared by all back ends. The steps run in this order; rows within a step are independent. */
#ifndef GGSD_NN_SHAPE_H
#define GGSD_NN_SHAPE_H

#include "nn/ops.h"

#include <math.h>

/* A pair's features. They leave its own edge out, so they tell what is around it. */
enum {
    NN_PAIR_EDGE,
    NN_PAIR_TRIANGLES, /* paths of two edges between its ends */
    NN_PAIR_SQUARES,   /* and of three */
    NN_PAIR_DEGREES,
    NN_PAIR_UNEVENNESS, /* of the degrees */
    NN_PAIR_BRIDGE,
    NN_PAIR_APART,        /* its ends are in different components */
    NN_PAIR_SMALLER_SIDE, /* of either, as a share of the graph */
    NN_PAIR_FEW_TRIANGLES,
    NN_SHAPE_PAIR
};

enum { NN_SHAPE_NODE = 2, NN_SHAPE_GRAPH = 3 };

/* A node in a depth-first search. Nodes count from the start of the batch. */
typedef struct {
    int32_t start, degree; /* of its neighbours */
    int32_t order, low, parent, root, size, seen;
} nn_visit;

/* The scratch memory of a batch. */
typedef struct {
    nn_visit *visits;
    int32_t *neighbours; /* a node's ascend, from where its links begin */
} nn_shape;

PORTABLE size_t nn_shape_bytes(int nodes, int pairs) {
    return (size_t)nodes * sizeof(nn_visit) + 2 * (size_t)pairs * sizeof(int32_t);
}

PORTABLE nn_shape nn_shape_in(void *memory, int nodes) {
    const nn_shape shape = {(nn_visit *)memory, (int32_t *)((nn_visit *)memory + nodes)};
    return shape;
}

#define NN_EACH_NEIGHBOUR(other, shape, node)                                                      \
    for (const int32_t *other = (shape).neighbours + (shape).visits[node].start,                   \
                       *other##_end = other + (shape).visits[node].degree;                         \
         other < other##_end; other++)

/* Step 1, for each node. */
PORTABLE void nn_shape_link(nn_shape shape, const nn_batch *batch, const nn_tensor *edges,
                            int node) {
    const int start = batch->first_link[node], end = batch->first_link[node + 1];
    int degree = 0;
    for (int l = start; l < end; l++) {
        const nn_link link = batch->links[l];
        shape.neighbours[start + degree] = link.a;
        degree += edges->data[(size_t)link.b * edges->stride] > 0.5F;
    }
    const nn_visit unvisited = {start, degree, -1, -1, -1, -1, 1, 0};
    shape.visits[node] = unvisited;
}

/* Tarjan's search of one component. Returns the next free `order`. */
PORTABLE int nn_shape_search(nn_shape shape, int root, int order) {
    for (int node = root; node >= 0;) {
        nn_visit here = shape.visits[node];
        if (here.order < 0) {
            here.order = here.low = order++;
            here.root = root;
        }
        int child = -1;
        while (child < 0 && here.seen < here.degree) {
            const int next = shape.neighbours[here.start + here.seen++];
            const int reached = shape.visits[next].order;
            if (reached < 0)
                child = next;
            else if (next != here.parent && reached < here.low)
                here.low = reached;
        }
        shape.visits[node] = here;
        if (child >= 0) {
            shape.visits[child].parent = node;
        } else if (here.parent >= 0) {
            nn_visit *above = shape.visits + here.parent;
            above->size += here.size;
            above->low = here.low < above->low ? here.low : above->low;
        }
        node = child >= 0 ? child : here.parent;
    }
    return order;
}

/* Step 2, for each graph: log components, log(1 + independent cycles) and log(1 + edges a node). */
PORTABLE void nn_shape_graph(nn_shape shape, int first, int nodes, float *out) {
    int components = 0, order = 0, ends = 0;
    for (int node = first; node < first + nodes; node++) {
        ends += shape.visits[node].degree;
        if (shape.visits[node].order < 0) {
            components++;
            order = nn_shape_search(shape, node, order);
        }
    }
    const int edges = ends / 2;
    out[0] = logf((float)components);
    out[1] = 0.5F * logf((float)(1 + edges - nodes + components));
    out[2] = logf(1.0F + (float)edges / (float)nodes);
}

/* Step 3, for each node: its degree, and the share of the graph that it cannot reach. */
PORTABLE void nn_shape_node(nn_shape shape, int nodes, int node, float *out) {
    const nn_visit *visit = shape.visits + node;
    out[0] = sqrtf((float)visit->degree) - 2.0F;
    out[1] = 2.0F * sqrtf(1.0F - (float)shape.visits[visit->root].size / (float)nodes);
}

/* The walks of one, two and three edges between a pair's ends, which each back end counts in its
 * own way. */
typedef struct {
    int one, two, three;
} nn_walks;

/* The features that are counts. */
PORTABLE void nn_shape_counts(float two, float three, float degree_a, float degree_b, float *out) {
    const float root_a = sqrtf(degree_a), root_b = sqrtf(degree_b);
    out[NN_PAIR_TRIANGLES] = sqrtf(two);
    out[NN_PAIR_SQUARES] = 0.5F * sqrtf(three);
    out[NN_PAIR_DEGREES] = root_a + root_b - 4.0F;
    out[NN_PAIR_UNEVENNESS] = 2.0F * fabsf(root_a - root_b);
    out[NN_PAIR_FEW_TRIANGLES] = (two < 4.0F ? two : 4.0F) - 1.0F;
}

/* Step 3, for each pair. */
PORTABLE void nn_shape_pair(nn_shape shape, int nodes, nn_link ends, nn_walks walks, float *out) {
    const int i = ends.a, j = ends.b, edge = walks.one;
    const nn_visit *a = shape.visits + i, *b = shape.visits + j;
    const int three = walks.three + edge * (1 - a->degree - b->degree);
    const nn_visit *lower = a->order > b->order ? a : b;
    const int bridge = edge & (a->parent == j || b->parent == i) & (lower->low == lower->order);
    const int apart = a->root != b->root;
    const int near_side = bridge ? lower->size : shape.visits[a->root].size;
    const int far_side = shape.visits[b->root].size - (bridge ? lower->size : 0);
    const int smaller = (bridge | apart) * (near_side < far_side ? near_side : far_side);

    nn_shape_counts((float)walks.two, (float)three, (float)(a->degree - edge),
                    (float)(b->degree - edge), out);
    out[NN_PAIR_EDGE] = 3.0F * (float)edge;
    out[NN_PAIR_BRIDGE] = 2.0F * (float)bridge;
    out[NN_PAIR_APART] = 2.0F * (float)apart;
    out[NN_PAIR_SMALLER_SIDE] = 3.0F * sqrtf((float)smaller / (float)nodes);
}

#endif
