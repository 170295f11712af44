/* A depth-first spanning forest. Every edge outside it joins a node to one of its ancestors. */
#ifndef GGSD_GRAPH_FOREST_H
#define GGSD_GRAPH_FOREST_H

#include "graph/graph.h"

typedef struct {
    uint32_t *order;  /* the nodes as they were reached, smaller neighbours first */
    uint32_t *place;  /* of each node in `order` */
    uint32_t *parent; /* a root is its own */
} forest;

ggsd_status forest_init(forest *trees, const ggsd_graph *graph);
void forest_clear(forest *trees);

static inline bool forest_has_edge(const forest *trees, uint32_t first, uint32_t second) {
    return trees->parent[first] == second || trees->parent[second] == first;
}

#endif
