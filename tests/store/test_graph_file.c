#include "../graph/examples.h"

#include "entries.h"

static const char *const NAMES[] = {"", "größe", "b", "a"};

/* Each graph has its own choice of attributes. */
static ggsd_graph_set *mixed_set(void) {
    enum { MOST_NODES = 6 };
    random_stream random = random_start(1, 0, 0);
    ggsd_graph_set *set = new_set();
    for (unsigned parts = 0; parts < 128; parts++) {
        uint32_t codes[MOST_NODES * MOST_NODES];
        double values[MOST_NODES * 2];
        const char *node_names[MOST_NODES];
        for (size_t i = 0; i < COUNT_OF(codes); i++)
            codes[i] = (uint32_t)random_below(&random, COUNT_OF(NAMES));
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            values[i] = random_normal(&random);
            node_names[i / 2] = NAMES[codes[i]];
        }
        const size_t nodes = parts ? 1 + random_below(&random, MOST_NODES) : 0, last = parts >> 6;
        const ggsd_attributes given = {
            .node_labels = {parts & 1 ? codes : NULL, NAMES, COUNT_OF(NAMES)},
            .edge_labels = {parts & 2 ? codes + 1 : NULL, NAMES, COUNT_OF(NAMES)},
            .node_features = {values, NAMES + last, parts & 4 ? 2 : 0},
            .properties = {values, NAMES + last, parts & 8 ? 3 : 0},
            .class_name = parts & 16 ? NAMES[codes[0]] : NULL,
            .node_names = parts & 32 ? node_names : NULL};
        add_random_graph(set, &random, nodes, 0.5);
        expect_ok(graph_attach(set->graphs[parts], &given));
    }
    return set;
}

static void expect_same_names(const char *const *found, const char *const *given, size_t count) {
    assert_int_equal(!found, !given);
    for (size_t i = 0; found && given && i < count; i++)
        assert_string_equal(found[i] ? found[i] : "NULL", given[i] ? given[i] : "NULL");
}

static void expect_same_labels(ggsd_labels found, ggsd_labels given, size_t count) {
    assert_int_equal(found.name_count, given.name_count);
    expect_same_names(found.names, given.names, given.name_count);
    assert_memory_equal(found.codes, given.codes, given.codes ? count * sizeof(uint32_t) : 0);
}

static void expect_same_numbers(ggsd_numbers found, ggsd_numbers given, size_t rows) {
    assert_int_equal(found.count, given.count);
    expect_same_names(found.names, given.names, given.count);
    assert_memory_equal(found.values, given.values, rows * given.count * sizeof(double));
}

static void every_attribute_comes_back(void **state) {
    (void)state;
    ggsd_graph_set *sets[] = {mixed_set(), new_set()}, *found = NULL;
    for (size_t s = 0; s < COUNT_OF(sets); s++) {
        ggsd_file_kind kind = GGSD_FILE_MODEL;
        expect_ok(ggsd_graph_set_write(sets[s], "a.h5", NULL));
        expect_ok(ggsd_file_identify("a.h5", &kind));
        assert_int_equal(kind, GGSD_FILE_GRAPHS);
        expect_ok(ggsd_graph_set_read("a.h5", NULL, &found));
        expect_same_graphs(found, sets[s]);
        for (size_t i = 0; i < found->count; i++) {
            const ggsd_graph *graph = sets[s]->graphs[i];
            const ggsd_attributes *has = found->graphs[i]->attributes, *had = graph->attributes;
            expect_same_labels(has->node_labels, had->node_labels, graph->nodes);
            expect_same_labels(has->edge_labels, had->edge_labels, graph->edges);
            expect_same_numbers(has->node_features, had->node_features, graph->nodes);
            expect_same_numbers(has->properties, had->properties, 1);
            expect_same_names(&has->class_name, &had->class_name, 1);
            expect_same_names(has->node_names, had->node_names, graph->nodes);
        }
        ggsd_graph_set_free(found);
        ggsd_graph_set_free(sets[s]);
    }
}

/* One graph of two nodes and one edge, unless it is changed. */
typedef struct {
    uint64_t node_offsets[2], edge_offsets[2];
    uint32_t ends[2], codes[2];
    double features[2];
} forgery;

