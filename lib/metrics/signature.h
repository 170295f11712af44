/* A few numbers that sum a graph up. Comparing their means finds a small bias in a few hundred
 * samples, where an MMD or a classifier is still mostly noise. */
#ifndef GGSD_METRICS_SIGNATURE_H
#define GGSD_METRICS_SIGNATURE_H

#include "core/pool.h"
#include "graph/graph.h"

/* Graphlets are counted for each node, by one of their orbits. */
enum {
    SIGNATURE_SIZE,
    SIGNATURE_EDGES,
    SIGNATURE_WEDGES,
    SIGNATURE_TRIANGLES,
    SIGNATURE_PATHS,
    SIGNATURE_STARS,
    SIGNATURE_SQUARES,
    SIGNATURE_PAWS,
    SIGNATURE_DIAMONDS,
    SIGNATURE_CLIQUES,
    SIGNATURE_CLUSTERING,
    SIGNATURE_CLUSTERING_SQUARED,
    SIGNATURE_LEAVES,
    SIGNATURE_HUB,
    SIGNATURE_COMPONENTS,
    SIGNATURE_EIGENVALUES,
    SIGNATURE_NUMBERS = SIGNATURE_EIGENVALUES + 2
};

typedef struct {
    double of[SIGNATURE_NUMBERS];
} signature;

typedef struct {
    signature *rows;
    size_t count;
} signature_list;

/* The caller frees `rows`, even after a failure. */
ggsd_status signatures_compute(thread_pool *pool, const ggsd_graph_set *set, signature_list *list);

signature signatures_mean(signature_list list);

/* The count that a graphlet's number stands for. */
double signature_count(const signature *s, int graphlet);

/* How the numbers vary together within two sets. Row i has its number's variance once the earlier
 * ones are regressed out, and then its covariances with the later ones. */
typedef struct {
    signature rows[SIGNATURE_NUMBERS];
} signature_spread;

signature_spread signatures_spread(signature_list first, signature_list second);

/* from - to at equal size, in uncorrelated numbers of variance 1. */
signature signature_offset(const signature_spread *spread, signature from, signature to);

double signature_dot(const signature *a, const signature *b);

/* The squared length of that offset between the means, less what chance adds to it.
 * It is near 0 for like sets, and 1 where they lie a standard deviation apart. */
double signatures_gap(const signature_spread *spread, signature_list first, signature_list second);

#endif
