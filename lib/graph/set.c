#include "core/memory.h"
#include "graph/graph.h"

ggsd_status ggsd_graph_set_new(ggsd_graph_set **set) {
    REQUIRE(set);
    *set = NEW(ggsd_graph_set, 1);
    return *set ? GGSD_OK : FAIL_MEMORY();
}

void ggsd_graph_set_free(ggsd_graph_set *set) {
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++)
        ggsd_graph_free(set->graphs[i]);
    free((void *)set->graphs);
    free(set);
}

ggsd_status graph_set_take(ggsd_graph_set *set, ggsd_graph *graph) {
    const ggsd_status status = RESERVE(set->graphs, set->capacity, set->count + 1);
    if (status == GGSD_OK)
        set->graphs[set->count++] = graph;
    else
        ggsd_graph_free(graph);
    return status;
}

ggsd_status graph_set_add_edges(ggsd_graph_set *set, size_t nodes, const edge_list *edges) {
    ggsd_graph *graph = NULL;
    TRY(ggsd_graph_new(nodes, edges->ends, edges->count, &graph));
    return graph_set_take(set, graph);
}

ggsd_status ggsd_graph_set_add(ggsd_graph_set *set, const ggsd_graph *graph) {
    REQUIRE(set);
    REQUIRE(graph);
    ggsd_graph *copy = NULL;
    TRY(graph_copy(graph, &copy));
    return graph_set_take(set, copy);
}

size_t ggsd_graph_set_count(const ggsd_graph_set *set) { return set ? set->count : 0; }

const ggsd_graph *ggsd_graph_set_get(const ggsd_graph_set *set, size_t index) {
    return set && index < set->count ? set->graphs[index] : NULL;
}

ggsd_status graph_set_check_spectral(const ggsd_graph_set *set, const char *role) {
    if (!set->count)
        return FAIL(GGSD_ERROR_ARGUMENT, "the %s set has no graphs", role);
    for (size_t i = 0; i < set->count; i++)
        if (set->graphs[i]->nodes > GGSD_MAX_SPECTRAL_NODES)
            return FAIL(GGSD_ERROR_LIMIT, "graph %zu of the %s set has %zu nodes; the most is %u",
                        i + 1, role, set->graphs[i]->nodes, GGSD_MAX_SPECTRAL_NODES);
    return GGSD_OK;
}
