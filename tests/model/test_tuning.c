/* How samples are compared with real graphs, and the sampler is fitted to them. */
#include "testing.h"

#include "cpu/cpu.h"
#include "model/tuner.h"
#include "nn/shape.h"

static ggsd_graph_set *random_graphs(size_t fewest_nodes, size_t sizes, double chance,
                                     uint64_t seed) {
    random_stream random = random_start(seed, RANDOM_DATASET, 0);
    ggsd_graph_set *set = new_set();
    for (size_t g = 0; g < 300; g++)
        add_random_graph(set, &random, fewest_nodes + g % sizes, chance);
    return set;
}

/* Frees the set. */
static signature_list signatures_of(ggsd_graph_set *set) {
    thread_pool *pool = NULL;
    signature_list list = {0};
    expect_ok(pool_new(1, &pool));
    expect_ok(signatures_compute(pool, set, &list));
    pool_free(pool);
    ggsd_graph_set_free(set);
    return list;
}

static double gap_between(signature_list first, signature_list second) {
    const signature_spread spread = signatures_spread(first, second);
    return signatures_gap(&spread, first, second);
}

static void the_gap_sees_a_small_bias_but_not_chance_or_size(void **state) {
    (void)state;
    signature_list lists[] = {signatures_of(random_graphs(20, 12, 0.3, 1)),
                              signatures_of(random_graphs(20, 12, 0.3, 2)),
                              signatures_of(random_graphs(22, 12, 0.3, 3)),
                              signatures_of(random_graphs(20, 12, 0.33, 4))};
    expect_near(gap_between(lists[0], lists[1]), 0, 0.12);
    expect_near(gap_between(lists[0], lists[2]), 0, 0.12);
    assert_true(gap_between(lists[0], lists[3]) > 0.6);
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

static ggsd_graph_set *unconstrained(const ggsd_model *model, ggsd_quality quality, size_t count) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.device = "cpu";
    options.unconstrained = true;
    options.quality = quality;
    return sampled(model, options, count, count);
}

static size_t count_trees(const ggsd_model *model, ggsd_quality quality) {
    ggsd_graph_set *samples = unconstrained(model, quality, 100);
    size_t trees = 0;
    for (size_t g = 0; g < samples->count; g++) {
        bool connected = false;
        expect_ok(graph_test_connected(samples->graphs[g], &connected));
        trees += connected && samples->graphs[g]->edges == 8;
    }
    ggsd_graph_set_free(samples);
    return trees;
}

static void tune_as_if_longer(ggsd_model *model, const ggsd_graph_set *graphs, uint64_t times) {
    for (network_id n = 0; n < NETWORKS; n++) {
        model->networks[n].operations *= (double)times;
        model->networks[n].total_examples *= times;
    }
    tuning_run(&(trainer){.options = training_for(1), .model = model, .crew.ranks = 1}, graphs);
}

