/* McKay's graph6 and sparse6: one graph a line, six bits to a printable character. */
#ifndef GGSD_IO_FORMATS_GRAPH6_H
#define GGSD_IO_FORMATS_GRAPH6_H

#include "io/formats/reader.h"

/* Each line may be in either format. */
ggsd_status graph6_parse(span text, graph_reader *reader);

ggsd_status graph6_print(const ggsd_graph *graph, size_t index, text_buffer *out);
ggsd_status sparse6_print(const ggsd_graph *graph, size_t index, text_buffer *out);

enum { DIGIT_BITS = 6, DIGIT_ZERO = '?', DIGIT_MAX = '~' };

static inline uint64_t graph6_pairs(uint64_t nodes) { return nodes ? nodes * (nodes - 1) / 2 : 0; }

static inline uint64_t digits_for_bits(uint64_t bits) {
    return (bits + DIGIT_BITS - 1) / DIGIT_BITS;
}

/* The bits that hold one node's number. */
static inline unsigned sparse6_width(size_t nodes) {
    unsigned width = 0;
    while ((size_t)1 << width < nodes)
        width++;
    return width;
}

#endif
