#include "core/memory.h"
#include "io/formats/edges.h"
#include "io/formats/ids.h"
#include "io/formats/lists.h"

#include <math.h>

typedef struct {
    table *rows;
    graph_reader *reader;
    edge_columns columns;
    id_table ids;
    edge_list edges; /* their ends are keys until their graph is made */
    dictionary label_names, graph_names;
    index_list labels, graphs; /* for each edge, if there is such a column */
    index_list nodes;          /* the keys of one graph */
    size_t zeros_on_diagonal;
    size_t words, first_word_line; /* the ends that are not whole numbers */
    uint32_t first_word;
} parser;

/* ---- Rows ------------------------------------------------------------------------------------ */

static ggsd_status add_code(dictionary *names, index_list *codes, span name) {
    uint32_t code = 0;
    TRY(dictionary_add(names, name.at, span_length(name), &code));
    return index_list_add(codes, code);
}

/* NumPy, pandas and R turn the id 7 into 7.0 or 7e+00. But 7.000 may be seven thousand. */
static bool is_whole_in_disguise(span id, double *value) {
    const char *point = memchr(id.at, '.', span_length(id));
    return (memchr(id.at, '+', span_length(id)) || (point && id.end - point != 4)) &&
           span_to_number(id, value) && *value == floor(*value) && *value < 1e15;
}

static ggsd_status key_of(parser *state, span id, uint32_t *key) {
    char digits[NUMBER_DIGITS];
    uint64_t whole = 0;
    double value = 0;
    if (span_to_whole(id, &whole))
        return ids_key(&state->ids, id, key);
    if (is_digit(*id.at) && is_whole_in_disguise(id, &value))
        return ids_key(&state->ids, span_of_whole((uint64_t)value, digits), key);
    TRY(ids_key(&state->ids, id, key));
    if (!state->words++) {
        state->first_word = *key;
        state->first_word_line = state->rows->row.line;
    }
    return GGSD_OK;
}

static ggsd_status count_weight(parser *state, span cell) {
    double weight = 1;
    if (!span_length(cell) || span_equals(cell, span_of("{}")))
        return GGSD_OK;
    if (span_skip(&cell, "{'weight': ") && cell.at < cell.end && cell.end[-1] == '}')
        cell.end--;
    if (!table_number(state->rows, cell, &weight) && !state->rows->header.count)
        return reader_leave_out(state->reader, "the third column", span_of(""));
    state->reader->weighted += weight != 1;
    return GGSD_OK;
}

/* With no header, only the rows' shape tells an edge list from other tables. */
static ggsd_status check_shape(const table *rows) {
    const size_t count = rows->row.count;
    if (count < 2 || count == rows->width || (count < rows->width && rows->separator != ' '))
        return GGSD_OK;
    return FAIL(GGSD_ERROR_FORMAT,
                "the row has %zu cells, but most have %zu: put quotes around a name that holds the "
                "separator, start a title with #, or add the header source,target",
                count, rows->width);
}

static bool is_no_edge(const parser *state, span source, span target) {
    const table_row *header = &state->rows->header;
    uint64_t id = 0;
    if (header->count) /* of a file that was joined on */
        return span_equals(source, header->cells[state->columns.source]) &&
               span_equals(target, header->cells[state->columns.target]);
    return (span_skip(&source, "#") || span_skip(&source, "%")) && span_to_whole(source, &id);
}

