/* Numbers, words and durations as people type and read them. */
#ifndef VALUES_H
#define VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Decimal digits and nothing else. */
bool parse_whole_number(const char *text, uint64_t *value);

/* One of the words in a list like "this|that". Gives its place, from 0. */
bool parse_choice(const char *text, const char *choices, uint32_t *place);

/* The likeliest meaning of a mistyped word. Start from zeros; `name` stays NULL if none is near. */
typedef struct {
    const char *name;
    size_t distance;
} suggestion;

void suggestion_consider(suggestion *best, const char *typed, const char *name);

typedef struct {
    char text[32];
} duration_text;

/* As 45s, 2m05s or 1h30m. */
duration_text format_duration(double seconds);

#endif
