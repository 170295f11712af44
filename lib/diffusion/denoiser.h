/* The network that takes noise off a spectrum, and the schedule that it works on. */
#ifndef GGSD_DIFFUSION_DENOISER_H
#define GGSD_DIFFUSION_DENOISER_H

#include "graph/spectrum.h"
#include "nn/encoding.h"
#include "nn/runner.h"

typedef struct {
    bool paper;  /* the published network and schedule, in place of the default ones */
    bool tilted; /* see diffusion/tilt.h */
    uint32_t k, width, layers, heads;
    uint32_t block; /* the most nodes that attend to one another */
    size_range sizes;
    attribute_shape attributes;
    /* Eigenvalues are diffused as (log(value + EIGENVALUE_FLOOR) - mean) / spread. */
    float mean[SPECTRUM_MAX_K], spread[SPECTRUM_MAX_K];
} denoiser_config;

#define EIGENVALUE_FLOOR 0.01F

/* The eigenvalues' time never goes below this. */
#define SETTLED_TIME 0.1F

/* Eigenvectors [N, k], eigenvalues [G, k] and any traits [N, traits], or a quantity for each. */
typedef struct {
    nn_id vectors, values, traits;
} spectrum_tensors;

/* The inputs that tell the denoiser where it is. */
typedef struct {
    nn_id time, to_clean;
    nn_id size;   /* and then the condition and the texture */
    nn_id tilt;   /* if tilted: [G, 2], 1 and the tilt */
    nn_id places; /* paper preset: [T, k], which eigenvalue a token stands for */
} denoiser_setting;

denoiser_setting denoiser_setting_new(nn_program *p, const denoiser_config *config);

/* Adds a graph to the batch, with its size and condition. */
ggsd_status denoiser_add(const denoiser_config *config, denoiser_setting setting, spectrum of,
                         uint64_t key, nn_runner *runner);

/* The rows of `time` [2 WAVES at most] and `to_clean` [2]. */
void denoiser_encode_times(const denoiser_config *config, float t, float values_t, float *time,
                           float *to_clean);

/* Predicts the velocity cos * noise - sin * clean of noisy = cos * clean + sin * noise. It is
 * equivariant to the order of the nodes and to the sign of each eigenvector. For the paper preset
 * it is cross_denoise. */
spectrum_tensors denoise(nn_program *p, const denoiser_config *config, denoiser_setting setting,
                         spectrum_tensors noisy);

/* Eigenvalues as they are diffused, and back. Those that a graph of `nodes` lacks are 0. */
void standardise_values(const denoiser_config *config, int nodes, const float *values, float *out);
void restore_values(const denoiser_config *config, int nodes, const float *standard, float *out);

/* Noise for a spectrum. Eigenvectors sum to zero, so theirs does too. */
spectrum_tensors spectrum_noise(nn_program *p, nn_id round, const denoiser_config *config);

/* Time runs from 0, which is clean, to 1, which is noise. */
static inline float angle_at(float t) { return t * (float)M_PI_2; }

/* The weights of a clean spectrum and of its noise at time t. */
void denoiser_mix_at(const denoiser_config *config, float t, float *mix);

/* Eigenvalues settle first, so that eigenvectors are drawn given them. */
static inline float values_time(float t) { return fmaxf(2.5F * t - 1.5F, SETTLED_TIME); }

#endif
