#include "metrics/graphlets.h"
#include "metrics/mmd.h"
#include "scoring.h"
#include "spectral/spectra.h"

/* A connected graphlet's size, edge count and largest degree name it; a degree names the orbit. */
static void count_orbits_of(const ggsd_graph *graph, const size_t *nodes, int size,
                            double *orbits) {
    static const struct {
        int size, edges, most_degree, orbit_of_degree[4];
    } shapes[] = {
        {2, 1, 1, {-1, 0}},         {3, 2, 2, {-1, 1, 2}},       {3, 3, 2, {-1, -1, 3}},
        {4, 3, 2, {-1, 4, 5}},      {4, 3, 3, {-1, 6, -1, 7}},   {4, 4, 2, {-1, -1, 8}},
        {4, 4, 3, {-1, 9, 10, 11}}, {4, 5, 3, {-1, -1, 12, 13}}, {4, 6, 3, {-1, -1, -1, 14}}};
    int degrees[4] = {0}, ends = 0, most = 0, least = size;
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++)
            degrees[i] += is_edge(graph, nodes[i], nodes[j]);
        ends += degrees[i];
        most = MAX(most, degrees[i]);
        least = MIN(least, degrees[i]);
    }
    for (size_t s = 0; least && s < COUNT_OF(shapes); s++)
        if (shapes[s].size == size && 2 * shapes[s].edges == ends && shapes[s].most_degree == most)
            for (int i = 0; i < size; i++)
                orbits[shapes[s].orbit_of_degree[degrees[i]]]++;
}

static void orbits_match_enumeration(void **state) {
    (void)state;
    enum { NODES = 67 }; /* more than one word of bits */
    random_stream random = random_start(7, 0, 0);
    ggsd_graph_set *set = new_set();
    add_random_graph(set, &random, NODES, 0.2);
    for (int tenths = 0; tenths <= 10; tenths++)
        add_random_graph(set, &random, 12, tenths / 10.0);
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *graph = set->graphs[i];
        double expected[ORBITS] = {0}, found[ORBITS], clustering[NODES];
        size_t at[4];
        for (at[0] = 0; at[0] < graph->nodes; at[0]++)
            for (at[1] = 0; at[1] < at[0]; at[1]++) {
                count_orbits_of(graph, at, 2, expected);
                for (at[2] = 0; at[2] < at[1]; at[2]++) {
                    count_orbits_of(graph, at, 3, expected);
                    for (at[3] = 0; at[3] < at[2]; at[3]++)
                        count_orbits_of(graph, at, 4, expected);
                }
            }
        expect_ok(graphlets_count(graph, clustering, found));
        assert_memory_equal(found, expected, sizeof found);
    }
    ggsd_graph_set_free(set);
}

static void mmd_matches_its_definition(void **state) {
    (void)state;
    enum { FIRST = 75, ROWS = 400, BINS = 6 }; /* one side is large enough for threads */
    random_stream random = random_start(8, 0, 0);
    double dense[ROWS][BINS];
    descriptor_entry entries[ROWS][BINS];
    descriptor rows[ROWS];
    for (size_t i = 0; i < ROWS; i++) {
        rows[i] = (descriptor){entries[i], 0};
        for (size_t bin = 0; bin < BINS; bin++) {
            dense[i][bin] = (double)random_below(&random, i < FIRST ? 2 : 4) / 3;
            if (dense[i][bin] > 0)
                entries[i][rows[i].count++] = (descriptor_entry){bin, dense[i][bin]};
        }
    }
    thread_pool *pool = NULL;
    expect_ok(pool_new(2, &pool));
    const double sigmas[] = {0.001, 0.1, 1, 30};
    for (size_t s = 0; s < COUNT_OF(sigmas); s++) {
        double expected = 0, found = 0;
        for (size_t i = 0; i < ROWS; i++)
            for (size_t j = 0; j < ROWS; j++) {
                double distance = 0;
                for (size_t bin = 0; bin < BINS; bin++)
                    distance += fabs(dense[i][bin] - dense[j][bin]) / 2 / sigmas[s];
                expected += exp(-distance * distance / 2) / (i < FIRST ? FIRST : FIRST - ROWS) /
                            (j < FIRST ? FIRST : FIRST - ROWS);
            }
        mmd_reference *reference = NULL;
        expect_ok(mmd_reference_new(pool, (descriptor_list){rows, FIRST}, sigmas[s], &reference));
        expect_ok(mmd_measure(reference, (descriptor_list){rows + FIRST, ROWS - FIRST}, &found));
        expect_near(found, expected, 1e-10);
        mmd_reference_free(reference);
    }
    pool_free(pool);
}

