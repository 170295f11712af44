#include "../model/testing.h"

static ggsd_train_options small(uint64_t steps) {
    ggsd_train_options options = training_for(steps);
    options.threads = options.depth = options.predictor_depth = 1;
    options.batch = 8;
    return options;
}

/* The trial is the start of the stream that has the complement of the training seed. */
static double share_by_scoring(const ggsd_model *model, const ggsd_graph_set *graphs) {
    ggsd_sample_options sampling;
    ggsd_sample_options_init(&sampling, sizeof sampling);
    sampling.device = "cpu";
    sampling.seed = ~model->seed;
    ggsd_graph_set *samples = sampled(model, sampling, model->trial_samples, 200);
    const ggsd_score_options options = {.struct_size = sizeof options, .train = graphs};
    ggsd_scores *scores = NULL;
    expect_ok(ggsd_scores_new(samples, graphs, &options, &scores));
    const double share = 1 - ggsd_scores_get(scores, "novel");
    ggsd_scores_free(scores);
    ggsd_graph_set_free(samples);
    return share;
}

static void copies_are_counted_as_scoring_counts_them(void **state) {
    (void)state;
    /* Two trees of six nodes, one of which shares its degrees with another tree; molecules. */
    const char *const texts[] = {"Eh_G\nEhCG\n", "CCO\nCCN\nCC=O\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const ggsd_file_options reading = {.struct_size = sizeof reading,
                                           .format = i ? "smi" : "g6"};
        ggsd_graph_set *graphs = NULL;
        expect_ok(ggsd_graph_set_parse(texts[i], strlen(texts[i]), &reading, &graphs));
        ggsd_model *model = trained(graphs, small(150)), *loaded = NULL;
        assert_in_range(model->trial_copies, 1, model->trial_samples - 1);
        expect_near((double)model->trial_copies / model->trial_samples,
                    share_by_scoring(model, graphs), 1e-9);
        expect_ok(ggsd_model_save(model, "model.h5"));
        expect_ok(ggsd_model_load("model.h5", &loaded));
        assert_string_equal(ggsd_model_describe(loaded), ggsd_model_describe(model));
        ggsd_model_free(loaded);
        ggsd_model_free(model);
        ggsd_graph_set_free(graphs);
    }
}

static void the_trial_grows_with_the_run(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 4, 0);
    ggsd_model *shortest = trained(graphs, small(2)), *longer = trained(graphs, small(40));
    assert_int_equal(shortest->trial_samples, 0);
    assert_in_range(longer->trial_samples, 1, 10);
    assert_int_equal(longer->trial_copies, 0);
    ggsd_model_free(shortest);
    ggsd_model_free(longer);
    ggsd_graph_set_free(graphs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(copies_are_counted_as_scoring_counts_them),
        cmocka_unit_test(the_trial_grows_with_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
