#include "io/formats/matrix_market.h"

#include "core/memory.h"
#include "io/formats/walk.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    span rest;
    size_t line;
    graph_reader *reader;
    bool dense, general, skew;
    int values; /* in an entry */
    uint64_t nodes, entries;
    edge_list edges;
} parser;

static span take_word(span *line) {
    while (line->at < line->end && is_blank(*line->at))
        line->at++;
    const char *start = line->at;
    while (line->at < line->end && !is_blank(*line->at))
        line->at++;
    return (span){start, line->at};
}

/* Empty at the end of the text. */
static span take_data_line(parser *state) {
    while (span_length(state->rest)) {
        const span line = span_trim(span_take_line(&state->rest));
        state->line++;
        if (span_length(line) && *line.at != '%')
            return line;
    }
    return state->rest;
}

static ggsd_status take_choice(span *line, const char *choices, span *word) {
    *word = take_word(line);
    if (!span_is_one_of(*word, choices))
        return FAIL(GGSD_ERROR_FORMAT, "the banner has '%.*s' where one of %s belongs",
                    SPAN_SHOWN(*word), choices);
    return GGSD_OK;
}

static ggsd_status parse_banner(parser *state) {
    span line, word;
    do {
        line = span_trim(span_take_line(&state->rest));
        state->line++;
    } while (!span_length(line) && span_length(state->rest));
    if (!span_is_one_of(take_word(&line), "%%matrixmarket,%matrixmarket"))
        return FAIL(GGSD_ERROR_FORMAT, "a Matrix Market file starts with %%%%MatrixMarket");
    TRY(take_choice(&line, "matrix", &word));
    TRY(take_choice(&line, "coordinate,array", &word));
    state->dense = span_is_one_of(word, "array");
    TRY(take_choice(&line,
                    state->dense ? "real,double,integer,unsigned-integer,complex"
                                 : "pattern,real,double,integer,unsigned-integer,complex",
                    &word));
    state->values = span_is_one_of(word, "complex") ? 2 : !span_is_one_of(word, "pattern");
    TRY(take_choice(&line, "general,symmetric,skew-symmetric,hermitian", &word));
    state->general = span_is_one_of(word, "general");
    state->skew = span_is_one_of(word, "skew-symmetric");
    return GGSD_OK;
}

static ggsd_status parse_size(parser *state) {
    span line = take_data_line(state);
    uint64_t columns = 0;
    if (!span_to_whole(take_word(&line), &state->nodes) ||
        !span_to_whole(take_word(&line), &columns) ||
        (!state->dense && !span_to_whole(take_word(&line), &state->entries)))
        return FAIL(GGSD_ERROR_FORMAT, "this line should count the rows%s",
                    state->dense ? " and columns" : ", columns and entries");
    if (columns != state->nodes)
        return FAIL(GGSD_ERROR_FORMAT,
                    "the matrix is %" PRIu64 " by %" PRIu64 ", but an adjacency matrix is square",
                    state->nodes, columns);
    TRY(reader_admit(state->reader, state->nodes));
    if (state->dense)
        state->entries = state->general ? columns * columns
                                        : columns * (state->skew ? columns - 1 : columns + 1) / 2;
    return GGSD_OK;
}

/* Fortran writes 1.0D+00. */
static ggsd_status take_value(span *line, double *value) {
    const span word = take_word(line);
    char copy[64];
    const size_t length = span_length(word);
    if (span_to_number(word, value))
        return GGSD_OK;
    for (size_t i = 0; i < MIN(length, sizeof copy); i++)
        copy[i] = (word.at[i] | ' ') == 'd' ? 'e' : word.at[i];
    *value = NAN;
    if (span_is_one_of(word, "nan,inf,+inf,infinity") ||
        (length <= sizeof copy && span_to_number((span){copy, copy + length}, value)))
        return GGSD_OK;
    return length ? FAIL(GGSD_ERROR_FORMAT, "'%.*s' is not a number", SPAN_SHOWN(word))
                  : FAIL(GGSD_ERROR_FORMAT, "the entry lacks its value");
}

static ggsd_status take_index(const parser *state, span *line, uint64_t *index) {
    const span word = take_word(line);
    if (!span_to_whole(word, index) || --*index >= state->nodes)
        return FAIL(GGSD_ERROR_FORMAT, "'%.*s' is not a row or column from 1 to %" PRIu64,
                    SPAN_SHOWN(word), state->nodes);
    return GGSD_OK;
}

/* A coordinate file's entries are all edges, even the zeros: they make its sparsity pattern. */
static ggsd_status parse_entries(parser *state) {
    uint64_t row = state->skew, column = 0;
    for (uint64_t entry = 0; entry < state->entries; entry++) {
        span line = take_data_line(state);
        if (!span_length(line))
            return FAIL(GGSD_ERROR_FORMAT,
                        "the file ends after %" PRIu64 " of its %" PRIu64 " entries", entry,
                        state->entries);
        if (!state->dense) {
            TRY(take_index(state, &line, &row));
            TRY(take_index(state, &line, &column));
        }
        double value[2] = {1, 0};
        for (int i = 0; i < state->values; i++)
            TRY(take_value(&line, &value[i]));
        if (!state->dense || value[0] != 0 || value[1] != 0) {
            TRY(reader_spend_edges(state->reader, 1));
            TRY(edge_list_add(&state->edges, (uint32_t)row, (uint32_t)column));
            state->reader->weighted += value[0] != 1 || value[1] != 0;
        }
        if (state->dense && ++row == state->nodes) {
            column++;
            row = state->general ? 0 : column + state->skew;
        }
    }
    if (span_length(take_data_line(state)))
        return FAIL(GGSD_ERROR_FORMAT,
                    "there are more entries than the %" PRIu64 " that were stated", state->entries);
    return GGSD_OK;
}

static ggsd_status parse_matrix(parser *state) {
    TRY(parse_banner(state));
    TRY(parse_size(state));
    return parse_entries(state);
}

ggsd_status matrix_market_parse(span text, graph_reader *reader) {
    span_skip(&text, BYTE_ORDER_MARK);
    parser state = {.rest = text, .reader = reader};
    ggsd_status status = parse_matrix(&state);
    if (at_line(status, state.line) == GGSD_OK)
        status = reader_add(reader, state.nodes, state.edges.ends, state.edges.count, NULL);
    reader->directed += state.general ? state.edges.count : 0;
    free(state.edges.ends);
    return status;
}

ggsd_status matrix_market_print(const ggsd_graph *graph, size_t index, text_buffer *out) {
    (void)index;
    text_add_format(out, "%%%%MatrixMarket matrix coordinate pattern symmetric\n%zu %zu %zu\n",
                    graph->nodes, graph->nodes, graph->edges);
    for (edge_walk edge = {.graph = graph}; walk_on(&edge);) {
        text_add_whole(out, edge.to + 1);
        text_add_char(out, ' ');
        text_add_whole(out, edge.from + 1);
        text_add_char(out, '\n');
    }
    return GGSD_OK;
}
