#include "../graph/examples.h"
#include "io/formats/graph6.h"
#include "metrics/novelty.h"

static void add_shuffled(ggsd_graph_set *set, const ggsd_graph *graph, random_stream *random) {
    uint32_t *order = NEW(uint32_t, 2 * graph->nodes);
    if (!order)
        abort();
    for (uint32_t i = 0; i < graph->nodes; i++) {
        const size_t j = random_below(random, i + 1);
        order[i] = order[j];
        order[j] = i;
    }
    ggsd_graph *shuffled = NULL;
    expect_ok(graph_select(graph, order, graph->nodes, order + graph->nodes, &shuffled));
    expect_ok(graph_set_take(set, shuffled));
    free(order);
}

/* Adds renumbered copies of every graph, none of which may count as new, and frees the set. */
static size_t count_classes(ggsd_graph_set *set, size_t copies) {
    random_stream random = random_start(5, 0, 0);
    const size_t originals = set->count;
    for (size_t i = 0; i < copies * originals; i++)
        add_shuffled(set, set->graphs[i], &random);
    thread_pool *pool = NULL;
    bool *unique = NEW(bool, 2 * set->count);
    if (!unique)
        abort();
    expect_ok(pool_new(1, &pool));
    expect_ok(novelty_mark(pool, set, NULL, unique, unique + set->count));
    size_t classes = 0;
    for (size_t i = 0; i < set->count; i++) {
        assert_false(i >= originals && unique[i]);
        classes += unique[i];
    }
    pool_free(pool);
    free(unique);
    ggsd_graph_set_free(set);
    return classes;
}

static void all_small_graphs_fall_into_the_known_classes(void **state) {
    (void)state;
    const size_t classes[] = {1, 1, 2, 4, 11, 34, 156};
    for (size_t nodes = 0; nodes < COUNT_OF(classes); nodes++) {
        ggsd_graph_set *set = new_set();
        for (uint32_t mask = 0; mask < 1U << graph6_pairs(nodes); mask++) {
            edge_list edges = {0};
            for (size_t node = 0, pair = 0; node < nodes; node++)
                for (size_t other = 0; other < node; other++)
                    if (mask >> pair++ & 1)
                        join(&edges, node, other);
            add_graph(set, nodes, &edges);
        }
        assert_int_equal(count_classes(set, 0), classes[nodes]);
    }
}

/* On a prime number of nodes, two circulants are isomorphic only by a multiplier (Turner). So their
 * classes are the binary necklaces of (p - 1) / 2 beads. */
static void circulants_fall_into_necklaces(void **state) {
    (void)state;
    ggsd_graph_set *set = new_set();
    for (uint32_t steps = 0; steps < 1 << 8; steps++) {
        edge_list edges = {0};
        for (size_t node = 0; node < 17; node++)
            for (size_t step = 0; step < 8; step++)
                if (steps >> step & 1)
                    join(&edges, node, (node + step + 1) % 17);
        add_graph(set, 17, &edges);
    }
    assert_int_equal(count_classes(set, 1), 36);
}

static void random_regular_graphs_keep_their_class(void **state) {
    (void)state;
    random_stream random = random_start(6, 0, 0);
    ggsd_graph_set *set = new_set();
    while (set->count < 600) {
        uint32_t ends[24] = {0};
        for (uint32_t i = 0; i < COUNT_OF(ends); i++) {
            const size_t j = random_below(&random, i + 1);
            ends[i] = ends[j];
            ends[j] = i % 8;
        }
        ggsd_graph *graph = NULL;
        expect_ok(ggsd_graph_new(8, ends, 12, &graph));
        if (graph->edges == 12)
            expect_ok(ggsd_graph_set_add(set, graph));
        ggsd_graph_free(graph);
    }
    /* Five cubic graphs on 8 nodes are connected; the other, two cliques, is too rare to count on.
     */
    assert_in_range(count_classes(set, 1), 5, 6);
}

/* The 4 x 4 rook's graph or Shrikhande's: both are strongly regular, with the same parameters. */
static void join_strongly_regular(edge_list *edges, size_t first, bool rook) {
    const size_t steps[2][4][2] = {{{0, 1}, {1, 0}, {1, 1}, {1, 1}},
                                   {{0, 1}, {1, 0}, {0, 2}, {2, 0}}};
    for (size_t node = 0; node < 16; node++)
        for (size_t i = 0; i < 4; i++)
            join(edges, first + node,
                 first + (node / 4 + steps[rook][i][0]) % 4 * 4 + (node + steps[rook][i][1]) % 4);
}

/* Colour refinement tells none of these apart, and a plain search takes exponential time. */
static void rings_of_strongly_regular_graphs_are_told_apart(void **state) {
    (void)state;
    enum { BEADS = 6 };
    for (int linked = 0; linked < 2; linked++) {
        ggsd_graph_set *set = new_set();
        for (uint32_t rooks = 0; rooks < 1 << BEADS; rooks++) {
            edge_list edges = {0};
            for (size_t bead = 0; bead < BEADS; bead++) {
                join_strongly_regular(&edges, BEADS + 16 * bead, rooks >> bead & 1);
                for (size_t node = 0; node < 16; node++)
                    join(&edges, bead, BEADS + 16 * bead + node);
                if (linked)
                    join(&edges, bead, (bead + 1) % BEADS);
            }
            add_graph(set, 17 * BEADS, &edges);
        }
        assert_int_equal(count_classes(set, 1), linked ? 13 : BEADS + 1);
    }
}

static size_t star(size_t node) { return (void)node, 0; }
static size_t path(size_t node) { return node - 1; }
static size_t binary_tree(size_t node) { return (node - 1) / 2; }
static size_t matching(size_t node) { return node ^ 1; }
static size_t squares(size_t node) { return node / 4 * 4 + (node + 1) % 4; }
static size_t isolated(size_t node) { return node; }

static void large_symmetric_graphs_finish(void **state) {
    (void)state;
    enum { NODES = 8192 };
    size_t (*const shapes[])(size_t) = {star, path, binary_tree, matching, squares, isolated};
    ggsd_graph_set *set = new_set();
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        edge_list edges = {0};
        for (size_t node = 1; node < NODES; node++)
            join(&edges, node, shapes[i](node));
        add_graph(set, NODES, &edges);
    }
    edge_list cube = {0};
    for (size_t node = 0; node < 256; node++)
        for (size_t bit = 1; bit < 256; bit *= 2)
            join(&cube, node, node ^ bit);
    add_graph(set, 256, &cube);
    assert_int_equal(count_classes(set, 1), COUNT_OF(shapes) + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_small_graphs_fall_into_the_known_classes),
        cmocka_unit_test(circulants_fall_into_necklaces),
        cmocka_unit_test(random_regular_graphs_keep_their_class),
        cmocka_unit_test(rings_of_strongly_regular_graphs_are_told_apart),
        cmocka_unit_test(large_symmetric_graphs_finish),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
