/* Graphs and sets as the rest of the library sees them. */
#ifndef GGSD_GRAPH_GRAPH_H
#define GGSD_GRAPH_GRAPH_H

#include "core/status.h"

/* Node i's neighbours are neighbours[start[i]] up to neighbours[start[i + 1]], ascending. */
struct ggsd_graph {
    size_t nodes, edges;
    uint32_t *start;
    uint32_t *neighbours;
};

struct ggsd_graph_set {
    ggsd_graph **graphs;
    size_t count, capacity;
};

static inline uint32_t graph_degree(const ggsd_graph *graph, size_t node) {
    return graph->start[node + 1] - graph->start[node];
}

/* Appends `graph` itself. The set owns it from then on; after a failure it has been freed. */
ggsd_status graph_set_take(ggsd_graph_set *set, ggsd_graph *graph);

/* Refuses a set with no graphs, or with one of more than GGSD_MAX_SPECTRAL_NODES nodes. `role`
 * names the set in the message: "training", say. */
ggsd_status graph_set_check_spectral(const ggsd_graph_set *set, const char *role);

#endif
