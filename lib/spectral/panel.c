#include "spectral/panel.h"

#include "core/clones.h"
#include "core/memory.h"

#include <string.h>

/* Rows taken at once, so that each is fetched from memory once for all the panels it meets. */
enum { OVERLAP_STRIP = 128, MIX_ROWS = 4 };

CLONED static void add_overlap(const lanes *left, const lanes *right, size_t rows, double *product,
                               size_t stride) {
    lanes sums[LANES] = {{0}};
    for (size_t row = 0; row < rows; row++) {
        const double *factors = (const double *)(left + row);
#pragma GCC unroll 8
        for (size_t i = 0; i < LANES; i++)
            sums[i] += factors[i] * right[row];
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < LANES; i++)
        *(lanes *)(product + i * stride) += sums[i];
}

void panels_overlap(panels left, panels right, double *product, size_t stride) {
    for (size_t i = 0; i < left.count * LANES; i++)
        memset(product + i * stride, 0, right.count * sizeof(lanes));
    for (size_t row = 0; row < left.height; row += OVERLAP_STRIP)
        for (size_t a = 0; a < left.count; a++)
            for (size_t b = 0; b < right.count; b++)
                add_overlap(panel_at(left, a) + row, panel_at(right, b) + row,
                            MIN(OVERLAP_STRIP, left.height - row),
                            product + (a * stride + b) * LANES, stride);
}

CLONED static void mix_strip(panels source, size_t first, const double *mixture, size_t stride,
                             lanes *strip) {
    for (size_t row = 0; row < PANEL_STRIP; row += MIX_ROWS) {
        lanes sums[MIX_ROWS] = {{0}};
        for (size_t p = 0; p < source.count; p++) {
            const double *factors = (const double *)(panel_at(source, p) + first + row);
#pragma GCC unroll 8
            for (size_t i = 0; i < LANES; i++) {
                const lanes share = *(const lanes *)(mixture + (p * LANES + i) * stride);
#pragma GCC unroll 4
                for (size_t r = 0; r < MIX_ROWS; r++)
                    sums[r] += factors[r * LANES + i] * share;
            }
        }
#pragma GCC unroll 4
        for (size_t r = 0; r < MIX_ROWS; r++)
            strip[row + r] = sums[r];
    }
}

void panels_mix(panels source, const double *mixture, size_t stride, panels target,
                lanes *scratch) {
    for (size_t row = 0; row < source.height; row += PANEL_STRIP) {
        for (size_t p = 0; p < target.count; p++)
            mix_strip(source, row, mixture + p * LANES, stride, scratch + p * PANEL_STRIP);
        for (size_t p = 0; p < target.count; p++)
            memcpy(panel_at(target, p) + row, scratch + p * PANEL_STRIP,
                   PANEL_STRIP * sizeof(lanes));
    }
}
