/* What the published predictor is trained on: real graphs to rebuild, and a discriminator to fool.
 * Both networks are one program, whose layers begin with the predictor's. */
#ifndef GGSD_PREDICTOR_CONTEST_H
#define GGSD_PREDICTOR_CONTEST_H

#include "nn/objective.h"
#include "predictor/network.h"

typedef struct {
    objective base; /* its losses are the reconstruction's, the discriminator's and the labels' */
    const predictor_config *config;
    nn_id sketch, edges, labels, real_cells, real, reversal, rebuilding_weight, verdict_weight;
} contest_loss;

/* `config` must outlive the loss. Clear base.program afterwards, even after a failure. */
ggsd_status contest_loss_init(contest_loss *loss, const predictor_config *config);

#endif
