/* What the tests of files and spectra share. */
#ifndef GGSD_TESTS_STORE_TESTING_H
#define GGSD_TESTS_STORE_TESTING_H

#include "core/memory.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>
#include <ftw.h>

static inline void expect_ok(ggsd_status status) {
    if (status != GGSD_OK)
        fail_msg("status %d: %s", status, ggsd_last_error());
}

static inline void expect_near(double found, double expected, double tolerance) {
    if (!(fabs(found - expected) <= tolerance))
        fail_msg("%.12g is not within %g of %.12g", found, tolerance, expected);
}

static inline void expect_failure(ggsd_status status, ggsd_status expected, const char *words) {
    assert_int_equal(status, expected);
    if (!strstr(ggsd_last_error(), words))
        fail_msg("\"%s\" lacks \"%s\"", ggsd_last_error(), words);
}

/* Quicker than file_replace, which waits for the disk. */
static inline void write_plainly(const char *path, const char *bytes, size_t size) {
    FILE *stream = fopen(path, "wb");
    assert_non_null(stream);
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    assert_int_equal(fclose(stream), 0);
}

static inline int enter_scratch(void **state) {
    char *directory = strdup(P_tmpdir "/ggsd-test-XXXXXX");
    *state = directory;
    return directory && mkdtemp(directory) ? chdir(directory) : -1;
}

static inline int remove_entry(const char *path, const struct stat *facts, int type,
                               struct FTW *walk) {
    (void)facts, (void)type, (void)walk;
    return remove(path);
}

static inline int leave_scratch(void **state) {
    const int failed = !*state || chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return failed;
}

/* A test that runs in an empty directory of its own. */
#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

#endif
