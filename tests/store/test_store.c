#include "core/pool.h"
#include "io/file.h"
#include "io/seal.h"
#include "io/store.h"
#include "spectral/spectra.h"
#include "testing.h"

#include <hdf5.h>
#include <math.h>
#include <sys/inotify.h>
#include <sys/stat.h>

enum { ROWS = 40, COLUMNS = 50, STRIDE = 64, ENTRIES = 250, VERSION = 3 };

static const store_shape MATRIX = {2, {ROWS, COLUMNS}}, SCALAR = {0, {0}};

typedef struct {
    char *bytes;
    size_t size;
} blob;

static blob blob_read(const char *path) {
    blob file;
    expect_ok(file_read(path, 1U << 24, &file.bytes, &file.size));
    return file;
}

static const char *weight_name(char *name, size_t entry) {
    (void)sprintf(name, "network/layer%zu/part%zu/weight", entry / 20, entry % 20);
    return name;
}

static float weight_value(size_t entry, size_t row, size_t column) {
    return (float)((entry * ROWS + row) * COLUMNS + column);
}

static ggsd_status write_weights(const char *path, size_t entries) {
    store *file = NULL;
    ggsd_status status = store_new(GGSD_FILE_MODEL, VERSION, &file);
    for (size_t entry = 0; status == GGSD_OK && entry < entries; entry++) {
        float data[ROWS * STRIDE];
        char name[80];
        for (size_t i = 0; i < COUNT_OF(data); i++)
            data[i] = weight_value(entry, i / STRIDE, i % STRIDE);
        status = store_put(file, weight_name(name, entry), STORE_F32, MATRIX, data, STRIDE);
    }
    if (status == GGSD_OK)
        status = store_write(file, path);
    store_free(file);
    return status;
}

static ggsd_status check_weights(const char *path, size_t entries) {
    enum { WIDER = COLUMNS + 3 };
    store *file = NULL;
    ggsd_status status = store_read(path, GGSD_FILE_MODEL, VERSION, &file);
    for (size_t entry = 0; status == GGSD_OK && entry < entries; entry++) {
        float data[ROWS * WIDER] = {0};
        char name[80];
        status = store_get(file, weight_name(name, entry), STORE_F32, MATRIX, data, WIDER);
        for (size_t i = 0; status == GGSD_OK && i < COUNT_OF(data); i++)
            if (data[i] != (i % WIDER < COLUMNS ? weight_value(entry, i / WIDER, i % WIDER) : 0))
                status = FAIL(GGSD_ERROR_NUMERIC, "%s differs at %zu", name, i);
    }
    store_free(file);
    return status;
}

static void a_model_sized_file_is_compact_and_repeatable(void **state) {
    (void)state;
    expect_ok(write_weights("a.h5", ENTRIES));
    expect_ok(check_weights("a.h5", ENTRIES));
    sleep(1); /* HDF5's timestamps count seconds */
    expect_ok(write_weights("b.h5", ENTRIES));
    const blob a = blob_read("a.h5"), b = blob_read("b.h5");
    assert_in_range(a.size, 0, ENTRIES * (ROWS * COLUMNS * sizeof(float) + 512));
    assert_int_equal(a.size, b.size);
    assert_int_equal(memcmp(a.bytes, b.bytes, a.size), 0);
    free(a.bytes);
    free(b.bytes);
}

