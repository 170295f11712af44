/* From spectra to graphs in the published way: one pass of the PPGN, and a threshold. */
#ifndef GGSD_PREDICTOR_ONE_SHOT_H
#define GGSD_PREDICTOR_ONE_SHOT_H

#include "predictor/decode.h"

/* These carry out decoder_init and decode_spectra for the paper preset. */
ggsd_status one_shot_init(decoder *d);
ggsd_status one_shot_decode(const decoder *d, const nn_weights *weights, nn_runner *runner,
                            graph_order *orders, size_t count);

#endif
