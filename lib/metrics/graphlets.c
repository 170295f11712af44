#include "metrics/graphlets.h"

#include "core/clones.h"
#include "metrics/shapes.h"

/* Rows of bits are quicker for small graphs, and for dense ones while they fit. */
enum { MOST_ALWAYS_IN_BITS = 512, MOST_IN_BITS = 1 << 14, DENSE_ONE_IN = 64 };

enum { STAR_LEAF = 6, STAR_CENTRE = 7 };

typedef struct {
    uint64_t *bits;
    size_t words; /* in a row */
} bit_matrix;

static const uint64_t *row_of(bit_matrix matrix, size_t node) {
    return matrix.bits + node * matrix.words;
}

static inline int64_t count_common(const uint64_t *first, const uint64_t *second, size_t words) {
    int64_t count = 0;
    for (size_t word = 0; word < words; word++)
        count += __builtin_popcountll(first[word] & second[word]);
    return count;
}

/* The edges among the common neighbours of two nodes that are numbered below `low`. */
static inline int64_t count_cliques_below(bit_matrix adjacent, size_t low, size_t high,
                                          uint64_t *passed) {
    int64_t cliques = 0;
    for (size_t word = 0; word <= low / 64; word++) {
        uint64_t left = row_of(adjacent, low)[word] & row_of(adjacent, high)[word];
        if (word == low / 64)
            left &= ((uint64_t)1 << low % 64) - 1;
        for (passed[word] = 0; left; left &= left - 1) {
            const size_t third = 64 * word + (size_t)__builtin_ctzll(left);
            cliques += count_common(passed, row_of(adjacent, third), word + 1);
            passed[word] |= left & -left;
        }
    }
    return cliques;
}

CLONED static shape_counts count_shapes(const ggsd_graph *graph, bit_matrix adjacent,
                                        uint64_t *spare_row, double *clustering) {
    shape_counts all = {0};
    for (size_t node = 0; node < graph->nodes; node++) {
        const uint64_t *row = row_of(adjacent, node);
        const int64_t degree = graph_degree(graph, node);
        int64_t closed = 0; /* twice the node's triangles */
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const size_t other = graph->neighbours[at];
            const int64_t common = count_common(row, row_of(adjacent, other), adjacent.words);
            closed += common;
            if (other < node) {
                shapes_add_edge(&all, degree, graph_degree(graph, other), common);
                all.cliques += count_cliques_below(adjacent, other, node, spare_row);
            }
        }
        for (size_t other = 0; other < node; other++)
            all.cycles += choose_two(count_common(row, row_of(adjacent, other), adjacent.words));
        clustering[node] = shapes_add_node(&all, degree, closed / 2);
    }
    all.cycles /= 2; /* each was found from its two diagonals */
    return all;
}

/* Takes out the copies that lie inside a denser shape. */
static shape_counts keep_induced(shape_counts n) {
    n.triangles /= 3;
    n.diamonds -= 6 * n.cliques;
    n.cycles -= n.diamonds + 3 * n.cliques;
    n.paws -= 4 * n.diamonds + 12 * n.cliques;
    n.stars -= (double)(n.paws + 2 * n.diamonds + 4 * n.cliques);
    n.paths -= 2 * n.paws + 4 * n.cycles + 6 * n.diamonds + 12 * n.cliques;
    n.wedges -= 3 * n.triangles;
    return n;
}

static ggsd_status count_in_bits(const ggsd_graph *graph, shape_counts *all, double *clustering) {
    const size_t nodes = graph->nodes, words = (nodes + 63) / 64;
    const bit_matrix adjacent = {NEW(uint64_t, (nodes + 1) * words), words};
    if (!adjacent.bits)
        return FAIL_MEMORY();
    for (size_t node = 0; node < nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const size_t other = graph->neighbours[at];
            adjacent.bits[node * words + other / 64] |= (uint64_t)1 << other % 64;
        }
    *all = count_shapes(graph, adjacent, adjacent.bits + nodes * words, clustering);
    free(adjacent.bits);
    return GGSD_OK;
}

ggsd_status graphlets_count(const ggsd_graph *graph, double *clustering, double *orbits) {
    const size_t nodes = graph->nodes;
    const bool in_bits = nodes <= MOST_ALWAYS_IN_BITS ||
                         (nodes <= MOST_IN_BITS && graph->edges > nodes * nodes / DENSE_ONE_IN);
    shape_counts n = {0};
    TRY((in_bits ? count_in_bits : shapes_count_sparse)(graph, &n, clustering));
    n = keep_induced(n);

    /* In Przulj's order: a shape's count times its nodes in that orbit. */
    const int64_t edges = (int64_t)graph->edges;
    const int64_t totals[ORBITS] = {2 * edges,
                                    2 * n.wedges,
                                    n.wedges,
                                    3 * n.triangles,
                                    2 * n.paths,
                                    2 * n.paths,
                                    0,
                                    0,
                                    4 * n.cycles,
                                    n.paws,
                                    2 * n.paws,
                                    n.paws,
                                    2 * n.diamonds,
                                    2 * n.diamonds,
                                    4 * n.cliques};
    for (int orbit = 0; orbit < ORBITS; orbit++)
        orbits[orbit] = (double)totals[orbit];
    orbits[STAR_LEAF] = 3 * n.stars;
    orbits[STAR_CENTRE] = n.stars;
    return GGSD_OK;
}
