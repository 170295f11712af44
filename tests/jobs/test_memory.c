#include "../model/testing.h"
#include "model/footprint.h"

#include <sys/stat.h>

static void put(const char *path, const char *text) {
    char folder[256];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        (void)mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

static void expect_room(double bytes) { expect_near(headroom_under(".").memory, bytes, 0); }

static void the_tightest_limit_holds(void **state) {
    (void)state;
    assert_true(isinf(headroom_under(".").memory));
    put("proc/meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:    8000 kB\n");
    expect_room(8000 * 1024);

    put("proc/self/cgroup", "0::/job/step\n");
    put("sys/fs/cgroup/job/step/memory.max", "max\n");
    put("sys/fs/cgroup/job/step/memory.current", "100\n");
    expect_room(8000 * 1024);
    put("sys/fs/cgroup/job/memory.max", "5000000\n");
    put("sys/fs/cgroup/job/memory.current", "3000000\n");
    put("sys/fs/cgroup/job/memory.stat",
        "anon 2500000\ninactive_file 400000\nactive_file 100000\n");
    expect_room(2500000);
    put("sys/fs/cgroup/job/step/memory.max", "2000100\n");
    expect_room(2000000);

    /* A container is told the host's name for its group, but sees that group as the root. */
    put("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000\n");
    put("sys/fs/cgroup/memory/memory.usage_in_bytes", "700000\n");
    put("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 50000\n");
    expect_room(350000);
}

static void threads_give_way_before_a_job_is_refused(void **state) {
    (void)state;
    const footprint need = {.shared = 100e6, .each_thread = 50e6};
    size_t threads = 8;
    expect_ok(footprint_fit(need, (headroom){1e9, INFINITY}, "drawing", 7, &threads));
    assert_int_equal(threads, 8);
    expect_ok(footprint_fit(need, (headroom){260e6, INFINITY}, "drawing", 7, &threads));
    assert_int_equal(threads, 3);
    expect_failure(footprint_fit(need, (headroom){149e6, INFINITY}, "drawing", 7, &threads),
                   GGSD_ERROR_MEMORY, "7 nodes needs at least 150 MB of memory, and 149 MB");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_tightest_limit_holds),
        cmocka_unit_test(threads_give_way_before_a_job_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