static void strings_come_back(void **state) {
    (void)state;
    const char *const given[] = {"", "Fe+2", "größer"}, **found = NULL;
    const uint64_t number = 1;
    size_t count = 0;
    store *file = NULL;
    expect_ok(store_new(GGSD_FILE_MODEL, 1, &file));
    expect_ok(store_put_strings(file, "a/names", given, 3));
    expect_ok(store_put_strings(file, "none", NULL, 0));
    expect_ok(store_put(file, "number", STORE_U64, (store_shape){1, {1}}, &number, 0));
    expect_ok(store_write(file, "a.h5"));
    store_free(file);
    expect_ok(store_read("a.h5", GGSD_FILE_MODEL, 1, &file));
    expect_ok(store_get_strings(file, "a/names", &found, &count));
    assert_int_equal(count, 3);
    for (size_t i = 0; i < COUNT_OF(given); i++)
        assert_string_equal(found[i], given[i]);
    free((void *)found);
    expect_ok(store_get_strings(file, "none", &found, &count));
    assert_int_equal(count, 0);
    free((void *)found);
    expect_failure(store_get_strings(file, "number", &found, &count), GGSD_ERROR_FORMAT, "strings");
    expect_failure(store_get_strings(file, "other", &found, &count), GGSD_ERROR_FORMAT, "missing");
    store_free(file);
}

static void entries_keep_their_type_and_shape(void **state) {
    (void)state;
    const uint64_t big = UINT64_MAX - 1;
    const double vector[] = {0.1, -2, 1e300};
    const store_shape three = {1, {3}}, none = {2, {0, 4}};
    store *file = NULL;
    expect_ok(store_new(GGSD_FILE_MODEL, 1, &file));
    expect_ok(store_put(file, "a/big", STORE_U64, SCALAR, &big, 0));
    expect_ok(store_put(file, "vector", STORE_F64, three, vector, 0));
    expect_ok(store_put(file, "none", STORE_U32, none, NULL, 4));
    expect_failure(store_put(file, "a/big", STORE_U64, SCALAR, &big, 0), GGSD_ERROR_ARGUMENT,
                   "twice");
    expect_ok(store_write(file, "a.h5"));
    store_free(file);

    uint64_t number = 0;
    double numbers[3];
    store_shape shape;
    expect_ok(store_read("a.h5", GGSD_FILE_MODEL, 2, &file));
    expect_ok(store_get(file, "a/big", STORE_U64, SCALAR, &number, 0));
    expect_ok(store_get(file, "vector", STORE_F64, three, numbers, 0));
    expect_ok(store_get(file, "none", STORE_U32, none, NULL, 4));
    expect_ok(store_shape_of(file, "vector", &shape));
    assert_true(number == big && shape.rank == 1 && shape.size[0] == 3);
    assert_memory_equal(numbers, vector, sizeof vector);
    assert_true(store_has(file, "a") && store_has(file, "a/big"));
    assert_false(store_has(file, "a/small") || store_has(file, "b/c/d"));
    expect_failure(store_get(file, "b/c", STORE_U64, SCALAR, &number, 0), GGSD_ERROR_FORMAT,
                   "a.h5: the entry b/c is missing");
    expect_failure(store_get(file, "a/big", STORE_F64, SCALAR, numbers, 0), GGSD_ERROR_FORMAT,
                   "float64");
    expect_failure(store_get(file, "vector", STORE_F64, SCALAR, numbers, 0), GGSD_ERROR_FORMAT,
                   "[3], not []");
    store_free(file);
}

static void expect_refusal(const char *bytes, size_t size, const char *words) {
    store *file = NULL;
    write_plainly("bad.h5", bytes, size);
    expect_failure(store_read("bad.h5", GGSD_FILE_MODEL, VERSION, &file), GGSD_ERROR_FORMAT, words);
    assert_null(file);
    assert_int_equal(unlink("bad.h5"), 0);
}

