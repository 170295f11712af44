#include "core/memory.h"
#include "io/formats/table.h"
#include "io/formats/tu.h"
#include "io/formats/walk.h"

#include <stdio.h>

typedef struct {
    graph_spool *graphs;
    span prefix;
    bundle_output into;
    sink out;
    uint32_t content; /* the ggsd_content bit of the part at hand */
    dictionary names; /* of its labels or columns */
    bool coded;       /* the part cannot show those names itself, so another lists them */
} writer;

#define EACH_GRAPH(state)                                                                          \
    { .spool = (state)->graphs, .out = &(state)->out }

static ggsd_status put_part(writer *state, const char *part, const char *suffix,
                            ggsd_status (*print)(writer *state, text_buffer *out)) {
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%.*s%s%s.txt", (int)span_length(state->prefix),
                   state->prefix.at, part, suffix);
    TRY(bundle_begin(state->into, name, &state->out));
    TRY(bundle_end(state->into, &state->out, print(state, &state->out.text)));
    return spool_status(state->graphs);
}

static ggsd_status print_names(writer *state, text_buffer *out) {
    for (size_t i = 0; i < state->names.count; i++) {
        text_add_format(out, "%zu,", i);
        table_add_cell(out, state->names.names[i]);
        text_add_char(out, '\n');
    }
    return GGSD_OK;
}

static ggsd_status refuse_mixed(const char *what) {
    return FAIL(GGSD_ERROR_ARGUMENT,
                "a TU data set cannot hold graphs that differ in which %s they have: write GraphML "
                "(.graphml), or drop them",
                what);
}

static ggsd_status print_nodes(writer *state, text_buffer *out) {
    for (spool_pass each = EACH_GRAPH (state); spool_next(&each);) {
        if (!each.graph->nodes)
            return FAIL(
                GGSD_ERROR_ARGUMENT,
                "a TU data set cannot hold a graph with no nodes: write GraphML (.graphml)");
        for (size_t node = 0; node < each.graph->nodes; node++) {
            text_add_whole(out, each.index + 1);
            text_add_char(out, '\n');
        }
    }
    return GGSD_OK;
}

static ggsd_status print_edges(writer *state, text_buffer *out) {
    size_t first = 1;
    for (spool_pass each = EACH_GRAPH (state); spool_next(&each); first += each.graph->nodes)
        for (edge_walk edge = {.graph = each.graph, .both_ways = true}; walk_on(&edge);) {
            text_add_whole(out, first + edge.from);
            text_add(out, ", ");
            text_add_whole(out, first + edge.to);
            text_add_char(out, '\n');
        }
    return GGSD_OK;
}

/* A code for each of the graph's `rows` in the part. */
static ggsd_labels labels_of(const ggsd_graph *graph, uint32_t content, size_t *rows) {
    static const uint32_t FIRST = 0;
    const ggsd_attributes *has = graph->attributes;
    *rows = content == GGSD_CONTENT_NODE_LABELS ? graph->nodes : 2 * graph->edges;
    if (content == GGSD_CONTENT_NODE_LABELS)
        return has->node_labels;
    if (content == GGSD_CONTENT_EDGE_LABELS)
        return (ggsd_labels){graph->neighbour_labels, has->edge_labels.names,
                             has->edge_labels.name_count};
    *rows = 1;
    return has->class_name ? (ggsd_labels){&FIRST, &has->class_name, 1} : (ggsd_labels){0};
}

static ggsd_status gather_labels(writer *state) {
    state->coded = false;
    for (spool_pass each = {.spool = state->graphs}; spool_next(&each);) {
        size_t rows = 0;
        const ggsd_labels labels = labels_of(each.graph, state->content, &rows);
        if (rows && !labels.codes)
            return refuse_mixed(state->content == GGSD_CONTENT_CLASSES ? "classes" : "labels");
        for (size_t j = 0; j < labels.name_count; j++) {
            span name = span_of(labels.names[j]);
            uint32_t code = 0;
            uint64_t number = 0;
            TRY(dictionary_add(&state->names, name.at, span_length(name), &code));
            span_skip(&name, "-");
            state->coded |= !span_to_whole(name, &number);
        }
    }
    return dictionary_sort(&state->names, NULL, 0);
}