static ggsd_status add_row(parser *state) {
    const table *rows = state->rows;
    const edge_columns *columns = &state->columns;
    const span source = table_cell(rows, columns->source),
               target = table_cell(rows, columns->target);
    if (is_no_edge(state, source, target))
        return reader_leave_out(state->reader,
                                rows->header.count ? "repeats of the header" : "edges in comments",
                                span_of(""));
    if (!rows->header.count)
        TRY(check_shape(rows));
    if (!span_length(source) || !span_length(target))
        return FAIL(GGSD_ERROR_FORMAT, "an edge needs two ends, and this row has no %s",
                    span_length(source) ? "second" : "first");
    const size_t diagonal = state->edges.count + (rows->header.count > 0);
    double entry = 1;
    if (diagonal < rows->row.count && table_number(rows, rows->row.cells[diagonal], &entry))
        state->zeros_on_diagonal += entry == 0;

    uint32_t first = 0, second = 0;
    TRY(key_of(state, source, &first));
    TRY(key_of(state, target, &second));
    if (state->ids.others.count > GGSD_MAX_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "a file may name at most %u nodes", GGSD_MAX_NODES);
    TRY(edge_list_add(&state->edges, first, second));
    if (columns->graph != TABLE_NO_COLUMN && !span_length(table_cell(rows, columns->graph)))
        return FAIL(GGSD_ERROR_FORMAT, "the row does not say which graph the edge is in");
    if (columns->graph != TABLE_NO_COLUMN)
        TRY(add_code(&state->graph_names, &state->graphs, table_cell(rows, columns->graph)));
    if (columns->label != TABLE_NO_COLUMN)
        TRY(add_code(&state->label_names, &state->labels, table_cell(rows, columns->label)));
    if (columns->direction != TABLE_NO_COLUMN)
        state->reader->directed += span_is_one_of(table_cell(rows, columns->direction), "directed");
    return count_weight(state, table_cell(rows, columns->weight));
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

typedef struct {
    uint64_t number;
    uint32_t key;
} numbered_key;

static int compare_numbers(const void *first, const void *second) {
    const uint64_t a = ((const numbered_key *)first)->number,
                   b = ((const numbered_key *)second)->number;
    return (a > b) - (a < b);
}

/* Nodes whose ids are all numbers go in ascending order. */
static ggsd_status sort_numbered_nodes(const id_table *ids, index_list *nodes) {
    uint32_t largest = 0;
    for (size_t i = 0; i < nodes->count; i++)
        largest = MAX(largest, nodes->items[i]);
    if (largest < ids->direct && largest / 64 < nodes->count) { /* a scan beats a sort */
        for (uint32_t key = 0, count = 0; key <= largest; key++)
            if (ids->places[key])
                nodes->items[count++] = key;
        return GGSD_OK;
    }
    numbered_key *sorted = NEW(numbered_key, nodes->count);
    if (!sorted)
        return FAIL_MEMORY();
    bool numbers = true;
    for (size_t i = 0; i < nodes->count && numbers; i++) {
        const uint32_t key = nodes->items[i];
        sorted[i] = (numbered_key){key, key};
        if (key >= ids->direct)
            numbers =
                span_to_whole(span_of(ids->others.names[key - ids->direct]), &sorted[i].number);
    }
    if (numbers)
        qsort(sorted, nodes->count, sizeof *sorted, compare_numbers);
    for (size_t i = 0; i < nodes->count && numbers; i++)
        nodes->items[i] = sorted[i].key;
    free(sorted);
    return GGSD_OK;
}

/* Turns the keys in `ends` into nodes, and lists the nodes' keys. */
static ggsd_status number_nodes(parser *state, uint32_t *ends, size_t edges) {
    uint32_t *places = state->ids.places;
    index_list *nodes = &state->nodes;
    nodes->count = 0;
    for (size_t i = 0; i < 2 * edges; i++)
        if (!places[ends[i]]) {
            places[ends[i]] = 1;
            TRY(index_list_add(nodes, ends[i]));
        }
    TRY(reader_admit(state->reader, nodes->count));
    TRY(sort_numbered_nodes(&state->ids, nodes));
    for (uint32_t node = 0; node < nodes->count; node++)
        places[nodes->items[node]] = node;
    for (size_t i = 0; i < 2 * edges; i++)
        ends[i] = places[ends[i]];
    for (size_t node = 0; node < nodes->count; node++)
        places[nodes->items[node]] = 0;
    return GGSD_OK;
}

static ggsd_status add_graph(parser *state, uint32_t *ends, const uint32_t *labels, size_t edges) {
    ggsd_attributes attributes = GRAPH_NO_ATTRIBUTES;
    TRY(number_nodes(state, ends, edges));
    TRY(ids_names(&state->ids, state->nodes.items, state->nodes.count, &attributes.node_names));
    if (ids_only_count(attributes.node_names, state->nodes.count))
        attributes.node_names = NULL;
    const dictionary *names = &state->label_names;
    for (size_t edge = 0; labels && edge < edges && !attributes.edge_labels.codes; edge++)
        if (*names->names[labels[edge]])
            attributes.edge_labels = (ggsd_labels){labels, names->names, names->count};
    return reader_add(state->reader, state->nodes.count, ends, edges, &attributes);
}

static ggsd_status add_grouped_graphs(parser *state, const uint32_t *labels) {
    edge_groups groups;
    ggsd_status status = edge_groups_new(&state->edges, labels, state->graphs.items,
                                         state->graph_names.count, &groups);
    for (size_t i = 0; i < state->graph_names.count && status == GGSD_OK; i++)
        status = add_graph(state, groups.ends + 2 * (size_t)groups.start[i],
                           labels ? groups.labels + groups.start[i] : NULL,
                           groups.start[i + 1] - groups.start[i]);
    free(groups.start);
    return status;
}

/* A header that nothing gave away ends up as an edge that touches no other. */
static bool starts_with_lone_edge(const parser *state) {
    const uint32_t *ends = state->edges.ends;
    for (size_t i = 2; i < 2 * state->edges.count; i++)
        if (ends[i] == ends[0] || ends[i] == ends[1])
            return false;
    return !state->rows->header.count && state->edges.count > 1 && ends[0] == state->first_word;
}

static void doubt_words(const parser *state) {
    if (!state->words)
        return;
    const span word = span_of(state->ids.others.names[state->first_word - state->ids.direct]);
    if (starts_with_lone_edge(state))
        reader_notice(state->reader,
                      "took line %zu as an edge from '%.*s': if it is a header, name the columns "
                      "source and target",
                      state->first_word_line, SPAN_SHOWN(word));
    else if (2 * state->words < state->edges.count)
        reader_notice(state->reader,
                      "took '%.*s' on line %zu as a node, though most ids are numbers",
                      SPAN_SHOWN(word), state->first_word_line);
}

/* With no header, "#tag,other" at the top is as likely an edge. */
static void doubt_comments(const parser *state, span text) {
    const char separator = state->rows->separator;
    for (size_t number = 1; separator != ' ' && span_skip(&text, "#"); number++) {
        const span line = span_take_line(&text);
        if (span_length(line) && is_letter(*line.at) &&
            memchr(line.at, separator, span_length(line))) {
            reader_notice(
                state->reader,
                "took line %zu as a comment: if it is an edge, add the header source%ctarget",
                number, separator);
            return;
        }
    }
}

static ggsd_status add_graphs(parser *state) {
    const size_t edges = state->edges.count;
    const table *rows = state->rows;
    if (edges > 3 && state->zeros_on_diagonal == edges && rows->width >= edges)
        return FAIL(GGSD_ERROR_FORMAT,
                    "this is an adjacency matrix, and an edge list has a row for "
                    "each edge: save it as one, or as Matrix Market");
    doubt_words(state);
    const uint32_t *labels = state->labels.items;
    if (labels && !state->columns.label_is_certain &&
        too_varied_for_labels(state->label_names.count, edges)) {
        labels = NULL;
        TRY(reader_leave_out(state->reader, "column", rows->header.cells[state->columns.label]));
    }
    TRY(ids_prepare_places(&state->ids));
    return state->graphs.count ? add_grouped_graphs(state, labels)
                               : add_graph(state, state->edges.ends, labels, edges);
}

static ggsd_status parse_rows(parser *state) {
    table *rows = state->rows;
    const span text = rows->next.rest;
    if (span_starts(text, "% bip"))
        return FAIL(GGSD_ERROR_FORMAT,
                    "line 1: this bipartite graph numbers both of its sides from "
                    "1: give the second side ids of its own");
    TRY(edges_find_columns(rows, state->reader, &state->columns));
    if (!rows->header.count)
        doubt_comments(state, text);
    for (;;) {
        TRY(table_next(rows));
        if (!rows->row.count)
            break;
        TRY(at_line(add_row(state), rows->row.line));
    }
    if (span_starts(text, "# Directed") || span_starts(text, "% asym")) /* SNAP and KONECT */
        state->reader->directed += state->edges.count;
    if (state->edges.count)
        return add_graphs(state);
    if (rows->next.rows && !rows->header.count)
        return FAIL(GGSD_ERROR_FORMAT,
                    "no row has an edge's two ends, parted by a comma, semicolon, tab or blank");
    return GGSD_OK;
}

ggsd_status edges_parse(table *rows, graph_reader *reader) {
    parser state = {.rows = rows, .reader = reader, .ids = ids_start(span_length(rows->next.rest))};
    const ggsd_status status = parse_rows(&state);
    ids_free(&state.ids);
    dictionary_free(&state.label_names);
    dictionary_free(&state.graph_names);
    free(state.edges.ends);
    free(state.labels.items);
    free(state.graphs.items);
    free(state.nodes.items);
    return status;
}
