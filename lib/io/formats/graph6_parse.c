#include "core/memory.h"
#include "io/formats/graph6.h"

#include <inttypes.h>

/* One line, split into its parts. */
typedef struct {
    bool sparse;
    uint64_t nodes;
    span data;
} record;

typedef struct {
    graph_reader *reader;
    bool decoding; /* or only checking the lines */
    edge_list edges;
} parser;

/* Byte order marks and headers may open any line, as they do in files joined by cat. */
static span take_line(span *text) {
    span line = span_take_line(text);
    span_skip(&line, BYTE_ORDER_MARK);
    line = span_trim(line);
    if (span_skip(&line, ">>graph6<<") || span_skip(&line, ">>sparse6<<"))
        line = span_trim(line);
    return line;
}

static uint64_t bits_at(span digits, uint64_t position, unsigned count) {
    uint64_t value = 0;
    for (uint64_t bit = position; bit < position + count; bit++) {
        const unsigned digit = (unsigned)(digits.at[bit / DIGIT_BITS] - DIGIT_ZERO);
        value = value << 1 | (digit >> (DIGIT_BITS - 1 - bit % DIGIT_BITS) & 1);
    }
    return value;
}

static ggsd_status refuse_relatives(span line) {
    if (span_skip(&line, "\xFF\xFE") || span_skip(&line, "\xFE\xFF"))
        return FAIL(GGSD_ERROR_FORMAT, "the text is UTF-16: save it as ASCII or UTF-8");
    if (span_skip(&line, "&") || span_skip(&line, ">>digraph6<<"))
        return FAIL(GGSD_ERROR_FORMAT, "this is digraph6, and graphs must be undirected: "
                                       "convert it with nauty's underlyingg");
    if (span_skip(&line, ";"))
        return FAIL(GGSD_ERROR_FORMAT, "this is incremental sparse6, which is not supported: "
                                       "convert it with nauty's copyg -s");
    return GGSD_OK;
}

static ggsd_status check_digits(span digits) {
    for (const char *at = digits.at; at < digits.end; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (byte < ' ' || byte > DIGIT_MAX)
            return FAIL(GGSD_ERROR_FORMAT, "the byte 0x%02X is not part of graph6 or sparse6",
                        byte);
        if (byte < DIGIT_ZERO)
            return FAIL(GGSD_ERROR_FORMAT, "the character '%c' is not part of graph6 or sparse6",
                        byte);
    }
    return GGSD_OK;
}

static ggsd_status take_node_count(span *digits, uint64_t *nodes) {
    unsigned count = 1;
    if (span_skip(digits, "~"))
        count = span_skip(digits, "~") ? 6 : 3;
    if (span_length(*digits) < count)
        return FAIL(GGSD_ERROR_FORMAT, "the line ends inside its node count");
    *nodes = bits_at(*digits, 0, count * DIGIT_BITS);
    digits->at += count;
    if (*nodes > GGSD_MAX_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "the graph has %" PRIu64 " nodes; the most is %u", *nodes,
                    GGSD_MAX_NODES);
    return GGSD_OK;
}

static ggsd_status check_graph6_length(const record *line) {
    const uint64_t pairs = graph6_pairs(line->nodes), digits = digits_for_bits(pairs);
    if (span_length(line->data) != digits)
        return FAIL(GGSD_ERROR_FORMAT,
                    "graph6 for %" PRIu64 " nodes has %" PRIu64
                    " characters after the node count, but this line has %zu",
                    line->nodes, digits, span_length(line->data));
    if (bits_at(line->data, pairs, (unsigned)(digits * DIGIT_BITS - pairs)))
        return FAIL(GGSD_ERROR_FORMAT, "the last character has bits set past the last node pair");
    return GGSD_OK;
}

static ggsd_status split_record(span text, record *line) {
    TRY(refuse_relatives(text));
    line->sparse = span_skip(&text, ":");
    line->data = text;
    TRY(check_digits(text));
    TRY(take_node_count(&line->data, &line->nodes));
    return line->sparse ? GGSD_OK : check_graph6_length(line);
}

static ggsd_status decode_graph6(const record *line, edge_list *edges) {
    uint64_t position = 0;
    for (uint32_t node = 1; node < line->nodes; node++)
        for (uint32_t other = 0; other < node; other++)
            if (bits_at(line->data, position++, 1))
                TRY(edge_list_add(edges, other, node));
    return GGSD_OK;
}

static ggsd_status decode_sparse6(const record *line, edge_list *edges) {
    if (line->nodes == 1) /* only loops can follow, and writers disagree on their width */
        return GGSD_OK;
    const unsigned width = sparse6_width(line->nodes);
    const uint64_t bits = span_length(line->data) * DIGIT_BITS;
    uint64_t node = 0;
    for (uint64_t position = 0; position + 1 + width <= bits; position += 1 + width) {
        const uint64_t other = bits_at(line->data, position + 1, width);
        node += bits_at(line->data, position, 1);
        if (MAX(node, other) >= line->nodes) {
            const bool is_padding = bits - position < DIGIT_BITS;
            return is_padding
                       ? GGSD_OK
                       : FAIL(GGSD_ERROR_FORMAT,
                              "an edge ends at node %" PRIu64 ", but there are %" PRIu64 " nodes",
                              MAX(node, other), line->nodes);
        }
        if (other > node)
            node = other;
        else
            TRY(edge_list_add(edges, (uint32_t)other, (uint32_t)node));
    }
    return GGSD_OK;
}

/* In sparse6, the most that there can be. */
static uint64_t count_edges(const record *line) {
    if (line->sparse)
        return span_length(line->data) * DIGIT_BITS / (1 + sparse6_width(line->nodes));
    static const uint8_t ONES[] = {0, 1, 1, 2, 1, 2, 2, 3};
    uint64_t edges = 0;
    for (const char *at = line->data.at; at < line->data.end; at++)
        edges += ONES[(*at - DIGIT_ZERO) >> 3] + ONES[(*at - DIGIT_ZERO) & 7];
    return edges;
}

static ggsd_status parse_line(parser *state, span text) {
    record line;
    TRY(split_record(text, &line));
    if (!state->decoding) {
        TRY(reader_admit(state->reader, line.nodes));
        return reader_spend_edges(state->reader, count_edges(&line));
    }
    edge_list *edges = &state->edges;
    edges->count = 0;
    TRY(line.sparse ? decode_sparse6(&line, edges) : decode_graph6(&line, edges));
    return reader_add(state->reader, line.nodes, edges->ends, edges->count, NULL);
}

static ggsd_status parse_lines(span text, graph_reader *reader, bool decoding) {
    parser state = {.reader = reader, .decoding = decoding};
    ggsd_status status = GGSD_OK;
    size_t number = 0;
    for (; span_length(text) && status == GGSD_OK; number++) {
        const span line = take_line(&text);
        if (span_length(line))
            status = parse_line(&state, line);
    }
    free(state.edges.ends);
    return at_line(status, number);
}

ggsd_status graph6_parse(span text, graph_reader *reader) {
    /* A dry run refuses what is past a limit before any memory is spent on it. */
    TRY(parse_lines(text, reader, false));
    return parse_lines(text, reader, true);
}
