#include "values.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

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

/* Stricter than strtod, which also takes signs, exponents, hexadecimal and "inf". Gives the end of
 * the number, or NULL. */
static const char *parse_decimal(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return end > text && end == text + strspn(text, DIGITS ".") ? end : NULL;
}

bool parse_duration(const char *text, double *seconds) {
    static const struct {
        char letter;
        double seconds;
    } units[] = {{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};
    const char *end = parse_decimal(text, seconds);
    if (!end || *end) {
        *seconds = 0;
        for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
            double amount = 0;
            end = parse_decimal(text, &amount);
            if (end && *end == units[i].letter) {
                *seconds += amount * units[i].seconds;
                text = end + 1;
            }
        }
        if (*text)
            return false;
    }
    return *seconds > 0 && isfinite(*seconds);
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
