#include "graph/bridges.h"

#include "core/memory.h"
#include "graph/components.h"

static uint32_t random_member(const component_list *parts, size_t part, random_stream *random) {
    return parts->nodes[parts->start[part] + random_below(random, component_size(parts, part))];
}

static ggsd_status bridge(const ggsd_graph *graph, const component_list *parts,
                          random_stream *random, edge_list *edges, ggsd_graph **bridged) {
    size_t largest = 0;
    for (size_t c = 1; c < parts->count; c++)
        if (component_size(parts, c) > component_size(parts, largest))
            largest = c;
    for (size_t c = 0; c < parts->count; c++) {
        const uint32_t from = random_member(parts, c, random);
        const uint32_t to = random_member(parts, largest, random);
        if (c != largest)
            TRY(edge_list_add(edges, from, to));
    }
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (node < graph->neighbours[at])
                TRY(edge_list_add(edges, node, graph->neighbours[at]));
    return ggsd_graph_new(graph->nodes, edges->ends, edges->count, bridged);
}

ggsd_status graph_bridge_components(const ggsd_graph *graph, random_stream *random,
                                    ggsd_graph **bridged) {
    *bridged = NULL;
    component_list parts;
    edge_list edges = {0};
    ggsd_status status = components_find(graph, &parts);
    if (parts.count > 1)
        status = bridge(graph, &parts, random, &edges, bridged);
    components_clear(&parts);
    free(edges.ends);
    return status;
}
