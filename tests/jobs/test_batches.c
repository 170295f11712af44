#include "../model/testing.h"
#include "model/batches.h"

enum { STEPS = 32, NODES = 512 };

/* From 8 to 5,000 nodes, most of them small. */
static int uneven_size(size_t index) {
    return 8 + (int)(4992 * pow(bits_to_uniform((uint32_t)random_key(1, 0, index)), 3));
}

static corpus_sizes uneven_sizes(void) {
    double sum = 0, squares = 0;
    for (size_t g = 0; g < 1000; g++) {
        sum += uneven_size(g);
        squares += pow(uneven_size(g), 2);
    }
    return (corpus_sizes){.mean = sum / 1000, .typical = squares / sum};
}

static void expect_even_work(size_t lanes) {
    const corpus_sizes sizes = uneven_sizes();
    const size_t count = STEPS * batch_size(&sizes, NODES, lanes);
    batch_round r;
    expect_ok(round_init(&r, STEPS, lanes, count, false));
    for (size_t e = 0; e < count; e++)
        r.drawn[e] = (example){.spectrum.nodes = uneven_size(e), .key = e};
    round_pack(&r, count, 0);

    bool *seen = NEW(bool, count);
    double busy = 0, taken = 0, shortest = INFINITY, longest = 0;
    for (size_t step = 0; step < STEPS; step++) {
        double slowest = 0;
        for (size_t lane = 0; lane < lanes; lane++) {
            const lane_load load = r.loads[step * lanes + lane];
            double nodes = 0;
            for (size_t e = load.first; e < load.first + load.count; e++) {
                nodes += r.examples[e].spectrum.nodes;
                assert_false(seen[r.examples[e].key]);
                seen[r.examples[e].key] = true;
            }
            busy += nodes;
            slowest = fmax(slowest, nodes);
        }
        taken += slowest * (double)lanes;
        shortest = fmin(shortest, slowest);
        longest = fmax(longest, slowest);
    }
    for (size_t e = 0; e < count; e++)
        assert_true(seen[e]);
    assert_true(busy > 0.95 * taken);
    const double mean = taken / (double)(STEPS * lanes);
    assert_true(longest < 2.5 * mean && shortest > mean / 2.5);
    free(seen);
    round_clear(&r);
}

static void uneven_graphs_keep_lanes_busy_and_steps_alike(void **state) {
    (void)state;
    expect_even_work(1);
    expect_even_work(2);
    expect_even_work(7);
    expect_even_work(64);
}

static void equal_graphs_fill_every_lane_alike(void **state) {
    (void)state;
    const corpus_sizes small = {64, 64, true, 0}, large = {5000, 5000, true, 0},
                       tiny = {2, 2, true, 0};
    assert_int_equal(batch_size(&small, NODES, 2), 8);
    assert_int_equal(batch_size(&small, NODES, 3), 9);
    assert_int_equal(batch_size(&large, NODES, 1), 2);
    assert_int_equal(batch_size(&large, NODES, 16), 16);
    assert_int_equal(batch_size(&tiny, 4 * NODES, 2), 256);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uneven_graphs_keep_lanes_busy_and_steps_alike),
        cmocka_unit_test(equal_graphs_fill_every_lane_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
