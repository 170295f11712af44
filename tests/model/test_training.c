#include "testing.h"

static void each_awkward_graph_trains_and_samples_alone(void **state) {
    (void)state;
    ggsd_graph_set *all = awkward_graphs();
    for (size_t g = 0; g < all->count; g++) {
        ggsd_graph_set *one = new_set();
        expect_ok(ggsd_graph_set_add(one, all->graphs[g]));
        ggsd_model *model = trained(one, training_for(2));
        ggsd_graph_set *samples = sampled(model, quick_sampling(), 2, 2);
        assert_int_equal(samples->graphs[1]->nodes, all->graphs[g]->nodes);
        ggsd_graph_set_free(samples);
        ggsd_model_free(model);
        ggsd_graph_set_free(one);
    }
    ggsd_graph_set_free(all);
}

typedef struct {
    uint64_t stop_at, calls;
    ggsd_progress last;
} watcher;

static int watch(const ggsd_progress *progress, void *user) {
    watcher *w = user;
    assert_true(progress->done >= 0 && progress->done <= 1);
    assert_true(progress->step >= w->last.step);
    w->last = *progress;
    w->calls++;
    return progress->step >= w->stop_at;
}

static ggsd_train_options watched(ggsd_train_options options, watcher *w) {
    options.progress = watch;
    options.user = w;
    return options;
}

static void a_resumed_run_repeats_an_unbroken_one(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 12, 1);
    ggsd_train_options options = training_for(12);
    options.seed = 7;
    ggsd_model *unbroken = trained(graphs, options);

    options.checkpoint = "run.h5";
    watcher w = {.stop_at = 5};
    ggsd_model *stopped = trained(graphs, watched(options, &w));
    assert_int_equal(w.last.step, 5);
    assert_true(w.last.seconds_left > 0);
    assert_false(same_weights(stopped, unbroken));

    options.resume = 1;
    options.steps = options.seed = 0;
    ggsd_model *resumed = trained(graphs, options);
    assert_true(same_weights(resumed, unbroken));

    ggsd_train_options reshaped = options;
    reshaped.depth = unbroken->denoiser.layers + 1;
    ggsd_model *none = NULL;
    expect_failure(ggsd_model_train(graphs, &reshaped, &none), GGSD_ERROR_ARGUMENT,
                   "another depth");

    ggsd_graph_set *others = generated("community", 12, 2);
    expect_failure(ggsd_model_train(others, &options, &none), GGSD_ERROR_ARGUMENT,
                   "other training");
    expect_ok(ggsd_model_save(resumed, "run.h5"));
    expect_failure(ggsd_model_train(graphs, &options, &none), GGSD_ERROR_FORMAT,
                   "not a checkpoint");
    assert_null(none);
    ggsd_model_free(unbroken);
    ggsd_model_free(stopped);
    ggsd_model_free(resumed);
    ggsd_graph_set_free(graphs);
    ggsd_graph_set_free(others);
}

static void a_short_run_is_validated(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 12, 1);
    ggsd_model *model = trained(graphs, training_for(3));
    for (network_id n = 0; n < NETWORKS; n++)
        assert_true(model->networks[n].loss > 0);
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

static void stopping_before_the_first_step_gives_no_model(void **state) {
    (void)state;
    ggsd_graph_set *graphs = awkward_graphs();
    watcher w = {0};
    const ggsd_train_options options = watched(training_for(5), &w);
    ggsd_model *model = NULL;
    expect_failure(ggsd_model_train(graphs, &options, &model), GGSD_CANCELLED, "first step");
    assert_null(model);
    assert_int_equal(w.calls, 1);
    ggsd_graph_set_free(graphs);
}

static void impossible_options_are_refused(void **state) {
    (void)state;
    ggsd_graph_set *graphs = awkward_graphs(), *empty = new_set();
    ggsd_model *model = NULL;
    ggsd_train_options o[8];
    for (size_t i = 0; i < COUNT_OF(o); i++)
        o[i] = training_for(1);
    o[0].seconds = 1;
    o[1].seconds = NAN;
    o[2].resume = 1;
    o[3].checkpoint_seconds = 0;
    o[4].struct_size = 0;
    o[5].validation = empty;
    o[6].threads = UINT32_MAX;
    o[7].spectrum_end = 3;
    const char *const causes[] = {
        "not both",   "time budget", "needs a checkpoint", "between checkpoints", "struct_size",
        "validation", "threads",     "end of the spectrum"};
    for (size_t i = 0; i < COUNT_OF(o); i++)
        expect_failure(ggsd_model_train(graphs, &o[i], &model), GGSD_ERROR_ARGUMENT, causes[i]);
    expect_failure(ggsd_model_train(empty, NULL, &model), GGSD_ERROR_ARGUMENT, "training");
    expect_failure(ggsd_model_train(NULL, NULL, &model), GGSD_ERROR_ARGUMENT, "NULL");
    ggsd_graph_set_free(graphs);
    ggsd_graph_set_free(empty);
}

static void only_clumped_layouts_are_tilted(void **state) {
    (void)state;
    const char *const families[] = {"planar", "sbm"};
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        ggsd_graph_set *graphs = generated(families[f], 3, 0);
        ggsd_model *model = trained(graphs, training_for(1));
        assert_int_equal(model->denoiser.tilted, f && PRESET == GGSD_PRESET_DEFAULT);
        ggsd_model_free(model);
        ggsd_graph_set_free(graphs);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_clumped_layouts_are_tilted),
        cmocka_unit_test(each_awkward_graph_trains_and_samples_alone),
        SCRATCH_TEST(a_resumed_run_repeats_an_unbroken_one),
        cmocka_unit_test(a_short_run_is_validated),
        cmocka_unit_test(stopping_before_the_first_step_gives_no_model),
        cmocka_unit_test(impossible_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
