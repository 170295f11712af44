/* Graphs and spectra that are written piece by piece. */
#include "../graph/examples.h"
#include "io/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* ---- The system, as a test wants it ---------------------------------------------------------- */

static bool like_nfs;
static int syncs_left = INT_MAX;
static long allocations_left = -1;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_openat64(int directory, const char *name, int flags, mode_t mode);
int __wrap_openat64(int directory, const char *name, int flags, mode_t mode);
int __wrap_fsync(int descriptor);
int __wrap_syncfs(int descriptor);
__typeof__(memory_new) __real_memory_new, __wrap_memory_new;
__typeof__(memory_reserve) __real_memory_reserve, __wrap_memory_reserve;

void *__wrap_memory_new(size_t count, size_t size) {
    return allocations_left-- == 0 ? NULL : __real_memory_new(count, size);
}

ggsd_status __wrap_memory_reserve(void *array, size_t *capacity, size_t count, size_t size) {
    return count > *capacity && allocations_left-- == 0
               ? FAIL_MEMORY()
               : __real_memory_reserve(array, capacity, count, size);
}

int __wrap_openat64(int directory, const char *name, int flags, mode_t mode) {
    errno = EOPNOTSUPP;
    return like_nfs && (flags & O_TMPFILE) == O_TMPFILE
               ? -1
               : __real_openat64(directory, name, flags, mode);
}

int __wrap_fsync(int descriptor) {
    (void)descriptor;
    errno = ENOSPC;
    return syncs_left-- > 0 ? 0 : -1;
}

int __wrap_syncfs(int descriptor) { return __wrap_fsync(descriptor); }
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static rlim_t limit_file_size(rlim_t bytes) {
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlim_t old = limit.rlim_cur;
    limit.rlim_cur = bytes;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    return old;
}

static size_t entries_in(const char *path) {
    DIR *folder = opendir(path);
    size_t count = 0;
    while (folder && readdir(folder))
        count++;
    if (folder)
        closedir(folder);
    return count - 2;
}

static void expect_bytes(const char *path, const char *expected, size_t expected_size) {
    char *bytes = NULL;
    size_t size = 0;
    expect_ok(file_read(path, SIZE_MAX / 2, &bytes, &size));
    if (size != expected_size || memcmp(bytes, expected, size) != 0)
        fail_msg("%s has other bytes", path);
    free(bytes);
}

