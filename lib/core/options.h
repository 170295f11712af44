/* Option structs that grow between releases. Each begins with `size_t struct_size`. */
#ifndef GGSD_CORE_OPTIONS_H
#define GGSD_CORE_OPTIONS_H

#include "core/status.h"

/* Fills the caller's struct of `size` bytes from `defaults`, which has this release's size. */
void options_init(void *options, size_t size, const void *defaults);

/* Lays the caller's `given` (which may be NULL) over `options`, which holds the defaults. */
ggsd_status options_read(void *options, const void *given);

#endif
