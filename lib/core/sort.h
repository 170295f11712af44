#ifndef GGSD_CORE_SORT_H
#define GGSD_CORE_SORT_H

#include <stddef.h>

/* Into ascending order. None may be NaN. */
void sort_doubles(double *values, size_t count);

#endif
