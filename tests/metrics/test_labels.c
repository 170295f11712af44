#include "scoring.h"

#include "metrics/identity.h"

enum { NODES = 4, ORDERS = 24 };

static const char *const NAMES[] = {"x", "y", "z"};

/* Node labels on the diagonal, and elsewhere 0 or one more than an edge's label. */
typedef struct {
    uint32_t of[NODES][NODES];
} matrix;

static ggsd_graph *graph_of(const matrix *given) {
    uint32_t ends[NODES * NODES], node_codes[NODES], edge_codes[NODES * NODES];
    size_t edges = 0;
    for (uint32_t a = 0; a < NODES; a++) {
        node_codes[a] = given->of[a][a];
        for (uint32_t b = 0; b < a; b++)
            if (given->of[a][b]) {
                ends[2 * edges] = a;
                ends[2 * edges + 1] = b;
                edge_codes[edges++] = given->of[a][b] - 1;
            }
    }
    ggsd_attributes all = GRAPH_NO_ATTRIBUTES;
    all.node_labels = (ggsd_labels){node_codes, NAMES, COUNT_OF(NAMES)};
    all.edge_labels = (ggsd_labels){edge_codes, NAMES, COUNT_OF(NAMES)};
    ggsd_graph *graph = NULL;
    expect_ok(ggsd_graph_new_attributed(NODES, ends, edges, &all, &graph));
    return graph;
}

/* The least of the matrix's renumberings, read as a number. */
static uint64_t least_number(const matrix *given) {
    uint64_t least = UINT64_MAX;
    for (unsigned choice = 0; choice < ORDERS; choice++) {
        unsigned order[NODES] = {0};
        for (unsigned i = 1, rest = choice; i < NODES; rest /= ++i) {
            order[i] = order[rest % (i + 1)];
            order[rest % (i + 1)] = i;
        }
        uint64_t number = 0;
        for (size_t i = 0; i < (size_t)NODES * NODES; i++)
            number = 4 * number + given->of[order[i / NODES]][order[i % NODES]];
        least = MIN(least, number);
    }
    return least;
}

static void identities_agree_with_trying_every_order(void **state) {
    (void)state;
    enum { COUNT = 1500 };
    static struct {
        ggsd_graph *graph;
        identity identity;
        uint64_t number;
    } cases[COUNT];
    random_stream random = random_start(1, 0, 0);
    size_t alike = 0;
    for (size_t i = 0; i < COUNT; i++) {
        matrix drawn;
        for (size_t a = 0; a < NODES; a++)
            for (size_t b = 0; b <= a; b++)
                drawn.of[a][b] = drawn.of[b][a] =
                    a == b ? random_below(&random, 4) == 0 : (uint32_t)random_below(&random, 4);
        cases[i].graph = graph_of(&drawn);
        cases[i].number = least_number(&drawn);
        expect_ok(identity_init(&cases[i].identity, cases[i].graph, BY_ALL_LABELS));
        for (size_t j = 0; j < i; j++) {
            const bool same = cases[i].number == cases[j].number;
            assert_int_equal(!identity_compare(&cases[i].identity, &cases[j].identity), same);
            alike += same;
        }
    }
    assert_true(alike > 300);
    for (size_t i = 0; i < COUNT; i++) {
        identity_clear(&cases[i].identity);
        ggsd_graph_free(cases[i].graph);
    }
}

static void labels_count_only_where_both_sets_have_them(void **state) {
    (void)state;
    const uint32_t codes[] = {0, 0, 1};
    ggsd_graph_set *labelled = parsed("A_\nA_"), *plain = parsed("A_");
    for (size_t i = 0; i < 2; i++)
        expect_ok(graph_attach(labelled->graphs[i],
                               &(ggsd_attributes){.node_labels = {codes + i, NAMES, 2}}));
    assert_true(figure("unique", labelled, plain, (ggsd_score_options){.train = plain}) == 1);
    assert_true(figure("novel", labelled, plain, (ggsd_score_options){.train = plain}) == 0);
    assert_true(figure("novel", plain, plain, (ggsd_score_options){.train = labelled}) == 0);
    assert_true(isnan(figure("node_labels", labelled, plain, (ggsd_score_options){0})));
    ggsd_graph_set_free(labelled);
    ggsd_graph_set_free(plain);
}

static void distances_match_names_and_ignore_units(void **state) {
    (void)state;
    const double units[] = {1, 1e-200, 1e307};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const double u = units[i];
        /* The samples have x and y, and the reference y and z. */
        const double drawn[] = {9, 0, 9, 3 * u, 9, 6 * u}, real[] = {0, 5, 4 * u, 5};
        const uint32_t codes[] = {0, 1, 1};
        ggsd_graph_set *samples = parsed("Bg"), *reference = parsed("A_");
        expect_ok(
            graph_attach(samples->graphs[0], &(ggsd_attributes){.node_labels = {codes, NAMES, 2},
                                                                .node_features = {drawn, NAMES, 2},
                                                                .properties = {drawn + 2, NAMES, 2},
                                                                .class_name = "x"}));
        expect_ok(graph_attach(reference->graphs[0],
                               &(ggsd_attributes){.node_labels = {codes + 1, NAMES, 2},
                                                  .node_features = {real, NAMES + 1, 2},
                                                  .properties = {real + 2, NAMES + 1, 1},
                                                  .class_name = "y"}));
        ggsd_scores *scores = scored(samples, reference, (ggsd_score_options){0});
        expect_near(ggsd_scores_get(scores, "node_labels"), 1.0 / 3, 1e-12);
        expect_near(ggsd_scores_get(scores, "label_pairs"), 0.5, 1e-12);
        expect_near(ggsd_scores_get(scores, "classes"), 1, 0);
        expect_near(ggsd_scores_get(scores, "node_features"), (3.0 / 6 + 1.0 / 6 + 2.0 / 3) / 2,
                    1e-12);
        expect_near(ggsd_scores_get(scores, "properties"), 0.25, 1e-12);
        assert_true(isnan(ggsd_scores_get(scores, "ring_sizes")));
        ggsd_scores_free(scores);
        ggsd_graph_set_free(samples);
        ggsd_graph_set_free(reference);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identities_agree_with_trying_every_order),
        cmocka_unit_test(labels_count_only_where_both_sets_have_them),
        cmocka_unit_test(distances_match_names_and_ignore_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
