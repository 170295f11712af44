/* What training chooses from the data: its eigenpairs, and the sampler's settings. */
#include "testing.h"

#include "metrics/signature.h"
#include "model/survey.h"
#include "model/trainer.h"

/* Blocks of ten nodes, with these chances of an edge within and between them. */
static ggsd_graph_set *block_graphs(size_t blocks, double within, double between) {
    random_stream random = random_start(blocks, RANDOM_DATASET, 0);
    ggsd_graph_set *set = new_set();
    for (int g = 0; g < 16; g++) {
        edge_list edges = {0};
        for (size_t b = 0; b < 10 * blocks; b++)
            for (size_t a = 0; a < b; a++)
                if (random_uniform(&random) < (a / 10 == b / 10 ? within : between))
                    join(&edges, a, b);
        add_graph(set, 10 * blocks, &edges);
    }
    return set;
}

/* Frees the set. */
static eigenpair_choice surveyed(ggsd_graph_set *set, ggsd_spectrum_end end) {
    eigenpair_choice choice;
    expect_ok(survey_eigenpairs(set, end, &choice));
    ggsd_graph_set_free(set);
    return choice;
}

static void a_flat_layout_gets_two_eigenpairs(void **state) {
    (void)state;
    const eigenpair_choice choice = surveyed(generated("planar", 16, 1), GGSD_SPECTRUM_AUTO);
    assert_true(choice.k == 2 && choice.end == GGSD_SPECTRUM_SMALLEST);
}

static void a_ring_has_a_gap_but_no_clumps(void **state) {
    (void)state;
    edge_list edges = {0};
    for (size_t node = 0; node < 50; node++)
        for (size_t reach = 1; reach <= 3; reach++)
            join(&edges, node, (node + reach) % 50);
    ggsd_graph_set *set = new_set();
    add_graph(set, 50, &edges);
    const eigenpair_choice choice = surveyed(set, GGSD_SPECTRUM_AUTO);
    assert_true(choice.k == 2 && !choice.clumped);
}

static void clumps_get_enough_eigenpairs_to_part_them(void **state) {
    (void)state;
    for (size_t blocks = 4; blocks <= 10; blocks += 3) {
        const eigenpair_choice choice =
            surveyed(block_graphs(blocks, 0.9, 0.01), GGSD_SPECTRUM_AUTO);
        assert_int_equal(choice.k, blocks - 1);
        assert_true(choice.end == GGSD_SPECTRUM_SMALLEST && choice.clumped);
    }
}

static void blocks_that_shun_themselves_get_the_largest_end_unless_told(void **state) {
    (void)state;
    assert_int_equal(surveyed(block_graphs(3, 0, 0.5), GGSD_SPECTRUM_AUTO).end,
                     GGSD_SPECTRUM_LARGEST);
    assert_int_equal(surveyed(block_graphs(3, 0, 0.5), GGSD_SPECTRUM_SMALLEST).end,
                     GGSD_SPECTRUM_SMALLEST);
    assert_int_equal(surveyed(generated("tree", 4, 1), GGSD_SPECTRUM_LARGEST).end,
                     GGSD_SPECTRUM_LARGEST);
}

static void graphs_without_edges_get_the_fewest(void **state) {
    (void)state;
    const eigenpair_choice choice = surveyed(parsed("?\n@\nD??\n"), GGSD_SPECTRUM_AUTO);
    assert_true(choice.k == 2 && choice.end == GGSD_SPECTRUM_SMALLEST && !choice.clumped);
}

static signature_list random_signatures(size_t fewest_nodes, double chance, uint64_t seed) {
    random_stream random = random_start(seed, RANDOM_DATASET, 0);
    ggsd_graph_set *set = new_set();
    for (size_t g = 0; g < 300; g++)
        add_random_graph(set, &random, fewest_nodes + g % 12, chance);
    thread_pool *pool = NULL;
    signature_list list = {0};
    expect_ok(pool_new(1, &pool));
    expect_ok(signatures_compute(pool, set, &list));
    pool_free(pool);
    ggsd_graph_set_free(set);
    return list;
}

static void the_gap_sees_a_small_bias_but_not_chance_or_size(void **state) {
    (void)state;
    signature_list lists[] = {random_signatures(20, 0.3, 1), random_signatures(20, 0.3, 2),
                              random_signatures(22, 0.3, 3), random_signatures(20, 0.33, 4)};
    expect_near(signatures_gap(lists[0], lists[1]), 0, 0.12);
    expect_near(signatures_gap(lists[0], lists[2]), 0, 0.12);
    assert_true(signatures_gap(lists[0], lists[3]) > 0.6);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i].rows);
}

static ggsd_graph_set *small_trees(void) {
    random_stream random = random_start(1, RANDOM_DATASET, 0);
    ggsd_graph_set *set = new_set();
    for (int g = 0; g < 100; g++) {
        edge_list edges = {0};
        for (size_t node = 1; node < 9; node++)
            join(&edges, random_below(&random, node), node);
        add_graph(set, 9, &edges);
    }
    return set;
}

static size_t count_trees(const ggsd_model *model, ggsd_quality quality) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.device = "cpu";
    options.unconstrained = true;
    options.quality = quality;
    ggsd_graph_set *samples = sampled(model, options, 100, 100);
    size_t trees = 0;
    for (size_t g = 0; g < samples->count; g++) {
        bool connected = false;
        expect_ok(graph_test_connected(samples->graphs[g], &connected));
        trees += connected && samples->graphs[g]->edges == 8;
    }
    ggsd_graph_set_free(samples);
    return trees;
}

static void tuning_mends_poor_settings(void **state) {
    (void)state;
    ggsd_graph_set *graphs = small_trees();
    ggsd_train_options options = training_for(800);
    options.depth = 3;
    options.predictor_depth = 1;
    options.batch = 8;
    trainer run = {.options = options, .model = trained(graphs, options), .crew.ranks = 1};
    ggsd_model *model = run.model;
    model->reverse.steps = 5;
    model->decode.steps = 2;
    model->decode.patience = 0;
    const size_t before = count_trees(model, GGSD_QUALITY_DEFAULT);
    assert_true(count_trees(model, GGSD_QUALITY_BEST) > before);

    /* As if the run had been long enough to afford it. */
    for (network_id n = 0; n < NETWORKS; n++) {
        model->networks[n].operations *= 4;
        model->networks[n].total_examples *= 4;
    }
    tuning_run(&run, graphs);
    assert_true(model->tuning_samples >= 32);
    assert_true(count_trees(model, GGSD_QUALITY_DEFAULT) > before + 40);
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_layout_gets_two_eigenpairs),
        cmocka_unit_test(a_ring_has_a_gap_but_no_clumps),
        cmocka_unit_test(clumps_get_enough_eigenpairs_to_part_them),
        cmocka_unit_test(blocks_that_shun_themselves_get_the_largest_end_unless_told),
        cmocka_unit_test(graphs_without_edges_get_the_fewest),
        cmocka_unit_test(the_gap_sees_a_small_bias_but_not_chance_or_size),
        cmocka_unit_test(tuning_mends_poor_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
