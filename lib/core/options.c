#include "core/options.h"

#include "core/memory.h"

#include <string.h>

enum { LARGEST_OPTIONS = 4096 };

static size_t size_of(const void *options) { return *(const size_t *)options; }

void options_init(void *options, size_t size, const void *defaults) {
    if (!options || size < sizeof size)
        return;
    memset(options, 0, size);
    memcpy(options, defaults, MIN(size, size_of(defaults)));
    *(size_t *)options = size;
}

ggsd_status options_read(void *options, const void *given) {
    if (!given)
        return GGSD_OK;
    const size_t known = size_of(options), size = size_of(given);
    if (size <= sizeof size || size > LARGEST_OPTIONS || size % sizeof size)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "the options' struct_size is %zu: fill them with their _init function", size);
    for (size_t i = known; i < size; i++)
        if (((const char *)given)[i])
            return FAIL(GGSD_ERROR_ARGUMENT, "an option is newer than libggsd %s", GGSD_VERSION);
    memcpy(options, given, MIN(size, known));
    *(size_t *)options = known;
    return GGSD_OK;
}
