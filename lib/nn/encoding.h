/* How networks are told a time, and a graph's size and attributes. */
#ifndef GGSD_NN_ENCODING_H
#define GGSD_NN_ENCODING_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WAVES = 16, SIZE_FEATURES = 2 };

/* For t from 0 to 1. */
static inline void encode_time(float t, float *waves) {
    for (int i = 0; i < WAVES / 2; i++) {
        waves[i] = sinf(t * (float)(i + 1) * (float)M_PI_2);
        waves[WAVES / 2 + i] = cosf(t * (float)(i + 1) * (float)M_PI_2);
    }
}

/* The node counts of the training graphs, which are at least 1. */
typedef struct {
    uint32_t smallest, largest;
} size_range;

/* A model of graphs with more nodes than this trades some exactness for a cost that is linear. */
enum { LARGE_GRAPH = 256 };

static inline bool has_large_graphs(size_range range) { return range.largest > LARGE_GRAPH; }

/* A size outside the range reads as the nearest one inside, which the network has seen. */
static inline void encode_size(size_range range, int nodes, float *features) {
    const float low = (float)range.smallest, high = (float)range.largest;
    const float n = fminf(fmaxf((float)nodes, low), high);
    features[0] = logf(n * n / (low * high));
    features[1] = 2.0F * (2.0F * n - low - high) / (low + high);
}

/* How many numbers stand for a graph's attributes. All are 0 for plain graphs. */
typedef struct {
    int traits;    /* of a node: its label and features */
    int condition; /* of the graph: its class and properties */
    int edge_labels;
    int texture; /* of the graph, if the networks are told it */
} attribute_shape;

/* The columns of a row of edges; see nn/ops.h. */
static inline int edge_columns(attribute_shape shape) {
    return shape.edge_labels ? shape.edge_labels : 1;
}

/* Writes that row for an edge. `row` starts as zeros. */
static inline void encode_edge(int label, float *row) { row[0] = row[label] = 1.0F; }

/* A copy that may be of nothing, from NULL. */
static inline void copy_floats(float *to, const float *from, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = from[i];
}

#endif