static void expect_same_file(const char *path, const char *other) {
    char *bytes = NULL;
    size_t size = 0;
    expect_ok(file_read(other, SIZE_MAX / 2, &bytes, &size));
    expect_bytes(path, bytes, size);
    free(bytes);
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

static ggsd_graph_set part_of(const ggsd_graph_set *set, size_t first, size_t count) {
    return (ggsd_graph_set){.graphs = set->graphs + first, .count = MIN(count, set->count - first)};
}

/* In pieces of 0, 1, 3, 7 and so on. It frees the writer. */
static ggsd_status pour(const ggsd_graph_set *set, ggsd_graph_writer *writer) {
    ggsd_status status = GGSD_OK;
    for (size_t done = 0, count = 0; status == GGSD_OK && done < set->count;) {
        const ggsd_graph_set piece = part_of(set, done, count);
        status = ggsd_graph_writer_add(writer, &piece);
        done += count;
        count = 2 * count + 1;
    }
    if (status == GGSD_OK)
        status = ggsd_graph_writer_finish(writer);
    ggsd_graph_writer_free(writer);
    return status;
}

static ggsd_status write_in_pieces(const ggsd_graph_set *set, const char *path) {
    ggsd_graph_writer *writer = NULL;
    TRY(ggsd_graph_writer_new(path, NULL, 0, &writer));
    return pour(set, writer);
}

/* Too many to wait in memory. Only the last has a class and a property. */
static ggsd_graph_set *molecules(void) {
    ggsd_graph_set *kinds = parsed("smiles\nCCO\nc1ccccc1N\nN#CC(F)=O\n"), *set = new_set();
    ggsd_graph_set *last = parsed("smiles,class,mass\nCS,late,48.1\n");
    for (size_t i = 0; i < 1500; i++)
        expect_ok(ggsd_graph_set_add(set, kinds->graphs[i * i % 7 % 3]));
    expect_ok(ggsd_graph_set_add(set, last->graphs[0]));
    ggsd_graph_set_free(kinds);
    ggsd_graph_set_free(last);
    return set;
}

static void expect_as_printed(const ggsd_graph_set *set, const char *format, uint32_t drop) {
    const ggsd_file_options options = {sizeof options, .format = format, .drop = drop};
    char *bytes = NULL;
    size_t size = 0;
    ggsd_graph_writer *writer = NULL;
    expect_ok(ggsd_graph_set_print(set, &options, &bytes, &size));
    if (format) {
        expect_ok(ggsd_graph_writer_new("graphs.zip", &options, 0, &writer));
        expect_ok(pour(set, writer));
        expect_bytes("graphs.zip", bytes, size);
    }
    const int stream = open("stream", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRWXU);
    expect_ok(ggsd_graph_writer_new_stream(stream, &options, 0, &writer));
    expect_ok(pour(set, writer));
    assert_int_equal(close(stream), 0);
    expect_bytes("stream", bytes, size);
    ggsd_bytes_free(bytes);
}

static void pieces_give_the_bytes_of_the_whole(void **state) {
    (void)state;
    static const char *const PLAIN[] = {"g6", "s6.gz", "csv", "txt", "zip", "h5", NULL},
                             *const RICH[] = {"csv", "tsv.gz", "graphml", "dot.gz", "h5.gz", NULL};
    ggsd_graph_set *plain = generated("planar", 100, 1), *rich = molecules();
    for (size_t i = 0; i < COUNT_OF(PLAIN); i++)
        expect_as_printed(plain, PLAIN[i], 0);
    for (size_t i = 0; i < COUNT_OF(RICH); i++)
        expect_as_printed(rich, RICH[i], 0);
    expect_as_printed(rich, "smi", GGSD_CONTENT_CLASSES | GGSD_CONTENT_PROPERTIES);
    expect_as_printed(rich, "zip", GGSD_CONTENT_CLASSES | GGSD_CONTENT_PROPERTIES);
    expect_as_printed(rich, "csv", GGSD_CONTENT_ATTRIBUTES);
    ggsd_graph_set_free(plain);
    ggsd_graph_set_free(rich);
}

static void what_waited_on_disk_reads_back(void **state) {
    (void)state;
    static const char *const PATHS[] = {"a.csv.gz", "a.graphml", "a.h5"};
    ggsd_graph_set *set = molecules(), *found = NULL;
    for (size_t i = 0; i < COUNT_OF(PATHS); i++) {
        expect_ok(write_in_pieces(set, PATHS[i]));
        expect_ok(ggsd_graph_set_read(PATHS[i], NULL, &found));
        assert_int_equal(found->count, set->count);
        const ggsd_attributes *last = found->graphs[found->count - 1]->attributes;
        assert_string_equal(last->class_name, "late");
        assert_true(last->properties.values[0] == 48.1);
        assert_string_equal(node_label_of(found->graphs[found->count - 1], 1), "S");
        ggsd_graph_set_free(found);
    }
    ggsd_graph_set_free(set);
}

static void folders_are_made_in_pieces(void **state) {
    (void)state;
    const ggsd_file_options each = {sizeof each, .format = "graphml.gz"};
    ggsd_graph_set *set = generated("planar", 100, 1), *found = NULL;
    ggsd_graph_writer *writer = NULL;
    expect_ok(write_in_pieces(set, "tu/"));
    expect_ok(ggsd_graph_writer_new("each/", &each, 0, &writer));
    expect_ok(pour(set, writer));
    assert_int_equal(access("each/001.graphml.gz", F_OK), 0);
    for (int i = 0; i < 2; i++) {
        expect_ok(ggsd_graph_set_read(i ? "each" : "tu", NULL, &found));
        expect_same_graphs(found, set);
        ggsd_graph_set_free(found);
    }
    ggsd_graph_set_free(set);
}

static void a_stream_gets_lines_at_once(void **state) {
    (void)state;
    int ends[2];
    char line[8] = "";
    ggsd_graph_set *set = parsed("DQc");
    ggsd_graph_writer *writer = NULL;
    assert_int_equal(pipe2(ends, O_NONBLOCK), 0);
    expect_ok(ggsd_graph_writer_new_stream(ends[1], NULL, GGSD_CONTENT_SEVERAL_GRAPHS, &writer));
    expect_ok(ggsd_graph_writer_add(writer, set));
    assert_int_equal(read(ends[0], line, sizeof line), 4);
    assert_string_equal(line, "DQc\n");
    ggsd_graph_writer_free(writer);
    assert_int_equal(close(ends[0]) | close(ends[1]), 0);
    ggsd_graph_set_free(set);
}

static void a_late_graph_that_does_not_fit_ends_the_writer(void **state) {
    (void)state;
    ggsd_graph_set *plain = parsed("DQc"), *labelled = parsed("smiles\nCO\n");
    ggsd_graph_writer *writer = NULL;
    expect_ok(file_replace("a.g6", "old", 3));
    expect_failure(ggsd_graph_writer_new("a.g6", NULL, GGSD_CONTENT_CLASSES, &writer),
                   GGSD_ERROR_ARGUMENT, "cannot hold classes");
    expect_ok(ggsd_graph_writer_new("a.g6", NULL, 0, &writer));
    expect_ok(ggsd_graph_writer_add(writer, plain));
    expect_failure(ggsd_graph_writer_add(writer, labelled), GGSD_ERROR_ARGUMENT, "node labels");
    expect_failure(ggsd_graph_writer_add(writer, plain), GGSD_ERROR_ARGUMENT, "or failed");
    expect_failure(ggsd_graph_writer_finish(writer), GGSD_ERROR_ARGUMENT, "or failed");
    ggsd_graph_writer_free(writer);
    expect_bytes("a.g6", "old", 3);

    expect_ok(ggsd_graph_writer_new("a.gml", NULL, 0, &writer));
    expect_ok(ggsd_graph_writer_add(writer, plain));
    expect_failure(ggsd_graph_writer_add(writer, plain), GGSD_ERROR_ARGUMENT, "several graphs");
    ggsd_graph_writer_free(writer);
    assert_int_equal(entries_in("."), 1);
    ggsd_graph_set_free(plain);
    ggsd_graph_set_free(labelled);
}

static const char *const OUTPUTS[] = {"a.g6", "a.s6.gz", "a.csv", "a.zip", "a.h5", "a/"};

static void expect_untouched(const char *path) {
    if (!strchr(path, '/'))
        expect_bytes(path, "old", 3);
    assert_int_equal(entries_in("."), COUNT_OF(OUTPUTS) - 1);
}

static void make_old_files(void) {
    for (size_t i = 0; i < COUNT_OF(OUTPUTS) - 1; i++)
        expect_ok(file_replace(OUTPUTS[i], "old", 3));
}

static void an_unfinished_writer_shows_nothing(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("planar", 200, 1);
    make_old_files();
    for (size_t i = 0; i < 2 * COUNT_OF(OUTPUTS); i++) {
        ggsd_graph_writer *writer = NULL;
        like_nfs = i % 2;
        expect_ok(ggsd_graph_writer_new(OUTPUTS[i / 2], NULL, 0, &writer));
        expect_ok(ggsd_graph_writer_add(writer, set));
        expect_untouched(OUTPUTS[i / 2]);
        ggsd_graph_writer_free(writer);
        expect_untouched(OUTPUTS[i / 2]);
    }
    like_nfs = false;
    ggsd_graph_set_free(set);
}

/* The disk fills at ever later points, until there is room. */
static void a_full_disk_leaves_the_earlier_file(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("planar", 100, 1), *found = NULL;
    const size_t descriptors = entries_in("/proc/self/fd");
    make_old_files();
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
        ggsd_status status = GGSD_ERROR_IO;
        for (rlim_t room = 100; status != GGSD_OK; room = MIN(8 * room, room + 40000)) {
            const rlim_t old = limit_file_size(room);
            status = write_in_pieces(set, OUTPUTS[i]);
            limit_file_size(old);
            if (status != GGSD_OK || room == 100) {
                expect_failure(status, GGSD_ERROR_IO, "File too large");
                expect_untouched(OUTPUTS[i]);
            }
        }
        expect_ok(ggsd_graph_set_read(OUTPUTS[i], NULL, &found));
        assert_int_equal(found->count, set->count);
        ggsd_graph_set_free(found);
    }
    assert_int_equal(entries_in("/proc/self/fd"), descriptors);
    ggsd_graph_set_free(set);
}