static void each_kind_of_bad_file_has_its_message(void **state) {
    (void)state;
    expect_ok(write_weights("a.h5", 2));
    const blob good = blob_read("a.h5");
    store *file = NULL;
    expect_failure(store_read("a.h5", GGSD_FILE_MODEL, VERSION - 1, &file), GGSD_ERROR_FORMAT,
                   "newer release");
    expect_failure(store_read("a.h5", GGSD_FILE_SPECTRA, VERSION, &file), GGSD_ERROR_FORMAT,
                   "a model file, not a spectra file");
    expect_refusal(good.bytes, 0, "empty");
    expect_refusal("A_\n", 3, "not a ggsd model");
    expect_refusal(good.bytes + SEAL_BYTES, good.size - SEAL_BYTES, "ggsd did not write");
    expect_refusal(good.bytes, good.size + 1, "altered");

    memset(good.bytes + SEAL_BYTES, 0, 8);
    seal_write(good.bytes, good.size, GGSD_FILE_MODEL, VERSION);
    expect_refusal(good.bytes, good.size, "not valid HDF5");
    free(good.bytes);
}

static void add_floats(hid_t file, const char *name, hsize_t count, hid_t creation) {
    const hid_t space = H5Screate_simple(1, &count, NULL);
    const hid_t entry =
        H5Dcreate2(file, name, H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    assert_true(H5Dclose(entry) >= 0 && H5Sclose(space) >= 0 && H5Pclose(creation) >= 0);
}

/* The source may grow, so HDF5 would open it just to tell the shape. */
static void add_virtual(hid_t file, const char *name, const char *source) {
    const hsize_t start = 0, one = 1, unlimited = H5S_UNLIMITED;
    const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
    const hid_t space = H5Screate_simple(1, &one, &unlimited);
    assert_true(H5Sselect_hyperslab(space, H5S_SELECT_SET, &start, NULL, &one, &unlimited) >= 0);
    assert_true(H5Pset_virtual(creation, space, source, "floats", space) >= 0);
    const hid_t entry =
        H5Dcreate2(file, name, H5T_IEEE_F32LE, space, H5P_DEFAULT, creation, H5P_DEFAULT);
    assert_true(H5Dclose(entry) >= 0 && H5Sclose(space) >= 0 && H5Pclose(creation) >= 0);
}

static void write_far_reaching_file(const char *path, const char *other) {
    enum { FILTER_OF_A_PLUG_IN = 32001 };
    const hsize_t one = 1;
    expect_ok(write_weights(path, 1));
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    const hid_t external = H5Pcreate(H5P_DATASET_CREATE), packed = H5Pcreate(H5P_DATASET_CREATE);
    assert_true(H5Lcreate_external(other, "/", file, "link", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    assert_true(H5Lcreate_soft("/link", file, "network/away", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    assert_true(H5Lcreate_soft("/network", file, "alias", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    assert_true(H5Lcreate_soft("/loop", file, "loop", H5P_DEFAULT, H5P_DEFAULT) >= 0);
    assert_true(H5Pset_external(external, other, 0, sizeof(float)) >= 0);
    assert_true(H5Pset_chunk(packed, 1, &one) >= 0 &&
                H5Pset_filter(packed, FILTER_OF_A_PLUG_IN, H5Z_FLAG_OPTIONAL, 0, NULL) >= 0);
    add_floats(file, "external", 1, external);
    add_floats(file, "packed", 1, packed);
    add_floats(file, "vast", 1U << 30, H5Pcreate(H5P_DATASET_CREATE));
    add_floats(file, "unwritten", 1, H5Pcreate(H5P_DATASET_CREATE));
    add_virtual(file, "virtual", other);
    assert_true(H5Fclose(file) >= 0);
    const blob bytes = blob_read(path);
    seal_write(bytes.bytes, bytes.size, GGSD_FILE_MODEL, VERSION);
    write_plainly(path, bytes.bytes, bytes.size);
    free(bytes.bytes);
}

static void a_sealed_file_cannot_reach_outside_itself(void **state) {
    char outside[PATH_MAX / 2], other[PATH_MAX], event[PATH_MAX];
    (void)snprintf(outside, sizeof outside, "%s/outside", (const char *)*state);
    (void)snprintf(other, sizeof other, "%s/other.h5", outside);
    assert_int_equal(mkdir(outside, S_IRWXU), 0);
    expect_ok(write_weights(other, 1));
    write_far_reaching_file("a.h5", other);
    const int watch = inotify_init1(IN_NONBLOCK);
    assert_true(inotify_add_watch(watch, outside, IN_OPEN) >= 0 && H5PLprepend(outside) >= 0);

    const char *const cases[][2] = {{"link/network/layer0/part0/weight", "behind a link"},
                                    {"network/away/network/layer0/part0/weight", "behind a link"},
                                    {"alias/layer0/part0/weight", "behind a link"},
                                    {"loop", "behind a link"},
                                    {"external", "plain array"},
                                    {"packed", "plain array"},
                                    {"virtual", "plain array"},
                                    {"vast", "larger than the file"},
                                    {"unwritten", "cannot be read"}};
    store *file = NULL;
    expect_ok(store_read("a.h5", GGSD_FILE_MODEL, VERSION, &file));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(store_has(file, cases[i][0]));
        expect_failure(
            store_get(file, cases[i][0], STORE_F32, (store_shape){1, {1}}, &(float){0}, 0),
            GGSD_ERROR_FORMAT, cases[i][1]);
    }
    store_free(file);
    assert_true(read(watch, event, sizeof event) < 0);
    expect_ok(check_weights(other, 1));
    assert_true(read(watch, event, sizeof event) > 0); /* so it would have shown */
    assert_true(H5PLremove(0) >= 0 && close(watch) == 0);
}

static herr_t count_error(hid_t stack, void *count) {
    (void)stack;
    ++*(int *)count;
    return 0;
}

static void the_hosts_error_handler_is_silent_and_kept(void **state) {
    (void)state;
    int errors = 0;
    store *file = NULL;
    store_shape shape;
    assert_true(H5Eset_auto2(H5E_DEFAULT, count_error, &errors) >= 0);
    expect_ok(write_weights("a.h5", 1));
    expect_ok(store_read("a.h5", GGSD_FILE_MODEL, VERSION, &file));
    expect_failure(store_shape_of(file, "a/b", &shape), GGSD_ERROR_FORMAT, "missing");
    store_free(file);
    assert_int_equal(errors, 0);
    assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    assert_true(H5Fclose(H5I_INVALID_HID) < 0);
    assert_int_equal(errors, 1);
    assert_true(H5Eset_auto2(H5E_DEFAULT, NULL, NULL) >= 0);
}

static ggsd_status round_trip(void *context, size_t index, size_t thread) {
    (void)context;
    char path[32];
    (void)snprintf(path, sizeof path, "%zu.h5", thread);
    TRY(write_weights(path, index + 1));
    return check_weights(path, index + 1);
}

static void threads_do_not_mix_their_files(void **state) {
    (void)state;
    thread_pool *pool = NULL;
    expect_ok(pool_new(8, &pool));
    expect_ok(pool_run(pool, 32, round_trip, NULL));
    pool_free(pool);
}

static ggsd_graph_set *paths_among(const size_t *sizes, size_t count) {
    const uint32_t ends[] = {0, 1, 1, 2};
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_new(&set));
    for (size_t i = 0; i < count; i++) {
        ggsd_graph *graph = NULL;
        expect_ok(ggsd_graph_new(sizes[i], ends, sizes[i] ? 2 : 0, &graph));
        expect_ok(graph_set_take(set, graph));
    }
    return set;
}

static void spectra_come_back_from_their_file(void **state) {
    (void)state;
    enum { NODES = 9, K = NODES - 1 };
    const size_t sizes[] = {3, 0, NODES};
    ggsd_graph_set *set = paths_among(sizes, 3), *none = paths_among(sizes, 0);
    ggsd_spectra *made = NULL, *found = NULL;
    expect_failure(ggsd_spectra_encode(none, 0, 4, 1, &made), GGSD_ERROR_ARGUMENT, "no graphs");
    expect_failure(ggsd_spectra_encode(set, 0, 9000, 1, &made), GGSD_ERROR_ARGUMENT, "k is");
    expect_ok(ggsd_spectra_encode(set, GGSD_SPECTRUM_LARGEST, GGSD_FULL_SPECTRUM, 2, &made));
    expect_failure(ggsd_spectra_write(made, "s.g6"), GGSD_ERROR_ARGUMENT, "use .h5");
    expect_ok(ggsd_spectra_write(made, "s.h5"));
    expect_ok(ggsd_spectra_read("s.h5", &found));
    assert_true(ggsd_spectra_count(found) == 3 && ggsd_spectra_k(found) == K);
    assert_int_equal(ggsd_spectra_end(found), GGSD_SPECTRUM_LARGEST);
    for (size_t i = 0; i < 3; i++) {
        double values[K], vectors[NODES * K];
        expect_ok(ggsd_graph_spectrum(set->graphs[i], GGSD_SPECTRUM_LARGEST, K, values, vectors));
        assert_int_equal(ggsd_spectra_node_count(found, i), sizes[i]);
        assert_int_equal(ggsd_spectra_edge_count(found, i), set->graphs[i]->edges);
        assert_memory_equal(ggsd_spectra_values(found, i), values, sizeof values);
        assert_memory_equal(ggsd_spectra_vectors(found, i), vectors, sizes[i] * sizeof values);
    }
    assert_true(!ggsd_spectra_values(found, 3) && !ggsd_spectra_vectors(NULL, 0));
    ggsd_spectra_free(found);

    made->vectors[1] = NAN;
    expect_ok(ggsd_spectra_write(made, "s.h5"));
    expect_failure(ggsd_spectra_read("s.h5", &found), GGSD_ERROR_FORMAT, "eigenvectors holds");
    made->edge_counts[0] = 4;
    expect_ok(ggsd_spectra_write(made, "s.h5"));
    expect_failure(ggsd_spectra_read("s.h5", &found), GGSD_ERROR_FORMAT, "disagree");
    assert_null(found);
    ggsd_spectra_free(made);
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(none);
}

static void files_are_identified(void **state) {
    (void)state;
    ggsd_graph_set *set = paths_among((size_t[]){3}, 1);
    ggsd_spectra *spectra = NULL;
    expect_ok(ggsd_spectra_encode(set, GGSD_SPECTRUM_SMALLEST, 4, 1, &spectra));
    expect_ok(ggsd_spectra_write(spectra, "s.h5"));
    expect_ok(ggsd_graph_set_write(set, "g.g6", NULL));
    expect_ok(write_weights("m", 1));
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(set);

    const char *paths[] = {
        [GGSD_FILE_GRAPHS] = "g.g6", [GGSD_FILE_MODEL] = "m", [GGSD_FILE_SPECTRA] = "s.h5"};
    ggsd_file_kind kind = GGSD_FILE_MODEL;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        expect_ok(ggsd_file_identify(paths[i], &kind));
        assert_int_equal(kind, i);
        expect_ok(ggsd_file_check_output(paths[i], kind));
    }
    expect_failure(ggsd_file_identify("missing", &kind), GGSD_ERROR_IO, "missing");
    expect_failure(ggsd_file_check_output("s.png", GGSD_FILE_GRAPHS), GGSD_ERROR_ARGUMENT, ".g6");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_model_sized_file_is_compact_and_repeatable),
        SCRATCH_TEST(entries_keep_their_type_and_shape),
        SCRATCH_TEST(strings_come_back),
        SCRATCH_TEST(each_kind_of_bad_file_has_its_message),
        SCRATCH_TEST(a_sealed_file_cannot_reach_outside_itself),
        SCRATCH_TEST(the_hosts_error_handler_is_silent_and_kept),
        SCRATCH_TEST(threads_do_not_mix_their_files),
        SCRATCH_TEST(spectra_come_back_from_their_file),
        SCRATCH_TEST(files_are_identified),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
