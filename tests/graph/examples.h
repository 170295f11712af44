/* What the tests of graphs and of scores share. */
#ifndef GGSD_TESTS_GRAPH_EXAMPLES_H
#define GGSD_TESTS_GRAPH_EXAMPLES_H

#include "../store/testing.h"
#include "core/random.h"
#include "graph/graph.h"

static inline ggsd_graph_set *new_set(void) {
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_new(&set));
    return set;
}

static inline ggsd_graph_set *parsed(const char *text) {
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_parse(text, strlen(text), NULL, &set));
    return set;
}

static inline ggsd_graph_set *generated(const char *family, size_t count, uint64_t seed) {
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_generate(family, count, seed, &set));
    return set;
}

static inline void join(edge_list *edges, size_t first, size_t second) {
    expect_ok(edge_list_add(edges, (uint32_t)first, (uint32_t)second));
}

/* Empties `edges`. */
static inline void add_graph(ggsd_graph_set *set, size_t nodes, edge_list *edges) {
    expect_ok(graph_set_add_edges(set, nodes, edges));
    free(edges->ends);
    *edges = (edge_list){0};
}

/* A grid with one diagonal in each square, if `triangles`. Its nodes count from `first`. */
static inline void join_grid(edge_list *edges, size_t first, size_t rows, size_t cols,
                             bool triangles) {
    for (size_t at = 0; at < rows * cols; at++) {
        const bool right = at % cols + 1 < cols, down = at / cols + 1 < rows;
        if (right)
            join(edges, first + at, first + at + 1);
        if (down)
            join(edges, first + at, first + at + cols);
        if (right && down && triangles)
            join(edges, first + at, first + at + cols + 1);
    }
}

static inline void add_grid(ggsd_graph_set *set, size_t rows, size_t cols, bool triangles) {
    edge_list edges = {0};
    join_grid(&edges, 0, rows, cols, triangles);
    add_graph(set, rows * cols, &edges);
}

static inline bool is_edge(const ggsd_graph *graph, size_t a, size_t b) {
    return graph_find_edge(graph, a, b) != GRAPH_NO_EDGE;
}

static inline void add_random_graph(ggsd_graph_set *set, random_stream *random, size_t nodes,
                                    double density) {
    edge_list edges = {0};
    for (size_t node = 0; node < nodes; node++)
        for (size_t other = 0; other < node; other++)
            if (random_uniform(random) < density)
                join(&edges, node, other);
    add_graph(set, nodes, &edges);
}

static inline void expect_same_graphs(const ggsd_graph_set *found, const ggsd_graph_set *expected) {
    assert_int_equal(found->count, expected->count);
    for (size_t i = 0; i < found->count; i++)
        assert_int_equal(graph_compare(found->graphs[i], expected->graphs[i]), 0);
}

#endif
