/* Which eigenpairs training chooses for the data. */
#include "testing.h"

#include "model/survey.h"

/* Blocks of ten nodes, with these chances of an edge within and between them. */
static ggsd_graph_set *block_graphs(size_t blocks, double within, double between) {
    random_stream random = random_start(blocks, RANDOM_DATASET, 0);
    ggsd_graph_set *set = new_set();
    for (int g = 0; g < 16; g++) {
        edge_list edges = {0};
        for (size_t b = 0; b < 10 * blocks; b++)
            for (size_t a = 0; a < b; a++)
                if (random_uniform(&random) < (a / 10 == b / 10 ? within : between))
                    join(&edges, a, b);
        add_graph(set, 10 * blocks, &edges);
    }
    return set;
}

/* Frees the set. */
static eigenpair_choice surveyed(ggsd_graph_set *set, ggsd_spectrum_end end) {
    eigenpair_choice choice;
    expect_ok(survey_eigenpairs(set, end, &choice));
    ggsd_graph_set_free(set);
    return choice;
}

static void a_flat_layout_gets_two_eigenpairs(void **state) {
    (void)state;
    const eigenpair_choice choice = surveyed(generated("planar", 16, 1), GGSD_SPECTRUM_AUTO);
    assert_true(choice.k == 2 && choice.end == GGSD_SPECTRUM_SMALLEST);
}

static void a_ring_has_a_gap_but_no_clumps(void **state) {
    (void)state;
    edge_list edges = {0};
    for (size_t node = 0; node < 50; node++)
        for (size_t reach = 1; reach <= 3; reach++)
            join(&edges, node, (node + reach) % 50);
    ggsd_graph_set *set = new_set();
    add_graph(set, 50, &edges);
    const eigenpair_choice choice = surveyed(set, GGSD_SPECTRUM_AUTO);
    assert_true(choice.k == 2 && !choice.clumped);
}

static void clumps_get_enough_eigenpairs_to_part_them(void **state) {
    (void)state;
    for (size_t blocks = 4; blocks <= 10; blocks += 3) {
        const eigenpair_choice choice =
            surveyed(block_graphs(blocks, 0.9, 0.01), GGSD_SPECTRUM_AUTO);
        assert_int_equal(choice.k, blocks - 1);
        assert_true(choice.end == GGSD_SPECTRUM_SMALLEST && choice.clumped);
    }
}

static void blocks_that_shun_themselves_get_the_largest_end_unless_told(void **state) {
    (void)state;
    assert_int_equal(surveyed(block_graphs(3, 0, 0.5), GGSD_SPECTRUM_AUTO).end,
                     GGSD_SPECTRUM_LARGEST);
    assert_int_equal(surveyed(block_graphs(3, 0, 0.5), GGSD_SPECTRUM_SMALLEST).end,
                     GGSD_SPECTRUM_SMALLEST);
    assert_int_equal(surveyed(generated("tree", 4, 1), GGSD_SPECTRUM_LARGEST).end,
                     GGSD_SPECTRUM_LARGEST);
}

static void graphs_without_edges_get_the_fewest(void **state) {
    (void)state;
    const eigenpair_choice choice = surveyed(parsed("?\n@\nD??\n"), GGSD_SPECTRUM_AUTO);
    assert_true(choice.k == 2 && choice.end == GGSD_SPECTRUM_SMALLEST && !choice.clumped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_layout_gets_two_eigenpairs),
        cmocka_unit_test(a_ring_has_a_gap_but_no_clumps),
        cmocka_unit_test(clumps_get_enough_eigenpairs_to_part_them),
        cmocka_unit_test(blocks_that_shun_themselves_get_the_largest_end_unless_told),
        cmocka_unit_test(graphs_without_edges_get_the_fewest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
