/* A few numbers that sum a graph up. Comparing their means finds a small bias in a few hundred
 * samples, where an MMD or a classifier is still mostly noise. */
#ifndef GGSD_METRICS_SIGNATURE_H
#define GGSD_METRICS_SIGNATURE_H

#include "core/pool.h"
#include "graph/graph.h"

enum { SIGNATURE_NUMBERS = 17 };

/* The size, then graphlet counts, clustering, degrees, components and the lowest eigenvalues. */
typedef struct {
    double of[SIGNATURE_NUMBERS];
} signature;

typedef struct {
    signature *rows;
    size_t count;
} signature_list;

/* The caller frees `rows`, even after a failure. */
ggsd_status signatures_compute(thread_pool *pool, const ggsd_graph_set *set, signature_list *list);

/* The squared Mahalanobis distance between the means at equal size, less what chance adds to it.
 * It is near 0 for like sets, and 1 where they lie a standard deviation apart. */
double signatures_gap(signature_list first, signature_list second);

#endif