/* Some file systems tell of a full disk only then. On NFS it is the copy's turn to fail. */
static void a_failed_sync_leaves_the_earlier_file(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("tree", 2, 1);
    make_old_files();
    for (size_t i = 0; i < 2 * COUNT_OF(OUTPUTS) - 1; i++) {
        like_nfs = i % 2;
        syncs_left = like_nfs;
        expect_failure(write_in_pieces(set, OUTPUTS[i / 2]), GGSD_ERROR_IO, "No space left");
        expect_untouched(OUTPUTS[i / 2]);
    }
    syncs_left = INT_MAX;
    ggsd_graph_set_free(set);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    ggsd_graph_set *set = parsed("smiles,class,mass\nCS,a,48.1\nCO,b,32\n");
    ggsd_graph_set *plain = generated("tree", 2, 1);
    make_old_files();
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
        long failures = 0;
        for (;; failures++) {
            allocations_left = failures;
            const ggsd_status status = write_in_pieces(i < 2 ? plain : set, OUTPUTS[i]);
            const bool failed = allocations_left < 0;
            allocations_left = -1;
            assert_int_equal(status, failed ? GGSD_ERROR_MEMORY : GGSD_OK);
            if (!failed)
                break;
            expect_untouched(OUTPUTS[i]);
        }
        assert_true(failures > 1);
    }
    ggsd_graph_set_free(plain);
    ggsd_graph_set_free(set);
}

