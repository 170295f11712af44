#include "../model/testing.h"

static ggsd_train_options small(uint64_t steps) {
    ggsd_train_options options = training_for(steps);
    options.width = 32;
    options.depth = options.predictor_depth = 2;
    options.threads = 1;
    options.batch = 4;
    return options;
}

static ggsd_train_options from(const ggsd_model *parent, uint64_t steps) {
    ggsd_train_options options = training_for(steps);
    options.fine_tune = parent;
    options.threads = 1;
    options.batch = 4;
    return options;
}

static int stop_at_three(const ggsd_progress *progress, void *user) {
    (void)user;
    return progress->step == 3;
}

static void a_fine_tuned_model_starts_ahead_and_follows_the_new_graphs(void **state) {
    (void)state;
    ggsd_graph_set *old = generated("community", 9, 0), *graphs = generated("community", 9, 1);
    ggsd_model *parent = trained(old, small(200)), *fresh = trained(graphs, small(20));
    ggsd_model *child = trained(graphs, from(parent, 20));
    assert_int_equal(child->denoiser.width, 32);
    for (network_id n = 0; n < NETWORKS; n++)
        assert_true(child->networks[n].loss < 0.9 * fresh->networks[n].loss);

    ggsd_train_options options = from(parent, 20);
    options.checkpoint = "run.h5";
    options.progress = stop_at_three;
    ggsd_model_free(trained(graphs, options));
    options.resume = 1;
    ggsd_model *resumed = trained(graphs, options);
    assert_true(same_weights(resumed, child));

    ggsd_graph_set *trees = generated("tree", 2, 0);
    ggsd_model *forester = trained(trees, from(parent, 2));
    ggsd_graph_set *samples = sampled(forester, quick_sampling(), 1, 1);
    assert_int_equal(samples->graphs[0]->nodes, 64);
    assert_int_equal(samples->graphs[0]->edges, 63);

    ggsd_graph_set *const sets[] = {old, graphs, trees, samples};
    ggsd_model *const models[] = {parent, fresh, child, resumed, forester};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        ggsd_graph_set_free(sets[i]);
    for (size_t i = 0; i < COUNT_OF(models); i++)
        ggsd_model_free(models[i]);
}

/* A model of large graphs is told more about each. One step leaves the predictor as it started. */
static void new_inputs_start_without_weight(void **state) {
    (void)state;
    ggsd_graph_set *old = generated("community", 2, 0), *large = new_set();
    random_stream random = random_start(0, RANDOM_DATASET, 0);
    add_random_graph(large, &random, LARGE_GRAPH + 50, 0.01);
    ggsd_model *parent = trained(old, small(4)), *child = trained(large, from(parent, 1));
    const size_t floats = model_layout(parent, PREDICTOR)->floats;
    assert_true(model_layout(child, PREDICTOR)->floats > floats);
    const float *before = parent->networks[PREDICTOR].weights;
    const float *after = child->networks[PREDICTOR].weights;
    size_t matched = 0;
    for (size_t i = 0; i < model_layout(child, PREDICTOR)->floats; i++)
        if (matched < floats && after[i] == before[matched])
            matched++;
        else
            assert_true(after[i] == 0);
    assert_int_equal(matched, floats);
    ggsd_model_free(parent);
    ggsd_model_free(child);
    ggsd_graph_set_free(old);
    ggsd_graph_set_free(large);
}

static ggsd_graph_set *table(const char *text) {
    ggsd_file_options options;
    ggsd_file_options_init(&options, sizeof options);
    options.format = "csv";
    options.classes = "kind";
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_parse(text, strlen(text), &options, &set));
    return set;
}

static void refuse(const ggsd_model *parent, ggsd_graph_set *graphs, const char *saying) {
    const ggsd_train_options options = from(parent, 2);
    ggsd_model *none = NULL;
    expect_failure(ggsd_model_train(graphs, &options, &none), GGSD_ERROR_ARGUMENT, saying);
    ggsd_graph_set_free(graphs);
}

static void the_new_graphs_need_attributes_that_the_model_knows(void **state) {
    (void)state;
    ggsd_graph_set *old = table("smiles,kind,mass\nCCO,a,46\nCC=O,b,44\nC1CC1N,b,57\n");
    ggsd_graph_set *fewer = table("smiles,kind,mass\nNCCCCCCN,b,116\nNCCCCCN,b,102\n");
    for (uint32_t preset = 0; preset <= GGSD_PRESET_PAPER; preset++) {
        ggsd_train_options options = small(2);
        options.preset = preset;
        ggsd_model *parent = trained(old, options), *child = trained(fewer, from(parent, 2));
        assert_int_equal(child->preset, preset);
        assert_int_equal(child->codebook.names[NODE_LABELS].count, 3);
        expect_near(child->codebook.scales[PROPERTIES][0].knots[0], 102, 0);
        expect_ok(ggsd_model_save(child, "child.h5"));
        ggsd_model_free(child);
        expect_ok(ggsd_model_load("child.h5", &child));
        ggsd_model_free(child);

        refuse(parent, table("smiles,kind\nCCS,a\n"), "no node label 'S'");
        refuse(parent, table("smiles,kind\nCCO,c\n"), "no class 'c'");
        refuse(parent, parsed("Bw\n"), "lack node_labels");
        options.fine_tune = parent;
        options.depth = 3;
        expect_failure(ggsd_model_train(fewer, &options, &child), GGSD_ERROR_ARGUMENT,
                       "another depth");
        ggsd_model_free(parent);
    }
    ggsd_graph_set_free(old);
    ggsd_graph_set_free(fewer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_fine_tuned_model_starts_ahead_and_follows_the_new_graphs),
        cmocka_unit_test(new_inputs_start_without_weight),
        SCRATCH_TEST(the_new_graphs_need_attributes_that_the_model_knows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
