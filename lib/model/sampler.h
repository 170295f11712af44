/* A sampler, as the files that carry it out share it. */
#ifndef GGSD_MODEL_SAMPLER_H
#define GGSD_MODEL_SAMPLER_H

#include "model/request.h"

/* A thread's working memory. It takes a group of graphs through both stages. */
typedef struct {
    nn_runner runners[NETWORKS];
    size_t slots; /* the most graphs in a group */
    spectrum_order *spectra, *rivals;
    graph_order *graphs;
    draft *drafts;
    uint32_t *classes;
    float *numbers; /* the spectra's memory */
    uint32_t *node_labels;
    size_t number_capacity, label_capacity;
    uint64_t repairs, redraws, predictor_steps; /* in the current draw */
} sampler_lane;

struct ggsd_sampler {
    const ggsd_model *model;
    reverse_schedule reverse;
    uint32_t candidates;
    decode_schedule decode;
    ggsd_decoding decoding;
    bool orthonormalise;
    sample_request request;
    uint64_t next, repairs, redraws, predictor_steps;
    size_t most_in_group, threads;
    nn_device *device;
    nn_weights weights[NETWORKS];
    sampler_lane *lanes;
};

/* group.c */

/* lane_clear is safe after a failure, and on a zeroed struct. */
ggsd_status lane_init(const ggsd_sampler *sampler, size_t index);
void lane_clear(sampler_lane *lane);

/* Draws `count` graphs, from `first` after the sampler's next one on, into those places of `graphs`
 * and, unless it is NULL, of `spectra`. The graphs are the caller's, even after a failure. */
ggsd_status lane_draw(const ggsd_sampler *sampler, sampler_lane *lane, size_t first, size_t count,
                      ggsd_graph **graphs, ggsd_spectra *spectra);

#endif
