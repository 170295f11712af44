/* Swapping the ends of two edges keeps the graph simple. Matching stubs would lose many of a dense
 * graph's edges as repeats, and so be too easy to beat. */
#include "picture/baseline.h"

#include "core/memory.h"
#include "core/random.h"

enum { SWAPS_AN_EDGE = 10 };

/* A hash table of edges, at most half full, with linear probing. An empty slot is 0. */
typedef struct {
    size_t size;
    uint64_t *slots;
} adjacency;

static uint64_t key_of(uint32_t a, uint32_t b) { return (uint64_t)MIN(a, b) << 32 | MAX(a, b); }

/* Where the key is, or would go. */
static size_t slot_of(adjacency table, uint64_t key) {
    size_t slot = (key * 0x9E3779B97F4A7C15U >> 32) * table.size >> 32;
    while (table.slots[slot] && table.slots[slot] != key)
        slot = (slot + 1) % table.size;
    return slot;
}

static void flip(adjacency table, uint32_t a, uint32_t b) {
    size_t slot = slot_of(table, key_of(a, b));
    table.slots[slot] ^= key_of(a, b);
    if (table.slots[slot])
        return;
    /* The keys after a new gap are put in again, or it would hide them. */
    for (slot = (slot + 1) % table.size; table.slots[slot]; slot = (slot + 1) % table.size) {
        const uint64_t key = table.slots[slot];
        table.slots[slot] = 0;
        table.slots[slot_of(table, key)] = key;
    }
}

static bool may_join(adjacency table, uint32_t a, uint32_t b) {
    return a != b && !table.slots[slot_of(table, key_of(a, b))];
}

static void swap_ends(adjacency table, uint32_t *ends, size_t edges, random_stream *random) {
    for (size_t edge = 0; edge < edges; edge++)
        flip(table, ends[2 * edge], ends[2 * edge + 1]);
    for (size_t swap = 0; swap < SWAPS_AN_EDGE * edges; swap++) {
        const size_t i = random_below(random, 2 * edges), j = random_below(random, 2 * edges);
        const uint32_t a = ends[i ^ 1], b = ends[i], c = ends[j ^ 1], d = ends[j];
        if (!may_join(table, a, d) || !may_join(table, c, b))
            continue;
        flip(table, a, b);
        flip(table, c, d);
        flip(table, a, d);
        flip(table, c, b);
        ends[i] = d;
        ends[j] = b;
    }
}

static ggsd_status rewire(const ggsd_graph *real, random_stream *random, ggsd_graph **graph) {
    const adjacency table = {2 * real->edges + 1, NEW(uint64_t, 2 * real->edges + 1)};
    uint32_t *ends = NEW(uint32_t, 2 * real->edges);
    ggsd_status status =
        table.slots && ends ? ggsd_graph_edges(real, ends, real->edges) : FAIL_MEMORY();
    if (status == GGSD_OK) {
        swap_ends(table, ends, real->edges, random);
        status = ggsd_graph_new_attributed(real->nodes, ends, real->edges, real->attributes, graph);
    }
    free(table.slots);
    free(ends);
    return status;
}

ggsd_status baseline_draw(const ggsd_graph_set *real, size_t count, ggsd_graph_set *baseline) {
    for (size_t i = 0; i < count; i++) {
        random_stream random = random_start(0, RANDOM_SCORE, i);
        /* Evenly through the set, which may be sorted. */
        const size_t source = (2 * i + 1) * real->count / (2 * count);
        ggsd_graph *graph = NULL;
        TRY(rewire(real->graphs[source], &random, &graph));
        TRY(graph_set_take(baseline, graph));
    }
    return GGSD_OK;
}
