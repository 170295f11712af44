/* Orthonormal sets of short vectors, which are the rows of a matrix. */
#ifndef GGSD_SPECTRAL_FRAME_H
#define GGSD_SPECTRAL_FRAME_H

#include "core/random.h"

#include <stdbool.h>
#include <stddef.h>

/* Makes row `index` a unit vector at right angles to those before it, which are such or zero. A row
 * that lies in their span becomes zero, and gives false. */
bool frame_extend(double *rows, size_t length, size_t index);

/* Fills the rows from `first` up to `end` with uniformly random ones. `end` is at most `length`. */
void frame_draw(double *rows, size_t length, size_t first, size_t end, random_stream *random);

#endif
