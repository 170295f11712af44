/* Fails each allocation in turn. Under AddressSanitizer this also shows that nothing leaks. */
#include "metrics/graphlets.h"
#include "metrics/moments.h"
#include "metrics/wavelets.h"
#include "testing.h"

#include <execinfo.h>

enum { MOST_FRAMES = 32, MOST_FAILURES = 1 << 16 };

/* Loops repeat an allocation thousands of times, so only the first with each call stack fails,
 * unless the program is run with --all. */
static struct {
    bool all, armed, avoidable;
    size_t count, passed;
    uint64_t stacks[MOST_FAILURES];
} failures;

static bool is_new_stack(void) {
    void *frames[MOST_FRAMES];
    uint64_t stack = 0;
    for (int i = backtrace(frames, MOST_FRAMES); i--;)
        stack = random_key(stack, 0, (uintptr_t)frames[i]);
    for (size_t i = 0; i < failures.count; i++)
        if (failures.stacks[i] == stack)
            return false;
    assert_true(failures.count < MOST_FAILURES);
    failures.stacks[failures.count] = stack;
    return true;
}

static bool must_fail(void) {
    if (!failures.armed || !(failures.all ? failures.passed++ == failures.count : is_new_stack()))
        return false;
    failures.count++;
    failures.armed = false;
    return true;
}

/* The linker's --wrap sets these names. NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
__typeof__(memory_new) __real_memory_new, __wrap_memory_new;
__typeof__(memory_new_aligned) __real_memory_new_aligned, __wrap_memory_new_aligned;
__typeof__(memory_reserve) __real_memory_reserve, __wrap_memory_reserve;

void *__wrap_memory_new(size_t count, size_t size) {
    return must_fail() ? NULL : __real_memory_new(count, size);
}

void *__wrap_memory_new_aligned(size_t count, size_t size) {
    if (!must_fail())
        return __real_memory_new_aligned(count, size);
    failures.avoidable = true; /* a batch that gets no memory is split in two */
    return NULL;
}

