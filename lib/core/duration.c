/* Durations as people type them. */
#include "core/memory.h"

#include <math.h>
#include <stdbool.h>

/* Not strtod, which follows the locale and takes signs, exponents and "inf". Gives the end of the
 * number, or NULL. */
static const char *parse_decimal(const char *text, double *value) {
    double digits = 0, divisor = 1;
    bool any = false, fraction = false;
    for (;; text++)
        if (*text >= '0' && *text <= '9') {
            digits = 10 * digits + (*text - '0');
            divisor *= fraction ? 10 : 1;
            any = true;
        } else if (*text == '.' && !fraction) {
            fraction = true;
        } else {
            *value = digits / divisor;
            return any ? text : NULL;
        }
}

/* 0 for text that is no duration. */
static double seconds_in(const char *text) {
    static const struct {
        char letter;
        double seconds;
    } units[] = {{'d', 86400}, {'h', 3600}, {'m', 60}, {'s', 1}};
    double amount = 0, sum = 0;
    const char *end = parse_decimal(text, &amount);
    if (end && !*end)
        return amount;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        end = parse_decimal(text, &amount);
        if (end && *end == units[i].letter) {
            sum += amount * units[i].seconds;
            text = end + 1;
        }
    }
    return *text ? 0 : sum;
}

ggsd_status ggsd_duration_parse(const char *text, double *seconds) {
    REQUIRE(text);
    REQUIRE(seconds);
    *seconds = seconds_in(text);
    if (*seconds > 0 && isfinite(*seconds))
        return GGSD_OK;
    return FAIL(GGSD_ERROR_ARGUMENT, "a duration is positive, like 90s, 10m or 1h30m, not '%s'",
                text);
}
