/* Pieces of text, and numbers as text. Nothing here depends on the host's locale. */
#ifndef GGSD_IO_FORMATS_TEXT_H
#define GGSD_IO_FORMATS_TEXT_H

#include "core/status.h"

#include <stdbool.h>
#include <string.h>

/* Borrowed bytes, with no NUL after them. */
typedef struct {
    const char *at, *end;
} span;

/* The arguments for "%.*s" in a message, which shows only the start of a long text. */
#define SPAN_SHOWN(text) span_shown_length(text), (text).at

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static inline span span_of(const char *text) { return (span){text, text + strlen(text)}; }
static inline size_t span_length(span text) { return (size_t)(text.end - text.at); }
static inline bool is_blank(char c) { return c == ' ' || c == '\t'; }
static inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
static inline bool is_space(char c) { return is_blank(c) || is_line_end(c); }
static inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }

static inline bool span_equals(span text, span other) {
    return span_length(text) == span_length(other) &&
           memcmp(text.at, other.at, span_length(text)) == 0;
}

static inline bool span_starts(span text, const char *prefix) {
    return span_length(text) >= strlen(prefix) && memcmp(text.at, prefix, strlen(prefix)) == 0;
}

/* Takes `prefix` off the text, if it is there. */
static inline bool span_skip(span *text, const char *prefix) {
    const bool found = span_starts(*text, prefix);
    text->at += found ? strlen(prefix) : 0;
    return found;
}

static inline span span_trim(span text) {
    while (text.at < text.end && is_space(text.at[0]))
        text.at++;
    while (text.at < text.end && is_space(text.end[-1]))
        text.end--;
    return text;
}

/* Takes a line and its ending, which is LF, CRLF or CR, and gives the line. */
static inline span span_take_line(span *text) {
    span line = {text->at, text->at};
    while (line.end < text->end && !is_line_end(*line.end))
        line.end++;
    text->at = line.end;
    span_skip(text, "\r");
    span_skip(text, "\n");
    return line;
}

/* Takes the text up to a `separator` or the end, and that separator. */
span span_take_until(span *text, char separator);

/* Takes `suffix`, which is in lower case, off a text that ends with it in any case. */
bool span_drop_suffix(span *text, const char *suffix);

int span_shown_length(span text);

/* The line, from 1, on which `place` lies. */
size_t span_line_of(span text, const char *place);

/* Letter case is ignored, as are blanks, underscores, hyphens and dots. */
bool span_same_name(span name, span other);

/* Whether the text is the same name as one of `names`, a list such as "source,from". */
bool span_is_one_of(span text, const char *names);

/* Up to 18 decimal digits and nothing else. */
static inline bool span_to_whole(span text, uint64_t *value) {
    uint64_t sum = 0;
    const char *at = text.at;
    for (; at < text.end && is_digit(*at); at++)
        sum = sum * 10 + (uint64_t)(*at - '0');
    *value = sum;
    return at == text.end && at > text.at && span_length(text) <= 18;
}

/* A finite decimal number, with a sign, a fraction and an exponent if it likes. */
bool span_to_number(span text, double *value);

/* Numbers as text within `digits`, with a NUL after it. A double reads back exactly. */
enum { NUMBER_DIGITS = 32 };
span span_of_whole(uint64_t value, char digits[NUMBER_DIGITS]);
span span_of_number(double value, char digits[NUMBER_DIGITS]);

/* Puts the line before a failure's message. */
static inline ggsd_status at_line(ggsd_status status, size_t line) {
    return status == GGSD_OK ? GGSD_OK : FAIL(status, "line %zu: %s", line, ggsd_last_error());
}

/* Refuses what is not UTF-8, and NUL bytes, naming the line. Takes off a byte order mark. */
ggsd_status span_check_text(span *text);

/* A text being written. Start from zeros, and free() `bytes`. After a failure nothing more is
 * added, so `status` needs checking only once, at the end. */
typedef struct {
    char *bytes;
    size_t size, capacity;
    ggsd_status status;
} text_buffer;

/* Makes room for `count` more bytes, and gives where they go, or NULL after a failure. */
char *text_reserve(text_buffer *out, size_t count);

void text_add_span(text_buffer *out, span text);
static inline void text_add(text_buffer *out, const char *text) {
    text_add_span(out, span_of(text));
}
static inline void text_add_char(text_buffer *out, char c) {
    text_add_span(out, (span){&c, &c + 1});
}
void text_add_whole(text_buffer *out, uint64_t value);
void text_add_number(text_buffer *out, double value);

/* As printf, in the C locale. */
void text_add_format(text_buffer *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Escaped for XML or HTML, in an element or an attribute. A character that XML forbids becomes
 * U+FFFD, and then the result is false. */
bool text_add_xml(text_buffer *out, const char *text);

static inline span text_span(const text_buffer *out) {
    return out->bytes ? (span){out->bytes, out->bytes + out->size} : span_of("");
}

#endif
