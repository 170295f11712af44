#include "picture/legend.h"

#include "core/memory.h"

#include <math.h>
#include <stdio.h>

enum { LETTER_WIDTH = 7, LINE_HEIGHT = 20, HEADING_WIDTH = 48, MARK_WIDTH = 22, SPACING = 16 };
enum { MOST_ENTRIES = 60, WIDEST_ENTRY = 240, WIDEST_TEXT = 2000 };
enum { PLAIN_NODE = 0x2B5F9E, PLAIN_EDGE = 0x9AA3AD };

/* Atoms and bonds get the colours that chemists know, and other labels those that are left. */
static const struct {
    uint32_t colour;
    const char *atom, *bond;
} PALETTE[] = {
    {0x2F6FCB, "N", "triple"}, {0xEE8A1D, "P", ""}, {0x2E9E57, "Cl", ""},
    {0xD63A3A, "O", "double"}, {0x8B5CC7, "I", ""}, {0x1CA9B5, "F", ""},
    {0x8C5A3C, "Br", ""},      {0xE26FB4, "B", ""}, {0xBBA614, "S", ""},
    {0x555D66, "C", "single"},
};

ggsd_status legend_add(legend *key, const ggsd_labels *labels) {
    uint32_t code = 0;
    for (size_t i = 0; labels->codes && i < labels->name_count; i++)
        TRY(dictionary_add(&key->names, labels->names[i], strlen(labels->names[i]), &code));
    return GGSD_OK;
}

/* Hues a golden angle apart, by turns lighter and darker. */
static uint32_t spare_colour(size_t index) {
    uint32_t colour = 0;
    for (int channel = 0; channel < 3; channel++) {
        const double wave = cos(2.39996 * (double)index + 2 * M_PI / 3 * channel + 0.5);
        colour = colour << 8 | (uint32_t)((index % 2 ? 85 : 175) + 70 * wave);
    }
    return colour;
}

static int by_name(const void *first, const void *second, void *names) {
    const char *const *name = ((const dictionary *)names)->names;
    return strverscmp(name[*(const uint32_t *)first], name[*(const uint32_t *)second]);
}

ggsd_status legend_finish(legend *key) {
    key->colours = NEW(uint32_t, key->names.count);
    key->order = NEW(uint32_t, key->names.count);
    if (!key->colours || !key->order)
        return FAIL_MEMORY();
    for (uint32_t code = 0; code < key->names.count; code++)
        key->order[code] = code;
    qsort_r(key->order, key->names.count, sizeof *key->order, by_name, &key->names);
    bool taken[COUNT_OF(PALETTE)] = {false};
    for (size_t i = 0; i < COUNT_OF(PALETTE); i++) {
        const char *name = key->of_edges ? PALETTE[i].bond : PALETTE[i].atom;
        const uint32_t code = dictionary_find(&key->names, name, strlen(name));
        if ((taken[i] = *name && code != DICTIONARY_ABSENT))
            key->colours[code] = PALETTE[i].colour;
    }
    size_t next = 0;
    for (size_t i = 0; i < key->names.count; i++) {
        const uint32_t code = key->order[i];
        if (key->colours[code])
            continue;
        while (next < COUNT_OF(PALETTE) && taken[next])
            next++;
        key->colours[code] = next < COUNT_OF(PALETTE) ? PALETTE[next].colour : spare_colour(next);
        next++;
    }
    return GGSD_OK;
}

void legend_clear(legend *key) {
    dictionary_free(&key->names);
    free(key->colours);
    free(key->order);
}

uint32_t legend_colour(const legend *key, const ggsd_labels *labels, size_t item) {
    if (!labels->codes)
        return key->of_edges || key->names.count ? PLAIN_EDGE : PLAIN_NODE;
    const char *name = labels->names[labels->codes[item]];
    return key->colours[dictionary_find(&key->names, name, strlen(name))];
}

/* The bytes of `text` that fit `*width`, which becomes the width that they take. Characters of
 * three or more bytes are mostly East Asian, and so twice as wide. */
static size_t fit(const char *text, size_t *width) {
    size_t length = 0, used = 0;
    for (; text[length]; length++) {
        const unsigned char byte = (unsigned char)text[length];
        const size_t step = (size_t)LETTER_WIDTH * (((byte & 0xC0) != 0x80) + (byte >= 0xE0));
        if (used + step > *width)
            break;
        used += step;
    }
    *width = used;
    return length;
}

size_t add_fitted_text(text_buffer *out, const char *text, size_t width) {
    char start[4 * WIDEST_TEXT / LETTER_WIDTH + 1];
    width = MIN(width, WIDEST_TEXT);
    const size_t length = fit(text, &width);
    (void)snprintf(start, sizeof start, "%.*s", (int)length, text);
    text_add_xml(out, start);
    if (text[length])
        text_add(out, "…");
    return width;
}

size_t legend_draw(const legend *key, size_t left, size_t right, size_t top, text_buffer *out) {
    if (!key->names.count)
        return top;
    size_t x = left + HEADING_WIDTH, y = top + LINE_HEIGHT / 2;
    const size_t widest = MIN(WIDEST_ENTRY, right - x - MARK_WIDTH);
    text_add_format(out, "<text x='%zu' y='%zu'>%s</text>\n", left, y + 4,
                    key->of_edges ? "edges" : "nodes");
    for (size_t i = 0; i < MIN(key->names.count, MOST_ENTRIES); i++) {
        const uint32_t code = key->order[i];
        size_t width = widest;
        fit(key->names.names[code], &width);
        if (x + MARK_WIDTH + width > right) {
            x = left + HEADING_WIDTH;
            y += LINE_HEIGHT;
        }
        if (key->of_edges)
            text_add_format(out, "<rect x='%zu' y='%zu' width='16' height='3'", x, y - 1);
        else
            text_add_format(out, "<circle cx='%zu' cy='%zu' r='6'", x + 10, y);
        text_add_format(out, " fill='#%06x'/><text x='%zu' y='%zu'>", key->colours[code],
                        x + MARK_WIDTH, y + 4);
        x += MARK_WIDTH + add_fitted_text(out, key->names.names[code], widest) + SPACING;
        text_add(out, "</text>\n");
    }
    if (key->names.count > MOST_ENTRIES)
        text_add_format(out, "<text x='%zu' y='%zu'>and %zu more</text>\n", left + HEADING_WIDTH,
                        (y += LINE_HEIGHT) + 4, key->names.count - MOST_ENTRIES);
    return y + LINE_HEIGHT / 2;
}
