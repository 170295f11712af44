/* Copies of each small shape in a graph, whether or not other edges join their nodes. */
#ifndef GGSD_METRICS_SHAPES_H
#define GGSD_METRICS_SHAPES_H

#include "core/memory.h"
#include "graph/graph.h"

typedef struct {
    int64_t wedges, triangles, paths, cycles, paws, diamonds, cliques;
    double stars; /* a few hubs of a million neighbours would overflow an integer */
} shape_counts;

static inline int64_t choose_two(int64_t count) { return count * (count - 1) / 2; }

/* What an edge adds, given its ends' degrees and their `common` neighbours. */
static inline void shapes_add_edge(shape_counts *all, int64_t first, int64_t second,
                                   int64_t common) {
    all->paths += (first - 1) * (second - 1) - common;
    all->diamonds += choose_two(common);
}

/* What a node adds; a triangle counts at each corner. Gives its clustering coefficient. */
static inline double shapes_add_node(shape_counts *all, int64_t degree, int64_t triangles) {
    const int64_t wedges = choose_two(degree);
    all->wedges += wedges;
    all->stars += (double)wedges * (double)(degree - 2) / 3;
    all->triangles += triangles;
    all->paws += triangles * (degree - 2);
    return (double)triangles / (double)MAX(wedges, 1);
}

/* From the lists of neighbours, in memory linear in the edges. `all` starts as zeros. */
ggsd_status shapes_count_sparse(const ggsd_graph *graph, shape_counts *all, double *clustering);

#endif
