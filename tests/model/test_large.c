/* What differs for graphs of more than a few hundred nodes. */
#include "testing.h"

#include "graph/bridges.h"
#include "model/corpus.h"
#include "predictor/repair.h"
#include "predictor/rules.h"
#include "predictor/top_up.h"

static void a_large_draft_loses_just_its_crossings(void **state) {
    (void)state;
    enum { ROWS = 128, COLS = 16, NODES = ROWS * COLS };
    static float layout[NODES];
    ggsd_graph_set *grids = new_set();
    add_grid(grids, ROWS, COLS, true);
    draft d = {0};
    expect_ok(draft_restart(&d, grids->graphs[0], NULL, 1.0F));
    for (uint32_t row = 2; row < ROWS - 3; row += 3) /* unlikely edges across two triangles */
        expect_ok(draft_add(&d, (draft_pair){row * COLS + 8, (row + 1) * COLS + 7, -1, 0, true}));
    const repair_task task = {RULE_PLANAR | RULE_CONNECTED, NODES, 1, .layout.vectors = layout};
    expect_ok(repair_draft(&task, &d));
    ggsd_graph *graph = NULL;
    uint32_t met = task.rules;
    expect_ok(codebook_decode(&(codebook){0}, (coded_nodes){.nodes = NODES}, &d, &graph));
    expect_ok(rules_narrow(graph, &met));
    assert_int_equal(met, task.rules);
    assert_in_range(graph->edges, grids->graphs[0]->edges * 99 / 100, 3 * NODES);
    ggsd_graph_free(graph);
    ggsd_graph_set_free(grids);
    free(d.pairs);
}

/* On a line, nodes 0 and 1 are joined, 1 and 2 likely, and 2 and 3 unlikely. No other pair is a
 * candidate, and all nodes but 1 want one edge. */
static size_t topped_up(int32_t second_degree, float recall, uint32_t a, uint32_t b) {
    float places[] = {0, 1, 2, 3, 10, 11, 30, 50};
    int32_t degrees[] = {1, second_degree, 1, 1, 1, 1, 1, 1};
    draft d = {0};
    expect_ok(draft_add(&d, (draft_pair){2, 3, -5, 0, false}));
    expect_ok(draft_add(&d, (draft_pair){0, 1, 1, 0, true}));
    expect_ok(draft_add(&d, (draft_pair){1, 2, -1, 0, false}));
    expect_ok(top_up_degrees((spectrum){.nodes = 8, .vectors = places}, 1, recall, degrees, &d));
    ggsd_graph *graph = NULL;
    expect_ok(codebook_decode(&(codebook){0}, (coded_nodes){.nodes = 8}, &d, &graph));
    assert_int_not_equal(graph_find_edge(graph, a, b), GRAPH_NO_EDGE);
    const size_t edges = graph->edges;
    ggsd_graph_free(graph);
    free(d.pairs);
    return edges;
}

static void degrees_are_met_by_likely_pairs_and_then_near_ones(void **state) {
    (void)state;
    assert_int_equal(topped_up(2, 1.0F, 1, 2), 2);
    assert_int_equal(topped_up(1, 1.0F, 2, 3), 2);
    assert_int_equal(topped_up(1, 0.6F, 4, 5), 3);
    assert_int_equal(topped_up(1, 0.1F, 6, 7), 4);
}

static void small_components_take_no_eigenvectors(void **state) {
    (void)state;
    enum { SIDE = 18, SPARE = 9, NODES = SIDE * SIDE + 2 * SPARE, K = 4 };
    ggsd_graph_set *set = new_set();
    edge_list edges = {0};
    join_grid(&edges, 2, SIDE, SIDE, true);
    for (size_t pair = 1; pair < SPARE; pair++)
        join(&edges, SIDE * SIDE + 2 * pair, SIDE * SIDE + 2 * pair + 1);
    add_graph(set, NODES, &edges);
    random_stream random = random_start(0, RANDOM_SPECTRUM, 0);
    ggsd_graph *bridged = NULL, *again = NULL;
    expect_ok(graph_bridge_components(set->graphs[0], &random, &bridged));
    assert_int_equal(bridged->edges, set->graphs[0]->edges + SPARE + 1);
    expect_ok(graph_bridge_components(bridged, &random, &again));
    assert_null(again);

    static float numbers[(NODES + 1) * K];
    const spectrum s = spectrum_carve((float *[]){numbers}, NODES, K);
    expect_ok(encode_for_networks(set->graphs[0], (spectrum_form){.k = K, .bridged = true}, &random,
                                  0, s));
    assert_true(s.values[0] > 0.01F);
    ggsd_graph_free(bridged);
    ggsd_graph_set_free(set);
}

