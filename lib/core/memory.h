/* Every allocation of the library's own, with sizes checked for overflow. Release with free(). */
#ifndef GGSD_CORE_MEMORY_H
#define GGSD_CORE_MEMORY_H

#include "core/status.h"

#include <stdlib.h>

/* Zeroed. NULL means failure, even for no elements. */
void *memory_new(size_t count, size_t size);

/* The same, on a cache line boundary. */
void *memory_new_aligned(size_t count, size_t size);

/* Makes room for `count` elements in the array at `array_address`, keeping its contents and growing
 * geometrically. A failure leaves the array as it was. */
ggsd_status memory_reserve(void *array_address, size_t *capacity, size_t count, size_t size);

#define NEW(type, count) ((type *)memory_new((count), sizeof(type)))
#define RESERVE(array, capacity, count)                                                            \
    memory_reserve((void *)&(array), &(capacity), (count), sizeof(__typeof__(*(array))))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
