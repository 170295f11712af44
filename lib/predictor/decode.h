/* From spectra to graphs: a draw of the prior, mended a step at a time. */
#ifndef GGSD_PREDICTOR_DECODE_H
#define GGSD_PREDICTOR_DECODE_H

#include "graph/spectrum.h"
#include "nn/runner.h"
#include "predictor/draft.h"
#include "predictor/network.h"

typedef struct {
    uint32_t steps;
    float churn; /* the share of the mended pairs that each step draws again */
    float blur;  /* as a share of the usual one in training */
    /* A graph of which the network still doubts more than `doubt` pairs after those steps gets
     * more, until it has settled or has had `patience` times as many again. */
    uint32_t patience;
    float doubt;
} decode_schedule;

typedef struct {
    nn_program program;
    const predictor_config *config;
    scene_inputs scene;
    nn_id round, odds, time, earlier, edges, logits, kept_edges, kept_pairs;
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
    uint32_t steps; /* that it got */
    float doubt;    /* about `result`, over the doubt that is allowed */
} graph_order;

/* `config` must outlive the decoder. Clear its program afterwards, even after a failure. */
ggsd_status decoder_init(decoder *d, const predictor_config *config);

ggsd_status decode_spectra(const decoder *d, decode_schedule schedule, const nn_weights *weights,
                           nn_runner *runner, graph_order *orders, size_t count);

#endif
