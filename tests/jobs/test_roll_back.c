/* The all-reduce callback of a single rank sees every gradient and loss, and so can spoil them. */
#include "../model/testing.h"
#include "model/learner.h"

enum { SMALLEST_GRADIENT = 1000 };

typedef struct {
    uint64_t step, stop_at;
    uint64_t first_bad, last_bad; /* steps */
    bool spoils_losses;
    int notices;
} saboteur;

static int spoil(float *values, size_t count, void *user) {
    const saboteur *s = user;
    if ((s->spoils_losses ? count == CHECK_PARTS : count >= SMALLEST_GRADIENT) &&
        s->step >= s->first_bad && s->step <= s->last_bad)
        values[0] = NAN;
    return 0;
}

static int follow(const ggsd_progress *progress, void *user) {
    saboteur *s = user;
    s->step = progress->step ? progress->step : s->step;
    return progress->step && progress->step == s->stop_at;
}

static void count_notice(const char *message, void *user) {
    ((saboteur *)user)->notices += strstr(message, "last good weights at half the rate") != NULL;
}

static ggsd_train_options sabotaged(uint64_t steps, saboteur *s) {
    ggsd_train_options options = training_for(steps);
    options.threads = options.depth = options.predictor_depth = 1;
    options.batch = 2;
    options.all_reduce = spoil;
    options.progress = follow;
    options.notice = count_notice;
    options.user = s;
    return options;
}

static void training_recovers_and_resumes_exactly(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 4, 0);
    saboteur none = {.first_bad = UINT64_MAX}, whole = {.first_bad = 500, .last_bad = 510};
    ggsd_model *early = trained(graphs, sabotaged(20, &none));
    ggsd_model *unbroken = trained(graphs, sabotaged(530, &whole));
    assert_int_equal(none.notices, 0);
    assert_int_equal(whole.notices, 11);
    /* It has gone back to validated weights, not to the first ones. */
    assert_true(unbroken->networks[DENOISER].loss < 0.9 * early->networks[DENOISER].loss);

    saboteur parts = {.stop_at = 503, .first_bad = 500, .last_bad = 510};
    ggsd_train_options options = sabotaged(530, &parts);
    options.checkpoint = "run.h5";
    ggsd_model_free(trained(graphs, options));
    options.resume = 1;
    ggsd_model *resumed = trained(graphs, options);
    assert_int_equal(parts.notices, 11);
    assert_true(same_weights(resumed, unbroken));
    ggsd_model_free(early);
    ggsd_model_free(unbroken);
    ggsd_model_free(resumed);
    ggsd_graph_set_free(graphs);
}

static void weights_with_a_bad_loss_are_not_kept(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 4, 0);
    saboteur first = {.first_bad = 1, .last_bad = UINT64_MAX, .spoils_losses = true},
             second = first;
    ggsd_model *shorter = trained(graphs, sabotaged(4, &first));
    ggsd_model *longer = trained(graphs, sabotaged(8, &second));
    assert_int_equal(first.notices, NETWORKS);
    assert_true(same_weights(shorter, longer));
    expect_ok(ggsd_model_save(longer, "model.h5"));
    ggsd_model_free(shorter);
    ggsd_model_free(longer);
    ggsd_graph_set_free(graphs);
}

static void a_run_that_never_recovers_fails_and_leaves_its_checkpoint(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 4, 0);
    saboteur s = {.first_bad = 4, .last_bad = UINT64_MAX};
    ggsd_train_options options = sabotaged(1000, &s);
    options.checkpoint = "run.h5";
    options.checkpoint_seconds = 1e-9;
    ggsd_model *model = NULL;
    expect_failure(ggsd_model_train(graphs, &options, &model), GGSD_ERROR_NUMERIC, "diverged");
    expect_ok(ggsd_model_load("run.h5", &model));
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

static void only_a_rise_in_most_parts_of_a_loss_is_clear(void **state) {
    (void)state;
    const check_loss lowest = {{1, 5, 2, 9, 3, 3, 7, 1}};
    check_loss one = lowest, all = lowest;
    one.parts[2] += 4;
    for (int part = 0; part < CHECK_PARTS; part++)
        all.parts[part] += 0.01F * (float)(part % 4);
    assert_false(loss_is_clearly_worse(lowest, lowest));
    assert_false(loss_is_clearly_worse(one, lowest));
    assert_true(loss_is_clearly_worse(all, lowest));
    assert_false(loss_is_clearly_worse(lowest, all));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(training_recovers_and_resumes_exactly),
        cmocka_unit_test(only_a_rise_in_most_parts_of_a_loss_is_clear),
        SCRATCH_TEST(weights_with_a_bad_loss_are_not_kept),
        SCRATCH_TEST(a_run_that_never_recovers_fails_and_leaves_its_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
