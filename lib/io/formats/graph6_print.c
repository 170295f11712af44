#include "io/formats/graph6.h"

enum { MOST_NODES_IN_ONE_DIGIT = 62, MOST_NODES_IN_THREE_DIGITS = 258047 };

/* Such a line has 22 MB, however few edges there are. */
enum { GRAPH6_MAX_NODES = 1 << 14 };

/* Each graph is printed twice: first with no `bytes`, to learn its size. */
typedef struct {
    char *bytes;
    uint64_t size;
    unsigned digit, bits_in_digit;
} printer;

typedef ggsd_status (*put_fn)(printer *out, const ggsd_graph *graph);

static void put_char(printer *out, char c) {
    if (out->bytes)
        out->bytes[out->size] = c;
    out->size++;
}

static void put_bits(printer *out, uint64_t value, unsigned count) {
    while (count--) {
        out->digit = out->digit << 1 | (unsigned)(value >> count & 1);
        if (++out->bits_in_digit == DIGIT_BITS) {
            put_char(out, (char)(DIGIT_ZERO + out->digit));
            out->digit = out->bits_in_digit = 0;
        }
    }
}

static unsigned bits_to_pad(const printer *out) {
    return (DIGIT_BITS - out->bits_in_digit) % DIGIT_BITS;
}

static void put_node_count(printer *out, size_t nodes) {
    unsigned digits = 1;
    if (nodes > MOST_NODES_IN_ONE_DIGIT) {
        put_char(out, DIGIT_MAX);
        digits = 3;
    }
    if (nodes > MOST_NODES_IN_THREE_DIGITS) {
        put_char(out, DIGIT_MAX);
        digits = 6;
    }
    put_bits(out, nodes, digits * DIGIT_BITS);
}

static ggsd_status put_graph6(printer *out, const ggsd_graph *graph) {
    if (graph->nodes > GRAPH6_MAX_NODES)
        return FAIL(GGSD_ERROR_LIMIT,
                    "a graph has %zu nodes, and the most in graph6 is %d: write sparse6 (.s6)",
                    graph->nodes, GRAPH6_MAX_NODES);
    put_node_count(out, graph->nodes);
    if (!out->bytes) {
        out->size += digits_for_bits(graph6_pairs(graph->nodes));
        return GGSD_OK;
    }
    for (uint32_t node = 1; node < graph->nodes; node++) {
        uint32_t at = graph->start[node];
        for (uint32_t other = 0; other < node; other++) {
            const unsigned joined = at < graph->start[node + 1] && graph->neighbours[at] == other;
            put_bits(out, joined, 1);
            at += joined;
        }
    }
    put_bits(out, 0, bits_to_pad(out));
    return GGSD_OK;
}

static ggsd_status put_sparse6(printer *out, const ggsd_graph *graph) {
    const unsigned width = sparse6_width(graph->nodes);
    put_char(out, ':');
    put_node_count(out, graph->nodes);
    size_t current = 0;
    for (uint32_t node = 1; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node];
             at < graph->start[node + 1] && graph->neighbours[at] < node; at++) {
            if (node > current + 1) {
                put_bits(out, 1, 1);
                put_bits(out, node, width);
            }
            put_bits(out, node == current + 1, 1);
            put_bits(out, graph->neighbours[at], width);
            current = node;
        }
    /* In this one case, padding of all ones would read as a loop on the last node. */
    if (graph->nodes == (size_t)1 << width && current + 2 == graph->nodes &&
        bits_to_pad(out) > width)
        put_bits(out, 0, 1);
    put_bits(out, UINT64_MAX, bits_to_pad(out));
    return GGSD_OK;
}

static ggsd_status print_line(const ggsd_graph *graph, put_fn put_graph, text_buffer *text) {
    printer measured = {0};
    TRY(put_graph(&measured, graph));
    printer out = {.bytes = text_reserve(text, measured.size)};
    TRY(text->status);
    text->size += measured.size;
    TRY(put_graph(&out, graph));
    text_add_char(text, '\n');
    return GGSD_OK;
}

ggsd_status graph6_print(const ggsd_graph *graph, size_t index, text_buffer *out) {
    (void)index;
    return print_line(graph, put_graph6, out);
}

ggsd_status sparse6_print(const ggsd_graph *graph, size_t index, text_buffer *out) {
    (void)index;
    return print_line(graph, put_sparse6, out);
}
