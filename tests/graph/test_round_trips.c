/* Whatever a format accepts comes back from it unchanged, and a damaged file is read or refused. */
#include "examples.h"
#include "io/formats/walk.h"

enum { MOST_NODES = 7, ROUNDS = 150 };

static const char *const WORDS[] = {"C",
                                    "N+",
                                    "source",
                                    "target",
                                    "label",
                                    "x",
                                    "y",
                                    "7",
                                    "-1",
                                    "007",
                                    "1.5",
                                    "two words",
                                    " padded ",
                                    "a,b",
                                    "a;b",
                                    "tab\there",
                                    "line\nbreak",
                                    "return\r",
                                    "\"",
                                    "it's",
                                    "#tag",
                                    "% off",
                                    "{'a': 1}",
                                    "<&amp;>",
                                    "]]>",
                                    "back\\",
                                    "[",
                                    "\xC3\xA9",
                                    "\xF0\x9F\x99\x82",
                                    "\xEF\xBB\xBFmark",
                                    ""};

static const struct {
    const char *name;
    uint32_t holds;
    bool reorders; /* named nodes */
} FORMATS[] = {
    {"graphml", UINT32_MAX, false},
    {"graphml.gz", UINT32_MAX, false},
    {"gml", ~(uint32_t)GGSD_CONTENT_SEVERAL_GRAPHS, false},
    {"zip", ~(uint32_t)GGSD_CONTENT_NODE_NAMES, false},
    {"mtx", GGSD_CONTENT_ISOLATED_NODES, false},
#define EDGES (GGSD_CONTENT_SEVERAL_GRAPHS | GGSD_CONTENT_EDGE_LABELS | GGSD_CONTENT_NODE_NAMES)
    {"csv", EDGES, true},
    {"tsv", EDGES, true},
    {"txt", EDGES, true},
};

static double random_number(random_stream *random) {
    static const double EDGE_CASES[] = {0, 1, -1, 0.1, 1e22, 5e-324, 1.7976931348623157e308};
    return random_below(random, 2) ? EDGE_CASES[random_below(random, COUNT_OF(EDGE_CASES))]
                                   : (random_uniform(random) - 0.5) * 1000;
}

/* `columns` is the same for all the graphs of a set. */
static void add_attributed_graph(ggsd_graph_set *set, random_stream *random, uint32_t contents,
                                 ggsd_numbers columns) {
    const size_t nodes = 2 + random_below(random, MOST_NODES - 1), words = COUNT_OF(WORDS) - 1;
    uint32_t ends[2 * MOST_NODES], codes[2][MOST_NODES];
    double values[4 * MOST_NODES];
    for (uint32_t node = 0; node < nodes; node++) {
        ends[2 * node] = node;
        ends[2 * node + 1] = (uint32_t)((node + 1 + random_below(random, nodes - 1)) % nodes);
        codes[0][node] = (uint32_t)random_below(random, words + 1);
        codes[1][node] = (uint32_t)random_below(random, words);
    }
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = random_number(random);
    columns.values = values;
    ggsd_attributes all = GRAPH_NO_ATTRIBUTES;
    if (contents & GGSD_CONTENT_NODE_LABELS)
        all.node_labels = (ggsd_labels){codes[0], WORDS, COUNT_OF(WORDS)};
    if (contents & GGSD_CONTENT_EDGE_LABELS)
        all.edge_labels = (ggsd_labels){codes[1], WORDS, COUNT_OF(WORDS)};
    if (contents & GGSD_CONTENT_NODE_FEATURES)
        all.node_features = columns;
    if (contents & GGSD_CONTENT_CLASSES)
        all.class_name = WORDS[codes[0][0]];
    if (contents & GGSD_CONTENT_PROPERTIES)
        all.properties = columns;
    if (contents & GGSD_CONTENT_NODE_NAMES)
        all.node_names = WORDS + random_below(random, words - nodes + 1);
    ggsd_graph *graph = NULL;
    const size_t edges = contents & GGSD_CONTENT_ISOLATED_NODES ? random_below(random, 3) : nodes;
    expect_ok(ggsd_graph_new_attributed(nodes, ends, edges, &all, &graph));
    expect_ok(graph_set_take(set, graph));
}

static ggsd_graph_set *random_set(random_stream *random, uint32_t contents) {
    const ggsd_numbers columns = {.names = WORDS + random_below(random, COUNT_OF(WORDS) - 2),
                                  .count = 1 + random_below(random, 3)};
    ggsd_graph_set *set = new_set();
    for (int i = 0; i < (contents & GGSD_CONTENT_SEVERAL_GRAPHS ? 3 : 1); i++)
        add_attributed_graph(set, random, contents, columns);
    return set;
}

static void expect_same_text(const char *found, const char *expected) {
    assert_string_equal(found ? found : "(none)", expected ? expected : "(none)");
}

static void expect_same_numbers(ggsd_numbers found, ggsd_numbers expected) {
    assert_int_equal(found.count, expected.count);
    for (size_t i = 0; i < found.count; i++) {
        assert_string_equal(found.names[i], expected.names[i]);
        assert_true(found.values[i] == expected.values[i]);
    }
}

