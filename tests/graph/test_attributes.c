#include "examples.h"

#include "core/dictionary.h"

static const char *const NAMES[] = {"zinc", "été", "", "b", "zinc", "a", "never used"};

static void expect_normal(ggsd_labels labels, size_t count) {
    unsigned used = 0;
    for (size_t i = 0; i < count; i++)
        used |= 1U << labels.codes[i];
    assert_int_equal(used, (1U << labels.name_count) - 1);
    assert_int_equal(labels.codes != NULL, count != 0);
    for (size_t i = 1; i < labels.name_count; i++)
        assert_true(strcmp(labels.names[i - 1], labels.names[i]) < 0);
}

static void labels_follow_their_nodes_and_edges(void **state) {
    (void)state;
    enum { MOST_NODES = 9, MOST_EDGES = 40 };
    random_stream random = random_start(1, 0, 0);
    for (int round = 0; round < 300; round++) {
        const size_t nodes = 1 + random_below(&random, MOST_NODES);
        const size_t edges = random_below(&random, MOST_EDGES);
        uint32_t ends[2 * MOST_EDGES], node_codes[MOST_NODES], edge_codes[MOST_EDGES];
        const char *first[MOST_NODES][MOST_NODES] = {{NULL}};
        for (size_t i = 0; i < nodes; i++)
            node_codes[i] = (uint32_t)random_below(&random, 6);
        for (size_t e = 0; e < edges; e++) {
            const uint32_t a = ends[2 * e] = (uint32_t)random_below(&random, nodes);
            const uint32_t b = ends[2 * e + 1] = (uint32_t)random_below(&random, nodes);
            edge_codes[e] = (uint32_t)random_below(&random, 6);
            if (!first[a][b])
                first[a][b] = first[b][a] = NAMES[edge_codes[e]];
        }
        ggsd_attributes given;
        ggsd_attributes_init(&given, sizeof given);
        given.node_labels = (ggsd_labels){node_codes, NAMES, COUNT_OF(NAMES)};
        given.edge_labels = (ggsd_labels){edge_codes, NAMES, COUNT_OF(NAMES)};
        ggsd_graph *made = NULL, *graph = NULL;
        expect_ok(ggsd_graph_new_attributed(nodes, ends, edges, &given, &made));
        expect_ok(graph_copy(made, &graph));
        ggsd_graph_free(made);
        const ggsd_attributes *kept = ggsd_graph_attributes(graph);
        expect_normal(kept->node_labels, nodes);
        expect_normal(kept->edge_labels, graph->edges);
        expect_ok(ggsd_graph_edges(graph, ends, MOST_EDGES));
        for (size_t e = 0; e < graph->edges; e++)
            assert_string_equal(label_of(kept->edge_labels, e),
                                first[ends[2 * e]][ends[2 * e + 1]]);
        for (size_t i = 0; i < nodes; i++) {
            assert_string_equal(label_of(kept->node_labels, i), NAMES[node_codes[i]]);
            for (uint32_t at = graph->start[i]; at < graph->start[i + 1]; at++)
                assert_string_equal(kept->edge_labels.names[graph->neighbour_labels[at]],
                                    first[i][graph->neighbours[at]]);
        }
        ggsd_graph_free(graph);
    }
}

static void numbers_and_names_are_copied(void **state) {
    (void)state;
    double values[] = {1, 2, 3, 4};
    char class_name[] = "toxic";
    ggsd_attributes given = GRAPH_NO_ATTRIBUTES;
    ggsd_graph *graph = NULL;
    expect_ok(ggsd_graph_new_attributed(2, NULL, 0, &given, &graph));
    assert_true(graph_is_plain(graph));
    given.node_features = (ggsd_numbers){values, NAMES, 2};
    given.properties = (ggsd_numbers){values + 1, NAMES + 3, 3};
    given.node_names = NAMES + 4;
    given.class_name = class_name;
    expect_ok(graph_attach(graph, &given));
    values[3] = class_name[0] = 0;
    expect_ok(graph_attach(graph, graph->attributes));
    const ggsd_attributes *kept = graph->attributes;
    assert_true(kept->node_features.values[3] == 4 && kept->properties.values[2] == 4);
    assert_string_equal(kept->node_features.names[1], "été");
    assert_string_equal(kept->properties.names[2], "a");
    assert_string_equal(kept->node_names[1], "a");
    assert_string_equal(kept->class_name, "toxic");
    ggsd_graph_free(graph);
}

static void expect_refused(ggsd_attributes given, const char *words) {
    const uint32_t ends[] = {0, 1};
    ggsd_graph *graph = NULL;
    given.struct_size = sizeof given;
    expect_failure(ggsd_graph_new_attributed(2, ends, 1, &given, &graph), GGSD_ERROR_ARGUMENT,
                   words);
    assert_null(graph);
}

static void bad_attributes_are_refused(void **state) {
    (void)state;
    const uint32_t codes[] = {2, 0};
    const double values[] = {0, NAN, 0, 0, 0};
    expect_refused((ggsd_attributes){.node_labels = {codes, NAMES, 2}}, "code 2 has no name");
    expect_refused((ggsd_attributes){.edge_labels = {codes, NULL, 3}}, "code 2 has no name");
    expect_refused((ggsd_attributes){.node_features = {values, NAMES, 1}}, "not finite");
    expect_refused((ggsd_attributes){.node_features = {NULL, NAMES, 1}}, "NULL");
    expect_refused((ggsd_attributes){.properties = {values, NULL, 1}}, "NULL");
    expect_refused((ggsd_attributes){.properties = {values, NAMES, 5}}, "\"zinc\" is given twice");
    const char *const broken[] = {"\xE9t\xE9", "\x80", "\xC0\xAF", "\xED\xA0\x80",
                                  "\xF8\x90\x80\x80"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        expect_refused((ggsd_attributes){.class_name = broken[i]}, "not UTF-8");
}

static void a_dictionary_numbers_names_once(void **state) {
    (void)state;
    enum { COUNT = 5000 };
    dictionary words = {0};
    assert_int_equal(dictionary_find(&words, "1", 1), DICTIONARY_ABSENT);
    uint32_t code = 0;
    for (uint32_t i = 0; i < 2 * COUNT; i++) {
        char text[16];
        expect_ok(dictionary_add(&words, text, (size_t)sprintf(text, "%ux", i % COUNT) - 1, &code));
        assert_int_equal(code, i % COUNT);
    }
    expect_ok(dictionary_sort(&words, &code, 1));
    assert_string_equal(words.names[code], "4999");
    assert_int_equal(dictionary_find(&words, "10", 2), 2);
    assert_int_equal(dictionary_find(&words, "5000", 4), DICTIONARY_ABSENT);
    dictionary_free(&words);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_follow_their_nodes_and_edges),
        cmocka_unit_test(numbers_and_names_are_copied),
        cmocka_unit_test(bad_attributes_are_refused),
        cmocka_unit_test(a_dictionary_numbers_names_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