static void textures_follow_the_graphs_of_that_size(void **state) {
    (void)state;
    ggsd_graph_set *set = new_set();
    for (size_t cols = 10; cols < 20; cols++)
        add_grid(set, 20, cols, cols >= 15);
    static texture_table table;
    textures_gather(&table, (const ggsd_graph *const *)set->graphs, set->count, 2.3F);
    const size_t sizes[] = {1, 200, 250, 350, 380, 5000};
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        const texture drawn = textures_pick(&table, sizes[s], 0.5);
        assert_true(drawn.columns[0] == 1);
        assert_int_equal(drawn.columns[1] > 0, sizes[s] > 300);  /* denser than the mean */
        assert_int_equal(drawn.columns[3] > -3, sizes[s] > 300); /* with triangles */
    }
    /* Between the last plain grid and the first with triangles. */
    assert_true(textures_pick(&table, 290, 0).columns[TEXTURE_DENSITY] < 0);
    assert_true(textures_pick(&table, 290, 0.99).columns[TEXTURE_DENSITY] > 0);
    ggsd_graph_set_free(set);
}

static void examples_of_large_graphs_have_their_textures(void **state) {
    (void)state;
    ggsd_graph_set *set = new_set();
    add_grid(set, 20, 14, false);
    add_grid(set, 20, 15, true);
    const ggsd_model model = {.denoiser = {.k = 2, .sizes = {280, 300}},
                              .predictor.edges_per_node = 2.3F};
    corpus train = {.variants = 2}, held_out = {0};
    thread_pool *pool = NULL;
    expect_ok(pool_new(1, &pool));
    expect_ok(corpus_split(set, NULL, &model, &train, &held_out));
    expect_ok(corpus_allocate(&train));
    for (size_t done = 0; done < 4;)
        expect_ok(corpus_encode_some(&train, pool, &done));
    for (uint64_t index = 0; index < 4; index++) {
        const example e = corpus_example(&train, 0, index, true);
        const texture own = texture_of(e.graph, 2.3F);
        assert_memory_equal(&e.spectrum.texture, &own, sizeof own);
    }
    corpus_clear(&train);
    corpus_clear(&held_out);
    pool_free(pool);
    ggsd_graph_set_free(set);
}

static texture followed_in_part(texture told) {
    for (int c = 1; c < TEXTURE_COLUMNS; c++)
        told.columns[c] = 0.8F * told.columns[c] - 0.1F * (float)c;
    return told;
}

static void compensated_textures_give_the_real_ones(void **state) {
    (void)state;
    static texture_table real = {.count = 9}, table;
    texture_response response = {0};
    for (uint32_t r = 0; r < real.count; r++) {
        real.rows[r].texture = (texture){{1, (float)r - 4, 0.5F * (float)r, 2}};
        texture_response_add(&response, real.rows[r].texture,
                             followed_in_part(real.rows[r].texture));
    }
    table = real;
    textures_compensate(&table, &response);
    for (uint32_t r = 0; r < real.count; r++)
        for (int c = 0; c < TEXTURE_COLUMNS; c++) /* the last is constant, so it shows no slope */
            expect_near(followed_in_part(table.rows[r].texture).columns[c],
                        real.rows[r].texture.columns[c], c == 3 ? 0.15 : 0.01);
}

static void a_model_of_large_graphs_is_saved_whole_and_keeps_its_rules(void **state) {
    (void)state;
    ggsd_graph_set *set = new_set();
    for (size_t cols = 14; cols < 17; cols++)
        add_grid(set, 20, cols, true);
    ggsd_train_options training = training_for(6);
    training.depth = 2;
    training.predictor_depth = 1;
    ggsd_model *model = trained(set, training), *loaded = NULL;
    assert_int_equal(model->textures.count, set->count);
    assert_int_equal(model->codebook.degree_ranges, 6);
    assert_true(model->denoiser.block < 280);
    expect_ok(ggsd_model_save(model, "large.h5"));
    expect_ok(ggsd_model_load("large.h5", &loaded));

    /* Nor does it matter whether calls take turns over bands of rows. */
    nn_program *programs[] = {&loaded->process.program, &loaded->decoder.program};
    for (size_t p = 0; p < COUNT_OF(programs); p++)
        for (size_t s = 0; s < programs[p]->step_count; s++)
            programs[p]->steps[s].fleeting = false;
    ggsd_sample_options options = quick_sampling();
    options.nodes = 1100;
    ggsd_graph_set *first = sampled(model, options, 1, 1), *second = sampled(loaded, options, 1, 1);
    expect_same_graphs(first, second);
    uint32_t met = RULE_CONNECTED | RULE_PLANAR;
    expect_ok(rules_narrow(first->graphs[0], &met));
    assert_true(met == (RULE_CONNECTED | RULE_PLANAR) && first->graphs[0]->nodes == options.nodes);
    ggsd_graph_set_free(first);
    ggsd_graph_set_free(second);
    ggsd_graph_set_free(set);
    ggsd_model_free(model);
    ggsd_model_free(loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_draft_loses_just_its_crossings),
        cmocka_unit_test(degrees_are_met_by_likely_pairs_and_then_near_ones),
        cmocka_unit_test(small_components_take_no_eigenvectors),
        cmocka_unit_test(examples_of_large_graphs_have_their_textures),
        cmocka_unit_test(compensated_textures_give_the_real_ones),
        cmocka_unit_test(textures_follow_the_graphs_of_that_size),
        SCRATCH_TEST(a_model_of_large_graphs_is_saved_whole_and_keeps_its_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
