/* The choice of eigenpairs, the ways of decoding, and spectra as an output. */
#include "testing.h"

#include "spectral/spectra.h"

enum { K = 7 }; /* the largest awkward graph has 8 nodes */

static ggsd_train_options small_model(uint32_t k, ggsd_spectrum_end end) {
    ggsd_train_options options = training_for(2);
    options.k = k;
    options.spectrum_end = end;
    options.width = 16;
    options.depth = 1;
    return options;
}

static int train_once(void **state) {
    ggsd_graph_set *graphs = awkward_graphs();
    *state = trained(graphs, small_model(GGSD_FULL_SPECTRUM, GGSD_SPECTRUM_LARGEST));
    ggsd_graph_set_free(graphs);
    return 0;
}

typedef struct {
    ggsd_graph_set *graphs;
    ggsd_spectra *spectra;
} samples;

static samples drawn(const ggsd_model *model, ggsd_sample_options options, size_t count) {
    ggsd_sampler *sampler = NULL;
    samples made = {new_set(), NULL};
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    expect_ok(ggsd_sampler_draw_with_spectra(sampler, count, made.graphs, &made.spectra));
    ggsd_sampler_free(sampler);
    return made;
}

static void samples_clear(samples made) {
    ggsd_graph_set_free(made.graphs);
    ggsd_spectra_free(made.spectra);
}

static double orthogonality(samples made) {
    const ggsd_score_options options = {sizeof options, .spectra = made.spectra};
    ggsd_scores *scores = NULL;
    expect_ok(ggsd_scores_new(made.graphs, made.graphs, &options, &scores));
    const double value = ggsd_scores_get(scores, "orthogonality");
    ggsd_scores_free(scores);
    return value;
}

static void the_model_has_the_shape_that_was_asked_for(void **state) {
    const ggsd_model *model = *state;
    assert_true(model->denoiser.k == K && model->denoiser.width == 16 &&
                model->denoiser.layers == 1);
    assert_true(model->denoiser.mean[0] > model->denoiser.mean[K - 1]);
    assert_non_null(strstr(ggsd_model_describe(model), "\"spectrum_end\": \"largest\""));
}

static void a_donors_whole_spectrum_decodes_to_the_donor(void **state) {
    ggsd_graph_set *donors = parsed("GsaCC?\nGhCGKC\nG?zTb_\n");
    ggsd_sample_options options = quick_sampling();
    options.like = donors;
    options.like_eigenvalues = 1;
    options.like_eigenvectors = (uint32_t[K]){0, 1, 2, 3, 4, 5, 6};
    options.like_eigenvector_count = K;
    options.decoding = GGSD_DECODE_THRESHOLD;
    const samples made = drawn(*state, options, donors->count);
    expect_same_graphs(made.graphs, donors);
    expect_near(ggsd_spectra_values(made.spectra, 0)[0], 8, 1e-4); /* the star's largest */
    samples_clear(made);
    ggsd_graph_set_free(donors);
}

static void a_list_runs_from_the_models_end(void **state) {
    const double values[] = {4, 2, 2};
    ggsd_sample_options options = quick_sampling();
    options.nodes = 4;
    options.eigenvalues = values;
    options.eigenvalue_count = 3;
    const samples made = drawn(*state, options, 1);
    for (size_t c = 0; c < K; c++)
        expect_near(ggsd_spectra_values(made.spectra, 0)[c], c < 3 ? values[c] : 0, 1e-4);
    samples_clear(made);
    ggsd_sampler *sampler = NULL;
    options.eigenvalues = (double[]){2, 2, 4};
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_ARGUMENT,
                   "from the largest");
}

static void every_decoding_gives_spectra_that_match_its_graphs(void **state) {
    enum { COUNT = 30 };
    double first_values[GGSD_DECODE_NOISE + 1] = {0};
    for (uint32_t decoding = 0; decoding <= GGSD_DECODE_NOISE; decoding++) {
        ggsd_sample_options options = quick_sampling();
        options.decoding = decoding;
        const samples made = drawn(*state, options, COUNT);
        assert_int_equal(ggsd_spectra_end(made.spectra), GGSD_SPECTRUM_LARGEST);
        assert_true(orthogonality(made) > 0.05);
        for (size_t g = 0; g < COUNT; g++)
            first_values[decoding] += ggsd_spectra_values(made.spectra, g)[0];

        options.threads = options.batch = 1;
        ggsd_graph_set *alone = sampled(*state, options, COUNT, 7);
        expect_same_graphs(alone, made.graphs);
        options.orthonormalise = 1;
        const samples orthonormal = drawn(*state, options, COUNT);
        expect_near(orthogonality(orthonormal), 0, 1e-6);
        samples_clear(orthonormal);
        samples_clear(made);
        ggsd_graph_set_free(alone);
    }
    assert_true(first_values[GGSD_DECODE_THRESHOLD] == first_values[GGSD_DECODE_PREDICTOR]);
    assert_true(first_values[GGSD_DECODE_NOISE] != first_values[GGSD_DECODE_PREDICTOR]);
}

static void the_most_eigenpairs_train_and_sample(void **state) {
    (void)state;
    ggsd_graph_set *graphs = parsed("Bw");
    ggsd_model *model = trained(graphs, small_model(SPECTRUM_MAX_K, GGSD_SPECTRUM_SMALLEST));
    ggsd_sample_options options = quick_sampling();
    options.nodes = SPECTRUM_MAX_K + 1;
    options.orthonormalise = 1;
    const samples made = drawn(model, options, 1);
    assert_int_equal(ggsd_spectra_k(made.spectra), SPECTRUM_MAX_K);
    expect_near(orthogonality(made), 0, 1e-6);
    samples_clear(made);
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
}

static void impossible_decodings_are_refused(void **state) {
    ggsd_graph_set *triangle = parsed("Bw");
    const ggsd_sample_options options[] = {
        {sizeof *options, .decoding = GGSD_DECODE_NOISE + 1},
        {sizeof *options, .decoding = GGSD_DECODE_THRESHOLD, .keep = triangle},
        {sizeof *options, .decoding = GGSD_DECODE_NOISE, .like = triangle, .like_eigenvalues = 1}};
    const char *const causes[] = {"way of decoding", "needs the predictor", "from noise"};
    ggsd_sampler *sampler = NULL;
    for (size_t i = 0; i < COUNT_OF(options); i++)
        expect_failure(ggsd_sampler_new(*state, &options[i], &sampler), GGSD_ERROR_ARGUMENT,
                       causes[i]);
    ggsd_graph_set_free(triangle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_model_has_the_shape_that_was_asked_for),
        cmocka_unit_test(a_donors_whole_spectrum_decodes_to_the_donor),
        cmocka_unit_test(a_list_runs_from_the_models_end),
        cmocka_unit_test(every_decoding_gives_spectra_that_match_its_graphs),
        cmocka_unit_test(the_most_eigenpairs_train_and_sample),
        cmocka_unit_test(impossible_decodings_are_refused),
    };
    return cmocka_run_group_tests(tests, train_once, free_model);
}
