/* All that the library writes and reads is the same in a locale with a decimal comma. */
#include "testing.h"

#include <locale.h>

static void log_notice(const char *message, void *log) { (void)fprintf(log, "%s\n", message); }

static void log_refusal(FILE *log, ggsd_status status) {
    assert_int_not_equal(status, GGSD_OK);
    log_notice(ggsd_last_error(), log);
}

static void log_formats(FILE *log, const ggsd_graph_set *set) {
    const char *const paths[] = {"a.graphml", "a.csv", "a.zip", "a.h5"};
    const ggsd_file_options graphml = {sizeof graphml, .format = "graphml"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        ggsd_graph_set *found = NULL;
        char *text = NULL;
        size_t size = 0;
        expect_ok(ggsd_graph_set_write(set, paths[i], NULL));
        expect_ok(ggsd_graph_set_read(paths[i], NULL, &found));
        expect_near(found->graphs[0]->attributes->properties.values[0], 46.5, 0);
        expect_ok(ggsd_graph_set_print(found, &graphml, &text, &size));
        log_notice(text, log);
        ggsd_bytes_free(text);
        ggsd_graph_set_free(found);
    }
}

static void log_gml(FILE *log) {
    const ggsd_file_options gml = {sizeof gml, .format = "gml"};
    ggsd_graph_set *set = parsed("graph [ mass 1.5 node [ id 1 size 2.5e-7 ] ]");
    char *text = NULL;
    size_t size = 0;
    expect_ok(ggsd_graph_set_print(set, &gml, &text, &size));
    log_notice(text, log);
    ggsd_bytes_free(text);
    ggsd_graph_set_free(set);
}

static void log_pictures(FILE *log, const ggsd_graph_set *set) {
    ggsd_graph_set *other = generated("tree", 2, 0);
    ggsd_picture *pictures[2] = {NULL};
    expect_ok(ggsd_picture_draw(set, NULL, &pictures[0]));
    ggsd_scores *scores = NULL;
    expect_ok(ggsd_scores_new(set, other, NULL, &scores));
    expect_ok(ggsd_picture_report(set, other, NULL, scores, &pictures[1]));
    ggsd_scores_free(scores);
    for (size_t i = 0; i < COUNT_OF(pictures); i++) {
        log_notice(ggsd_picture_text(pictures[i]), log);
        ggsd_picture_free(pictures[i]);
    }
    ggsd_graph_set_free(other);
}

static void log_sampling(FILE *log, const ggsd_model *model) {
    ggsd_sample_options options = quick_sampling();
    ggsd_sampler *sampler = NULL;
    options.notice = log_notice;
    options.user = log;
    options.properties = (ggsd_numbers){(double[]){99.5}, (const char *[]){"mass"}, 1};
    if (ggsd_sampler_new(model, &options, &sampler) != GGSD_OK)
        log_notice(ggsd_last_error(), log);
    ggsd_sampler_free(sampler);
    options = quick_sampling();
    options.eigenvalues = (double[]){-0.5, 1.5};
    options.eigenvalue_count = 2;
    log_refusal(log, ggsd_sampler_new(model, &options, &sampler));
}

static void log_training(FILE *log, const ggsd_graph_set *set) {
    ggsd_train_options options = tiny_training();
    ggsd_model *model = NULL;
    options.steps = 0;
    options.seconds = -1.5;
    log_refusal(log, ggsd_model_train(set, &options, &model));
    double seconds = 0;
    expect_ok(ggsd_duration_parse("1.5m", &seconds));
    expect_near(seconds, 90, 0);
    log_refusal(log, ggsd_duration_parse("1,5m", &seconds));
}

/* The description holds the training time, so both locales load one file. */
static char *transcript(const ggsd_graph_set *set) {
    char *text = NULL;
    size_t size = 0;
    FILE *log = open_memstream(&text, &size);
    ggsd_model *model = NULL;
    expect_ok(ggsd_model_load("model.h5", &model));
    log_notice(ggsd_model_describe(model), log);
    log_formats(log, set);
    log_gml(log);
    log_pictures(log, set);
    log_training(log, set);
    log_sampling(log, model);
    ggsd_model_free(model);
    assert_int_equal(fclose(log), 0);
    return text;
}

static void a_decimal_comma_changes_nothing(void **state) {
    (void)state;
    /* Only now: with LOCPATH set, glibc leaks when another library makes a locale as it loads. */
    const char *directory = getenv("TEST_LOCALES");
    assert_true(directory && setenv("LOCPATH", directory, 1) == 0);
    assert_non_null(setlocale(LC_ALL, "de_DE"));
    ggsd_graph_set *set = small_molecules();
    ggsd_model *model = trained(set, tiny_training());
    expect_ok(ggsd_model_save(model, "model.h5"));
    char *german = transcript(set), half[8];
    (void)snprintf(half, sizeof half, "%.1f", 0.5);
    assert_string_equal(half, "0,5"); /* the host's locale is as it was */
    assert_non_null(setlocale(LC_ALL, "C"));
    char *plain = transcript(set);
    for (size_t at = 0; plain[at] || german[at]; at++)
        if (plain[at] != german[at])
            fail_msg("\"%.80s\" became \"%.80s\"", plain + at - MIN(at, 40),
                     german + at - MIN(at, 40));
    free(german);
    free(plain);
    ggsd_model_free(model);
    ggsd_graph_set_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(a_decimal_comma_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