ggsd_status __wrap_memory_reserve(void *array, size_t *capacity, size_t count, size_t size) {
    return count > *capacity && must_fail() ? FAIL_MEMORY()
                                            : __real_memory_reserve(array, capacity, count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static void fail_each_allocation(ggsd_status (*call)(const void *), const void *input) {
    failures.count = 0;
    for (bool failed = true; failed;) {
        failures.passed = 0;
        failures.armed = true;
        failures.avoidable = false;
        const ggsd_status status = call(input);
        failed = !failures.armed;
        failures.armed = false;
        if (status == GGSD_OK ? failed && !failures.avoidable
                              : !failed || status != GGSD_ERROR_MEMORY)
            fail_msg("status %d after failure %zu: %s", status, failures.count, ggsd_last_error());
    }
    assert_true(failures.count > 0);
}

static ggsd_status generate_write_and_read(const void *family) {
    ggsd_graph_set *drawn = NULL, *found = NULL;
    ggsd_status status = ggsd_graph_set_generate(family, 1, 0, &drawn);
    if (status == GGSD_OK)
        status = ggsd_graph_set_write(drawn, "a.s6", NULL);
    if (status == GGSD_OK)
        status = ggsd_graph_set_read("a.s6", NULL, &found);
    ggsd_graph_set_free(drawn);
    ggsd_graph_set_free(found);
    return status;
}

static ggsd_status score_own_training_set(const void *input) {
    const ggsd_score_options *options = input;
    ggsd_scores *scores = NULL;
    const ggsd_status status = ggsd_scores_new(options->train, options->train, options, &scores);
    assert_true((status == GGSD_OK) == (scores != NULL));
    ggsd_scores_free(scores);
    return status;
}

static ggsd_status encode_write_read_and_score(const void *set) {
    ggsd_spectra *made = NULL, *found = NULL;
    ggsd_status status = ggsd_spectra_encode(set, GGSD_SPECTRUM_LARGEST, 2, 1, &made);
    if (status == GGSD_OK)
        status = ggsd_spectra_write(made, "a.h5");
    if (status == GGSD_OK)
        status = ggsd_spectra_read("a.h5", &found);
    const ggsd_score_options options = {sizeof options, set, .threads = 1, .spectra = found};
    if (status == GGSD_OK)
        status = score_own_training_set(&options);
    ggsd_spectra_free(made);
    ggsd_spectra_free(found);
    return status;
}

static ggsd_status read_write_and_score_molecules(const void *text) {
    static const char *const paths[] = {"a.h5", "a.csv"};
    const ggsd_file_options csv = {sizeof csv, "csv", .classes = "name"};
    ggsd_graph_set *set = NULL;
    ggsd_status status = ggsd_graph_set_parse(text, strlen(text), &csv, &set);
    for (size_t i = 0; i < COUNT_OF(paths) && status == GGSD_OK; i++) {
        status = ggsd_graph_set_write(set, paths[i], NULL);
        ggsd_graph_set_free(set);
        set = NULL;
        if (status == GGSD_OK)
            status = ggsd_graph_set_read(paths[i], NULL, &set);
    }
    const ggsd_score_options options = {sizeof options, set, "molecule", .threads = 1};
    if (status == GGSD_OK)
        status = score_own_training_set(&options);
    ggsd_graph_set_free(set);
    return status;
}

static void molecules_report_it(void **state) {
    (void)state;
    fail_each_allocation(read_write_and_score_molecules, "smiles,name,x\nc1c(O)c1=O,a,1\nC1,b,\n");
}

static void spectra_report_it(void **state) {
    (void)state;
    ggsd_graph_set *set = parsed("Bg");
    fail_each_allocation(encode_write_read_and_score, set);
    ggsd_graph_set_free(set);
}

static ggsd_status convert_and_read(const void *path) {
    static const char TEXT[] = "graph [ class \"a\" energy 2 node [ id 5 type \"&lt;\" age 1 ] "
                               "node [ id 7 type \"b\" age 2 ] edge [ source 5 target 7 type 1 ] ]";
    ggsd_file_options options = {.struct_size = sizeof options};
    options.drop = strstr(path, ".csv") ? GGSD_CONTENT_ATTRIBUTES & ~GGSD_CONTENT_EDGE_LABELS : 0;
    ggsd_graph_set *given = NULL, *found = NULL;
    ggsd_status status = ggsd_graph_set_parse(TEXT, sizeof TEXT - 1, NULL, &given);
    if (status == GGSD_OK)
        status = ggsd_graph_set_write(given, path, &options);
    if (status == GGSD_OK)
        status = ggsd_graph_set_read(path, NULL, &found);
    ggsd_graph_set_free(given);
    ggsd_graph_set_free(found);
    return status;
}

static void files_and_families_report_it(void **state) {
    (void)state;
    fail_each_allocation(generate_write_and_read, "planar");
    const char *const paths[] = {"a.graphml", "a.gml", "a.csv.gz", "a.zip"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        fail_each_allocation(convert_and_read, paths[i]);
}

static void scores_report_it(void **state) {
    (void)state;
    /* Petersen's graph needs a search, and the two edges fall into pieces. */
    ggsd_graph_set *small = parsed("IheA@GUAo\nC`\n@\n@\n@\n@\n@\n@"), *sparse = parsed(":g_^");
    ggsd_score_options options = {sizeof options, small, "planar", .threads = 1, .classifier = 1};
    fail_each_allocation(score_own_training_set, &options);
    options = (ggsd_score_options){sizeof options, sparse, "sbm", .threads = 1};
    fail_each_allocation(score_own_training_set, &options);
    ggsd_graph_set_free(small);
    ggsd_graph_set_free(sparse);
}

static ggsd_status train(const void *set) {
    const ggsd_train_options options = tiny_training();
    ggsd_model *model = NULL;
    const ggsd_status status = ggsd_model_train(set, &options, &model);
    assert_true((status == GGSD_OK) == (model != NULL));
    ggsd_model_free(model);
    return status;
}

static ggsd_status save(const void *model) { return ggsd_model_save(model, "model.h5"); }

static ggsd_status load_sample_and_score(const void *reference) {
    const ggsd_score_options options = {sizeof options, reference, .threads = 1};
    ggsd_model *model = NULL;
    ggsd_graph_set *drawn = NULL;
    ggsd_scores *scores = NULL;
    ggsd_status status = ggsd_model_load("model.h5", &model);
    if (status == GGSD_OK)
        status = draw_from(model, 0, 1, 2, &drawn);
    if (status == GGSD_OK)
        status = ggsd_scores_new(drawn, reference, &options, &scores);
    ggsd_scores_free(scores);
    ggsd_graph_set_free(drawn);
    ggsd_model_free(model);
    return status;
}

static void a_model_reports_it_from_training_to_scoring(void **state) {
    (void)state;
    ggsd_graph_set *sets[] = {parsed("Bw\nCr\nDhc\n"), small_molecules()};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        fail_each_allocation(train, sets[i]);
        ggsd_model *model = trained(sets[i], tiny_training());
        fail_each_allocation(save, model);
        fail_each_allocation(load_sample_and_score, sets[i]);
        ggsd_model_free(model);
        ggsd_graph_set_free(sets[i]);
    }
}

enum { LARGE = 520, SAMPLED = 16 };

static ggsd_status use_sparse_methods(const void *graph) {
    static double values[LARGE], vectors[LARGE * 2], energies[FILTERS * SAMPLED];
    TRY(ggsd_graph_spectrum(graph, GGSD_SPECTRUM_SMALLEST, 2, values, vectors));
    TRY(graphlets_count(graph, values, vectors));
    return moments_estimate(graph, values, 2, energies, SAMPLED);
}

static ggsd_status draw_and_report(const void *set) {
    const ggsd_score_options options = {sizeof options, .threads = 1};
    ggsd_picture *sheet = NULL, *report = NULL;
    ggsd_scores *scores = NULL;
    TRY(ggsd_scores_new(set, set, &options, &scores));
    ggsd_status status = ggsd_picture_draw(set, NULL, &sheet);
    if (status == GGSD_OK)
        status = ggsd_picture_report(set, set, &options, scores, &report);
    ggsd_scores_free(scores);
    ggsd_picture_free(sheet);
    ggsd_picture_free(report);
    return status;
}

static void large_graphs_and_pictures_report_it(void **state) {
    (void)state;
    ggsd_graph_set *large = chorded_ring(LARGE), *small = small_molecules();
    fail_each_allocation(use_sparse_methods, large->graphs[0]);
    fail_each_allocation(draw_and_report, small);
    ggsd_graph_set_free(large);
    ggsd_graph_set_free(small);
}

int main(int argc, char **argv) {
    failures.all = argc > 1 && strcmp(argv[1], "--all") == 0;
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(files_and_families_report_it),
        SCRATCH_TEST(molecules_report_it),
        SCRATCH_TEST(spectra_report_it),
        cmocka_unit_test(scores_report_it),
        SCRATCH_TEST(a_model_reports_it_from_training_to_scoring),
        cmocka_unit_test(large_graphs_and_pictures_report_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
