#include "core/memory.h"
#include "io/formats/graph6.h"

#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

/* An isolated node costs sparse6 nothing and us four bytes, so a file's graphs may together have
 * only GGSD_MAX_NODES nodes and this many more for each byte. */
enum { NODES_PER_BYTE = 16 };

enum { MAX_GRAPHS = 1 << 24 };

typedef struct {
    const char *at, *end;
} span;

/* One line, split into its parts. */
typedef struct {
    bool sparse;
    uint64_t nodes;
    span data;
} record;

typedef struct {
    ggsd_graph_set *set; /* NULL while the lines are only being checked */
    edge_list edges;
    uint64_t graphs, nodes, most_nodes;
} parser;

static size_t length(span text) { return (size_t)(text.end - text.at); }

static bool skip(span *text, const char *prefix) {
    const size_t size = strlen(prefix);
    const bool found = length(*text) >= size && memcmp(text->at, prefix, size) == 0;
    text->at += found ? size : 0;
    return found;
}

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static void trim(span *text) {
    while (length(*text) && is_blank(text->at[0]))
        text->at++;
    while (length(*text) && is_blank(text->end[-1]))
        text->end--;
}

/* Byte order marks and headers may open any line, as they do in files joined by cat. */
static span take_line(span *text) {
    span line = {text->at, text->at};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->at = line.end;
    skip(text, "\r");
    skip(text, "\n");
    skip(&line, "\xEF\xBB\xBF");
    trim(&line);
    if (skip(&line, ">>graph6<<") || skip(&line, ">>sparse6<<"))
        trim(&line);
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
    if (skip(&line, "\xFF\xFE") || skip(&line, "\xFE\xFF"))
        return FAIL(GGSD_ERROR_FORMAT, "the text is UTF-16: save it as ASCII or UTF-8");
    if (skip(&line, "&") || skip(&line, ">>digraph6<<"))
        return FAIL(GGSD_ERROR_FORMAT, "this is digraph6, and graphs must be undirected: "
                                       "convert it with nauty's underlyingg");
    if (skip(&line, ";"))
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
    if (skip(digits, "~"))
        count = skip(digits, "~") ? 6 : 3;
    if (length(*digits) < count)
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
    if (length(line->data) != digits)
        return FAIL(GGSD_ERROR_FORMAT,
                    "graph6 for %" PRIu64 " nodes has %" PRIu64
                    " characters after the node count, but this line has %zu",
                    line->nodes, digits, length(line->data));
    if (bits_at(line->data, pairs, (unsigned)(digits * DIGIT_BITS - pairs)))
        return FAIL(GGSD_ERROR_FORMAT, "the last character has bits set past the last node pair");
    return GGSD_OK;
}

static ggsd_status split_record(span text, record *line) {
    TRY(refuse_relatives(text));
    line->sparse = skip(&text, ":");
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
    const uint64_t bits = length(line->data) * DIGIT_BITS;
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
        else if (other < node)
            TRY(edge_list_add(edges, (uint32_t)other, (uint32_t)node));
    }
    return GGSD_OK;
}

static ggsd_status parse_line(parser *state, span text) {
    record line;
    TRY(split_record(text, &line));
    if (++state->graphs > MAX_GRAPHS)
        return FAIL(GGSD_ERROR_LIMIT, "a file may hold at most %d graphs", MAX_GRAPHS);
    state->nodes += line.nodes;
    if (state->nodes > state->most_nodes)
        return FAIL(GGSD_ERROR_LIMIT,
                    "the graphs so far have %" PRIu64
                    " nodes; the most for a file of this size is %" PRIu64,
                    state->nodes, state->most_nodes);
    if (!state->set)
        return GGSD_OK;
    state->edges.count = 0;
    TRY(line.sparse ? decode_sparse6(&line, &state->edges) : decode_graph6(&line, &state->edges));
    return graph_set_add_edges(state->set, line.nodes, &state->edges);
}

static ggsd_status parse_lines(span text, ggsd_graph_set *set) {
    parser state = {.set = set,
                    .most_nodes = GGSD_MAX_NODES + (uint64_t)NODES_PER_BYTE * length(text)};
    ggsd_status status = GGSD_OK;
    size_t number = 0;
    for (; length(text) && status == GGSD_OK; number++) {
        const span line = take_line(&text);
        if (length(line))
            status = parse_line(&state, line);
    }
    free(state.edges.ends);
    return status == GGSD_OK ? GGSD_OK : FAIL(status, "line %zu: %s", number, ggsd_last_error());
}

ggsd_status graph6_parse(const char *bytes, size_t size, ggsd_graph_set *set) {
    const span text = {bytes, bytes + size};
    /* A dry run refuses what is past a limit before any memory is spent on it. */
    TRY(parse_lines(text, NULL));
    return parse_lines(text, set);
}
