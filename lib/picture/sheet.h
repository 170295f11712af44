/* Graphs in rows and columns, in one panel or two, above a legend. */
#ifndef GGSD_PICTURE_SHEET_H
#define GGSD_PICTURE_SHEET_H

#include "io/formats/text.h"

/* Adds one svg element. */
ggsd_status sheet_draw(const ggsd_graph_set *set, const ggsd_draw_options *options,
                       text_buffer *out);

#endif
