/* Swapping the ends of two edges keeps the graph simple. Matching stubs would lose many of a dense
 * graph's edges as repeats, and so be too easy to beat. */
#include "picture/baseline.h"

#include "core/memory.h"
#include "core/random.h"

enum { SWAPS_AN_EDGE = 10 };

typedef struct {
    size_t nodes;
    uint8_t *bits;
} adjacency;

static size_t bit_of(adjacency matrix, uint32_t a, uint32_t b) {
    return MIN(a, b) * matrix.nodes + MAX(a, b);
}

static void flip(adjacency matrix, uint32_t a, uint32_t b) {
    matrix.bits[bit_of(matrix, a, b) / 8] ^= 1U << bit_of(matrix, a, b) % 8;
}

static bool may_join(adjacency matrix, uint32_t a, uint32_t b) {
    return a != b && !(matrix.bits[bit_of(matrix, a, b) / 8] >> bit_of(matrix, a, b) % 8 & 1);
}

static void swap_ends(adjacency matrix, uint32_t *ends, size_t edges, random_stream *random) {
    for (size_t edge = 0; edge < edges; edge++)
        flip(matrix, ends[2 * edge], ends[2 * edge + 1]);
    for (size_t swap = 0; swap < SWAPS_AN_EDGE * edges; swap++) {
        const size_t i = random_below(random, 2 * edges), j = random_below(random, 2 * edges);
        const uint32_t a = ends[i ^ 1], b = ends[i], c = ends[j ^ 1], d = ends[j];
        if (!may_join(matrix, a, d) || !may_join(matrix, c, b))
            continue;
        flip(matrix, a, b);
        flip(matrix, c, d);
        flip(matrix, a, d);
        flip(matrix, c, b);
        ends[i] = d;
        ends[j] = b;
    }
}

static ggsd_status rewire(const ggsd_graph *real, random_stream *random, ggsd_graph **graph) {
    const adjacency matrix = {real->nodes, NEW(uint8_t, real->nodes * real->nodes / 8 + 1)};
    uint32_t *ends = NEW(uint32_t, 2 * real->edges);
    ggsd_status status =
        matrix.bits && ends ? ggsd_graph_edges(real, ends, real->edges) : FAIL_MEMORY();
    if (status == GGSD_OK) {
        swap_ends(matrix, ends, real->edges, random);
        status = ggsd_graph_new_attributed(real->nodes, ends, real->edges, real->attributes, graph);
    }
    free(matrix.bits);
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
