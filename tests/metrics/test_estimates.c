/* What stands in for dense matrices in large graphs, against those matrices. */
#include "core/sort.h"
#include "metrics/graphlets.h"
#include "metrics/moments.h"
#include "metrics/wavelets.h"
#include "scoring.h"

/* Each node joins a random earlier one, and perhaps that one's parent: so there are triangles, and
 * twins that repeat the eigenvalues 1 and 1.5. The last nodes are isolated. */
static ggsd_graph_set *bushy_graph(size_t nodes) {
    random_stream random = random_start(1, RANDOM_SCORE, 0);
    uint32_t *parents = NEW(uint32_t, nodes);
    edge_list edges = {0};
    for (size_t node = 1; node + 5 < nodes; node++) {
        parents[node] = (uint32_t)random_below(&random, node);
        join(&edges, node, parents[node]);
        if (parents[node] && random_bits(&random) % 3 == 0)
            join(&edges, node, parents[parents[node]]);
    }
    free(parents);
    ggsd_graph_set *set = new_set();
    add_graph(set, nodes, &edges);
    return set;
}

static void estimates_are_close_to_the_exact_spectrum_and_energies(void **state) {
    (void)state;
    enum { NODES = 500, BINS = 200 };
    static double values[NODES], exact[FILTERS][NODES], estimated[FILTERS][NODES], counts[BINS];
    ggsd_graph_set *set = bushy_graph(NODES);
    expect_ok(wavelets_measure(set->graphs[0], values, exact[0]));
    expect_ok(moments_estimate(set->graphs[0], counts, BINS, estimated[0], NODES));
    for (size_t i = 0; i < NODES; i++)
        counts[MIN((size_t)((values[i] + 1e-9) * BINS / 2), BINS - 1)]--;
    double surplus = 0;
    for (size_t bin = 0; bin < BINS; bin++)
        expect_near(surplus += counts[bin], 0, 4);
    expect_near(surplus, 0, 1e-2);
    for (size_t filter = 0; filter < FILTERS; filter++) {
        sort_doubles(exact[filter], NODES);
        sort_doubles(estimated[filter], NODES);
        for (size_t i = 0; i < NODES; i++)
            expect_near(estimated[filter][i], exact[filter][i], 2e-3);
    }
    ggsd_graph_set_free(set);
}

/* Isolated nodes change no count, but make the graph large and sparse. */
static void lists_and_bits_count_the_same_graphlets(void **state) {
    (void)state;
    enum { SMALL = 60, LARGE = 20000 };
    static double clustering[2][LARGE], orbits[2][ORBITS];
    static uint32_t ends[SMALL * SMALL];
    random_stream random = random_start(2, RANDOM_SCORE, 0);
    ggsd_graph_set *set = bushy_graph(SMALL);
    for (int tenths = 0; tenths <= 10; tenths++)
        add_random_graph(set, &random, SMALL, tenths / 10.0);
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *small = set->graphs[i];
        ggsd_graph *large = NULL;
        expect_ok(ggsd_graph_edges(small, ends, small->edges));
        expect_ok(ggsd_graph_new(LARGE, ends, small->edges, &large));
        expect_ok(graphlets_count(small, clustering[0], orbits[0]));
        expect_ok(graphlets_count(large, clustering[1], orbits[1]));
        assert_memory_equal(clustering[0], clustering[1], sizeof clustering[0]);
        assert_memory_equal(orbits[0], orbits[1], sizeof orbits[0]);
        ggsd_graph_free(large);
    }
    ggsd_graph_set_free(set);
}

/* Copies of a graph have its descriptors. Here several sampled nodes share a probe. */
static void many_copies_score_as_one_and_are_reported_as_estimated(void **state) {
    (void)state;
    enum { NODES = 100, COPIES = 50 };
    ggsd_graph_set *one = bushy_graph(NODES), *many = new_set();
    const ggsd_graph *graph = one->graphs[0];
    edge_list edges = {0};
    for (size_t node = 0; node < (size_t)NODES * COPIES; node++)
        for (uint32_t at = graph->start[node % NODES]; at < graph->start[node % NODES + 1]; at++)
            if (graph->neighbours[at] < node % NODES)
                join(&edges, node, node - node % NODES + graph->neighbours[at]);
    add_graph(many, (size_t)NODES * COPIES, &edges);
    ggsd_scores *scores = scored(many, one, (ggsd_score_options){0});
    expect_near(ggsd_scores_get(scores, "estimated_graphs"), 1, 0);
    expect_near(ggsd_scores_get(scores, "orbit"), 0, 1e-12);
    expect_near(ggsd_scores_get(scores, "clustering"), 0, 1e-12);
    expect_near(ggsd_scores_get(scores, "spectrum"), 0, 0.02);
    expect_near(ggsd_scores_get(scores, "wavelet"), 0, 0.002);
    assert_true(isnan(figure("estimated_graphs", one, one, (ggsd_score_options){0})));
    ggsd_scores_free(scores);
    ggsd_graph_set_free(one);
    ggsd_graph_set_free(many);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(estimates_are_close_to_the_exact_spectrum_and_energies),
        cmocka_unit_test(lists_and_bits_count_the_same_graphlets),
        cmocka_unit_test(many_copies_score_as_one_and_are_reported_as_estimated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