static void it_works_without_unnamed_files(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("planar", 100, 1);
    struct stat facts;
    expect_ok(write_in_pieces(set, "a.h5"));
    expect_ok(file_replace("b.h5", "old", 3));
    assert_int_equal(chmod("b.h5", 0640), 0);
    like_nfs = true;
    expect_ok(write_in_pieces(set, "b.h5"));
    like_nfs = false;
    expect_same_file("a.h5", "b.h5");
    assert_int_equal(stat("b.h5", &facts), 0);
    assert_int_equal(facts.st_mode & ACCESSPERMS, 0640);
    assert_int_equal(entries_in("."), 2);
    ggsd_graph_set_free(set);
}

static void the_output_stays_put_when_the_host_moves(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("tree", 2, 1);
    assert_int_equal(mkdir("elsewhere", S_IRWXU), 0);
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++) {
        ggsd_graph_writer *writer = NULL;
        expect_ok(ggsd_graph_writer_new(OUTPUTS[i], NULL, 0, &writer));
        assert_int_equal(chdir("elsewhere"), 0);
        expect_ok(pour(set, writer));
        assert_int_equal(chdir("..") | access(OUTPUTS[i], F_OK), 0);
    }
    ggsd_graph_set_free(set);
}

static void keep_notice(const char *message, void *kept) {
    (void)snprintf(kept, MESSAGE_BYTES, "%s", message);
}