static void tuning_mends_poor_settings(void **state) {
    (void)state;
    ggsd_graph_set *graphs = small_trees();
    ggsd_train_options options = training_for(800);
    options.depth = 3;
    options.predictor_depth = 1;
    options.batch = 8;
    ggsd_model *model = trained(graphs, options);
    model->reverse.steps = 5;
    model->decode.steps = 2;
    model->decode.patience = 0;
    const size_t before = count_trees(model, GGSD_QUALITY_DEFAULT);
    assert_true(count_trees(model, GGSD_QUALITY_BEST) > before);

    tune_as_if_longer(model, graphs, 4);
    assert_true(model->tuning_samples >= 32);
    assert_true(count_trees(model, GGSD_QUALITY_DEFAULT) > before + 40);
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

/* Frees the set. */
static signature mean_of(ggsd_graph_set *set) {
    const signature_list list = signatures_of(set);
    const signature mean = signatures_mean(list);
    free(list.rows);
    return mean;
}

static signature mean_sample(const ggsd_model *model) {
    return mean_of(unconstrained(model, GGSD_QUALITY_DEFAULT, 200));
}

/* What steering by 1 adds to the logit of an edge with these counts around it, and that mark. */
static float steered_logit(steer_kind kind, float triangles, float squares, float degree_a,
                           float degree_b, int mark) {
    enum { HIDDEN = 3, INPUTS = HIDDEN + NN_SHAPE_PAIR };
    float weights[INPUTS + 1][NN_ALIGN] = {{0}}, inputs[INPUTS + 1] = {1, 2, 3, [INPUTS] = 1};
    steering by = {{0}};
    by.of[kind] = 1;
    const nn_layout layout = {&(nn_layer){.inputs = INPUTS, .outputs = 2}, 1,
                              COUNT_OF(weights) * NN_ALIGN};
    predictor_steer(&layout, (float *)weights,
                    (usual_edge){.triangles = 2, .squares = 4, .degree = 5}, by);
    nn_shape_counts(triangles, squares, degree_a, degree_b, inputs + HIDDEN);
    inputs[HIDDEN + mark] = 2;
    float logit = 0;
    for (int i = 0; i <= INPUTS; i++) {
        logit += inputs[i] * weights[i][0];
        assert_true(weights[i][1] == 0); /* a label's */
    }
    return logit;
}

static void steering_favours_its_kind_of_edge_and_spares_the_usual_one(void **state) {
    (void)state;
    for (steer_kind kind = 0; kind < STEERS; kind++)
        if (kind != STEER_UNEVEN)
            expect_near(steered_logit(kind, 2, 4, 5, 5, NN_PAIR_EDGE), kind == STEER_ALL, 1e-6);
    assert_true(steered_logit(STEER_TRIANGLES, 4, 4, 5, 5, NN_PAIR_EDGE) > 0.5);
    assert_true(steered_logit(STEER_SQUARES, 2, 10, 5, 5, NN_PAIR_EDGE) > 0.5);
    assert_true(steered_logit(STEER_HUBS, 2, 4, 7, 7, NN_PAIR_EDGE) > 0.5);
    assert_true(steered_logit(STEER_UNEVEN, 2, 4, 2, 8, NN_PAIR_EDGE) > 0.5);
    assert_true(steered_logit(STEER_UNEVEN, 2, 4, 5, 5, NN_PAIR_EDGE) < -0.5);
    assert_true(steered_logit(STEER_BRIDGES, 2, 4, 5, 5, NN_PAIR_BRIDGE) > 0.5);
    assert_true(steered_logit(STEER_BRIDGES, 2, 4, 5, 5, NN_PAIR_APART) > 0.5);
}

static void tuning_steers_a_bias_away(void **state) {
    (void)state;
    ggsd_graph_set *graphs = random_graphs(6, 1, 0.4, 1);
    const signature real = mean_of(random_graphs(6, 1, 0.4, 1));
    ggsd_train_options options = training_for(100);
    options.depth = options.predictor_depth = options.threads = 1;
    options.width = 16;
    options.batch = 8;
    ggsd_model *model = trained(graphs, options);
    model->reverse.steps = model->decode.steps = 5;
    model->decode.patience = 0;
    predictor_steer(model_layout(model, PREDICTOR), model->networks[PREDICTOR].weights,
                    (usual_edge){0}, (steering){.of[STEER_ALL] = 0.7});
    const signature before = mean_sample(model);
    tune_as_if_longer(model, graphs, 200);
    const signature after = mean_sample(model);
    for (int i = SIGNATURE_EDGES; i <= SIGNATURE_TRIANGLES; i++) {
        assert_true(before.of[i] > real.of[i] + 0.15);
        expect_near(after.of[i], real.of[i], (before.of[i] - real.of[i]) / 2);
    }
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

static void work_is_that_of_the_matrix_products(void **state) {
    (void)state;
    enum { NODES = 12, D = 16, K = 2, HEADS = 4 };
    nn_program p;
    nn_program_init(&p, false);
    const nn_id y = nn_input(&p, NN_NODES, K), reach = nn_input(&p, NN_GRAPHS, HEADS * K);
    nn_near_attention(&p, nn_linear(&p, "qkv", .in = {y}, .cols = 3 * D), y, reach,
                      (nn_blocking){0});
    nn_paths(&p, nn_input(&p, NN_PAIRS, 2 * D));
    expect_ok(nn_program_finish(&p));
    nn_device *device = NULL;
    nn_runner runner;
    expect_ok(cpu_open("portable", 1, &device));
    expect_ok(nn_runner_init(&runner, &p, device, 0));
    const nn_link triangle[] = {{0, 1}, {0, 2}, {1, 2}};
    expect_ok(nn_runner_add(&runner, NODES, 0, (nn_pair_list){triangle, (uint8_t[]){1, 1, 1}, 3}));
    expect_ok(nn_runner_start(&runner));
    assert_int_equal(nn_runner_work(&runner),
                     NODES * K * 3 * D + 2 * NODES * NODES * D + 3 * 2 * D);
    nn_runner_clear(&runner);
    device->close(device);
    nn_program_clear(&p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gap_sees_a_small_bias_but_not_chance_or_size),
        cmocka_unit_test(work_is_that_of_the_matrix_products),
        cmocka_unit_test(tuning_mends_poor_settings),
        cmocka_unit_test(steering_favours_its_kind_of_edge_and_spares_the_usual_one),
        cmocka_unit_test(tuning_steers_a_bias_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
