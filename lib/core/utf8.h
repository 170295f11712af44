#ifndef GGSD_CORE_UTF8_H
#define GGSD_CORE_UTF8_H

#include <stddef.h>
#include <stdint.h>

enum { UTF8_MOST_BYTES = 4 };

/* How many of these bytes, from the start, are well-formed UTF-8 with no NUL. */
size_t utf8_prefix(const char *text, size_t size);

/* Takes the first character off well-formed text. */
uint32_t utf8_take(const char **text);

/* Gives the number of bytes. */
size_t utf8_encode(uint32_t point, char bytes[UTF8_MOST_BYTES]);

#endif
