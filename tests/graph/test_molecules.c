/* What RDKit can't judge through the command: see tests/cli/test_molecules.py for the rest. */
#include "examples.h"

#include "chemistry/kekulise.h"
#include "chemistry/rings.h"

static void expect_smiles(const char *given, const char *expected) {
    ggsd_graph *graph = NULL;
    char *found = NULL;
    expect_ok(ggsd_graph_from_smiles(given, &graph));
    expect_ok(ggsd_graph_to_smiles(graph, &found));
    assert_string_equal(found, expected);
    ggsd_bytes_free(found);
    ggsd_graph_free(graph);
}

static void one_smiles_makes_one_graph(void **state) {
    (void)state;
    expect_smiles(" c1cc[nH]c1\n", "C=1C=CNC1");
    expect_smiles("[H]ON(=O)=O.[Fe++]", "O[N+]([O-])=O.[Fe+2]");
    ggsd_graph *graph = NULL;
    expect_failure(ggsd_graph_from_smiles("CC)C", &graph), GGSD_ERROR_FORMAT, "at character 3");
    expect_failure(ggsd_graph_from_smiles("O=O=O", &graph), GGSD_ERROR_FORMAT, "valence");
    expect_failure(ggsd_graph_from_smiles("", &graph), GGSD_ERROR_FORMAT, "no SMILES");
    assert_null(graph);
}

static void a_label_has_one_spelling(void **state) {
    (void)state;
    const char *const others[] = {"", "c", "N+1", "N+0", "Fe++", "C ", "Xx", "O-16", "CH3"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const uint32_t code = 0;
        ggsd_graph *graph = NULL;
        char *smiles = NULL;
        ggsd_attributes given = GRAPH_NO_ATTRIBUTES;
        given.node_labels = (ggsd_labels){&code, others + i, 1};
        expect_ok(ggsd_graph_new_attributed(1, NULL, 0, &given, &graph));
        expect_failure(ggsd_graph_to_smiles(graph, &smiles), GGSD_ERROR_ARGUMENT, "not an atom");
        ggsd_graph_free(graph);
    }
}

static void hundreds_of_open_rings_come_back(void **state) {
    (void)state;
    enum { NODES = 30 };
    static const uint32_t codes[NODES * NODES];
    const char *const iron = "Fe";
    random_stream random = random_start(1, 0, 0);
    ggsd_graph_set *set = new_set();
    add_random_graph(set, &random, NODES, 1);
    expect_ok(graph_attach(set->graphs[0],
                           &(ggsd_attributes){.node_labels = {codes, &iron, 1},
                                              .edge_labels = {codes, BOND_LABELS + 1, 1}}));
    char *smiles = NULL;
    expect_ok(ggsd_graph_to_smiles(set->graphs[0], &smiles));
    assert_non_null(strstr(smiles, "=%(200)"));
    expect_smiles(smiles, smiles);
    ggsd_bytes_free(smiles);
    ggsd_graph_set_free(set);
}

enum { MOST_NODES = 12 };

static bool has_perfect_matching(const ggsd_graph *graph) {
    bool matched[1 << MOST_NODES] = {true};
    for (unsigned nodes = 1; nodes < 1U << graph->nodes; nodes++) {
        const int node = __builtin_ctz(nodes);
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (nodes >> graph->neighbours[at] & 1)
                matched[nodes] |= matched[nodes ^ 1U << node ^ 1U << graph->neighbours[at]];
    }
    return matched[(1U << graph->nodes) - 1];
}

static ggsd_graph_set *sparse_graphs(size_t count) {
    random_stream random = random_start(2, 0, 0);
    ggsd_graph_set *set = new_set();
    while (set->count < count)
        add_random_graph(set, &random, MOST_NODES - 2 * random_below(&random, 3), 0.3);
    return set;
}

static void a_kekule_form_is_found_if_there_is_one(void **state) {
    (void)state;
    bool unpaired[MOST_NODES], done = false;
    memset(unpaired, true, sizeof unpaired);
    ggsd_graph_set *set = sparse_graphs(3000);
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *graph = set->graphs[i];
        molecule whole;
        expect_ok(molecule_init(&whole, graph));
        memset(whole.orders, AROMATIC, 2 * graph->edges);
        expect_ok(kekulise(&whole, unpaired, &done));
        assert_int_equal(done, has_perfect_matching(graph));
        for (uint32_t node = 0; done && node < graph->nodes; node++)
            assert_int_equal(molecule_bonds(&whole, node), graph_degree(graph, node) + 1);
        molecule_clear(&whole);
    }
    ggsd_graph_set_free(set);
}

static bool joined_without(const ggsd_graph *graph, uint32_t first, uint32_t second) {
    unsigned reached = 1U << first;
    for (size_t round = 0; round < graph->nodes * graph->nodes; round++) {
        const uint32_t node = (uint32_t)(round % graph->nodes);
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (reached >> node & 1 && (node != first || graph->neighbours[at] != second))
                reached |= 1U << graph->neighbours[at];
    }
    return reached >> second & 1;
}

static void ring_bonds_are_those_with_a_way_round(void **state) {
    (void)state;
    ggsd_graph_set *set = sparse_graphs(300);
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *graph = set->graphs[i];
        bool in_ring[MOST_NODES * MOST_NODES];
        expect_ok(rings_mark_edges(graph, in_ring));
        for (uint32_t node = 0; node < graph->nodes; node++)
            for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
                assert_int_equal(in_ring[at], joined_without(graph, node, graph->neighbours[at]));
    }
    ggsd_graph_set_free(set);
}

static void rings_are_the_smallest_independent_ones(void **state) {
    (void)state;
    /* A cube, Petersen's graph, two separate triangles, and K13, which has too many. */
    ggsd_graph_set *set = parsed("Gr`HOk\nIheA@GUAo\nEwCW\nL~~~~~~~~~~~~~");
    const size_t counts[] = {5, 6, 2, 0}, size[] = {4, 5, 3, 0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        uint32_t sizes[MOST_RINGS];
        size_t count = 0;
        expect_ok(rings_measure(set->graphs[i], sizes, &count));
        assert_int_equal(count, counts[i]);
        while (count--)
            assert_int_equal(sizes[count], size[i]);
    }
    ggsd_graph_set_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_smiles_makes_one_graph),
        cmocka_unit_test(a_label_has_one_spelling),
        cmocka_unit_test(hundreds_of_open_rings_come_back),
        cmocka_unit_test(a_kekule_form_is_found_if_there_is_one),
        cmocka_unit_test(ring_bonds_are_those_with_a_way_round),
        cmocka_unit_test(rings_are_the_smallest_independent_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
