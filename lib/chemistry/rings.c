#include "chemistry/rings.h"

#include "core/memory.h"
#include "graph/forest.h"

/* highest[node] becomes the earliest place that its subtree reaches by an edge outside the forest.
 */
static void mark_edges(const ggsd_graph *graph, const forest *trees, uint32_t *highest,
                       bool *in_ring) {
    for (size_t place = graph->nodes; place--;) {
        const uint32_t node = trees->order[place], parent = trees->parent[node];
        highest[node] = (uint32_t)place;
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            const uint32_t reached =
                trees->parent[other] == node ? highest[other] : trees->place[other];
            if (other != parent) {
                highest[node] = MIN(highest[node], reached);
                in_ring[at] = trees->parent[other] != node || reached <= place;
            }
        }
        if (parent != node)
            in_ring[graph_find_edge(graph, node, parent)] = highest[node] < place;
    }
}

ggsd_status rings_mark_edges(const ggsd_graph *graph, bool *in_ring) {
    forest trees;
    TRY(forest_init(&trees, graph));
    uint32_t *highest = NEW(uint32_t, graph->nodes);
    const ggsd_status status = highest ? GGSD_OK : FAIL_MEMORY();
    if (highest)
        mark_edges(graph, &trees, highest, in_ring);
    free(highest);
    forest_clear(&trees);
    return status;
}

/* A cycle is told by the edges outside a spanning forest that it uses, which get a bit each. */
typedef struct {
    uint64_t bits;
    uint32_t size;
} cycle;

typedef struct {
    const ggsd_graph *graph;
    uint64_t *bits;             /* beside each neighbour */
    uint32_t roots[MOST_RINGS]; /* every cycle has one of these nodes */
    cycle basis[MOST_RINGS];    /* by lowest bit */
    cycle *paths;               /* from the root to each node, with `size` counting nodes */
    uint32_t *queue;
} ring_search;

/* Gives 0 if there are too many. */
static size_t number_closing_edges(ring_search *work, const forest *trees) {
    const ggsd_graph *graph = work->graph;
    size_t count = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            if (other < node || forest_has_edge(trees, node, other))
                continue;
            if (count == MOST_RINGS)
                return 0;
            work->bits[at] = work->bits[graph_find_edge(graph, other, node)] = 1ULL << count;
            work->roots[count++] = node;
        }
    return count;
}

/* Gaussian elimination in which the smaller cycle keeps the pivot, so the sizes stay the least. */
static void offer(cycle *basis, cycle offered) {
    while (offered.bits) {
        cycle *pivot = &basis[__builtin_ctzll(offered.bits)];
        const cycle held = *pivot;
        if (!held.bits || offered.size < held.size)
            *pivot = offered;
        if (!held.bits)
            return;
        offered = (cycle){offered.bits ^ held.bits, MAX(offered.size, held.size)};
    }
}

/* Horton's candidates: an edge, and the shortest paths from the root to its ends. */
static void offer_cycles_through(ring_search *work, uint32_t root) {
    const ggsd_graph *graph = work->graph;
    cycle *paths = work->paths;
    size_t queued = 1;
    work->queue[0] = root;
    paths[root] = (cycle){0, 1};
    for (size_t next = 0; next < queued; next++) {
        const uint32_t node = work->queue[next];
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            const uint64_t bits = paths[node].bits ^ work->bits[at];
            if (paths[other].size) {
                offer(work->basis,
                      (cycle){bits ^ paths[other].bits, paths[node].size + paths[other].size - 1});
            } else {
                paths[other] = (cycle){bits, paths[node].size + 1};
                work->queue[queued++] = other;
            }
        }
    }
    while (queued)
        paths[work->queue[--queued]].size = 0;
}

ggsd_status rings_measure(const ggsd_graph *graph, uint32_t sizes[MOST_RINGS], size_t *count) {
    forest trees;
    *count = 0;
    TRY(forest_init(&trees, graph));
    ring_search work = {.graph = graph,
                        .bits = NEW(uint64_t, 2 * graph->edges),
                        .paths = NEW(cycle, graph->nodes),
                        .queue = NEW(uint32_t, graph->nodes)};
    const bool ready = work.bits && work.paths && work.queue;
    *count = ready ? number_closing_edges(&work, &trees) : 0;
    for (size_t i = 0; i < *count; i++)
        offer_cycles_through(&work, work.roots[i]);
    for (size_t i = 0; i < *count; i++)
        sizes[i] = work.basis[i].size;
    free(work.bits);
    free(work.paths);
    free(work.queue);
    forest_clear(&trees);
    return ready ? GGSD_OK : FAIL_MEMORY();
}