/* Copies of a graph have its histograms, but are too large for the small eigensolver. */
static void large_graphs_are_described_alike(void **state) {
    (void)state;
    ggsd_graph_set *small = generated("planar", 1, 1), *large = new_set();
    const ggsd_graph *graph = small->graphs[0];
    for (size_t copies = 9; copies <= 10; copies++) {
        edge_list edges = {0};
        for (size_t node = 0; node < copies * graph->nodes; node++) {
            const size_t model = node % graph->nodes;
            for (uint32_t at = graph->start[model]; at < graph->start[model + 1]; at++)
                join(&edges, node, node - model + graph->neighbours[at]);
        }
        add_graph(large, copies * graph->nodes, &edges);
    }
    ggsd_scores *scores = scored(large, small, (ggsd_score_options){.threads = 2});
    for (size_t i = 0; i < COUNT_OF(MMD_NAMES); i++)
        expect_near(ggsd_scores_get(scores, MMD_NAMES[i]), 0, 1e-12);
    ggsd_scores_free(scores);
    ggsd_graph_set_free(small);
    ggsd_graph_set_free(large);
}

static void threads_change_nothing(void **state) {
    (void)state;
    ggsd_graph_set *graphs = generated("community", 150, 1), *real = generated("community", 70, 2);
    ggsd_graph_set *train = generated("community", 40, 3);
    ggsd_score_options options = {.train = train, .valid = "planar", .classifier = 1, .threads = 1};
    ggsd_scores *one = scored(graphs, real, options);
    options.threads = 3;
    ggsd_scores *three = scored(graphs, real, options);
    size_t count = 0;
    for (const char *name; (name = ggsd_scores_name(one, count)); count++)
        expect_near(ggsd_scores_get(three, name), ggsd_scores_get(one, name), 0);
    assert_int_equal(count, 18);
    assert_true(isnan(ggsd_scores_get(one, "absent")));
    ggsd_scores_free(one);
    ggsd_scores_free(three);
    ggsd_graph_set_free(graphs);
    ggsd_graph_set_free(real);
    ggsd_graph_set_free(train);
}

static void shares_count_up_to_isomorphism(void **state) {
    (void)state;
    /* A path twice, a star twice, a triangle, and the graphs of no node and of one. */
    ggsd_graph_set *graphs = parsed("Bg\nBo\nCs\nCF\nBw\n?\n@"), *train = parsed("BW");
    ggsd_scores *scores =
        scored(graphs, train, (ggsd_score_options){.train = train, .valid = "tree"});
    expect_near(ggsd_scores_get(scores, "unique"), 5.0 / 7, 1e-15);
    expect_near(ggsd_scores_get(scores, "novel"), 5.0 / 7, 1e-15);
    expect_near(ggsd_scores_get(scores, "valid"), 5.0 / 7, 1e-15);
    expect_near(ggsd_scores_get(scores, "vun"), 2.0 / 7, 1e-15);
    expect_near(ggsd_scores_get(scores, "graphs"), 7, 0);
    expect_near(ggsd_scores_get(scores, "reference_graphs"), 1, 0);
    assert_true(isnan(ggsd_scores_get(scores, "ratio"))); /* every floor is zero */
    for (size_t i = 0; i < COUNT_OF(MMD_NAMES); i++)
        assert_true(isfinite(ggsd_scores_get(scores, MMD_NAMES[i])));
    ggsd_scores_free(scores);
    ggsd_graph_set_free(graphs);
    ggsd_graph_set_free(train);
}

static double valid_share(const char *test, ggsd_graph_set *graphs) {
    ggsd_graph_set *reference = parsed("@");
    const double share = figure("valid", graphs, reference, (ggsd_score_options){.valid = test});
    ggsd_graph_set_free(reference);
    ggsd_graph_set_free(graphs);
    return share;
}

static void families_pass_only_their_own_test(void **state) {
    (void)state;
    expect_near(valid_share("planar", generated("planar", 20, 1)), 1, 0);
    expect_near(valid_share("planar", parsed("@\nC~\nD~w")), 1, 0);
    /* K5, K3,3, Petersen's graph, two separate edges, and no nodes. */
    expect_near(valid_share("planar", parsed("D~{\nEFz_\nIheA@GUAo\nC`\n?")), 0, 0);
    expect_near(valid_share("tree", generated("tree", 20, 1)), 1, 0);
    expect_near(valid_share("tree", parsed("Cw\nBw\nA?\n?")), 0, 0);
    assert_true(valid_share("sbm", generated("sbm", 16, 1)) >= 0.75);

    random_stream random = random_start(9, 0, 0);
    ggsd_graph_set *others = generated("planar", 2, 1);
    const double densities[] = {0, 0.002, 0.1, 0.3, 1};
    for (size_t i = 0; i < COUNT_OF(densities); i++)
        add_random_graph(others, &random, 60, densities[i]);
    add_random_graph(others, &random, 5, 0.5);
    expect_near(valid_share("sbm", others), 0, 0);
}