static ggsd_status print_labels(writer *state, text_buffer *out) {
    TRY(gather_labels(state));
    for (spool_pass each = EACH_GRAPH (state); spool_next(&each);) {
        size_t rows = 0;
        const ggsd_labels labels = labels_of(each.graph, state->content, &rows);
        for (size_t row = 0; labels.codes && row < rows; row++) {
            const char *name = labels.names[labels.codes[row]];
            if (state->coded)
                text_add_whole(out, dictionary_find(&state->names, name, strlen(name)));
            else
                text_add(out, name);
            text_add_char(out, '\n');
        }
    }
    return GGSD_OK;
}

static ggsd_status take_columns(writer *state, ggsd_numbers numbers) {
    state->coded = false;
    for (size_t i = 0; i < numbers.count; i++) {
        char plain[32];
        uint32_t code = 0;
        TRY(dictionary_add(&state->names, numbers.names[i], strlen(numbers.names[i]), &code));
        (void)snprintf(plain, sizeof plain, TU_COLUMN, i + 1);
        state->coded |= strcmp(numbers.names[i], plain) != 0;
    }
    return GGSD_OK;
}

static bool same_names(ggsd_numbers numbers, const dictionary *columns) {
    for (size_t i = 0; i < numbers.count && numbers.count == columns->count; i++)
        if (strcmp(numbers.names[i], columns->names[i]) != 0)
            return false;
    return numbers.count == columns->count;
}

static ggsd_status print_numbers(writer *state, text_buffer *out) {
    const bool of_nodes = state->content == GGSD_CONTENT_NODE_FEATURES;
    for (spool_pass each = EACH_GRAPH (state); spool_next(&each);) {
        size_t rows = 0;
        const ggsd_numbers numbers = numbers_of(each.graph, of_nodes, &rows);
        if (!each.index)
            TRY(take_columns(state, numbers));
        if (!same_names(numbers, &state->names))
            return refuse_mixed(of_nodes ? "node features" : "properties");
        for (size_t j = 0; j < rows * numbers.count; j++) {
            text_add_number(out, numbers.values[j]);
            text_add(out, (j + 1) % numbers.count ? ", " : "\n");
        }
    }
    return GGSD_OK;
}

static ggsd_status put_parts(writer *state) {
    static const struct {
        const char *name;
        uint32_t content;
        ggsd_status (*print)(writer *state, text_buffer *out);
    } ATTRIBUTES[] = {{TU_NODE_LABELS, GGSD_CONTENT_NODE_LABELS, print_labels},
                      {TU_EDGE_LABELS, GGSD_CONTENT_EDGE_LABELS, print_labels},
                      {TU_CLASSES, GGSD_CONTENT_CLASSES, print_labels},
                      {TU_FEATURES, GGSD_CONTENT_NODE_FEATURES, print_numbers},
                      {TU_PROPERTIES, GGSD_CONTENT_PROPERTIES, print_numbers}};
    TRY(put_part(state, TU_GRAPHS, "", print_nodes));
    TRY(put_part(state, TU_EDGES, "", print_edges));
    for (size_t i = 0; i < COUNT_OF(ATTRIBUTES); i++) {
        if (!(state->content = state->graphs->contents & ATTRIBUTES[i].content))
            continue;
        dictionary_free(&state->names);
        TRY(put_part(state, ATTRIBUTES[i].name, "", ATTRIBUTES[i].print));
        if (state->coded)
            TRY(put_part(state, ATTRIBUTES[i].name, TU_NAMES, print_names));
    }
    return GGSD_OK;
}

ggsd_status tu_write(graph_spool *graphs, span prefix, bundle_output into) {
    writer state = {.graphs = graphs, .prefix = prefix, .into = into};
    const ggsd_status status = put_parts(&state);
    dictionary_free(&state.names);
    return status;
}
