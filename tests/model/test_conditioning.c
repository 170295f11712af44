#include "testing.h"

static int train_once(void **state) {
    ggsd_graph_set *graphs = generated("community", 9, 1);
    ggsd_train_options options = training_for(6);
    options.k = 4;
    *state = trained(graphs, options);
    ggsd_graph_set_free(graphs);
    return 0;
}

static void a_kept_subgraph_is_in_every_sample(void **state) {
    for (uint64_t seed = 0; seed < 3; seed++) {
        random_stream random = random_start(seed, RANDOM_DATASET, 0);
        ggsd_graph_set *keep = awkward_graphs();
        /* With 60 nodes, most pairs are not candidates. */
        add_random_graph(keep, &random, seed ? 50 : 16, random_uniform(&random));
        ggsd_sample_options options = quick_sampling();
        options.seed = seed;
        options.keep = keep;
        options.nodes = seed ? 60 : 0;
        ggsd_graph_set *samples = sampled(*state, options, keep->count + 1, 4);
        for (size_t g = 0; g < samples->count; g++) {
            const ggsd_graph *kept = keep->graphs[g % keep->count], *sample = samples->graphs[g];
            assert_true(sample->nodes >= (seed ? 60 : 16));
            for (size_t a = 0; a < kept->nodes; a++)
                for (size_t b = 0; b < a; b++)
                    assert_int_equal(is_edge(sample, a, b), is_edge(kept, a, b));
        }
        ggsd_graph_set_free(samples);
        ggsd_graph_set_free(keep);
    }
}

static void samples_take_their_donors_in_turn(void **state) {
    ggsd_graph_set *donors = awkward_graphs();
    ggsd_sample_options options = quick_sampling();
    options.unconstrained = 1; /* a donor is disconnected */
    options.like = donors;
    options.like_eigenvalues = 1;
    ggsd_graph_set *samples = sampled(*state, options, 2 * donors->count, 5);
    for (size_t g = 0; g < samples->count; g++)
        assert_int_equal(samples->graphs[g]->nodes, donors->graphs[g % donors->count]->nodes);
    options.threads = options.batch = 1;
    ggsd_graph_set *again = sampled(*state, options, samples->count, 1);
    expect_same_graphs(again, samples);
    ggsd_graph_set_free(again);
    ggsd_graph_set_free(samples);
    ggsd_graph_set_free(donors);
}

static void expect_refusal(const ggsd_model *model, ggsd_sample_options options,
                           const char *cause) {
    ggsd_sampler *sampler = NULL;
    options.struct_size = sizeof options;
    expect_failure(ggsd_sampler_new(model, &options, &sampler), GGSD_ERROR_ARGUMENT, cause);
    assert_null(sampler);
}

#define REFUSED(cause, ...) expect_refusal(*state, (ggsd_sample_options){__VA_ARGS__}, cause)
#define LIST(...)                                                                                  \
    .eigenvalues = (double[]){__VA_ARGS__}, .eigenvalue_count = COUNT_OF(((double[]){__VA_ARGS__}))
#define VECTOR(index) .like_eigenvectors = (uint32_t[]){index}, .like_eigenvector_count = 1

static void a_request_that_does_not_fit_is_refused(void **state) {
    ggsd_graph_set *large = generated("tree", 1, 0), *triangle = parsed("Bw"), *empty = new_set();
    REFUSED("takes 4 eigenvalues", LIST(1, 2, 3));
    REFUSED("negative", LIST(-1, 2, 3, 4));
    REFUSED("not a number", LIST(1, 2, NAN, 4));
    REFUSED("not sorted", LIST(1, 3, 2, 4));
    REFUSED("at least 5, not 4", LIST(1, 2, 3, 4), .nodes = 4);
    REFUSED("at least 50", LIST(1, 2, 3, 50));
    REFUSED("not both", LIST(1, 2, 3, 4), .like = large, .like_eigenvalues = 1);
    REFUSED("no donor", .like_eigenvalues = 1);
    REFUSED("what to take", .like = large);
    REFUSED("donor", .like = empty, .like_eigenvalues = 1);
    REFUSED("has only 4", .like = large, VECTOR(4));
    REFUSED("have 64 nodes", .like = large, VECTOR(0), .nodes = 30);
    REFUSED("too few nodes", .like = triangle, VECTOR(2));
    REFUSED("too few nodes", .like = triangle, .like_eigenvalues = 1, .nodes = 12);
    REFUSED("give a node count", .keep = large);
    REFUSED("at least 64, not 20", .keep = large, .nodes = 20);
    REFUSED("can't both", .keep = triangle, .like = large, VECTOR(0));
    ggsd_graph_set_free(large);
    ggsd_graph_set_free(triangle);
    ggsd_graph_set_free(empty);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kept_subgraph_is_in_every_sample),
        cmocka_unit_test(samples_take_their_donors_in_turn),
        cmocka_unit_test(a_request_that_does_not_fit_is_refused),
    };
    return cmocka_run_group_tests(tests, train_once, free_model);
}
