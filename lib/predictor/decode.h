/* From spectra to graphs: a draw of the prior, mended a step at a time. */
#ifndef GGSD_PREDICTOR_DECODE_H
#define GGSD_PREDICTOR_DECODE_H

#include "graph/spectrum.h"
#include "nn/runner.h"
#include "predictor/network.h"

typedef struct {
    uint32_t steps;
    float churn; /* the share of the settled pairs that each step draws again */
    float blur;
} decode_schedule;

typedef struct {
    nn_program program;
    const predictor_config *config;
    scene_inputs scene;
    nn_id round, odds, time, edges;
} decoder;

/* `config` must outlive the decoder. Clear its program afterwards, even after a failure. */
ggsd_status decoder_init(decoder *d, const predictor_config *config);

/* The graphs belong to the caller, even after a failure. */
ggsd_status decode_spectra(const decoder *d, decode_schedule schedule, const nn_weights *weights,
                           nn_runner *runner, const uint64_t *keys, const spectrum *spectra,
                           size_t count, ggsd_graph **graphs);

#endif
