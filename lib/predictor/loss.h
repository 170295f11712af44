/* What the predictor is trained on. */
#ifndef GGSD_PREDICTOR_LOSS_H
#define GGSD_PREDICTOR_LOSS_H

#include "nn/objective.h"
#include "predictor/network.h"

typedef struct {
    objective base;
    const predictor_config *config;
    scene_inputs scene;
    nn_id edges, odds, time, prior_weight, weight;
} predictor_loss;

/* Sets the config's blur and neighbours so that nearly all of the examples' edges are candidates,
 * and `recall` to that share. `loose` says that nodes have too many near neighbours for a layout
 * to tell its edges. */
ggsd_status predictor_calibrate(predictor_config *config, const example *examples, size_t count,
                                float *recall, bool *loose);

/* `config` must outlive the loss. Clear base.program afterwards, even after a failure. */
ggsd_status predictor_loss_init(predictor_loss *loss, const predictor_config *config);

#endif
