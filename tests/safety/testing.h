/* What the tests of safety share. */
#ifndef GGSD_TESTS_SAFETY_TESTING_H
#define GGSD_TESTS_SAFETY_TESTING_H

#include "../model/testing.h"

/* Molecules have every kind of label, a class and a property. */
static inline ggsd_graph_set *small_molecules(void) {
    static const char TEXT[] = "smiles,kind,mass\nCCO,a,46.5\nC1CC1,b,42.25\nCC=O,a,44.125\n";
    const ggsd_file_options csv = {sizeof csv, "csv", .classes = "kind"};
    ggsd_graph_set *set = NULL;
    expect_ok(ggsd_graph_set_parse(TEXT, sizeof TEXT - 1, &csv, &set));
    return set;
}

static inline ggsd_train_options tiny_training(void) {
    ggsd_train_options options = training_for(2);
    options.threads = options.depth = options.predictor_depth = 1;
    options.k = options.batch = 2;
    options.width = 16;
    options.predictor_width = 32;
    return options;
}

/* A ring with chords, which from 200 nodes on takes the sparse solvers. */
static inline ggsd_graph_set *chorded_ring(size_t nodes) {
    ggsd_graph_set *set = new_set();
    edge_list edges = {0};
    for (size_t node = 0; node < nodes; node++) {
        join(&edges, node, (node + 1) % nodes);
        join(&edges, node, (node + 2 + node * node % 17) % nodes);
    }
    add_graph(set, nodes, &edges);
    return set;
}

/* It asserts nothing, so any thread may call it. The caller frees `*set` even after a failure. */
static inline ggsd_status draw_from(const ggsd_model *model, uint64_t seed, uint32_t threads,
                                    size_t count, ggsd_graph_set **set) {
    ggsd_sample_options options = quick_sampling();
    options.seed = seed;
    options.threads = threads;
    ggsd_sampler *sampler = NULL;
    TRY(ggsd_graph_set_new(set));
    TRY(ggsd_sampler_new(model, &options, &sampler));
    const ggsd_status status = ggsd_sampler_draw(sampler, count, *set);
    ggsd_sampler_free(sampler);
    return status;
}

#endif
