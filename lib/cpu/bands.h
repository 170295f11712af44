/* Calls that hand their rows straight on take turns over bands of rows, so that what passes between
 * them stays in the cache however large the graph is. The results are the same to the bit. */
#ifndef GGSD_CPU_BANDS_H
#define GGSD_CPU_BANDS_H

#include "cpu/table.h"

enum { BAND_ROWS = 144, BAND_COLS = 128 };

/* What a lane's scratch memory needs beyond that of any one call. */
enum { BAND_FLOATS = BAND_ROWS * BAND_COLS, BAND_SCRATCH_FLOATS = 2 * BAND_FLOATS };

/* Does the first of the calls, and any that follow it in bands. Returns how many that is. */
size_t run_in_bands(const cpu_table *table, const nn_context *context, const nn_call *calls,
                    size_t count);

#endif
