/* Loading, sampling and freeing leaves nothing behind, even inside HDF5, where a leak checker would
 * find it still reachable. Usage: test_cycles [CYCLES] */
#include "testing.h"

#include <malloc.h>

enum { WARM_UP = 10, MOST_BYTES_A_CYCLE = 8, SLACK_BYTES = 1024 };

static size_t cycles = 100;

static size_t bytes_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static int lowest_free_descriptor(void) {
    const int descriptor = dup(STDERR_FILENO);
    assert_int_equal(close(descriptor), 0);
    return descriptor;
}

static void run_cycles(size_t count) {
    for (size_t cycle = 0; cycle < count; cycle++) {
        ggsd_model *model = NULL;
        ggsd_graph_set *drawn = NULL;
        expect_ok(ggsd_model_load("model.h5", &model));
        expect_ok(draw_from(model, cycle, cycle % 10 ? 1 : 2, 2, &drawn));
        ggsd_graph_set_free(drawn);
        ggsd_model_free(model);
    }
}

static void memory_stays_flat(void **state) {
    (void)state;
    if (!bytes_in_use())
        skip(); /* a sanitizer has replaced the allocator */
    ggsd_graph_set *graphs = small_molecules();
    ggsd_model *model = trained(graphs, tiny_training());
    expect_ok(ggsd_model_save(model, "model.h5"));
    ggsd_model_free(model);
    ggsd_graph_set_free(graphs);
    run_cycles(WARM_UP);
    const size_t before = bytes_in_use();
    const int descriptor = lowest_free_descriptor();
    run_cycles(cycles);
    const size_t after = bytes_in_use();
    print_message("%zu bytes in use before %zu cycles, and %zu after\n", before, cycles, after);
    assert_true(after < before + SLACK_BYTES + MOST_BYTES_A_CYCLE * cycles);
    assert_int_equal(lowest_free_descriptor(), descriptor);
}

int main(int argc, char **argv) {
    if (argc > 1)
        cycles = strtoul(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {SCRATCH_TEST(memory_stays_flat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