static ggsd_status read_forged(const forgery *forged) {
    const store_shape two = {1, {2}};
    store *file = NULL;
    expect_ok(store_new(GGSD_FILE_GRAPHS, 1, &file));
    expect_ok(store_put(file, "node_offsets", STORE_U64, two, forged->node_offsets, 0));
    expect_ok(store_put(file, "edge_offsets", STORE_U64, two, forged->edge_offsets, 0));
    expect_ok(store_put(file, "edges", STORE_U32, (store_shape){2, {1, 2}}, forged->ends, 2));
    if (forged->node_offsets[1] < GGSD_MAX_NODES) {
        expect_ok(store_put(file, "node_labels/codes", STORE_U32, two, forged->codes, 0));
        expect_ok(store_put_strings(file, "node_labels/names", NAMES, 2));
        expect_ok(store_put(file, "node_features/values", STORE_F64, (store_shape){2, {2, 1}},
                            forged->features, 1));
        expect_ok(store_put_strings(file, "node_features/names", NAMES, 1));
    }
    char *bytes = NULL;
    size_t size = 0;
    expect_ok(store_print(file, &bytes, &size));
    store_free(file);
    ggsd_graph_set *set = NULL;
    expect_failure(ggsd_graph_set_parse(bytes, size - 1, NULL, &set), GGSD_ERROR_FORMAT,
                   "truncated");
    const ggsd_status status = ggsd_graph_set_parse(bytes, size, NULL, &set);
    ggsd_graph_set_free(set);
    free(bytes);
    return status;
}

#define EXPECT_REFUSED(field, value, status, words)                                                \
    do {                                                                                           \
        forgery changed = sound;                                                                   \
        changed.field = (value);                                                                   \
        expect_failure(read_forged(&changed), (status), (words));                                  \
    } while (0)

static void a_sealed_file_is_still_checked(void **state) {
    (void)state;
    const forgery sound = {{0, 2}, {0, 1}, {0, 1}, {1, 0}, {1, 2}};
    expect_ok(read_forged(&sound));
    EXPECT_REFUSED(node_offsets[0], 1, GGSD_ERROR_FORMAT, "does not ascend");
    EXPECT_REFUSED(node_offsets[1], 3, GGSD_ERROR_FORMAT, "has the shape [2], not [3]");
    EXPECT_REFUSED(node_offsets[1], 1U << 30, GGSD_ERROR_LIMIT, "the most is");
    EXPECT_REFUSED(edge_offsets[1], 1U << 30, GGSD_ERROR_FORMAT, "edges has the shape");
    EXPECT_REFUSED(edge_offsets[1], UINT64_MAX, GGSD_ERROR_FORMAT, "does not ascend");
    EXPECT_REFUSED(ends[1], 2, GGSD_ERROR_FORMAT, "graph 1: edge 0 ends at node 2");
    EXPECT_REFUSED(codes[1], 2, GGSD_ERROR_FORMAT, "a code with no name");
    EXPECT_REFUSED(codes[0], UINT32_MAX, GGSD_ERROR_FORMAT, "a code with no name");
    EXPECT_REFUSED(features[0], NAN, GGSD_ERROR_FORMAT, "only some nodes");
    EXPECT_REFUSED(features[1], INFINITY, GGSD_ERROR_FORMAT, "not finite");
}

static void expect_past_limits(entry_list *list, const char *words) {
    const text_buffer sealed = entries_seal(list);
    ggsd_graph_set *set = NULL;
    expect_failure(ggsd_graph_set_parse(sealed.bytes, sealed.size, NULL, &set), GGSD_ERROR_LIMIT,
                   words);
    free(sealed.bytes);
}

/* A matrix with no columns can claim any number of rows. */
static void claimed_nodes_are_refused_before_any_work(void **state) {
    (void)state;
    entry_list list = entries_read(RELEASED "/1/graphs.h5");
    for (size_t i = 0; i < list.count; i++)
        list.at[i].removed =
            strstr(list.at[i].name, "node_labels") || strstr(list.at[i].name, "node_names");
    entry_reshape(entry_named(&list, "node_features/names"), (store_shape){1, {0}});
    const stored_entry *offsets = entry_named(&list, "node_offsets");
    const size_t graphs = offsets->shape.size[0] - 1, claims[] = {GGSD_MAX_NODES, 1U << 30};
    for (size_t c = 0; c < COUNT_OF(claims); c++) {
        for (size_t i = 0; i <= graphs; i++)
            offsets->cells[i].number = (double)(i * claims[c]);
        entry_reshape(entry_named(&list, "node_features/values"),
                      (store_shape){2, {graphs * claims[c], 0}});
        expect_past_limits(&list, c ? "graph 1: the graph has" : "graph 2: the graphs so far");
    }
    entries_clear(&list);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_attribute_comes_back),
        cmocka_unit_test(a_sealed_file_is_still_checked),
        cmocka_unit_test(claimed_nodes_are_refused_before_any_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