static void the_classifier_parts_only_unlike_sets(void **state) {
    (void)state;
    const ggsd_score_options options = {.classifier = 1};
    ggsd_graph_set *real = generated("community", 200, 1), *alike = generated("community", 120, 2);
    ggsd_graph_set *unlike = generated("tree", 30, 1);
    assert_true(figure("classifier", alike, real, options) < 0.15);
    assert_true(figure("classifier", unlike, real, options) > 0.95);
    ggsd_graph_set_free(real);
    ggsd_graph_set_free(alike);
    ggsd_graph_set_free(unlike);
}

static void spectra_are_scored_on_their_graphs(void **state) {
    (void)state;
    /* A lone node, an edge, and a path whose eigenvalues are 1 and 3. */
    ggsd_graph_set *set = parsed("@\nA_\nBg"), *other = parsed("@\nA_\nBw"), *fewer = parsed("@");
    ggsd_spectra *spectra = NULL;
    expect_ok(ggsd_spectra_encode(set, GGSD_SPECTRUM_SMALLEST, 3, 1, &spectra));
    const ggsd_score_options options = {sizeof options, .spectra = spectra};
    expect_near(figure("orthogonality", set, set, options), 0, 1e-6);
    expect_near(figure("dirichlet_1", set, set, options), (2 + 1) / 2.0, 1e-12);
    expect_near(figure("dirichlet_2", set, set, options), 3, 1e-12);
    assert_true(isnan(figure("dirichlet_3", set, set, options)));

    for (size_t i = 0; i < spectra->node_offsets[3] * spectra->k; i++)
        spectra->vectors[i] *= 2;
    expect_near(figure("orthogonality", set, set, options), (3 + 3 / sqrt(2)) / 2, 1e-6);
    expect_near(figure("dirichlet_2", set, set, options), 12, 1e-12);

    ggsd_scores *scores = NULL;
    expect_failure(ggsd_scores_new(other, set, &options, &scores), GGSD_ERROR_ARGUMENT,
                   "spectrum 3");
    expect_failure(ggsd_scores_new(fewer, set, &options, &scores), GGSD_ERROR_ARGUMENT,
                   "3 spectra");
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(other);
    ggsd_graph_set_free(fewer);
}

static void expect_protocol(const char *name, size_t graphs, size_t references, bool with_train) {
    ggsd_graph_set *set = generated("community", graphs, 1);
    ggsd_graph_set *reference = generated("community", references, 2);
    ggsd_scores *scores =
        scored(set, reference, (ggsd_score_options){.train = with_train ? set : NULL});
    assert_string_equal(ggsd_scores_protocol(scores), name);
    ggsd_scores_free(scores);
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(reference);
}

static void the_set_sizes_name_the_protocol(void **state) {
    (void)state;
    expect_protocol("paper", 200, 200, false);
    expect_protocol("field", 200, 40, true);
    expect_protocol("custom", 200, 40, false);
    expect_protocol("custom", 128, 40, true);
}

static void bad_requests_are_refused(void **state) {
    (void)state;
    ggsd_graph_set *set = parsed("DQc"), *empty = new_set(), *huge = parsed(":~~??C??@");
    ggsd_scores *scores = NULL;
    ggsd_score_options options;
    expect_failure(ggsd_scores_new(set, NULL, NULL, &scores), GGSD_ERROR_ARGUMENT, "NULL");
    expect_failure(ggsd_scores_new(empty, set, NULL, &scores), GGSD_ERROR_ARGUMENT, "generated");
    expect_failure(ggsd_scores_new(set, huge, NULL, &scores), GGSD_ERROR_LIMIT, "1048577 nodes");
    ggsd_score_options_init(&options, sizeof options);
    options.classifier = 1;
    expect_failure(ggsd_scores_new(set, set, &options, &scores), GGSD_ERROR_ARGUMENT, "8 graphs");
    options.valid = "cubic";
    expect_failure(ggsd_scores_new(set, set, &options, &scores), GGSD_ERROR_ARGUMENT, "cubic");
    assert_null(scores);
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(empty);
    ggsd_graph_set_free(huge);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orbits_match_enumeration),
        cmocka_unit_test(mmd_matches_its_definition),
        cmocka_unit_test(large_graphs_are_described_alike),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(shares_count_up_to_isomorphism),
        cmocka_unit_test(families_pass_only_their_own_test),
        cmocka_unit_test(the_classifier_parts_only_unlike_sets),
        cmocka_unit_test(spectra_are_scored_on_their_graphs),
        cmocka_unit_test(the_set_sizes_name_the_protocol),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
