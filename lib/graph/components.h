#ifndef GGSD_GRAPH_COMPONENTS_H
#define GGSD_GRAPH_COMPONENTS_H

#include "graph/graph.h"

/* Component c is nodes[start[c]] up to nodes[start[c + 1]], breadth first from its lowest node. */
typedef struct {
    size_t count;
    uint32_t *nodes, *start;
} component_list;

/* The caller clears the list even after a failure. */
ggsd_status components_find(const ggsd_graph *graph, component_list *list);
void components_clear(component_list *list);

static inline uint32_t component_size(const component_list *list, size_t index) {
    return list->start[index + 1] - list->start[index];
}

#endif
