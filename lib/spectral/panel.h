/* Tall matrices, kept as panels of eight columns so that a panel's row is one cache line. */
#ifndef GGSD_SPECTRAL_PANEL_H
#define GGSD_SPECTRAL_PANEL_H

#include <stddef.h>

enum { LANES = 8, PANEL_STRIP = 32 };

/* In halves, as GCC keeps a vector that is wider than the registers in memory. */
typedef double half_lanes
    __attribute__((vector_size(LANES / 2 * sizeof(double)), aligned(sizeof(double))));
typedef union {
    half_lanes half[2];
    double lane[LANES];
} lanes;

#define FOR_HALVES(h) _Pragma("GCC unroll 2") for (int h = 0; (h) < 2; (h)++)

/* Panel p starts at rows + p * height. The height is a multiple of PANEL_STRIP. */
typedef struct {
    lanes *rows;
    size_t height, count;
} panels;

static inline lanes *panel_at(panels all, size_t index) { return all.rows + index * all.height; }

static inline panels panels_part(panels all, size_t first, size_t count) {
    return (panels){panel_at(all, first), all.height, count};
}

/* The small matrices below are stored by rows, `stride` apart. */

/* product = left' right. */
void panels_overlap(panels left, panels right, double *product, size_t stride);

/* target = source mixture. The target may be part of the source. `scratch` has PANEL_STRIP rows for
 * each panel of the target. */
void panels_mix(panels source, const double *mixture, size_t stride, panels target, lanes *scratch);

#endif
