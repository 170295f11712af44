/* Figures on the benchmark data, which lies beside the source tree. */
#include "scoring.h"

#define DATA "../shared/data/"

enum { EXIT_SKIPPED = 77 };

static ggsd_graph_set *read_set(const char *path) {
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_read(path, NULL, &set));
    return set;
}

/* The values are from the code of the GGSD paper's authors. It drops an eigenvalue that rounds
 * above 2, so the spectrum of the trees, which are bipartite, is from NumPy with such values
 * clipped. */
static void mmds_match_the_published_code(void **state) {
    (void)state;
    static const struct {
        const char *first, *second;
        double mmds[COUNT_OF(MMD_NAMES)];
    } rows[] = {
        {DATA "planar/train.g6",
         DATA "planar/test.g6",
         {.00019431004, .031022099, .0038189183, .00054069736, .0012132501}},
        {DATA "sbm/train.g6",
         DATA "sbm/test.g6",
         {.00084887526, .033172957, .0027395492, .025475347, .00071950387}},
        {DATA "tree/train.g6",
         DATA "tree/test.g6",
         {.00011258705, 0, .0073502066, 5.8781761e-07, .0029508178}},
        {DATA "planar/test.g6",
         DATA "sbm/test.g6",
         {.35620991, .26463045, .089984371, 1.0476129, .46625868}},
        {DATA "community/all.g6",
         DATA "planar/val.g6",
         {.093604512, .37302142, .24988743, 1.5915764, .37930318}},
    };
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        ggsd_graph_set *first = read_set(rows[row].first), *second = read_set(rows[row].second);
        ggsd_scores *scores = scored(first, second, (ggsd_score_options){0});
        for (size_t i = 0; i < COUNT_OF(MMD_NAMES); i++)
            expect_near(ggsd_scores_get(scores, MMD_NAMES[i]), rows[row].mmds[i],
                        5e-8 * rows[row].mmds[i]);
        ggsd_scores_free(scores);
        ggsd_graph_set_free(first);
        ggsd_graph_set_free(second);
    }
}

/* The values are from an independent scorer in Python. On trees two floors are left out. */
static void ratios_match_an_independent_scorer(void **state) {
    (void)state;
    static const struct {
        const char *graphs, *reference, *train;
        double ratio;
    } rows[] = {
        {DATA "planar/train.g6", DATA "planar/test.g6", DATA "planar/val.g6", 1.81496509622},
        {DATA "tree/train.g6", DATA "tree/test.g6", DATA "tree/val.g6", 0.67070970899},
    };
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        ggsd_graph_set *graphs = read_set(rows[row].graphs), *train = read_set(rows[row].train);
        ggsd_graph_set *reference = read_set(rows[row].reference);
        expect_near(figure("ratio", graphs, reference, (ggsd_score_options){.train = train}),
                    rows[row].ratio, 1e-9);
        ggsd_graph_set_free(graphs);
        ggsd_graph_set_free(reference);
        ggsd_graph_set_free(train);
    }
}

static void generators_match_the_benchmarks(void **state) {
    (void)state;
    const char *const sets[][2] = {{"planar", DATA "planar/train.g6"},
                                   {"sbm", DATA "sbm/train.g6"},
                                   {"tree", DATA "tree/train.g6"}};
    const double bounds[COUNT_OF(MMD_NAMES)] = {0.002, 0.025, 0.005, 0.03, 0.003};
    for (size_t row = 0; row < COUNT_OF(sets); row++) {
        ggsd_graph_set *drawn = generated(sets[row][0], 128, 1), *real = read_set(sets[row][1]);
        ggsd_scores *scores = scored(drawn, real, (ggsd_score_options){0});
        for (size_t i = 0; i < COUNT_OF(MMD_NAMES); i++)
            expect_near(ggsd_scores_get(scores, MMD_NAMES[i]), 0, bounds[i]);
        ggsd_scores_free(scores);
        ggsd_graph_set_free(drawn);
        ggsd_graph_set_free(real);
    }
}

int main(void) {
    if (access(DATA, R_OK) != 0) {
        puts("skipped: " DATA " is absent");
        return EXIT_SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mmds_match_the_published_code),
        cmocka_unit_test(ratios_match_an_independent_scorer),
        cmocka_unit_test(generators_match_the_benchmarks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
