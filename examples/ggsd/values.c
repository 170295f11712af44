#include "values.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DIGITS "0123456789"

enum { LONGEST_WORD = 32 };

bool parse_whole_number(const char *text, uint64_t *value) {
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return text[0] && !text[strspn(text, DIGITS)] && !errno;
}

bool parse_choice(const char *text, const char *choices, uint32_t *place) {
    for (*place = 0; *choices; ++*place) {
        const size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncmp(text, choices, length) == 0)
            return true;
        choices += length + (choices[length] == '|');
    }
    return false;
}

/* The edits between two words, where a swap of neighbours is one. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            const bool differ = tolower((unsigned char)a[i - 1]) != b[j - 1];
            cost[i][j] = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void suggestion_consider(suggestion *best, const char *typed, const char *name) {
    const char *word = typed + strspn(typed, "-"), *known = name + strspn(name, "-");
    const size_t length = strcspn(word, "="), known_length = strlen(known);
    if (length > LONGEST_WORD || known_length > LONGEST_WORD)
        return;
    const size_t distance = edit_distance(word, length, known, known_length);
    const size_t shorter = MIN(length, known_length);
    const bool begins_alike = shorter >= 3 && strncmp(word, known, shorter) == 0;
    if ((3 * distance <= length || begins_alike) && (!best->name || distance < best->distance))
        *best = (suggestion){name, distance};
}

duration_text format_duration(double seconds) {
    duration_text result;
    const long whole = lround(fmin(seconds, 1e9)), minutes = whole / 60;
    if (minutes >= 60)
        (void)snprintf(result.text, sizeof result.text, "%ldh%02ldm", minutes / 60, minutes % 60);
    else if (minutes)
        (void)snprintf(result.text, sizeof result.text, "%ldm%02lds", minutes, whole % 60);
    else
        (void)snprintf(result.text, sizeof result.text, "%lds", whole);
    return result;
}