static void a_file_past_the_readers_limit_is_written_with_a_notice(void **state) {
    (void)state;
    enum { PIECE = 1 << 12 };
    char notice[MESSAGE_BYTES] = "";
    const ggsd_file_options options = {sizeof options, .notice = keep_notice, .user = notice};
    ggsd_graph_set *one = parsed("?"), *set = new_set();
    ggsd_graph_writer *writer = NULL;
    struct stat facts;
    for (size_t i = 0; i < PIECE; i++)
        expect_ok(ggsd_graph_set_add(set, one->graphs[0]));
    expect_ok(ggsd_graph_writer_new("a.g6", &options, 0, &writer));
    for (size_t i = 0; i < PIECE; i++)
        expect_ok(ggsd_graph_writer_add(writer, set));
    expect_ok(pour(one, writer));
    assert_non_null(strstr(notice, "reads up to 16777216 graphs"));
    assert_int_equal(stat("a.g6", &facts), 0);
    assert_int_equal(facts.st_size, 2 * (PIECE * PIECE + 1));
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(one);
}

/* ---- Spectra --------------------------------------------------------------------------------- */

static ggsd_status add_spectra(ggsd_spectra_writer *writer, ggsd_graph_set set, size_t k) {
    ggsd_spectra *spectra = NULL;
    expect_ok(ggsd_spectra_encode(&set, GGSD_SPECTRUM_SMALLEST, k, 1, &spectra));
    const ggsd_status status = ggsd_spectra_writer_add(writer, spectra);
    ggsd_spectra_free(spectra);
    return status;
}

static void spectra_in_pieces_give_the_file_of_the_whole(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("community", 600, 1);
    ggsd_spectra *whole = NULL, *found = NULL;
    ggsd_spectra_writer *writer = NULL;
    expect_ok(ggsd_spectra_encode(set, GGSD_SPECTRUM_SMALLEST, 3, 1, &whole));
    expect_ok(ggsd_spectra_write(whole, "whole.h5"));
    expect_ok(ggsd_spectra_writer_new("pieces.h5", &writer));
    for (size_t first = 0; first < set->count; first += 250)
        expect_ok(add_spectra(writer, part_of(set, first, 250), 3));
    expect_ok(ggsd_spectra_writer_finish(writer));
    expect_failure(ggsd_spectra_writer_finish(writer), GGSD_ERROR_ARGUMENT, "has finished");
    ggsd_spectra_writer_free(writer);
    expect_ok(ggsd_spectra_read("pieces.h5", &found));
    assert_memory_equal(ggsd_spectra_vectors(found, 599), ggsd_spectra_vectors(whole, 599),
                        3 * set->graphs[599]->nodes * sizeof(double));

    expect_ok(ggsd_spectra_writer_new("pieces.h5", &writer));
    expect_failure(ggsd_spectra_writer_finish(writer), GGSD_ERROR_ARGUMENT, "no spectra");
    ggsd_spectra_writer_free(writer);
    expect_ok(ggsd_spectra_writer_new("pieces.h5", &writer));
    expect_ok(add_spectra(writer, part_of(set, 0, 1), 3));
    expect_failure(add_spectra(writer, part_of(set, 0, 1), 4), GGSD_ERROR_ARGUMENT, "the same k");
    ggsd_spectra_writer_free(writer);
    expect_same_file("pieces.h5", "whole.h5");
    ggsd_spectra_free(whole);
    ggsd_spectra_free(found);
    ggsd_graph_set_free(set);
}

int main(void) {
    (void)signal(SIGXFSZ, SIG_IGN);
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(pieces_give_the_bytes_of_the_whole),
        SCRATCH_TEST(what_waited_on_disk_reads_back),
        SCRATCH_TEST(folders_are_made_in_pieces),
        SCRATCH_TEST(a_stream_gets_lines_at_once),
        SCRATCH_TEST(a_late_graph_that_does_not_fit_ends_the_writer),
        SCRATCH_TEST(an_unfinished_writer_shows_nothing),
        SCRATCH_TEST(a_full_disk_leaves_the_earlier_file),
        SCRATCH_TEST(a_failed_sync_leaves_the_earlier_file),
        SCRATCH_TEST(each_allocation_may_fail),
        SCRATCH_TEST(it_works_without_unnamed_files),
        SCRATCH_TEST(the_output_stays_put_when_the_host_moves),
        SCRATCH_TEST(a_file_past_the_readers_limit_is_written_with_a_notice),
        SCRATCH_TEST(spectra_in_pieces_give_the_file_of_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
