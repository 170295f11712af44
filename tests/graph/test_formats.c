#include "examples.h"
#include "io/file.h"

static ggsd_status read_text(const char *text, ggsd_graph_set **set) {
    expect_ok(file_replace("in.g6", text, strlen(text)));
    return ggsd_graph_set_read("in.g6", NULL, set);
}

static void expect_written(const ggsd_graph_set *set, const char *path, const char *expected) {
    char *bytes = NULL;
    size_t size = 0;
    expect_ok(ggsd_graph_set_write(set, path, NULL));
    expect_ok(file_read(path, SIZE_MAX / 2, &bytes, &size));
    assert_string_equal(bytes, expected);
    free(bytes);
}

static void known_graphs_have_their_known_text(void **state) {
    (void)state;
    static const struct {
        const char *path, *text;
        size_t nodes, edges;
        uint32_t ends[8];
    } cases[] = {
        {"a.g6", "DQc\n", 5, 4, {0, 2, 0, 4, 1, 3, 3, 4}},
        {"a.s6", ":Fa@x^\n", 7, 4, {0, 1, 0, 2, 1, 2, 5, 6}},
        {"a.G6", "?\n", 0, 0, {0}},
        {"a.graph6", "@\n", 1, 0, {0}},
        {"a.Sparse6", ":?\n", 0, 0, {0}},
        {"a.s6", ":CoJ\n", 4, 2, {0, 2, 1, 2}}, /* padded with a zero first */
        {"a.s6", ":}\n", 62, 0, {0}},
        {"a.s6", ":~??~\n", 63, 0, {0}},
        {"a.s6", ":~}~~\n", 258047, 0, {0}},
        {"a.s6", ":~~???~??\n", 258048, 0, {0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ggsd_graph_set *expected = new_set(), *found = NULL;
        ggsd_graph *graph = NULL;
        expect_ok(ggsd_graph_new(cases[i].nodes, cases[i].ends, cases[i].edges, &graph));
        expect_ok(graph_set_take(expected, graph));
        expect_written(expected, cases[i].path, cases[i].text);
        expect_ok(ggsd_graph_set_read(cases[i].path, NULL, &found));
        expect_same_graphs(found, expected);
        ggsd_graph_set_free(found);
        ggsd_graph_set_free(expected);
    }
}

static void random_graphs_survive_both_formats(void **state) {
    (void)state;
    random_stream random = random_start(2, 0, 0);
    ggsd_graph_set *set = new_set();
    for (size_t i = 0; i < 1400; i++)
        add_random_graph(set, &random, i % 70, pow(random_uniform(&random), 4));
    const char *const paths[] = {"a.g6", "a.s6"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        ggsd_graph_set *found = NULL;
        expect_ok(ggsd_graph_set_write(set, paths[i], NULL));
        expect_ok(ggsd_graph_set_read(paths[i], NULL, &found));
        expect_same_graphs(found, set);
        ggsd_graph_set_free(found);
    }
    ggsd_graph_set_free(set);
}

static void untidy_files_read_like_clean_ones(void **state) {
    (void)state;
    const char *const texts[] = {
        "DQc\nA_",
        "DQc\r\nA_\r\n",
        "DQc\rA_\r",
        "\xEF\xBB\xBF>>graph6<<DQc\n\xEF\xBB\xBF>>sparse6<<:An\n",
        ">>graph6<<\n\n  DQc \t\n \nA_  \n\n",
        "DQc\n:A_\n", /* the edge three times */
        "DQc\n:AH\n", /* the edge between two loops */
    };
    ggsd_graph_set *expected = parsed("DQc\nA_\n");
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        ggsd_graph_set *found = NULL;
        expect_ok(read_text(texts[i], &found));
        expect_same_graphs(found, expected);
        ggsd_graph_set_free(found);
    }
    ggsd_graph_set_free(expected);
}

static void bad_files_name_the_line_and_the_cause(void **state) {
    (void)state;
    static const struct {
        const char *text, *words;
        ggsd_status status;
    } cases[] = {
        {"DQc\r\n\r\nDQ\r\n", "in.g6: line 3: graph6 for 5 nodes has 2", GGSD_ERROR_FORMAT},
        {"DQcDQc", "this line has 5", GGSD_ERROR_FORMAT},
        {"DQd", "past the last node pair", GGSD_ERROR_FORMAT},
        {"0 1", "the character '0'", GGSD_ERROR_FORMAT},
        {"DQ\xC3\xA9", "0xC3", GGSD_ERROR_FORMAT},
        {"\xFF\xFE", "UTF-16", GGSD_ERROR_FORMAT},
        {"&DI?AO?", "digraph6", GGSD_ERROR_FORMAT},
        {":An\n;o", "line 2: this is incremental sparse6", GGSD_ERROR_FORMAT},
        {":", "node count", GGSD_ERROR_FORMAT},
        {"~~??", "node count", GGSD_ERROR_FORMAT},
        {":D^~", "ends at node 7", GGSD_ERROR_FORMAT},
        {"~~??~~~~", "this line has 0", GGSD_ERROR_FORMAT},
        {":~~~~~~~~", "68719476735 nodes", GGSD_ERROR_LIMIT},
        {":~~??_???\n:~~??_???\n:~~??_???\n", "line 3: the graphs so far", GGSD_ERROR_LIMIT},
    };
    ggsd_graph_set *set = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_failure(read_text(cases[i].text, &set), cases[i].status, cases[i].words);
        assert_null(set);
    }
    expect_failure(ggsd_graph_set_read("absent.g6", NULL, &set), GGSD_ERROR_IO, "absent.g6");
    expect_failure(ggsd_graph_set_read("a.g6x", NULL, &set), GGSD_ERROR_FORMAT, "extension");
}

