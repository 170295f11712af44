#include "io/file.h"
#include "testing.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

static void expect_content(const char *path, const char *expected) {
    char *bytes = NULL;
    size_t size = 0;
    expect_ok(file_read(path, strlen(expected), &bytes, &size));
    assert_int_equal(size, strlen(expected));
    assert_string_equal(bytes, expected);
    free(bytes);
}

static void expect_no_temporary(void) {
    glob_t found;
    assert_int_equal(glob(".ggsd*", 0, NULL, &found), GLOB_NOMATCH);
}

static mode_t mode_of(const char *path) {
    struct stat facts;
    assert_int_equal(lstat(path, &facts), 0);
    return facts.st_mode;
}

static void a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode(void **state) {
    (void)state;
    umask(027);
    expect_ok(file_replace("a", "", 0));
    expect_content("a", "");
    assert_int_equal(mode_of("a") & ACCESSPERMS, 0640);
    assert_int_equal(chmod("a", 0604), 0);
    expect_ok(file_replace("a", "new", 3));
    expect_content("a", "new");
    assert_int_equal(mode_of("a") & ACCESSPERMS, 0604);
    expect_no_temporary();
}

static void links_are_written_through(void **state) {
    (void)state;
    assert_int_equal(mkdir("d", 0700) || symlink("target", "d/link") || symlink("d/link", "a"), 0);
    expect_ok(file_replace("a", "made", 4));
    expect_ok(file_replace("a", "replaced", 8));
    expect_content("d/target", "replaced");
    assert_true(S_ISLNK(mode_of("a")) && S_ISLNK(mode_of("d/link")));
    assert_int_equal(symlink("loop", "loop"), 0);
    expect_failure(file_replace("loop", "", 0), GGSD_ERROR_IO, "symbolic links");
}

static void only_regular_files_are_replaced(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    expect_failure(file_replace("pipe", "x", 1), GGSD_ERROR_IO, "not a regular file");
    assert_true(S_ISFIFO(mode_of("pipe")));
    expect_failure(file_replace(".", "x", 1), GGSD_ERROR_IO, "a directory");
    expect_failure(file_check_replace("missing/a"), GGSD_ERROR_IO, "missing/a");
    expect_failure(file_check_replace(""), GGSD_ERROR_ARGUMENT, "empty");
    expect_ok(file_check_replace("a"));
    assert_int_not_equal(access("a", F_OK), 0);
    expect_no_temporary();
}

static void a_write_that_fails_midway_keeps_the_old_file(void **state) {
    (void)state;
    expect_ok(file_replace("a", "old", 3));
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const struct rlimit tight = {4, usual.rlim_max};
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &tight), 0);
    const ggsd_status status = file_replace("a", "much longer", 11);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    expect_failure(status, GGSD_ERROR_IO, "cannot write a: File too large");
    expect_content("a", "old");
    expect_no_temporary();
}

static void reading_has_a_limit_and_takes_pipes(void **state) {
    (void)state;
    char *bytes = NULL, path[32];
    size_t size = 0;
    expect_ok(file_replace("a", "12345", 5));
    expect_failure(file_read("a", 4, &bytes, &size), GGSD_ERROR_LIMIT, "4 bytes");
    expect_failure(file_read("/dev/zero", 300000, &bytes, &size), GGSD_ERROR_LIMIT, "300000");
    expect_failure(file_read("missing", 9, &bytes, &size), GGSD_ERROR_IO, "missing");
    expect_failure(file_read(".", 9, &bytes, &size), GGSD_ERROR_IO, "directory");
    assert_null(bytes);

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "piped", 5), 5);
    close(ends[1]);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    char start[4];
    expect_ok(file_peek(path, start, sizeof start, &size));
    expect_content(path, "piped");
    close(ends[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_new_file_follows_the_umask_and_an_old_one_keeps_its_mode),
        SCRATCH_TEST(links_are_written_through),
        SCRATCH_TEST(only_regular_files_are_replaced),
        SCRATCH_TEST(a_write_that_fails_midway_keeps_the_old_file),
        SCRATCH_TEST(reading_has_a_limit_and_takes_pipes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
