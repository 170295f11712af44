/* What only the paper preset has. */
#include "testing.h"

#include "diffusion/linear_schedule.h"
#include "predictor/ppgn.h"

static int train_on_a_star(void **state) {
    ggsd_graph_set *star = parsed("Cs");
    ggsd_train_options options = training_for(200);
    options.k = 1;
    options.spectrum_end = GGSD_SPECTRUM_LARGEST;
    options.width = 16;
    *state = trained(star, options);
    ggsd_graph_set_free(star);
    return 0;
}

static void both_samplers_give_the_graph_that_was_learned(void **state) {
    enum { SAMPLES = 20 };
    for (uint32_t ancestral = 0; ancestral < 2; ancestral++) {
        ggsd_sample_options options = quick_sampling();
        options.denoiser_steps = 0;
        options.ancestral = ancestral;
        options.decoding = GGSD_DECODE_THRESHOLD; /* a star's largest eigenpair gives its edges */
        ggsd_graph_set *samples = sampled(*state, options, SAMPLES, SAMPLES);
        int stars = 0;
        for (size_t g = 0; g < SAMPLES; g++)
            for (size_t node = 0; samples->graphs[g]->edges == 3 && node < 4; node++)
                stars += graph_degree(samples->graphs[g], node) == 3;
        assert_in_range(stars, SAMPLES * 3 / 4, SAMPLES);
        ggsd_graph_set_free(samples);
    }
}

/* In standard normal data the best guess at the noise is sqrt(1 - signal) times the state. */
static void both_samplers_keep_a_gaussians_variance(void **state) {
    (void)state;
    expect_near(linear_signal(1), 4.0358e-5, 1e-9);
    for (int ancestral = 0; ancestral < 2; ancestral++) {
        double variance = 1, kept_from_start = 1;
        for (int step = LINEAR_STEPS; step > 0; step--) {
            const float t = (float)step / LINEAR_STEPS;
            const linear_move move =
                linear_step_back(t, (float)(step - 1) / LINEAR_STEPS, ancestral);
            const double factor = move.state + move.predicted * sqrt(1 - linear_signal(t));
            variance = factor * factor * variance + move.fresh * move.fresh;
            kept_from_start *= factor * factor;
        }
        expect_near(variance, 1, 0.01);
        expect_near(kept_from_start, !ancestral, 0.01);
    }
}

static void more_candidates_are_never_less_orthonormal(void **state) {
    enum { SAMPLES = 16 };
    double errors[2][SAMPLES];
    for (uint32_t many = 0; many < 2; many++) {
        ggsd_sample_options options = quick_sampling();
        options.candidates = many ? 0 : 1;
        ggsd_sampler *sampler = NULL;
        ggsd_spectra *spectra = NULL;
        ggsd_graph_set *graphs = new_set();
        expect_ok(ggsd_sampler_new(*state, &options, &sampler));
        expect_ok(ggsd_sampler_draw_with_spectra(sampler, SAMPLES, graphs, &spectra));
        for (size_t g = 0; g < SAMPLES; g++) {
            const double *v = ggsd_spectra_vectors(spectra, g);
            errors[many][g] = fabs(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + v[3] * v[3] - 1);
        }
        ggsd_spectra_free(spectra);
        ggsd_sampler_free(sampler);
        ggsd_graph_set_free(graphs);
    }
    int better = 0;
    for (size_t g = 0; g < SAMPLES; g++) {
        assert_true(errors[1][g] <= errors[0][g]);
        better += errors[1][g] < errors[0][g];
    }
    assert_in_range(better, SAMPLES / 2, SAMPLES);
}

static int stop_late(const ggsd_progress *progress, void *user) {
    (void)user;
    return progress->done >= 0.75;
}

static void a_run_resumes_in_the_midst_of_the_contest(void **state) {
    (void)state;
    ggsd_graph_set *graphs = parsed("Cs\nBw\nCh\n");
    ggsd_train_options options = training_for(48);
    options.width = 64;
    ggsd_model *unbroken = trained(graphs, options);
    options.checkpoint = "run.h5";
    options.progress = stop_late;
    ggsd_model *stopped = trained(graphs, options);
    assert_in_range(stopped->networks[PREDICTOR].total_steps, 4,
                    unbroken->networks[PREDICTOR].total_steps - 1);

    options.progress = NULL;
    options.resume = 1;
    options.preset = GGSD_PRESET_DEFAULT; /* which stands for the checkpoint's */
    ggsd_model *resumed = trained(graphs, options);
    assert_true(same_weights(resumed, unbroken));
    ggsd_model_free(unbroken);
    ggsd_model_free(stopped);
    ggsd_model_free(resumed);
    ggsd_graph_set_free(graphs);
}

static void what_the_preset_cannot_do_is_refused(void **state) {
    ggsd_graph_set *large = new_set(), *small = parsed("Bw");
    add_graph(large, PPGN_MOST_NODES + 1, &(edge_list){0});
    ggsd_model *model = NULL;
    ggsd_train_options training = training_for(1);
    expect_failure(ggsd_model_train(large, &training, &model), GGSD_ERROR_LIMIT, "every pair");
    training.validation = large;
    expect_failure(ggsd_model_train(small, &training, &model), GGSD_ERROR_LIMIT, "validation");
    training.preset = GGSD_PRESET_PAPER + 1;
    expect_failure(ggsd_model_train(small, &training, &model), GGSD_ERROR_ARGUMENT, "not a preset");

    const struct {
        ggsd_sample_options options;
        ggsd_status status;
        const char *cause;
    } requests[] = {
        {{.nodes = PPGN_MOST_NODES + 1}, GGSD_ERROR_LIMIT, "every pair"},
        {{.like = large, .like_eigenvalues = 1}, GGSD_ERROR_LIMIT, "a donor has"},
        {{.candidates = MODEL_MOST_CANDIDATES + 1}, GGSD_ERROR_LIMIT, "best of"},
        {{.denoiser_steps = LINEAR_STEPS + 1}, GGSD_ERROR_ARGUMENT, "schedule has 1000"},
        {{.predictor_steps = 2}, GGSD_ERROR_ARGUMENT, "one step"}};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        ggsd_sampler *sampler = NULL;
        ggsd_sample_options options = requests[i].options;
        options.struct_size = sizeof options;
        expect_failure(ggsd_sampler_new(*state, &options, &sampler), requests[i].status,
                       requests[i].cause);
    }
    ggsd_graph_set_free(large);
    ggsd_graph_set_free(small);
}

static void a_threshold_decodes_graphs_too_large_for_the_predictor(void **state) {
    ggsd_sample_options options = quick_sampling();
    options.nodes = PPGN_MOST_NODES + 1;
    options.decoding = GGSD_DECODE_THRESHOLD;
    ggsd_graph_set *samples = sampled(*state, options, 1, 1);
    assert_int_equal(samples->graphs[0]->nodes, options.nodes);
    ggsd_graph_set_free(samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_samplers_give_the_graph_that_was_learned),
        cmocka_unit_test(both_samplers_keep_a_gaussians_variance),
        cmocka_unit_test(more_candidates_are_never_less_orthonormal),
        cmocka_unit_test(what_the_preset_cannot_do_is_refused),
        cmocka_unit_test(a_threshold_decodes_graphs_too_large_for_the_predictor),
        SCRATCH_TEST(a_run_resumes_in_the_midst_of_the_contest),
    };
    return cmocka_run_group_tests(tests, train_on_a_star, free_model);
}
