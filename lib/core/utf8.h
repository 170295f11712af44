#ifndef GGSD_CORE_UTF8_H
#define GGSD_CORE_UTF8_H

#include <stddef.h>

/* How many of these bytes, from the start, are well-formed UTF-8 with no NUL. */
size_t utf8_prefix(const char *text, size_t size);

#endif