static void damaged_text_is_read_or_refused(void **state) {
    (void)state;
    random_stream random = random_start(3, 0, 0);
    const ggsd_file_options options = {.struct_size = sizeof options, .format = "g6"};
    int refused = 0;
    for (int round = 0; round < 5000; round++) {
        char text[] = ">>graph6<<DQc\n:Fa@x^\n:~??~_C\n";
        for (int i = 0; i < 1 + round % 3; i++)
            text[random_below(&random, sizeof text - 1)] = (char)random_bits(&random);
        ggsd_graph_set *set = NULL;
        const size_t size = random_below(&random, sizeof text);
        const ggsd_status status = ggsd_graph_set_parse(text, size, &options, &set);
        if (status != GGSD_OK)
            expect_failure(status, status == GGSD_ERROR_LIMIT ? status : GGSD_ERROR_FORMAT,
                           "line ");
        refused += status != GGSD_OK;
        ggsd_graph_set_free(set);
    }
    assert_in_range(refused, 1000, 4900);
}

static void a_refused_write_leaves_the_file(void **state) {
    (void)state;
    ggsd_graph_set *small = parsed("DQc"), *huge = parsed(":~}~~"), *found = NULL;
    expect_written(small, "a.g6", "DQc\n");
    expect_failure(ggsd_graph_set_write(huge, "a.g6", NULL), GGSD_ERROR_LIMIT, "write sparse6");
    expect_failure(ggsd_graph_set_write(small, "a.g6/b", NULL), GGSD_ERROR_ARGUMENT, "extension");
    expect_ok(ggsd_graph_set_read("a.g6", NULL, &found));
    expect_same_graphs(found, small);
    ggsd_graph_set_free(found);
    ggsd_graph_set_free(huge);
    ggsd_graph_set_free(small);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(known_graphs_have_their_known_text),
        SCRATCH_TEST(random_graphs_survive_both_formats),
        SCRATCH_TEST(untidy_files_read_like_clean_ones),
        SCRATCH_TEST(bad_files_name_the_line_and_the_cause),
        cmocka_unit_test(damaged_text_is_read_or_refused),
        SCRATCH_TEST(a_refused_write_leaves_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
