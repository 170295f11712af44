/* Numbers and durations as people type and read them. */
#ifndef VALUES_H
#define VALUES_H

#include <stdbool.h>
#include <stdint.h>

/* Decimal digits and nothing else. */
bool parse_whole_number(const char *text, uint64_t *value);

/* One of the words in a list like "this|that". Gives its place, from 0. */
bool parse_choice(const char *text, const char *choices, uint32_t *place);

/* A positive time such as 90, 90s, 10m, 1.5h or 1h30m. */
bool parse_duration(const char *text, double *seconds);

typedef struct {
    char text[32];
} duration_text;

/* As 45s, 2m05s or 1h30m. */
duration_text format_duration(double seconds);

#endif
