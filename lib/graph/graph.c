#include "graph/graph.h"

#include "core/memory.h"

#include <string.h>

/* The header and both arrays share one block. */
static ggsd_graph *graph_allocate(size_t nodes, size_t edges) {
    const size_t header = sizeof(ggsd_graph) / sizeof(uint32_t);
    ggsd_graph *graph = memory_new(header + nodes + 1 + 2 * edges, sizeof(uint32_t));
    if (graph) {
        graph->nodes = nodes;
        graph->edges = edges;
        graph->start = (uint32_t *)(graph + 1);
        graph->neighbours = graph->start + nodes + 1;
        graph->attributes = &GRAPH_NO_ATTRIBUTES;
    }
    return graph;
}

static ggsd_status check_edges(size_t nodes, const uint32_t *ends, size_t edges) {
    if (nodes > GGSD_MAX_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "a graph has %zu nodes; the most is %u", nodes,
                    GGSD_MAX_NODES);
    if (edges > GRAPH_MAX_EDGES)
        return FAIL(GGSD_ERROR_LIMIT, "a graph has %zu edges; the most is %d", edges,
                    GRAPH_MAX_EDGES);
    for (size_t i = 0; i < 2 * edges; i++)
        if (ends[i] >= nodes)
            return FAIL(GGSD_ERROR_ARGUMENT, "edge %zu ends at node %u, but there are %zu nodes",
                        i / 2, ends[i], nodes);
    return GGSD_OK;
}

/* Lists each node's neighbours in no order, repeats included. */
static void group_by_node(ggsd_graph *rough, const uint32_t *ends) {
    for (size_t i = 0; i < 2 * rough->edges; i++)
        rough->start[ends[i]]++;
    for (size_t node = 0; node < rough->nodes; node++)
        rough->start[node + 1] += rough->start[node];
    for (size_t i = 0; i < 2 * rough->edges; i++)
        rough->neighbours[--rough->start[ends[i]]] = ends[i ^ 1];
}

/* `seen_from` is zeroed and has a place for each node. */
static void drop_loops_and_repeats(ggsd_graph *rough, uint32_t *seen_from) {
    uint32_t kept = 0, next = 0;
    for (uint32_t node = 0; node < rough->nodes; node++) {
        rough->start[node] = kept;
        for (; next < rough->start[node + 1]; next++) {
            const uint32_t other = rough->neighbours[next];
            if (other != node && seen_from[other] != node + 1) {
                seen_from[other] = node + 1;
                rough->neighbours[kept++] = other;
            }
        }
    }
    rough->start[rough->nodes] = kept;
    rough->edges = kept / 2;
}

/* The lists are symmetric, so transposing them only sorts them. */
static void sort_into(ggsd_graph *graph, const ggsd_graph *rough, uint32_t *cursor) {
    memcpy(graph->start, rough->start, (graph->nodes + 1) * sizeof *graph->start);
    memcpy(cursor, rough->start, graph->nodes * sizeof *cursor);
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t at = rough->start[node]; at < rough->start[node + 1]; at++)
            graph->neighbours[cursor[rough->neighbours[at]]++] = node;
}

ggsd_status ggsd_graph_new(size_t nodes, const uint32_t *ends, size_t edges, ggsd_graph **graph) {
    REQUIRE(graph);
    *graph = NULL;
    if (edges)
        REQUIRE(ends);
    TRY(check_edges(nodes, ends, edges));
    ggsd_graph *rough = graph_allocate(nodes, edges);
    uint32_t *scratch = NEW(uint32_t, nodes);
    if (rough && scratch) {
        group_by_node(rough, ends);
        drop_loops_and_repeats(rough, scratch);
        *graph = graph_allocate(nodes, rough->edges);
        if (*graph)
            sort_into(*graph, rough, scratch);
    }
    free(rough);
    free(scratch);
    return *graph ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status graph_copy(const ggsd_graph *graph, ggsd_graph **copy) {
    *copy = graph_allocate(graph->nodes, graph->edges);
    if (!*copy)
        return FAIL_MEMORY();
    memcpy((*copy)->start, graph->start, (graph->nodes + 1) * sizeof *graph->start);
    memcpy((*copy)->neighbours, graph->neighbours, 2 * graph->edges * sizeof *graph->neighbours);
    if (graph_is_plain(graph) || graph_attach_copy(*copy, graph->attributes) == GGSD_OK)
        return GGSD_OK;
    ggsd_graph_free(*copy);
    *copy = NULL;
    return GGSD_ERROR_MEMORY;
}

uint32_t graph_find_edge(const ggsd_graph *graph, uint32_t node, uint32_t other) {
    uint32_t low = graph->start[node], high = graph->start[node + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (graph->neighbours[middle] == other)
            return middle;
        if (graph->neighbours[middle] < other)
            low = middle + 1;
        else
            high = middle;
    }
    return GRAPH_NO_EDGE;
}

ggsd_status graph_select(const ggsd_graph *graph, const uint32_t *nodes, size_t count,
                         uint32_t *place, ggsd_graph **selected) {
    size_t ends = 0;
    for (uint32_t i = 0; i < count; i++) {
        place[nodes[i]] = i;
        ends += graph_degree(graph, nodes[i]);
    }
    ggsd_graph *made = *selected = graph_allocate(count, ends / 2);
    if (!made)
        return FAIL_MEMORY();
    /* start[i + 1] is node i's cursor, and so finishes at the end of its list. */
    for (size_t i = 1; i < count; i++)
        made->start[i + 1] = made->start[i] + graph_degree(graph, nodes[i - 1]);
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t at = graph->start[nodes[i]]; at < graph->start[nodes[i] + 1]; at++)
            made->neighbours[made->start[place[graph->neighbours[at]] + 1]++] = i;
    return GGSD_OK;
}

int graph_compare(const ggsd_graph *first, const ggsd_graph *second) {
    if (first->nodes != second->nodes)
        return first->nodes < second->nodes ? -1 : 1;
    const int by_degrees =
        memcmp(first->start, second->start, (first->nodes + 1) * sizeof(uint32_t));
    return by_degrees
               ? by_degrees
               : memcmp(first->neighbours, second->neighbours, 2 * first->edges * sizeof(uint32_t));
}

void ggsd_graph_free(ggsd_graph *graph) {
    if (graph && !graph_is_plain(graph))
        free((void *)graph->attributes);
    free(graph);
}

size_t ggsd_graph_node_count(const ggsd_graph *graph) { return graph ? graph->nodes : 0; }

size_t ggsd_graph_edge_count(const ggsd_graph *graph) { return graph ? graph->edges : 0; }

ggsd_status ggsd_graph_edges(const ggsd_graph *graph, uint32_t *ends, size_t capacity) {
    REQUIRE(graph);
    if (capacity < graph->edges)
        return FAIL(GGSD_ERROR_ARGUMENT, "the graph has %zu edges, but there is room for %zu",
                    graph->edges, capacity);
    if (!graph->edges)
        return GGSD_OK;
    REQUIRE(ends);
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (graph->neighbours[at] > node) {
                *ends++ = node;
                *ends++ = graph->neighbours[at];
            }
    return GGSD_OK;
}

ggsd_status edge_list_add(edge_list *list, uint32_t first, uint32_t second) {
    TRY(RESERVE(list->ends, list->capacity, 2 * (list->count + 1)));
    list->ends[2 * list->count] = first;
    list->ends[2 * list->count + 1] = second;
    list->count++;
    return GGSD_OK;
}
