/* What the dense and the sparse eigensolver are asked. */
#ifndef GGSD_SPECTRAL_PROBLEM_H
#define GGSD_SPECTRAL_PROBLEM_H

#include "core/random.h"
#include "graph/graph.h"

typedef struct {
    const ggsd_graph *graph; /* of at least two nodes */
    ggsd_spectrum_end end;
    size_t k;
    random_stream *random;
    double jitter;
    double *values, *vectors; /* [k] and [nodes, k], given as zeros */
} spectral_problem;

/* Both solvers draw the weights first, in the order of ggsd_graph_edges. */
static inline double edge_weight(random_stream *random, double jitter) {
    return jitter != 0 ? exp(jitter * random_normal(random) - jitter * jitter / 2) : 1;
}

#endif
