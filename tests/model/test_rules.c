/* Barely trained models break every rule, so these samples all rest on repair and redrawing. */
#include "testing.h"

#include "predictor/repair.h"
#include "predictor/rules.h"

static uint32_t rules_of(const ggsd_graph_set *set) {
    uint32_t rules = ALL_RULES;
    for (size_t g = 0; g < set->count; g++)
        expect_ok(rules_narrow(set->graphs[g], &rules));
    return rules;
}

static void known_graphs_keep_known_rules(void **state) {
    (void)state;
    const struct {
        const char *graph6;
        uint32_t rules;
    } cases[] = {
        {"GsaCC?", RULE_CONNECTED | RULE_PLANAR | RULE_ACYCLIC | RULE_BIPARTITE}, /* a star */
        {"D??", RULE_PLANAR | RULE_ACYCLIC | RULE_BIPARTITE},                     /* no edges */
        {"GhCGKC", RULE_CONNECTED | RULE_PLANAR | RULE_BIPARTITE},                /* a ring of 8 */
        {"Dhc", RULE_CONNECTED | RULE_PLANAR},                                    /* a ring of 5 */
        {"EFz_", RULE_CONNECTED | RULE_BIPARTITE},                                /* K3,3 */
        {"D~{", RULE_CONNECTED}};                                                 /* K5 */
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ggsd_graph_set *set = parsed(cases[i].graph6);
        assert_int_equal(rules_of(set), cases[i].rules);
        ggsd_graph_set_free(set);
    }
}

static ggsd_graph *graph_of(const draft *d, size_t nodes) {
    ggsd_graph *graph = NULL;
    expect_ok(codebook_decode(&(codebook){0}, (coded_nodes){.nodes = nodes}, d, &graph));
    return graph;
}

static void any_draft_is_repaired_and_a_lawful_one_is_left_alone(void **state) {
    (void)state;
    random_stream random = random_start(1, RANDOM_DATASET, 0);
    float layout[24];
    for (size_t i = 0; i < COUNT_OF(layout); i++)
        layout[i] = random_normal(&random);
    for (uint32_t trial = 0; trial < 400; trial++) {
        const repair_task task = {.rules = trial % RULE_VALENCES,
                                  .nodes = 1 + random_below(&random, 24),
                                  .k = 1,
                                  .layout.vectors = layout};
        const double listed = random_uniform(&random);
        draft d = {0};
        for (uint32_t b = 0; b < task.nodes; b++)
            for (uint32_t a = 0; a < b; a++)
                if (random_uniform(&random) < listed * listed)
                    expect_ok(draft_add(&d, (draft_pair){a, b, random_normal(&random), 0,
                                                         random_bits(&random) % 2}));
        expect_ok(repair_draft(&task, &d));
        ggsd_graph *once = graph_of(&d, task.nodes);
        uint32_t met = task.rules;
        expect_ok(rules_narrow(once, &met));
        assert_int_equal(met, task.rules);
        expect_ok(repair_draft(&task, &d));
        ggsd_graph *twice = graph_of(&d, task.nodes);
        assert_int_equal(graph_compare(once, twice), 0);
        ggsd_graph_free(once);
        ggsd_graph_free(twice);
        free(d.pairs);
    }
}

static void repair_drops_the_least_likely_edge(void **state) {
    (void)state;
    ggsd_graph_set *k5 = parsed("D~{");
    draft d = {0};
    expect_ok(draft_restart(&d, k5->graphs[0], NULL, 1.0F));
    for (size_t p = 0; p < d.count; p++)
        d.pairs[p].score = (float)p;
    expect_ok(repair_draft(&(repair_task){.rules = RULE_PLANAR, .nodes = 5}, &d));
    ggsd_graph *graph = graph_of(&d, 5);
    assert_int_equal(graph->edges, 9);
    assert_int_equal(graph_find_edge(graph, 0, 1), GRAPH_NO_EDGE);
    ggsd_graph_free(graph);
    ggsd_graph_set_free(k5);
    free(d.pairs);
}

static void samples_keep_the_rules_of_the_data(void **state) {
    (void)state;
    const char *const families[] = {"GsaCC?\nGhCGGC\n", "GhCGKC\nEFz_\n", "Dhc\nD??\nE}lw\n"};
    for (size_t f = 0; f < COUNT_OF(families); f++) {
        ggsd_graph_set *data = parsed(families[f]);
        ggsd_model *model = trained(data, training_for(4));
        assert_int_equal(model->rules, rules_of(data));
        ggsd_sample_options options = quick_sampling();
        options.nodes = 14;
        ggsd_graph_set *lawful = sampled(model, options, 12, 12);
        assert_int_equal(rules_of(lawful) & model->rules, model->rules);
        options.unconstrained = 1;
        ggsd_graph_set *wild = sampled(model, options, 12, 12);
        assert_true(f || (rules_of(wild) & model->rules) != model->rules);
        ggsd_graph_set_free(wild);
        ggsd_graph_set_free(lawful);
        ggsd_model_free(model);
        ggsd_graph_set_free(data);
    }
}

static void a_rule_that_cannot_be_kept_is_an_error(void **state) {
    (void)state;
    ggsd_graph_set *trees = parsed("GsaCC?\nGhCGGC\n"), *ring = parsed("Dhc"),
                   *apart = parsed("D??"), *set = new_set();
    ggsd_model *model = trained(trees, training_for(2));
    ggsd_sampler *sampler = NULL;
    ggsd_sample_options options = quick_sampling();
    options.eigenvalues = (const double[]){0, 1, 1, 1};
    options.eigenvalue_count = 4;
    expect_failure(ggsd_sampler_new(model, &options, &sampler), GGSD_ERROR_ARGUMENT, "'connected'");
    options = quick_sampling();
    options.keep = ring;
    expect_failure(ggsd_sampler_new(model, &options, &sampler), GGSD_ERROR_ARGUMENT, "'acyclic'");

    options.keep = apart;
    options.nodes = 5;
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    expect_failure(ggsd_sampler_draw(sampler, 1, set), GGSD_ERROR_NUMERIC, "'connected'");
    assert_int_equal(set->count + ggsd_sampler_redraws(sampler), 0);
    ggsd_sampler_free(sampler);

    options.nodes = 6; /* only a star is left */
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    expect_ok(ggsd_sampler_draw(sampler, 8, set));
    for (size_t g = 0; g < set->count; g++)
        assert_true(set->graphs[g]->edges == 5 && graph_degree(set->graphs[g], 5) == 5);
    assert_in_range(ggsd_sampler_repairs(sampler), 1, 8);
    ggsd_sampler_free(sampler);
    ggsd_model_free(model);
    ggsd_graph_set *const sets[] = {trees, ring, apart, set};
    for (size_t s = 0; s < COUNT_OF(sets); s++)
        ggsd_graph_set_free(sets[s]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_graphs_keep_known_rules),
        cmocka_unit_test(any_draft_is_repaired_and_a_lawful_one_is_left_alone),
        cmocka_unit_test(repair_drops_the_least_likely_edge),
        cmocka_unit_test(samples_keep_the_rules_of_the_data),
        cmocka_unit_test(a_rule_that_cannot_be_kept_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
