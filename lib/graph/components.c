#include "graph/components.h"

#include "core/memory.h"

/* Lists and marks the nodes of `from`'s component. Gives their number. */
static uint32_t reach(const ggsd_graph *graph, uint32_t from, bool *seen, uint32_t *found) {
    uint32_t count = 1;
    found[0] = from;
    seen[from] = true;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t at = graph->start[found[i]]; at < graph->start[found[i] + 1]; at++)
            if (!seen[graph->neighbours[at]]) {
                seen[graph->neighbours[at]] = true;
                found[count++] = graph->neighbours[at];
            }
    return count;
}

ggsd_status components_find(const ggsd_graph *graph, component_list *list) {
    *list = (component_list){0, NEW(uint32_t, graph->nodes), NEW(uint32_t, graph->nodes + 1)};
    bool *seen = NEW(bool, graph->nodes);
    const bool allocated = list->nodes && list->start && seen;
    for (uint32_t node = 0, listed = 0; allocated && node < graph->nodes; node++)
        if (!seen[node]) {
            listed += reach(graph, node, seen, list->nodes + listed);
            list->start[++list->count] = listed;
        }
    free(seen);
    return allocated ? GGSD_OK : FAIL_MEMORY();
}

void components_clear(component_list *list) {
    free(list->nodes);
    free(list->start);
}

ggsd_status graph_test_connected(const ggsd_graph *graph, bool *connected) {
    component_list list;
    const ggsd_status status = components_find(graph, &list);
    *connected = list.count == 1;
    components_clear(&list);
    return status;
}
