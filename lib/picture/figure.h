/* One graph as SVG. */
#ifndef GGSD_PICTURE_FIGURE_H
#define GGSD_PICTURE_FIGURE_H

#include "picture/legend.h"

typedef struct {
    legend nodes, edges;
    size_t side; /* in pixels */
} figure_style;

/* Fills the square with this corner. */
ggsd_status figure_draw(const ggsd_graph *graph, const figure_style *style, size_t left, size_t top,
                        text_buffer *out);

#endif
