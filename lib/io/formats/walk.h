/* A graph as the writers go through it. */
#ifndef GGSD_IO_FORMATS_WALK_H
#define GGSD_IO_FORMATS_WALK_H

#include "graph/graph.h"

/* for (edge_walk edge = {.graph = graph}; walk_on(&edge);) visits the edges in ascending order. */
typedef struct {
    const ggsd_graph *graph;
    bool both_ways; /* or else only with from < to */
    uint32_t from, to, next;
    const char *label; /* NULL if there is none */
} edge_walk;

static inline bool walk_on(edge_walk *edge) {
    const ggsd_graph *graph = edge->graph;
    while (edge->next < 2 * graph->edges) {
        const uint32_t at = edge->next++;
        while (at >= graph->start[edge->from + 1])
            edge->from++;
        edge->to = graph->neighbours[at];
        if (graph->neighbour_labels)
            edge->label = graph->attributes->edge_labels.names[graph->neighbour_labels[at]];
        if (edge->both_ways || edge->from < edge->to)
            return true;
    }
    return false;
}

/* The node features, with a row for each node, if `of_nodes`; or else the one row of properties. */
static inline ggsd_numbers numbers_of(const ggsd_graph *graph, bool of_nodes, size_t *rows) {
    *rows = of_nodes ? graph->nodes : 1;
    return of_nodes ? graph->attributes->node_features : graph->attributes->properties;
}

/* The features of one node. */
static inline ggsd_numbers node_features_of(const ggsd_graph *graph, size_t node) {
    ggsd_numbers row = graph->attributes->node_features;
    if (row.count)
        row.values += node * row.count;
    return row;
}

#endif
