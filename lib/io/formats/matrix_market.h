/* NIST's Matrix Market format: a square matrix is one graph's adjacency matrix. */
#ifndef GGSD_IO_FORMATS_MATRIX_MARKET_H
#define GGSD_IO_FORMATS_MATRIX_MARKET_H

#include "io/formats/reader.h"

ggsd_status matrix_market_parse(span text, graph_reader *reader);
ggsd_status matrix_market_print(const ggsd_graph *graph, size_t index, text_buffer *out);

#endif
