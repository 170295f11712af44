/* Fails each allocation in turn. Under AddressSanitizer this also shows that nothing leaks. */
#include "scoring.h"

static long allocations_left = -1;

static bool must_fail(void) { return allocations_left-- == 0; }

/* The linker's --wrap sets these names. NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
__typeof__(memory_new) __real_memory_new, __wrap_memory_new;
__typeof__(memory_new_aligned) __real_memory_new_aligned, __wrap_memory_new_aligned;
__typeof__(memory_reserve) __real_memory_reserve, __wrap_memory_reserve;

void *__wrap_memory_new(size_t count, size_t size) {
    return must_fail() ? NULL : __real_memory_new(count, size);
}

void *__wrap_memory_new_aligned(size_t count, size_t size) {
    return must_fail() ? NULL : __real_memory_new_aligned(count, size);
}

ggsd_status __wrap_memory_reserve(void *array, size_t *capacity, size_t count, size_t size) {
    return count > *capacity && must_fail() ? FAIL_MEMORY()
                                            : __real_memory_reserve(array, capacity, count, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */

static void fail_each_allocation(ggsd_status (*call)(const void *), const void *input) {
    long failures = 0;
    for (;; failures++) {
        allocations_left = failures;
        const ggsd_status status = call(input);
        const bool failed = allocations_left < 0;
        allocations_left = -1;
        assert_int_equal(status, failed ? GGSD_ERROR_MEMORY : GGSD_OK);
        if (!failed)
            break;
    }
    assert_true(failures > 0);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(files_and_families_report_it),
        SCRATCH_TEST(molecules_report_it),
        SCRATCH_TEST(spectra_report_it),
        cmocka_unit_test(scores_report_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