static uint32_t node_named(const ggsd_graph *graph, const char *name) {
    for (uint32_t node = 0; node < graph->nodes; node++)
        if (strcmp(node_name_of(graph, node), name) == 0)
            return node;
    fail_msg("no node is named %s", name);
    return 0;
}

static void expect_same_graph(const ggsd_graph *found, const ggsd_graph *expected, bool reordered) {
    assert_int_equal(found->nodes, expected->nodes);
    assert_int_equal(found->edges, expected->edges);
    expect_same_text(found->attributes->class_name, expected->attributes->class_name);
    expect_same_numbers(found->attributes->properties, expected->attributes->properties);
    uint32_t places[MOST_NODES] = {0};
    for (uint32_t node = 0; node < found->nodes; node++) {
        const char *name = node_name_of(expected, node);
        const uint32_t place = places[node] = reordered && name ? node_named(found, name) : node;
        expect_same_text(node_name_of(found, place), name);
        expect_same_text(node_label_of(found, place), node_label_of(expected, node));
        expect_same_numbers(node_features_of(found, place), node_features_of(expected, node));
    }
    for (edge_walk edge = {.graph = expected}; walk_on(&edge);) {
        const uint32_t at = graph_find_edge(found, places[edge.from], places[edge.to]);
        assert_int_not_equal(at, GRAPH_NO_EDGE);
        const char *const *names = found->attributes->edge_labels.names;
        expect_same_text(names ? names[found->neighbour_labels[at]] : NULL, edge.label);
    }
}

static void random_sets_come_back_unchanged(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT_OF(FORMATS) * ROUNDS; i++) {
        random_stream random = random_start(4, 0, i);
        const size_t format = i / ROUNDS;
        ggsd_file_options options = {sizeof options, .format = FORMATS[format].name};
        ggsd_graph_set *set = random_set(&random, random_bits(&random) & FORMATS[format].holds),
                       *found = NULL;
        char *bytes = NULL;
        size_t size = 0;
        expect_ok(ggsd_graph_set_print(set, &options, &bytes, &size));
        options.format = i % 2 ? options.format : NULL; /* the content tells */
        expect_ok(ggsd_graph_set_parse(bytes, size, &options, &found));
        assert_int_equal(found->count, set->count);
        for (size_t graph = 0; graph < set->count; graph++)
            expect_same_graph(found->graphs[graph], set->graphs[graph], FORMATS[format].reorders);
        ggsd_bytes_free(bytes);
        ggsd_graph_set_free(found);
        ggsd_graph_set_free(set);
    }
}

static void what_a_format_cannot_hold_is_refused(void **state) {
    (void)state;
    random_stream random = random_start(5, 0, 0);
    for (size_t format = 0; format < COUNT_OF(FORMATS); format++)
        for (uint32_t content = 1; content <= GGSD_CONTENT_ISOLATED_NODES; content *= 2) {
            ggsd_file_options options = {sizeof options, .format = FORMATS[format].name};
            const ggsd_status status = ggsd_file_check_graph_output(NULL, &options, content);
            if (content & (FORMATS[format].holds | GGSD_CONTENT_NODE_NAMES)) {
                expect_ok(status);
                continue;
            }
            expect_failure(status, GGSD_ERROR_ARGUMENT, "cannot hold");
            ggsd_graph_set *set = NULL;
            do {
                ggsd_graph_set_free(set);
                set = random_set(&random, content);
            } while (!(ggsd_graph_set_contents(set) & content));
            char *bytes = NULL;
            size_t size = 0;
            expect_failure(ggsd_graph_set_print(set, &options, &bytes, &size), GGSD_ERROR_ARGUMENT,
                           ": write ");
            if ((options.drop = content & GGSD_CONTENT_ATTRIBUTES))
                expect_ok(ggsd_graph_set_print(set, &options, &bytes, &size));
            assert_true(ggsd_graph_set_contents(set) & content);
            ggsd_bytes_free(bytes);
            ggsd_graph_set_free(set);
        }
}

static void damaged_files_are_read_or_refused(void **state) {
    (void)state;
    size_t refused = 0;
    for (size_t i = 0; i < COUNT_OF(FORMATS) * ROUNDS; i++) {
        random_stream random = random_start(6, 0, i);
        const ggsd_file_options options = {sizeof options, .format = FORMATS[i / ROUNDS].name};
        ggsd_graph_set *set = random_set(&random, FORMATS[i / ROUNDS].holds), *found = NULL;
        char *bytes = NULL;
        size_t size = 0;
        expect_ok(ggsd_graph_set_print(set, &options, &bytes, &size));
        bytes[random_below(&random, size)] = bytes[random_below(&random, size)];
        const size_t kept = i % 4 ? size : random_below(&random, size);
        const ggsd_status status = ggsd_graph_set_parse(bytes, kept, &options, &found);
        assert_true(status == GGSD_OK || status == GGSD_ERROR_FORMAT || status == GGSD_ERROR_LIMIT);
        assert_true((status == GGSD_OK) == (found != NULL));
        refused += status != GGSD_OK;
        ggsd_bytes_free(bytes);
        ggsd_graph_set_free(found);
        ggsd_graph_set_free(set);
    }
    assert_true(refused > COUNT_OF(FORMATS) * ROUNDS / 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_sets_come_back_unchanged),
        cmocka_unit_test(what_a_format_cannot_hold_is_refused),
        cmocka_unit_test(damaged_files_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
