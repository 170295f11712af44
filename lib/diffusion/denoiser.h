/* The network that takes noise off a spectrum, and the schedule that it works on. */
#ifndef GGSD_DIFFUSION_DENOISER_H
#define GGSD_DIFFUSION_DENOISER_H

#include "graph/spectrum.h"
#include "nn/encoding.h"
#include "nn/program.h"

typedef struct {
    uint32_t k, width, layers, heads;
    size_range sizes;
    /* Eigenvalues are diffused as (log(value + EIGENVALUE_FLOOR) - mean) / spread. */
    float mean[SPECTRUM_MAX_K], spread[SPECTRUM_MAX_K];
} denoiser_config;

#define EIGENVALUE_FLOOR 0.01F

/* The eigenvalues' time never goes below this. */
#define SETTLED_TIME 0.1F

/* Eigenvectors [N, k] and eigenvalues [G, k], or a quantity for each. */
typedef struct {
    nn_id vectors, values;
} spectrum_tensors;

/* The inputs that tell the denoiser where it is. */
typedef struct {
    nn_id time, size, to_clean;
} denoiser_setting;

denoiser_setting denoiser_setting_new(nn_program *p);

/* The rows of `time` [2 WAVES] and `to_clean` [2]. */
void denoiser_encode_times(float t, float values_t, float *time, float *to_clean);

/* Predicts the velocity cos * noise - sin * clean of noisy = cos * clean + sin * noise. It is
 * equivariant to the order of the nodes and to the sign of each eigenvector. */
spectrum_tensors denoise(nn_program *p, const denoiser_config *config, denoiser_setting setting,
                         spectrum_tensors noisy);

/* Eigenvalues as they are diffused, and back. Those that a graph of `nodes` lacks are 0. */
void standardise_values(const denoiser_config *config, int nodes, const float *values, float *out);
void restore_values(const denoiser_config *config, int nodes, const float *standard, float *out);

/* Noise for a spectrum. Eigenvectors sum to zero, so theirs does too. */
spectrum_tensors spectrum_noise(nn_program *p, nn_id round, int k);

/* Time runs from 0, which is clean, to 1, which is noise. */
static inline float angle_at(float t) { return t * (float)M_PI_2; }

/* Eigenvalues settle first, so that eigenvectors are drawn given them. */
static inline float values_time(float t) { return fmaxf(2.5F * t - 1.5F, SETTLED_TIME); }

#endif
