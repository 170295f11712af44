/* Layouts and the baseline. The command's tests read the SVG and HTML. */
#include "../graph/examples.h"
#include "picture/baseline.h"
#include "picture/point.h"

static point *laid_out(const ggsd_graph *graph) {
    point *at = NEW(point, graph->nodes);
    assert_non_null(at);
    expect_ok(ggsd_graph_layout(graph, (double *)at));
    return at;
}

static double distance(const point *at, size_t a, size_t b) {
    return point_length(point_minus(at[a], at[b]));
}

static void nodes_are_apart_inside_the_square_and_the_same_each_time(void **state) {
    (void)state;
    random_stream random = random_start(1, 0, 0);
    ggsd_graph_set *set = parsed("?\n@\nA?\nA_\nD??\nD~{");
    for (size_t nodes = 3; nodes < 60; nodes += 4)
        add_random_graph(set, &random, nodes, 3 * random_uniform(&random) / (double)nodes);
    add_random_graph(set, &random, 400, 0.006);
    for (size_t g = 0; g < set->count; g++) {
        const size_t nodes = set->graphs[g]->nodes;
        point *at = laid_out(set->graphs[g]), *again = laid_out(set->graphs[g]);
        assert_memory_equal(at, again, nodes * sizeof *at);
        for (size_t node = 0; node < nodes; node++) {
            expect_near(at[node].x, 0.5, 0.5);
            expect_near(at[node].y, 0.5, 0.5);
            for (size_t other = 0; other < node; other++)
                assert_true(distance(at, node, other) > 0.01 / (double)nodes);
        }
        free(at);
        free(again);
    }
    ggsd_graph_set_free(set);
}

static void a_large_grid_is_drawn_as_one(void **state) {
    (void)state;
    enum { SIDE = 30, NODES = SIDE * SIDE };
    ggsd_graph_set *set = new_set();
    add_grid(set, SIDE, SIDE, false);
    point *at = laid_out(set->graphs[0]);
    const double step = distance(at, 0, NODES - 1) / (M_SQRT2 * (SIDE - 1));
    expect_near(distance(at, SIDE - 1, NODES - SIDE) / distance(at, 0, NODES - 1), 1, 0.05);
    for (size_t node = SIDE; node < NODES; node++)
        expect_near(distance(at, node, node - SIDE) / step, 1, 0.4);
    free(at);
    ggsd_graph_set_free(set);
}

static bool on_opposite_sides(const point *at, const uint32_t *edge, const uint32_t *other) {
    const point along = point_minus(at[edge[1]], at[edge[0]]);
    return point_cross(along, point_minus(at[other[0]], at[edge[0]])) *
               point_cross(along, point_minus(at[other[1]], at[edge[0]])) <
           -1e-15;
}

static bool has_crossing(const ggsd_graph *graph) {
    uint32_t ends[6 * 64];
    expect_ok(ggsd_graph_edges(graph, ends, COUNT_OF(ends) / 2));
    point *at = laid_out(graph);
    bool found = false;
    for (const uint32_t *a = ends; a < ends + 2 * graph->edges; a += 2)
        for (const uint32_t *b = ends; b < a; b += 2)
            found |= on_opposite_sides(at, a, b) && on_opposite_sides(at, b, a);
    free(at);
    return found;
}

static void planar_graphs_mostly_look_it(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("planar", 8, 0), *complete = parsed("D~{");
    size_t tangled = 0;
    for (size_t g = 0; g < set->count; g++)
        tangled += has_crossing(set->graphs[g]);
    assert_in_range(tangled, 0, 2);
    assert_true(has_crossing(complete->graphs[0]));
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(complete);
}

static void the_baseline_keeps_degrees_and_little_else(void **state) {
    (void)state;
    ggsd_graph_set *real = generated("community", 3, 0), *baseline = new_set();
    expect_ok(baseline_draw(real, 6, baseline));
    assert_int_equal(baseline->count, 6);
    for (size_t g = 0; g < baseline->count; g++) {
        const ggsd_graph *made = baseline->graphs[g], *source = real->graphs[g / 2];
        assert_int_equal(made->nodes, source->nodes);
        assert_memory_equal(made->start, source->start, (made->nodes + 1) * sizeof *made->start);
        assert_int_not_equal(graph_compare(made, source), 0);
        assert_int_not_equal(graph_compare(made, baseline->graphs[g ^ 1]), 0);
    }
    ggsd_graph_set_free(real);
    ggsd_graph_set_free(baseline);
}

static void impossible_sheets_are_refused(void **state) {
    (void)state;
    ggsd_graph_set *set = new_set();
    ggsd_picture *sheet = NULL;
    expect_failure(ggsd_picture_draw(set, NULL, &sheet), GGSD_ERROR_ARGUMENT, "no graphs");
    add_graph(set, 2000000, &(edge_list){0});
    expect_failure(ggsd_picture_draw(set, NULL, &sheet), GGSD_ERROR_LIMIT, "draw fewer");
    const ggsd_draw_options options = {sizeof options, .title = "\xFF"};
    expect_failure(ggsd_picture_draw(set, &options, &sheet), GGSD_ERROR_ARGUMENT, "UTF-8");
    expect_failure(ggsd_picture_report(set, set, NULL, NULL, &sheet), GGSD_ERROR_ARGUMENT, "NULL");
    assert_null(sheet);
    ggsd_graph_set_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_are_apart_inside_the_square_and_the_same_each_time),
        cmocka_unit_test(a_large_grid_is_drawn_as_one),
        cmocka_unit_test(planar_graphs_mostly_look_it),
        cmocka_unit_test(the_baseline_keeps_degrees_and_little_else),
        cmocka_unit_test(impossible_sheets_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
