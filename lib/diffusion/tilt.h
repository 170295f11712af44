/* A denoiser learns the proportions of a layout, such as the sizes of its communities, only as a
 * bell curve, whose tails no real graph has. So it is also shown layouts that are tilted to one
 * side, and learns what that adds to its prediction. Sampling takes that away, which narrows the
 * curve. */
#ifndef GGSD_DIFFUSION_TILT_H
#define GGSD_DIFFUSION_TILT_H

#include "core/random.h"
#include "graph/spectrum.h"

#include <stdbool.h>

/* Tilting repeats some nodes, which only the noise from this time on hides. */
#define TILT_TIME 0.08F

/* With fewer nodes, the rows that a tilt leaves might not span k directions. */
static inline bool tilt_applies(int nodes, int k) { return nodes >= 8 * k; }

/* The tilt of a training example at time t: mostly 0, and at most 1. */
float tilt_choose(random_stream *random, float t, int nodes, int k);

/* Draws the rows of `out` from those of `source`, favouring a random direction. */
void tilt_layout(spectrum source, size_t k, size_t traits, float tilt, random_stream *random,
                 spectrum out);

#endif
