#include "core/utf8.h"

#include <stdbool.h>
#include <string.h>

/* 0 if no character starts the text. */
static size_t character_length(const unsigned char *bytes, size_t size) {
    const unsigned first = bytes[0];
    if (first < 0xC2 || first > 0xF4)
        return first && first < 0x80;
    const size_t length = 2 + (first >= 0xE0) + (first >= 0xF0);
    for (size_t i = 1; i < length; i++)
        if (i == size || bytes[i] >> 6 != 2)
            return 0;
    const unsigned start = first << 8 | bytes[1];
    const bool overlong = (first == 0xE0 && start < 0xE0A0) || (first == 0xF0 && start < 0xF090);
    return overlong || (first == 0xED && start >= 0xEDA0) || start >= 0xF490 ? 0 : length;
}

static bool starts_with_ascii_word(const char *text, size_t size) {
    const uint64_t ones = UINT64_MAX / 0xFF;
    uint64_t word = 0;
    if (size >= sizeof word)
        memcpy(&word, text, sizeof word);
    return !((word | (word - ones)) & ones << 7);
}

size_t utf8_prefix(const char *text, size_t size) {
    size_t done = 0;
    for (size_t step = 1; step && done < size; done += step)
        step = starts_with_ascii_word(text + done, size - done)
                   ? sizeof(uint64_t)
                   : character_length((const unsigned char *)text + done, size - done);
    return done;
}

uint32_t utf8_take(const char **text) {
    const uint32_t first = (unsigned char)*(*text)++;
    const int more = (first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0);
    uint32_t point = first & (0x7FU >> more);
    for (int i = 0; i < more; i++)
        point = point << 6 | (*(*text)++ & 0x3F);
    return point;
}

size_t utf8_encode(uint32_t point, char bytes[UTF8_MOST_BYTES]) {
    const size_t more = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    for (size_t i = more; i; i--, point >>= 6)
        bytes[i] = (char)(0x80 | (point & 0x3F));
    bytes[0] = (char)(more ? 0xFF80 >> more | point : point);
    return more + 1;
}
