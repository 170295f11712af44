#include "spectral/panel.h"

#include "core/clones.h"
#include "core/memory.h"

#include <string.h>

/* Rows taken at once, so that each is fetched from memory once for all the panels it meets. */
enum { OVERLAP_STRIP = 128 };

#define VECTOR half_lanes
#define TARGET CLONED
#define NAME(function) function##_in_halves
#include "spectral/panel_products.h"

/* Arithmetic bounds these loops, so whole rows pay where they fit a register. The results are the
 * same. */
#ifdef __x86_64__
typedef double whole_lanes __attribute__((vector_size(sizeof(lanes)), aligned(sizeof(double))));
#define VECTOR whole_lanes
#define TARGET __attribute__((target("avx512f")))
#define NAME(function) function##_whole
#include "spectral/panel_products.h"
#define WIDEST(function)                                                                           \
    (__builtin_cpu_supports("avx512f") ? function##_whole : function##_in_halves)
#else
#define WIDEST(function) function##_in_halves
#endif

void panels_overlap(panels left, panels right, double *product, size_t stride) {
    __typeof__(&add_overlap_in_halves) add = WIDEST(add_overlap);
    for (size_t i = 0; i < left.count * LANES; i++)
        memset(product + i * stride, 0, right.count * sizeof(lanes));
    for (size_t row = 0; row < left.height; row += OVERLAP_STRIP)
        for (size_t a = 0; a < left.count; a++)
            for (size_t b = 0; b < right.count; b++)
                add(panel_at(left, a) + row, panel_at(right, b) + row,
                    MIN(OVERLAP_STRIP, left.height - row), product + (a * stride + b) * LANES,
                    stride);
}

void panels_mix(panels source, const double *mixture, size_t stride, panels target,
                lanes *scratch) {
    for (size_t row = 0; row < source.height; row += PANEL_STRIP) {
        for (size_t p = 0; p < target.count; p++)
            WIDEST(mix_strip)(source, row, mixture + p * LANES, stride, scratch + p * PANEL_STRIP);
        for (size_t p = 0; p < target.count; p++)
            memcpy(panel_at(target, p) + row, scratch + p * PANEL_STRIP,
                   PANEL_STRIP * sizeof(lanes));
    }
}
