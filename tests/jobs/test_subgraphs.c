#include "../model/testing.h"
#include "model/subgraphs.h"

enum { SIDE = 32, NODES = SIDE * SIDE };

static uint32_t colour_of(uint32_t node) { return node % 3; }

static uint32_t kind_of(uint32_t first, uint32_t second) {
    return MAX(first, second) - MIN(first, second) == 1;
}

/* A grid of triangles. Each node's feature is its number, and both kinds of label follow from it.
 */
static ggsd_graph_set *mesh(void) {
    static const char *const names[] = {"a", "b", "c"};
    static uint32_t colours[NODES], kinds[3 * NODES];
    static double numbers[NODES];
    edge_list edges = {0};
    for (uint32_t node = 0; node < NODES; node++) {
        colours[node] = colour_of(node);
        numbers[node] = node;
    }
    join_grid(&edges, 0, SIDE, SIDE, true);
    for (size_t e = 0; e < edges.count; e++)
        kinds[e] = kind_of(edges.ends[2 * e], edges.ends[2 * e + 1]);
    const ggsd_attributes has = {.struct_size = sizeof has,
                                 .node_labels = {colours, names, 3},
                                 .edge_labels = {kinds, names, 2},
                                 .node_features = {numbers, names, 1},
                                 .class_name = "mesh"};
    ggsd_graph *graph = NULL;
    ggsd_graph_set *set = new_set();
    expect_ok(ggsd_graph_new_attributed(NODES, edges.ends, edges.count, &has, &graph));
    expect_ok(graph_set_take(set, graph));
    free(edges.ends);
    return set;
}

static void expect_induced(const ggsd_graph *part, const ggsd_graph *whole) {
    const double *origin = part->attributes->node_features.values;
    bool taken[NODES] = {0};
    for (size_t node = 0; node < part->nodes; node++)
        taken[(size_t)origin[node]] = true;
    for (size_t node = 0; node < part->nodes; node++) {
        const uint32_t own = (uint32_t)origin[node];
        assert_int_equal(node_label_of(part, node)[0], 'a' + colour_of(own));
        uint32_t degree = 0;
        for (uint32_t at = whole->start[own]; at < whole->start[own + 1]; at++)
            degree += taken[whole->neighbours[at]];
        assert_int_equal(graph_degree(part, node), degree);
        for (uint32_t at = part->start[node]; at < part->start[node + 1]; at++) {
            const uint32_t other = (uint32_t)origin[part->neighbours[at]];
            assert_int_not_equal(graph_find_edge(whole, own, other), GRAPH_NO_EDGE);
            assert_int_equal(part->attributes->edge_labels.names[part->neighbour_labels[at]][0],
                             'a' + kind_of(own, other));
        }
    }
}

static void subgraphs_keep_edges_attributes_and_density(void **state) {
    (void)state;
    ggsd_graph_set *network = mesh(), *drawn = NULL;
    expect_ok(subgraphs_draw(network, 1, &drawn));
    assert_int_equal(drawn->graphs[0]->nodes, SMALLEST_SUBGRAPH);
    const ggsd_graph *middle = drawn->graphs[drawn->count / 2];
    expect_near((double)middle->nodes, sqrt(SMALLEST_SUBGRAPH * NODES), 3);
    assert_int_equal(drawn->graphs[drawn->count - 1]->edges, network->graphs[0]->edges);
    for (size_t g = 0; g < drawn->count; g++) {
        const ggsd_graph *part = drawn->graphs[g];
        bool connected = false;
        expect_ok(graph_test_connected(part, &connected));
        assert_true(connected);
        assert_true(part->edges > 2 * part->nodes);
        assert_string_equal(part->attributes->class_name, "mesh");
        expect_induced(part, network->graphs[0]);
    }
    ggsd_graph_set_free(drawn);
    ggsd_graph_set_free(network);
}

static void a_network_in_pieces_and_graphs_beside_it_are_covered(void **state) {
    (void)state;
    ggsd_graph_set *networks = parsed("?\nBw\n"), *drawn = NULL;
    assert_false(subgraphs_wanted(networks));
    add_graph(networks, LARGEST_SUBGRAPH + 1, &(edge_list){0});
    assert_true(subgraphs_wanted(networks));
    expect_ok(subgraphs_draw(networks, 1, &drawn));
    assert_int_equal(drawn->graphs[0]->nodes, 0);
    assert_int_equal(drawn->graphs[drawn->count / 2]->edges, 3);
    assert_int_equal(drawn->graphs[drawn->count - 1]->nodes, LARGEST_SUBGRAPH);
    ggsd_graph_set_free(drawn);
    ggsd_graph_set_free(networks);
}

static void count_notice(const char *message, void *user) {
    *(int *)user += strstr(message, "one large network") != NULL;
}

static void one_network_trains_a_model_of_any_size_up_to_its_own(void **state) {
    (void)state;
    ggsd_graph_set *network = mesh();
    int notices = 0;
    ggsd_train_options options = training_for(2);
    options.batch = options.threads = options.depth = options.predictor_depth = 1;
    options.notice = count_notice;
    options.user = &notices;
    ggsd_model *model = trained(network, options);
    assert_int_equal(notices, 1);
    assert_int_equal(model->graphs, 1);
    assert_non_null(
        strstr(ggsd_model_describe(model), "\"subgraphs\": 256, \"network_nodes\": 1024"));
    assert_int_equal(model->denoiser.sizes.smallest, SMALLEST_SUBGRAPH);
    ggsd_sample_options sampling = quick_sampling();
    sampling.unconstrained = 1;
    for (; sampling.nodes <= 100; sampling.nodes += 100) {
        ggsd_graph_set *samples = sampled(model, sampling, 1, 1);
        assert_int_equal(samples->graphs[0]->nodes, sampling.nodes ? sampling.nodes : NODES);
        ggsd_graph_set_free(samples);
    }
    ggsd_model_free(model);
    ggsd_graph_set_free(network);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(subgraphs_keep_edges_attributes_and_density),
        cmocka_unit_test(a_network_in_pieces_and_graphs_beside_it_are_covered),
        cmocka_unit_test(one_network_trains_a_model_of_any_size_up_to_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
