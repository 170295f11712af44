/* The colours of the labels on one sheet. */
#ifndef GGSD_PICTURE_LEGEND_H
#define GGSD_PICTURE_LEGEND_H

#include "core/dictionary.h"
#include "io/formats/text.h"

/* Start from zeros, but for `of_edges`. Add all labels, and then finish it. */
typedef struct {
    bool of_edges;
    dictionary names;
    uint32_t *colours; /* 0xRRGGBB, by code */
    uint32_t *order;   /* the codes, with "9" before "10" */
} legend;

ggsd_status legend_add(legend *key, const ggsd_labels *labels);
ggsd_status legend_finish(legend *key);
void legend_clear(legend *key);

/* The colour of a node or an edge, which is a plain one if it has no label. */
uint32_t legend_colour(const legend *key, const ggsd_labels *labels, size_t item);

/* Draws lines of entries from `top` down, and gives where they end. */
size_t legend_draw(const legend *key, size_t left, size_t right, size_t top, text_buffer *out);

/* Text as SVG that fits about `width` pixels: the end of a longer one gives way to an ellipsis.
 * Gives the width that it takes. */
size_t add_fitted_text(text_buffer *out, const char *text, size_t width);

#endif
