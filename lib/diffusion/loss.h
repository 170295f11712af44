/* What the denoiser is trained on. */
#ifndef GGSD_DIFFUSION_LOSS_H
#define GGSD_DIFFUSION_LOSS_H

#include "diffusion/denoiser.h"
#include "nn/objective.h"

/* The inputs of one part of a spectrum. */
typedef struct {
    nn_id clean, to_noisy, to_target, weight;
} diffused_part;

typedef struct {
    objective base;
    const denoiser_config *config;
    denoiser_setting setting;
    diffused_part vectors, values, traits;
} denoiser_loss;

/* Sets the config's mean and spread. */
void denoiser_calibrate(denoiser_config *config, const spectrum *spectra, size_t count);

/* `config` must outlive the loss. Clear base.program afterwards, even after a failure. */
ggsd_status denoiser_loss_init(denoiser_loss *loss, const denoiser_config *config);

#endif
