/* Graphviz's DOT, for drawing. It is only written. */
#ifndef GGSD_IO_FORMATS_DOT_H
#define GGSD_IO_FORMATS_DOT_H

#include "graph/graph.h"
#include "io/formats/text.h"

ggsd_status dot_print(const ggsd_graph *graph, size_t index, text_buffer *out);

#endif
