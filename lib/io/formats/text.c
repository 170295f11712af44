#include "io/formats/text.h"

#include "core/c_locale.h"
#include "core/memory.h"
#include "core/utf8.h"

#include <math.h>

enum { MOST_SHOWN = 60, LONGEST_NUMBER = 400 };

static char lower(char c) { return is_letter(c) ? (char)(c | ' ') : c; }

static bool is_continuation(char c) { return (c & 0xC0) == 0x80; }

span span_take_until(span *text, char separator) {
    const char *found = memchr(text->at, separator, span_length(*text));
    const span taken = {text->at, found ? found : text->end};
    text->at = found ? found + 1 : text->end;
    return taken;
}

bool span_drop_suffix(span *text, const char *suffix) {
    const size_t size = strlen(suffix);
    if (span_length(*text) < size)
        return false;
    const char *tail = text->end - size;
    for (size_t i = 0; i < size; i++)
        if (lower(tail[i]) != suffix[i])
            return false;
    text->end = tail;
    return true;
}

int span_shown_length(span text) {
    size_t length = 0;
    while (length < MIN(span_length(text), MOST_SHOWN) && !is_line_end(text.at[length]))
        length++;
    while (length && length < span_length(text) && is_continuation(text.at[length]))
        length--;
    return (int)length;
}

size_t span_line_of(span text, const char *place) {
    size_t line = 1;
    while (span_take_line(&text).end < place && text.at <= place)
        line++;
    return line;
}

/* NUL at the end. */
static char take_name_letter(span *name) {
    while (name->at < name->end) {
        const char c = *name->at++;
        if (c != ' ' && c != '_' && c != '-' && c != '.')
            return lower(c);
    }
    return '\0';
}

bool span_same_name(span name, span other) {
    for (char c = 0; (c = take_name_letter(&name)) == take_name_letter(&other);)
        if (!c)
            return true;
    return false;
}

bool span_is_one_of(span text, const char *names) {
    for (span rest = span_of(names); span_length(rest);)
        if (span_same_name(text, span_take_until(&rest, ',')))
            return true;
    return false;
}

ggsd_status span_check_text(span *text) {
    if (span_starts(*text, "\xFF\xFE") || span_starts(*text, "\xFE\xFF"))
        return FAIL(GGSD_ERROR_FORMAT, "the text is UTF-16: save it as UTF-8");
    span_skip(text, BYTE_ORDER_MARK);
    const char *stop = text->at + utf8_prefix(text->at, span_length(*text));
    if (stop < text->end)
        return FAIL(GGSD_ERROR_FORMAT,
                    "line %zu: the byte 0x%02X is not UTF-8 text: save the file as UTF-8",
                    span_line_of(*text, stop), (unsigned char)*stop);
    return GGSD_OK;
}

/* ---- Numbers --------------------------------------------------------------------------------- */

static size_t take_digits(span *text, uint64_t *sum) {
    const char *start = text->at;
    for (; text->at < text->end && is_digit(*text->at); text->at++)
        *sum = *sum * 10 + (uint64_t)(*text->at - '0');
    return (size_t)(text->at - start);
}

static bool take_minus(span *text) { return !span_skip(text, "+") && span_skip(text, "-"); }

/* Word processors and web pages have a minus sign of their own. */
static double take_sign(span *text) {
    return span_skip(text, "\xE2\x88\x92") || take_minus(text) ? -1 : 1;
}

bool span_to_number(span text, double *value) {
    static const double POWERS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    const double sign = take_sign(&text);
    span rest = text;
    uint64_t digits = 0, exponent = 0;
    const size_t whole = take_digits(&rest, &digits);
    const size_t fraction = span_skip(&rest, ".") ? take_digits(&rest, &digits) : 0;
    const bool scaled = span_skip(&rest, "e") || span_skip(&rest, "E");
    if (scaled)
        take_minus(&rest);
    if (!(whole + fraction) || (scaled && !take_digits(&rest, &exponent)) || span_length(rest) ||
        span_length(text) > LONGEST_NUMBER)
        return false;
    if (!scaled && whole + fraction < COUNT_OF(POWERS)) { /* both are exact, so one rounding */
        *value = sign * (double)digits / POWERS[fraction];
        return true;
    }
    char terminated[LONGEST_NUMBER + 1];
    *(char *)mempcpy(terminated, text.at, span_length(text)) = '\0';
    *value = sign * strtod_l(terminated, NULL, c_locale());
    return isfinite(*value);
}

span span_of_whole(uint64_t value, char digits[NUMBER_DIGITS]) {
    char *end = digits + NUMBER_DIGITS - 1, *first = end;
    *end = '\0';
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    return (span){first, end};
}

span span_of_number(double value, char digits[NUMBER_DIGITS]) {
    double read_back = NAN;
    locale_t hosts = uselocale(c_locale());
    for (int precision = 15; precision <= 17 && read_back != value; precision++) {
        (void)snprintf(digits, NUMBER_DIGITS, "%.*g", precision, value);
        span_to_number(span_of(digits), &read_back);
    }
    uselocale(hosts);
    return span_of(digits);
}

/* ---- Writing --------------------------------------------------------------------------------- */

char *text_reserve(text_buffer *out, size_t count) {
    if (out->status == GGSD_OK && count > GGSD_MAX_FILE_BYTES - out->size)
        out->status = FAIL(GGSD_ERROR_LIMIT, "the file would pass the limit of %u bytes",
                           GGSD_MAX_FILE_BYTES);
    if (out->status == GGSD_OK && out->size + count >= out->capacity)
        out->status = RESERVE(out->bytes, out->capacity, out->size + count + 1);
    return out->status == GGSD_OK ? out->bytes + out->size : NULL;
}

void text_add_span(text_buffer *out, span text) {
    char *place = text_reserve(out, span_length(text));
    if (place) {
        memcpy(place, text.at, span_length(text));
        out->size += span_length(text);
    }
}

void text_add_whole(text_buffer *out, uint64_t value) {
    char digits[NUMBER_DIGITS];
    text_add_span(out, span_of_whole(value, digits));
}

void text_add_number(text_buffer *out, double value) {
    char digits[NUMBER_DIGITS];
    text_add_span(out, span_of_number(value, digits));
}

void text_add_format(text_buffer *out, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    const size_t length = c_locale_print(NULL, 0, format, arguments);
    char *place = text_reserve(out, length);
    if (place)
        out->size += c_locale_print(place, length + 1, format, again);
    va_end(again);
    va_end(arguments);
}

bool text_add_xml(text_buffer *out, const char *text) {
    static const char *const ESCAPES[] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",  ['>'] = "&gt;",   ['"'] = "&quot;",
        ['\''] = "&#39;", ['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;",
    };
    bool whole = true;
    for (span rest = span_of(text); span_length(rest);) {
        const bool no_character =
            span_skip(&rest, "\xEF\xBF\xBE") || span_skip(&rest, "\xEF\xBF\xBF");
        const unsigned char byte = no_character ? 0 : (unsigned char)*rest.at++;
        if (byte < COUNT_OF(ESCAPES) && ESCAPES[byte]) {
            text_add(out, ESCAPES[byte]);
        } else if (byte >= ' ') {
            text_add_char(out, (char)byte);
        } else {
            text_add(out, "\xEF\xBF\xBD");
            whole = false;
        }
    }
    return whole;
}
