/* What passes between the stages: the Laplacian eigenpairs at one end of a graph's spectrum. */
#ifndef GGSD_GRAPH_SPECTRUM_H
#define GGSD_GRAPH_SPECTRUM_H

#include "graph/texture.h"

/* The most eigenpairs of a model, and of any other spectrum. */
enum { SPECTRUM_MAX_K = 256, SPECTRA_MAX_K = 8192 };

/* Only the first nodes - 1 of the k eigenpairs exist; the rest are 0. */
typedef struct {
    int nodes;      /* at least 1 */
    float *values;  /* [k] */
    float *vectors; /* [nodes, k], scaled by sqrt(nodes) so that entries have variance 1 */
    /* What goes with it in a model of attributed graphs; see attribute_shape. */
    float *traits;    /* [nodes, traits] */
    float *condition; /* [condition] */
    texture texture;
} spectrum;

/* How many of the k exist. */
static inline size_t spectrum_pairs(spectrum s, size_t k) {
    const size_t all = s.nodes > 1 ? (size_t)s.nodes - 1 : 0;
    return all < k ? all : k;
}

/* The floats that a spectrum takes. The networks take a graph without nodes for one with one. */
static inline size_t spectrum_floats(size_t nodes, size_t k) {
    return ((nodes ? nodes : 1) + 1) * k;
}

/* Takes that many from `*memory`. */
static inline spectrum spectrum_carve(float **memory, size_t nodes, size_t k) {
    const spectrum carved = {
        .nodes = nodes ? (int)nodes : 1, .values = *memory, .vectors = *memory + k};
    *memory += spectrum_floats(nodes, k);
    return carved;
}

#endif
