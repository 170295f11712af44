/* The published denoiser. Nodes and eigenvalues attend only to each other, so its cost is linear in
 * the nodes. */
#ifndef GGSD_DIFFUSION_CROSS_DENOISER_H
#define GGSD_DIFFUSION_CROSS_DENOISER_H

#include "diffusion/denoiser.h"

/* Predicts the noise in `noisy`. It is equivariant to the order of the nodes, but not to signs. */
spectrum_tensors cross_denoise(nn_program *p, const denoiser_config *config,
                               denoiser_setting setting, spectrum_tensors noisy);

#endif
