#include "graph/bridges.h"

#include "core/memory.h"

/* Component c is members[starts[c]] up to members[starts[c + 1]]. */
static ggsd_status bridge(const ggsd_graph *graph, random_stream *random, bool *seen,
                          uint32_t *members, size_t *starts, edge_list *edges,
                          ggsd_graph **bridged) {
    size_t count = 0, largest = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        if (!seen[node]) {
            const size_t size = graph_reach(graph, node, seen, members + starts[count]);
            starts[count + 1] = starts[count] + size;
            largest = size > starts[largest + 1] - starts[largest] ? count : largest;
            count++;
        }
    if (count < 2)
        return GGSD_OK;
    for (size_t c = 0; c < count; c++) {
        const size_t from = starts[c] + random_below(random, starts[c + 1] - starts[c]);
        const size_t to =
            starts[largest] + random_below(random, starts[largest + 1] - starts[largest]);
        if (c != largest)
            TRY(edge_list_add(edges, members[from], members[to]));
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
    bool *seen = NEW(bool, graph->nodes);
    uint32_t *members = NEW(uint32_t, graph->nodes);
    size_t *starts = NEW(size_t, graph->nodes + 1);
    edge_list edges = {0};
    const ggsd_status status = seen && members && starts
                                   ? bridge(graph, random, seen, members, starts, &edges, bridged)
                                   : FAIL_MEMORY();
    free(seen);
    free(members);
    free(starts);
    free(edges.ends);
    return status;
}
