#ifndef GGSD_TESTS_METRICS_SCORING_H
#define GGSD_TESTS_METRICS_SCORING_H

#include "../graph/examples.h"

static const char *const MMD_NAMES[] = {"degree", "clustering", "spectrum", "orbit", "wavelet"};

static inline ggsd_scores *scored(const ggsd_graph_set *graphs, const ggsd_graph_set *reference,
                                  ggsd_score_options options) {
    ggsd_scores *scores = NULL;
    options.struct_size = sizeof options;
    expect_ok(ggsd_scores_new(graphs, reference, &options, &scores));
    return scores;
}

static inline double figure(const char *name, const ggsd_graph_set *graphs,
                            const ggsd_graph_set *reference, ggsd_score_options options) {
    ggsd_scores *scores = scored(graphs, reference, options);
    const double value = ggsd_scores_get(scores, name);
    ggsd_scores_free(scores);
    return value;
}

#endif
