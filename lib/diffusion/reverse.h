/* Drawing spectra: from noise to clean, a step at a time. */
#ifndef GGSD_DIFFUSION_REVERSE_H
#define GGSD_DIFFUSION_REVERSE_H

#include "diffusion/denoiser.h"
#include "nn/runner.h"

typedef struct {
    uint32_t steps;
    float churn; /* default preset: the share of the eigenvectors' noise that each step replaces */
    /* For a tilted denoiser, and graphs to which that applies: the tilt, and the scale of the
     * eigenvalues' first noise. Both make a graph's proportions more typical. */
    float tilt, temperature;
    bool ancestral; /* paper preset: DDPM's steps in place of DDIM's */
} reverse_schedule;

/* The inputs of one part of a spectrum. */
typedef struct {
    nn_id state, advance, refresh;
    nn_id given, mask, to_noisy;
    nn_id to_guess, recall; /* default preset */
} reversed_part;

typedef struct {
    nn_program program;
    const denoiser_config *config;
    denoiser_setting setting;
    reversed_part vectors, values;
    nn_id traits; /* they move as the vectors do, and are never given */
    nn_id round, cooling;
} reverse_process;

/* A spectrum to draw. What is given is imposed at every step, with that step's noise (RePaint). All
 * orders of one call give the same parts. */
typedef struct {
    uint64_t key;
    spectrum result;           /* its node count, condition and memory are the caller's */
    const float *values;       /* [k], or NULL */
    const float *vectors;      /* [nodes, k], or NULL */
    const bool *given_vectors; /* [k]: the columns of `vectors` that count */
} spectrum_order;

/* `config` must outlive the process. Clear its program afterwards, even after a failure. */
ggsd_status reverse_process_init(reverse_process *process, const denoiser_config *config);

ggsd_status draw_spectra(const reverse_process *process, reverse_schedule schedule,
                         const nn_weights *weights, nn_runner *runner, const spectrum_order *orders,
                         size_t count);

#endif
