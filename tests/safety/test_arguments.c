/* Every public function, given NULL or a value out of range, gives a status or a neutral answer. */
#include "testing.h"

static char called[1 << 16];

static void note(const char *call) {
    const size_t used = strlen(called);
    (void)snprintf(called + used, sizeof called - used, " %s", call);
}

static void check_refused(const char *call, ggsd_status status) {
    note(call);
    const bool refused = status == GGSD_ERROR_ARGUMENT || status == GGSD_ERROR_LIMIT;
    if (!refused || !*ggsd_last_error())
        fail_msg("%s gave status %d: %s", call, status, ggsd_last_error());
    set_last_error("%s", "");
}

#define REFUSED(call) check_refused(#call, call)
#define ZERO(call) (note(#call), assert_false(call))
#define HARMLESS(call) (note(#call), call)

/* With one field of valid options changed. */
#define REFUSED_WITH(field, value, call)                                                           \
    do {                                                                                           \
        const __typeof__(field) before = (field);                                                  \
        (field) = (value);                                                                         \
        check_refused(#field " = " #value ": " #call, call);                                       \
        (field) = before;                                                                          \
    } while (0)

static ggsd_graph_set *set;
static const ggsd_graph *graph;
static ggsd_model *model;

static int make_examples(void **state) {
    (void)state;
    set = parsed("Bw\nCr\n");
    graph = set->graphs[0];
    model = trained(set, tiny_training());
    return 0;
}

static int free_examples(void **state) {
    (void)state;
    ggsd_model_free(model);
    ggsd_graph_set_free(set);
    return 0;
}

static void graphs(void **state) {
    (void)state;
    uint32_t ends[6] = {0, 1};
    ggsd_graph *made = NULL;
    char *text = NULL;
    REFUSED(ggsd_graph_new(2, ends, 1, NULL));
    REFUSED(ggsd_graph_new(2, NULL, 1, &made));
    REFUSED(ggsd_graph_new(1, ends, 1, &made));
    REFUSED(ggsd_graph_new(SIZE_MAX, ends, 1, &made));
    REFUSED(ggsd_graph_new(2, ends, SIZE_MAX, &made));
    HARMLESS(ggsd_graph_free(NULL));
    ZERO(ggsd_graph_node_count(NULL));
    ZERO(ggsd_graph_edge_count(NULL));
    ZERO(ggsd_graph_attributes(NULL));
    REFUSED(ggsd_graph_edges(NULL, ends, 3));
    REFUSED(ggsd_graph_edges(graph, NULL, 3));
    REFUSED(ggsd_graph_edges(graph, ends, 2));
    REFUSED(ggsd_graph_from_smiles(NULL, &made));
    REFUSED(ggsd_graph_from_smiles("C", NULL));
    REFUSED(ggsd_graph_to_smiles(NULL, &text));
    REFUSED(ggsd_graph_to_smiles(graph, NULL));
    REFUSED(ggsd_graph_to_smiles(graph, &text));
}

static void attributes(void **state) {
    (void)state;
    const uint32_t ends[] = {0, 1}, codes[] = {0, 1};
    const char *const names[] = {"a", "b"}, *const gap[] = {"a", NULL};
    const double values[] = {1, 2};
    ggsd_attributes a = {sizeof a, {codes, names, 2}, .properties = {values, names, 2}};
    ggsd_graph *made = NULL;
    HARMLESS(ggsd_attributes_init(NULL, sizeof a));
    REFUSED(ggsd_graph_new_attributed(2, ends, 1, &a, NULL));
    REFUSED(ggsd_graph_new_attributed(2, NULL, 1, &a, &made));
#define WITH(field, value)                                                                         \
    REFUSED_WITH(a.field, value, ggsd_graph_new_attributed(2, ends, 1, &a, &made))
    WITH(struct_size, 0);
    WITH(node_labels.names, NULL);
    WITH(node_labels.names, gap);
    WITH(node_labels.name_count, 1);
    WITH(properties.values, NULL);
    WITH(properties.names, NULL);
    WITH(properties.names, gap);
    WITH(node_names, gap);
#undef WITH
}

static void sets(void **state) {
    (void)state;
    ggsd_graph_set *made = NULL;
    REFUSED(ggsd_graph_set_new(NULL));
    HARMLESS(ggsd_graph_set_free(NULL));
    REFUSED(ggsd_graph_set_add(NULL, graph));
    REFUSED(ggsd_graph_set_add(set, NULL));
    ZERO(ggsd_graph_set_count(NULL));
    ZERO(ggsd_graph_set_contents(NULL));
    ZERO(ggsd_graph_set_get(NULL, 0));
    ZERO(ggsd_graph_set_get(set, 2));
    REFUSED(ggsd_graph_set_generate(NULL, 1, 0, &made));
    REFUSED(ggsd_graph_set_generate("none", 1, 0, &made));
    REFUSED(ggsd_graph_set_generate("tree", 1, 0, NULL));
    REFUSED(ggsd_graph_set_generate("tree", SIZE_MAX, 0, &made));
}

static void files(void **state) {
    (void)state;
    const ggsd_file_options g6 = {sizeof g6, .format = "graph6"},
                            unknown = {sizeof g6, .format = "none"}, unset = {0};
    ggsd_file_kind kind = GGSD_FILE_GRAPHS;
    ggsd_graph_set *made = NULL;
    char *text = NULL;
    size_t size = 0;
    expect_ok(ggsd_graph_set_write(set, "a.g6", &g6));
    HARMLESS(ggsd_file_options_init(NULL, sizeof g6));
    HARMLESS(ggsd_bytes_free(NULL));
    REFUSED(ggsd_file_identify(NULL, &kind));
    REFUSED(ggsd_file_identify("a.g6", NULL));
    REFUSED(ggsd_file_check_output(NULL, kind));
    REFUSED(ggsd_file_check_output("a.h5", 99));
    REFUSED(ggsd_file_check_graph_output("a.g6", &unknown, 0));
    REFUSED(ggsd_graph_set_read(NULL, NULL, &made));
    REFUSED(ggsd_graph_set_read("a.g6", NULL, NULL));
    REFUSED(ggsd_graph_set_read("a.g6", &unknown, &made));
    REFUSED(ggsd_graph_set_read("a.g6", &unset, &made));
    REFUSED(ggsd_graph_set_parse(NULL, 2, NULL, &made));
    REFUSED(ggsd_graph_set_parse("Bw", 2, NULL, NULL));
    REFUSED(ggsd_graph_set_parse("Bw", 2, &unknown, &made));
    REFUSED(ggsd_graph_set_write(NULL, "a.g6", NULL));
    REFUSED(ggsd_graph_set_write(set, NULL, NULL));
    REFUSED(ggsd_graph_set_write(set, "a.g6", &unknown));
    REFUSED(ggsd_graph_set_print(NULL, &g6, &text, &size));
    REFUSED(ggsd_graph_set_print(set, &unknown, &text, &size));
    REFUSED(ggsd_graph_set_print(set, &g6, NULL, &size));
    REFUSED(ggsd_graph_set_print(set, &g6, &text, NULL));

    ggsd_graph_writer *writer = NULL;
    REFUSED(ggsd_graph_writer_new(NULL, NULL, 0, &writer));
    REFUSED(ggsd_graph_writer_new("a.g6", NULL, 0, NULL));
    REFUSED(ggsd_graph_writer_new("a.g6", &unknown, 0, &writer));
    REFUSED(ggsd_graph_writer_new_stream(-1, &g6, 0, &writer));
    REFUSED(ggsd_graph_writer_new_stream(STDOUT_FILENO, &g6, 0, NULL));
    REFUSED(ggsd_graph_writer_add(NULL, set));
    REFUSED(ggsd_graph_writer_finish(NULL));
    HARMLESS(ggsd_graph_writer_free(NULL));
    expect_ok(ggsd_graph_writer_new("a.g6", NULL, 0, &writer));
    REFUSED(ggsd_graph_writer_add(writer, NULL));
    ggsd_graph_writer_free(writer);
}

static void spectra(void **state) {
    (void)state;
    double values[3];
    ggsd_spectra *made = NULL;
    REFUSED(ggsd_graph_spectrum(NULL, 0, 1, values, values));
    REFUSED(ggsd_graph_spectrum(graph, 2, 1, values, values));
    REFUSED(ggsd_graph_spectrum(graph, 0, 0, values, values));
    REFUSED(ggsd_graph_spectrum(graph, 0, SIZE_MAX, values, values));
    REFUSED(ggsd_graph_spectrum(graph, 0, 1, NULL, values));
    REFUSED(ggsd_graph_spectrum(graph, 0, 1, values, NULL));
    REFUSED(ggsd_spectra_encode(NULL, 0, 1, 1, &made));
    REFUSED(ggsd_spectra_encode(set, 2, 1, 1, &made));
    REFUSED(ggsd_spectra_encode(set, 0, SIZE_MAX, 1, &made));
    REFUSED(ggsd_spectra_encode(set, 0, 1, UINT32_MAX, &made));
    REFUSED(ggsd_spectra_encode(set, 0, 1, 1, NULL));
    REFUSED(ggsd_spectra_read(NULL, &made));
    REFUSED(ggsd_spectra_read("a.h5", NULL));
    REFUSED(ggsd_spectra_write(NULL, "a.h5"));
    HARMLESS(ggsd_spectra_free(NULL));
    ZERO(ggsd_spectra_count(NULL));
    ZERO(ggsd_spectra_k(NULL));
    ZERO(ggsd_spectra_end(NULL));
    expect_ok(ggsd_spectra_encode(set, 0, 1, 1, &made));
    REFUSED(ggsd_spectra_write(made, NULL));
    for (size_t index = 0; index <= 2; index += 2) {
        ZERO(ggsd_spectra_node_count(index ? made : NULL, index));
        ZERO(ggsd_spectra_edge_count(index ? made : NULL, index));
        ZERO(ggsd_spectra_values(index ? made : NULL, index));
        ZERO(ggsd_spectra_vectors(index ? made : NULL, index));
    }

    ggsd_spectra_writer *writer = NULL;
    REFUSED(ggsd_spectra_writer_new(NULL, &writer));
    REFUSED(ggsd_spectra_writer_new("a.h5", NULL));
    REFUSED(ggsd_spectra_writer_add(NULL, made));
    REFUSED(ggsd_spectra_writer_finish(NULL));
    HARMLESS(ggsd_spectra_writer_free(NULL));
    expect_ok(ggsd_spectra_writer_new("a.h5", &writer));
    REFUSED(ggsd_spectra_writer_add(writer, NULL));
    ggsd_spectra_writer_free(writer);
    ggsd_spectra_free(made);
}

static void training(void **state) {
    (void)state;
    ggsd_train_options options = tiny_training();
    ggsd_model *made = NULL;
    HARMLESS(ggsd_train_options_init(NULL, sizeof options));
    REFUSED(ggsd_model_train(NULL, &options, &made));
    REFUSED(ggsd_model_train(set, &options, NULL));
#define WITH(field, value)                                                                         \
    REFUSED_WITH(options.field, value, ggsd_model_train(set, &options, &made))
    WITH(struct_size, 0);
    WITH(seconds, NAN);
    WITH(seconds, -1);
    WITH(checkpoint_seconds, NAN);
    WITH(device, "none");
    WITH(threads, UINT32_MAX);
    WITH(resume, 1);
    WITH(k, UINT32_MAX - 1);
    WITH(spectrum_end, 3);
    WITH(width, UINT32_MAX);
    WITH(depth, UINT32_MAX);
    WITH(predictor_width, UINT32_MAX);
    WITH(predictor_depth, UINT32_MAX);
    WITH(preset, 2);
    WITH(batch, UINT32_MAX);
    WITH(rank, 1);
    WITH(ranks, 2);
#undef WITH
}

static void models(void **state) {
    (void)state;
    ggsd_model *made = NULL;
    const char *path = NULL;
    double seconds = 0;
    REFUSED(ggsd_model_save(NULL, "a.h5"));
    REFUSED(ggsd_model_save(model, NULL));
    REFUSED(ggsd_model_load(NULL, &made));
    REFUSED(ggsd_model_load("a.h5", NULL));
    HARMLESS(ggsd_model_free(NULL));
    ZERO(ggsd_model_describe(NULL));
    ZERO(ggsd_model_contents(NULL));
    REFUSED(ggsd_model_find(NULL, &path));
    REFUSED(ggsd_model_find("planar", NULL));
    REFUSED(ggsd_duration_parse(NULL, &seconds));
    REFUSED(ggsd_duration_parse("-1", &seconds));
    REFUSED(ggsd_duration_parse("1", NULL));
}

static void sample_options(void **state) {
    (void)state;
    ggsd_sample_options options = quick_sampling();
    ggsd_sampler *made = NULL;
    HARMLESS(ggsd_sample_options_init(NULL, sizeof options));
#define WITH(field, value)                                                                         \
    REFUSED_WITH(options.field, value, ggsd_sampler_new(model, &options, &made))
    WITH(struct_size, 0);
    WITH(device, "none");
    WITH(threads, UINT32_MAX);
    WITH(nodes, UINT32_MAX);
    WITH(denoiser_steps, UINT32_MAX);
    WITH(predictor_steps, UINT32_MAX);
    WITH(like_eigenvalues, 1);
    WITH(like_eigenvector_count, 1);
    WITH(eigenvalue_count, 2);
    WITH(decoding, 3);
    WITH(quality, 3);
    WITH(candidates, UINT32_MAX);
    WITH(class_name, "none");
    WITH(properties.count, 1);
    WITH(first, UINT64_MAX);
    options.like = set;
    WITH(like_eigenvector_count, 1);
#undef WITH
}

static void samplers(void **state) {
    (void)state;
    const ggsd_sample_options options = quick_sampling();
    ggsd_sampler *sampler = NULL;
    ggsd_spectra *made = NULL;
    REFUSED(ggsd_sampler_new(NULL, &options, &sampler));
    REFUSED(ggsd_sampler_new(model, &options, NULL));
    HARMLESS(ggsd_sampler_free(NULL));
    ZERO(ggsd_sampler_chunk(NULL));
    ZERO(ggsd_sampler_repairs(NULL));
    ZERO(ggsd_sampler_redraws(NULL));
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    REFUSED(ggsd_sampler_draw(NULL, 1, set));
    REFUSED(ggsd_sampler_draw(sampler, 1, NULL));
    assert_int_not_equal(ggsd_sampler_draw(sampler, SIZE_MAX, set), GGSD_OK);
    REFUSED(ggsd_sampler_draw_with_spectra(NULL, 1, set, &made));
    REFUSED(ggsd_sampler_draw_with_spectra(sampler, 1, NULL, &made));
    REFUSED(ggsd_sampler_draw_with_spectra(sampler, 1, set, NULL));
    assert_int_not_equal(ggsd_sampler_draw_with_spectra(sampler, SIZE_MAX, set, &made), GGSD_OK);
    assert_int_equal(set->count, 2);
    ggsd_sampler_free(sampler);
}

static void scores(void **state) {
    (void)state;
    ggsd_score_options options = {.struct_size = sizeof options};
    ggsd_scores *made = NULL;
    HARMLESS(ggsd_score_options_init(NULL, sizeof options));
    REFUSED(ggsd_scores_new(NULL, set, NULL, &made));
    REFUSED(ggsd_scores_new(set, NULL, NULL, &made));
    REFUSED(ggsd_scores_new(set, set, NULL, NULL));
    REFUSED_WITH(options.struct_size, 0, ggsd_scores_new(set, set, &options, &made));
    REFUSED_WITH(options.valid, "none", ggsd_scores_new(set, set, &options, &made));
    REFUSED_WITH(options.threads, UINT32_MAX, ggsd_scores_new(set, set, &options, &made));
    HARMLESS(ggsd_scores_free(NULL));
    ZERO(ggsd_scores_protocol(NULL));
    ZERO(ggsd_scores_name(NULL, 0));
    expect_ok(ggsd_scores_new(set, set, NULL, &made));
    ZERO(ggsd_scores_name(made, SIZE_MAX));
    ZERO(isfinite(ggsd_scores_get(NULL, "degree")));
    ZERO(isfinite(ggsd_scores_get(made, NULL)));
    ggsd_scores_free(made);
}

static void pictures(void **state) {
    (void)state;
    ggsd_draw_options options;
    ggsd_draw_options_init(&options, sizeof options);
    ggsd_picture *made = NULL;
    double positions[6];
    REFUSED(ggsd_graph_layout(NULL, positions));
    REFUSED(ggsd_graph_layout(graph, NULL));
    HARMLESS(ggsd_draw_options_init(NULL, sizeof options));
    REFUSED(ggsd_picture_draw(NULL, NULL, &made));
    REFUSED(ggsd_picture_draw(set, NULL, NULL));
    REFUSED_WITH(options.struct_size, 0, ggsd_picture_draw(set, &options, &made));
    REFUSED_WITH(options.size, UINT32_MAX, ggsd_picture_draw(set, &options, &made));
    ggsd_scores *figures = NULL;
    expect_ok(ggsd_scores_new(set, set, NULL, &figures));
    REFUSED(ggsd_picture_report(NULL, set, NULL, figures, &made));
    REFUSED(ggsd_picture_report(set, NULL, NULL, figures, &made));
    REFUSED(ggsd_picture_report(set, set, NULL, NULL, &made));
    REFUSED(ggsd_picture_report(set, set, NULL, figures, NULL));
    ggsd_scores_free(figures);
    HARMLESS(ggsd_picture_free(NULL));
    ZERO(ggsd_picture_text(NULL));
    REFUSED(ggsd_picture_write(NULL, "a.svg"));
    REFUSED(ggsd_picture_check_output(NULL, GGSD_PICTURE_SHEET));
    REFUSED(ggsd_picture_check_output("a.svg", 99));
    expect_ok(ggsd_picture_draw(set, NULL, &made));
    REFUSED(ggsd_picture_write(made, NULL));
    ggsd_picture_free(made);
}

static void no_function_with_arguments_is_left_out(void **state) {
    (void)state;
    static char header[1 << 17];
    FILE *stream = fopen(HEADER, "r");
    assert_non_null(stream);
    assert_in_range(fread(header, 1, sizeof header, stream), 1, sizeof header - 1);
    assert_int_equal(fclose(stream), 0);
    size_t functions = 0;
    for (const char *at = header; (at = strstr(at, "\nGGSD_API ")); functions++) {
        const char *name = at = strchr(at, '(');
        while (!strchr(" *\n", name[-1]))
            name--;
        const size_t length = (size_t)(at - name) + 1;
        if (strncmp(at, "(void)", strlen("(void)")) != 0 &&
            !memmem(called, sizeof called, name, length))
            fail_msg("%.*s) is not tested in " __FILE__, (int)length, name);
    }
    assert_true(functions > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(graphs),   cmocka_unit_test(attributes),
        cmocka_unit_test(sets),     SCRATCH_TEST(files),
        SCRATCH_TEST(spectra),      cmocka_unit_test(training),
        SCRATCH_TEST(models),       cmocka_unit_test(sample_options),
        cmocka_unit_test(samplers), cmocka_unit_test(scores),
        SCRATCH_TEST(pictures),     cmocka_unit_test(no_function_with_arguments_is_left_out),
    };
    return cmocka_run_group_tests(tests, make_examples, free_examples);
}
