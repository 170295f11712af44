#include "core/memory.h"

#include <string.h>

enum { CACHE_LINE = 64 };

void *memory_new(size_t count, size_t size) { return calloc(MAX(count, 1), MAX(size, 1)); }

void *memory_new_aligned(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    bytes = (bytes / CACHE_LINE + 1) * CACHE_LINE;
    void *block = aligned_alloc(CACHE_LINE, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

ggsd_status memory_reserve(void *array_address, size_t *capacity, size_t count, size_t size) {
    void *array = NULL;
    memcpy(&array, array_address, sizeof array);
    if (array && count <= *capacity)
        return GGSD_OK;
    const size_t grown = MAX(MAX(count, 8), *capacity + *capacity / 2);
    array = reallocarray(array, grown, size);
    if (!array)
        return FAIL_MEMORY();
    memcpy(array_address, &array, sizeof array);
    *capacity = grown;
    return GGSD_OK;
}
