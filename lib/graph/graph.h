/* Graphs and sets as the rest of the library sees them. */
#ifndef GGSD_GRAPH_GRAPH_H
#define GGSD_GRAPH_GRAPH_H

#include "core/status.h"

#include <stdbool.h>

enum { GRAPH_MAX_EDGES = 1 << 30 };

/* Node i's neighbours are neighbours[start[i]] up to neighbours[start[i + 1]], ascending. */
struct ggsd_graph {
    size_t nodes, edges;
    uint32_t *start;
    uint32_t *neighbours;
    const ggsd_attributes *attributes; /* &GRAPH_NO_ATTRIBUTES, or a block that the graph owns */
    const uint32_t *neighbour_labels;  /* the edge label's code beside each neighbour, or NULL */
};

extern const ggsd_attributes GRAPH_NO_ATTRIBUTES;

struct ggsd_graph_set {
    ggsd_graph **graphs;
    size_t count, capacity;
};

static inline uint32_t graph_degree(const ggsd_graph *graph, size_t node) {
    return graph->start[node + 1] - graph->start[node];
}

static inline bool graph_is_plain(const ggsd_graph *graph) {
    return graph->attributes == &GRAPH_NO_ATTRIBUTES;
}

/* Each gives NULL if there is none. */
static inline const char *label_of(ggsd_labels labels, size_t item) {
    return labels.codes ? labels.names[labels.codes[item]] : NULL;
}

static inline const char *node_label_of(const ggsd_graph *graph, size_t node) {
    return label_of(graph->attributes->node_labels, node);
}

static inline const char *node_name_of(const ggsd_graph *graph, size_t node) {
    return graph->attributes->node_names ? graph->attributes->node_names[node] : NULL;
}

/* Where `other` stands in `neighbours` among those of `node`, or GRAPH_NO_EDGE. O(log degree). */
#define GRAPH_NO_EDGE UINT32_MAX
uint32_t graph_find_edge(const ggsd_graph *graph, uint32_t node, uint32_t other);

ggsd_status graph_copy(const ggsd_graph *graph, ggsd_graph **copy);

/* Gives a graph that nobody shares yet a checked copy of `attributes`, which may point into those
 * that it replaces. Edge labels follow ggsd_graph_edges. A failure changes nothing. */
ggsd_status graph_attach(ggsd_graph *graph, const ggsd_attributes *attributes);

/* The same with no checks, for the attributes of a graph with the same edges. */
ggsd_status graph_attach_copy(ggsd_graph *graph, const ggsd_attributes *attributes);

/* The plain subgraph on `count` nodes that make up whole components, with nodes[i] renamed to i.
 * `place` is scratch, with room for all the graph's nodes. */
ggsd_status graph_select(const ggsd_graph *graph, const uint32_t *nodes, size_t count,
                         uint32_t *place, ggsd_graph **selected);

/* A total order, in which only graphs with the same nodes and edges are equal. It ignores
 * attributes. */
int graph_compare(const ggsd_graph *first, const ggsd_graph *second);

/* A graph with no nodes is not connected. */
ggsd_status graph_test_connected(const ggsd_graph *graph, bool *connected);

/* Edges being gathered for ggsd_graph_new. Start from zeros, and free() `ends`. */
typedef struct {
    uint32_t *ends;
    size_t count, capacity;
} edge_list;

ggsd_status edge_list_add(edge_list *list, uint32_t first, uint32_t second);

/* Appends the graph with these edges. */
ggsd_status graph_set_add_edges(ggsd_graph_set *set, size_t nodes, const edge_list *edges);

/* Appends `graph` itself. The set owns it from then on; after a failure it has been freed. */
ggsd_status graph_set_take(ggsd_graph_set *set, ggsd_graph *graph);

/* Refuses a set with no graphs, or with one of more than GGSD_MAX_SPECTRAL_NODES nodes. `role`
 * names the set in the message: "training", say. */
ggsd_status graph_set_check_spectral(const ggsd_graph_set *set, const char *role);

#endif
