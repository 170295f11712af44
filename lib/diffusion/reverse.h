/* Drawing spectra: from noise to clean, a step at a time. */
#ifndef GGSD_DIFFUSION_REVERSE_H
#define GGSD_DIFFUSION_REVERSE_H

#include "diffusion/denoiser.h"
#include "nn/runner.h"

typedef struct {
    uint32_t steps;
    float churn; /* the share of the eigenvectors' noise that each step replaces */
} reverse_schedule;

typedef struct {
    nn_program program;
    const denoiser_config *config;
    denoiser_setting setting;
    spectrum_tensors state, advance;
    nn_id round, refresh;
} reverse_process;

/* `config` must outlive the process. Clear its program afterwards, even after a failure. */
ggsd_status reverse_process_init(reverse_process *process, const denoiser_config *config);

/* Fills in `count` spectra, whose node counts and memory are given. */
ggsd_status draw_spectra(const reverse_process *process, reverse_schedule schedule,
                         const nn_weights *weights, nn_runner *runner, const uint64_t *keys,
                         const spectrum *spectra, size_t count);

#endif
