/* From spectra to graphs: a draw of the prior, mended a step at a time. */
#ifndef GGSD_PREDICTOR_DECODE_H
#define GGSD_PREDICTOR_DECODE_H

#include "graph/spectrum.h"
#include "nn/runner.h"
#include "predictor/draft.h"
#include "predictor/network.h"

typedef struct {
    uint32_t steps;
    float churn; /* the share of the settled pairs that each step draws again */
} decode_schedule;

typedef struct {
    nn_program program;
    const predictor_config *config;
    scene_inputs scene;
    nn_id round, odds, time, edges, logits, kept_edges, kept_pairs;
    nn_id sketch; /* the paper preset has only this, `edges` and, for labels, `logits` */
} decoder;

/* A subgraph that the first nodes must induce. */
typedef struct {
    ggsd_graph *graph;    /* NULL for none */
    uint8_t *edge_labels; /* as in an example */
    float *traits;        /* NaN where the denoiser's are to stay */
} kept_graph;

/* A graph to decode. Either all orders of one call keep a subgraph or none does. */
typedef struct {
    uint64_t key;
    size_t nodes;
    spectrum spectrum; /* with `kept`, its rows get reordered to match the graph's nodes */
    kept_graph kept;
    draft *result;
} graph_order;

/* `config` must outlive the decoder. Clear its program afterwards, even after a failure. */
ggsd_status decoder_init(decoder *d, const predictor_config *config);

ggsd_status decode_spectra(const decoder *d, decode_schedule schedule, const nn_weights *weights,
                           nn_runner *runner, graph_order *orders, size_t count);

#endif
