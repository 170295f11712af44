#include "examples.h"
#include "graph/components.h"

static void edges_come_back_sorted_and_simple(void **state) {
    (void)state;
    enum { MOST_NODES = 12, MOST_EDGES = 80 };
    random_stream random = random_start(1, 0, 0);
    for (int round = 0; round < 300; round++) {
        const size_t nodes = 1 + random_below(&random, MOST_NODES);
        const size_t edges = random_below(&random, MOST_EDGES);
        uint32_t given[2 * MOST_EDGES], found[2 * MOST_EDGES] = {0};
        bool joined[MOST_NODES][MOST_NODES] = {{false}};
        for (size_t e = 0; e < edges; e++) {
            const uint32_t a = given[2 * e] = (uint32_t)random_below(&random, nodes);
            const uint32_t b = given[2 * e + 1] = (uint32_t)random_below(&random, nodes);
            joined[a][b] = joined[b][a] = true;
        }
        ggsd_graph *graph = NULL;
        expect_ok(ggsd_graph_new(nodes, given, edges, &graph));
        expect_ok(ggsd_graph_edges(graph, found, MOST_EDGES));
        size_t count = 0;
        for (size_t a = 0; a < nodes; a++)
            for (size_t b = a + 1; b < nodes; b++)
                if (joined[a][b]) {
                    assert_int_equal(found[2 * count], a);
                    assert_int_equal(found[2 * count++ + 1], b);
                }
        assert_int_equal(ggsd_graph_edge_count(graph), count);
        assert_int_equal(ggsd_graph_node_count(graph), nodes);
        ggsd_graph_free(graph);
    }
}

static void bad_graphs_are_refused(void **state) {
    (void)state;
    uint32_t ends[] = {0, 1, 1, 3};
    ggsd_graph *graph = NULL;
    expect_failure(ggsd_graph_new(3, ends, 2, &graph), GGSD_ERROR_ARGUMENT,
                   "edge 1 ends at node 3");
    expect_failure(ggsd_graph_new(3, NULL, 2, &graph), GGSD_ERROR_ARGUMENT, "NULL");
    expect_failure(ggsd_graph_new(GGSD_MAX_NODES + 1, NULL, 0, &graph), GGSD_ERROR_LIMIT, "nodes");
    expect_failure(ggsd_graph_new(4, ends, SIZE_MAX, &graph), GGSD_ERROR_LIMIT, "edges");
    assert_null(graph);
    expect_ok(ggsd_graph_new(4, ends, 2, &graph));
    expect_failure(ggsd_graph_edges(graph, ends, 1), GGSD_ERROR_ARGUMENT, "room for 1");
    ggsd_graph_free(graph);
}

static void a_set_keeps_copies(void **state) {
    (void)state;
    ggsd_graph_set *set = parsed("?\n@\nDQc");
    for (size_t i = 0; i < 30; i++)
        expect_ok(ggsd_graph_set_add(set, ggsd_graph_set_get(set, i)));
    assert_int_equal(ggsd_graph_set_count(set), 33);
    for (size_t i = 3; i < 33; i++) {
        assert_ptr_not_equal(set->graphs[i], set->graphs[i % 3]);
        assert_int_equal(graph_compare(set->graphs[i], set->graphs[i % 3]), 0);
    }
    assert_null(ggsd_graph_set_get(set, 33));
    ggsd_graph_set_free(set);
}

static void a_family_depends_on_its_seed_and_not_its_count(void **state) {
    (void)state;
    const char *const families[] = {"planar", "sbm", "tree", "community"};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        ggsd_graph_set *few = generated(families[i], 2, 7), *more = generated(families[i], 4, 7);
        ggsd_graph_set *other = generated(families[i], 2, 8);
        assert_int_equal(graph_compare(few->graphs[1], more->graphs[1]), 0);
        assert_int_not_equal(graph_compare(few->graphs[1], few->graphs[0]), 0);
        assert_int_not_equal(graph_compare(few->graphs[1], other->graphs[1]), 0);
        ggsd_graph_set_free(few);
        ggsd_graph_set_free(more);
        ggsd_graph_set_free(other);
    }
    ggsd_graph_set *set = NULL;
    expect_failure(ggsd_graph_set_generate("grid", 1, 0, &set), GGSD_ERROR_ARGUMENT, "\"grid\"");
    expect_failure(ggsd_graph_set_generate("tree", SIZE_MAX, 0, &set), GGSD_ERROR_LIMIT, "most");
}

static void uniform_trees_have_their_share_of_leaves(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("tree", 1000, 1);
    double leaves = 0;
    for (size_t i = 0; i < set->count; i++)
        for (size_t node = 0; node < 64; node++)
            leaves += graph_degree(set->graphs[i], node) == 1;
    expect_near(leaves / 64000, pow(63.0 / 64, 62), 0.005);
    ggsd_graph_set_free(set);
}

static void communities_are_dense_and_bridged(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("community", 500, 1);
    double inside = 0, pairs = 0;
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *graph = set->graphs[i];
        const size_t half = graph->nodes / 2;
        size_t bridges = 0;
        for (uint32_t at = 0; at < graph->start[half]; at++)
            bridges += graph->neighbours[at] >= half;
        assert_in_range(half, 6, 10);
        assert_in_range(bridges, 1, 8);
        inside += (double)(graph->edges - bridges);
        pairs += (double)(half * (half - 1));
    }
    expect_near(inside / pairs, 0.7, 0.01);
    ggsd_graph_set_free(set);
}

static void components_are_listed_breadth_first(void **state) {
    (void)state;
    const uint32_t ends[] = {0, 5, 0, 3, 3, 1, 6, 4};
    const uint32_t nodes[] = {0, 3, 5, 1, 2, 4, 6}, start[] = {0, 4, 5, 7};
    ggsd_graph *graph = NULL;
    component_list parts;
    expect_ok(ggsd_graph_new(COUNT_OF(nodes), ends, COUNT_OF(ends) / 2, &graph));
    expect_ok(components_find(graph, &parts));
    assert_int_equal(parts.count, 3);
    assert_memory_equal(parts.nodes, nodes, sizeof nodes);
    assert_memory_equal(parts.start, start, sizeof start);
    components_clear(&parts);
    ggsd_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edges_come_back_sorted_and_simple),
        cmocka_unit_test(components_are_listed_breadth_first),
        cmocka_unit_test(bad_graphs_are_refused),
        cmocka_unit_test(a_set_keeps_copies),
        cmocka_unit_test(a_family_depends_on_its_seed_and_not_its_count),
        cmocka_unit_test(uniform_trees_have_their_share_of_leaves),
        cmocka_unit_test(communities_are_dense_and_bridged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
