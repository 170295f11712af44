/* Spectral normalisation, on the host. */
#ifndef GGSD_NN_SPECTRAL_NORM_H
#define GGSD_NN_SPECTRAL_NORM_H

#include "nn/update.h"

/* 0 if no layer is normalised. */
size_t nn_spectral_norm_scratch(const nn_layout *layout);

/* Divides the weights of each normalised layer by their largest singular value. */
void nn_spectral_norm(const nn_layout *layout, float *values, float *scratch);

#endif
