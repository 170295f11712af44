/* The published predictor and its discriminator: provably powerful graph networks, which keep a
 * state for every entry of the adjacency matrix. */
#ifndef GGSD_PREDICTOR_PPGN_H
#define GGSD_PREDICTOR_PPGN_H

#include "graph/spectrum.h"
#include "nn/runner.h"
#include "predictor/network.h"

/* Training on one graph of this size takes 4 to 5 GB. */
enum { PPGN_MOST_NODES = 512 };

/* GGSD_ERROR_LIMIT above that. `what` begins the message: "a training graph has", say. */
ggsd_status ppgn_check_size(size_t nodes, const char *what);

typedef struct {
    nn_id sketch; /* the input */
    nn_edge_matrix edges;
    nn_id labels; /* logits [C, labels], or NN_NONE for fewer than two labels */
} ppgn_prediction;

ppgn_prediction ppgn_predict(nn_program *p, const predictor_config *config);

/* The logit [G, 1] that `edges` [C, 1] are a real graph's. */
nn_id ppgn_discriminate(nn_program *p, const predictor_config *config, nn_id edges);

/* Adds a graph to the batch, with its sketch: the adjacency matrix that the spectrum adds up to,
 * and on the diagonal each node's row of vectors times the roots of the values, its traits and the
 * condition. The vectors first get `noise` times normals that `key` decides. */
ggsd_status ppgn_add(const predictor_config *config, nn_id sketch, spectrum source, float noise,
                     uint64_t key, nn_runner *runner);

#endif
