/* What the tests of training and sampling share. The build defines PRESET. */
#ifndef GGSD_TESTS_MODEL_TESTING_H
#define GGSD_TESTS_MODEL_TESTING_H

#include "../graph/examples.h"
#include "model/model.h"

static inline ggsd_train_options training_for(uint64_t steps) {
    ggsd_train_options options;
    ggsd_train_options_init(&options, sizeof options);
    options.steps = steps;
    options.threads = 2;
    options.device = "cpu";
    options.preset = PRESET;
    if (PRESET == GGSD_PRESET_PAPER) {
        options.k = 4;
        options.width = 32;
        options.depth = options.predictor_depth = 1;
    }
    return options;
}

static inline ggsd_model *trained(const ggsd_graph_set *graphs, ggsd_train_options options) {
    ggsd_model *model = NULL;
    expect_ok(ggsd_model_train(graphs, &options, &model));
    return model;
}

static inline int free_model(void **state) {
    ggsd_model_free(*state);
    return 0;
}

static inline ggsd_sample_options quick_sampling(void) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.device = "cpu";
    options.denoiser_steps = 3;
    options.predictor_steps = PRESET == GGSD_PRESET_PAPER ? 1 : 3;
    return options;
}

/* Draws `count` graphs, `at_once` a call. */
static inline ggsd_graph_set *sampled(const ggsd_model *model, ggsd_sample_options options,
                                      size_t count, size_t at_once) {
    ggsd_sampler *sampler = NULL;
    ggsd_graph_set *set = new_set();
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    while (set->count < count)
        expect_ok(ggsd_sampler_draw(sampler, MIN(at_once, count - set->count), set));
    ggsd_sampler_free(sampler);
    return set;
}

/* No nodes, one node, one edge, no edges, a triangle, K5, a star, a ring, and two triangles with an
 * isolated node. */
static inline ggsd_graph_set *awkward_graphs(void) {
    return parsed("?\n@\nA_\nD??\nBw\nD~{\nGsaCC?\nGhCGKC\nFwCW?\n");
}

static inline bool same_weights(const ggsd_model *a, const ggsd_model *b) {
    bool same = true;
    for (network_id n = 0; n < NETWORKS; n++)
        for (size_t i = 0; i < model_layout(a, n)->floats; i++)
            same &= a->networks[n].weights[i] == b->networks[n].weights[i];
    return same;
}

#endif
