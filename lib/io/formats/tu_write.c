#include "core/memory.h"
#include "io/formats/table.h"
#include "io/formats/tu.h"
#include "io/formats/walk.h"

#include <stdio.h>

typedef struct {
    const ggsd_graph_set *set;
    span prefix;
    bundle_output into;
    text_buffer text;
    dictionary labels;
    bool coded; /* the labels are not all whole numbers, so their codes are written */
} writer;

static ggsd_status put_part(writer *state, const char *part, const char *suffix) {
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "%.*s%s%s.txt", (int)span_length(state->prefix),
                   state->prefix.at, part, suffix);
    return bundle_put(state->into, name, &state->text);
}

static ggsd_status put_names(writer *state, const char *part, const char *const *names,
                             size_t count) {
    for (size_t i = 0; i < count; i++) {
        text_add_format(&state->text, "%zu,", i);
        table_add_cell(&state->text, names[i]);
        text_add_char(&state->text, '\n');
    }
    return put_part(state, part, TU_NAMES);
}

static ggsd_status refuse_mixed(const char *what) {
    return FAIL(GGSD_ERROR_ARGUMENT,
                "a TU data set cannot hold graphs that differ in which %s they have: write GraphML "
                "(.graphml), or drop them",
                what);
}

static ggsd_status put_structure(writer *state) {
    for (size_t i = 0; i < state->set->count; i++) {
        if (!state->set->graphs[i]->nodes)
            return FAIL(
                GGSD_ERROR_ARGUMENT,
                "a TU data set cannot hold a graph with no nodes: write GraphML (.graphml)");
        for (size_t node = 0; node < state->set->graphs[i]->nodes; node++) {
            text_add_whole(&state->text, i + 1);
            text_add_char(&state->text, '\n');
        }
    }
    TRY(put_part(state, TU_GRAPHS, ""));
    for (size_t i = 0, first = 1; i < state->set->count; first += state->set->graphs[i++]->nodes)
        for (edge_walk edge = {.graph = state->set->graphs[i], .both_ways = true};
             walk_on(&edge);) {
            text_add_whole(&state->text, first + edge.from);
            text_add(&state->text, ", ");
            text_add_whole(&state->text, first + edge.to);
            text_add_char(&state->text, '\n');
        }
    return put_part(state, TU_EDGES, "");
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

static ggsd_status gather_labels(writer *state, uint32_t content) {
    dictionary_free(&state->labels);
    state->coded = false;
    for (size_t i = 0, rows = 0; i < state->set->count; i++) {
        const ggsd_labels labels = labels_of(state->set->graphs[i], content, &rows);
        if (rows && !labels.codes)
            return refuse_mixed(content == GGSD_CONTENT_CLASSES ? "classes" : "labels");
        for (size_t j = 0; j < labels.name_count; j++) {
            span name = span_of(labels.names[j]);
            uint32_t code = 0;
            uint64_t number = 0;
            TRY(dictionary_add(&state->labels, name.at, span_length(name), &code));
            span_skip(&name, "-");
            state->coded |= !span_to_whole(name, &number);
        }
    }
    return dictionary_sort(&state->labels, NULL, 0);
}

static ggsd_status put_labels(writer *state, const char *part, uint32_t content) {
    TRY(gather_labels(state, content));
    for (size_t i = 0, rows = 0; i < state->set->count; i++) {
        const ggsd_labels labels = labels_of(state->set->graphs[i], content, &rows);
        for (size_t row = 0; labels.codes && row < rows; row++) {
            const char *name = labels.names[labels.codes[row]];
            if (state->coded)
                text_add_whole(&state->text, dictionary_find(&state->labels, name, strlen(name)));
            else
                text_add(&state->text, name);
            text_add_char(&state->text, '\n');
        }
    }
    TRY(put_part(state, part, ""));
    return state->coded ? put_names(state, part, state->labels.names, state->labels.count)
                        : GGSD_OK;
}

static bool same_names(ggsd_numbers first, ggsd_numbers second) {
    for (size_t i = 0; i < first.count && first.count == second.count; i++)
        if (strcmp(first.names[i], second.names[i]) != 0)
            return false;
    return first.count == second.count;
}

static ggsd_status put_numbers(writer *state, const char *part, bool of_nodes) {
    size_t rows = 0;
    const ggsd_numbers first = numbers_of(state->set->graphs[0], of_nodes, &rows);
    for (size_t i = 0; i < state->set->count; i++) {
        const ggsd_numbers numbers = numbers_of(state->set->graphs[i], of_nodes, &rows);
        if (!same_names(numbers, first))
            return refuse_mixed(of_nodes ? "node features" : "properties");
        for (size_t j = 0; j < rows * numbers.count; j++) {
            text_add_number(&state->text, numbers.values[j]);
            text_add(&state->text, (j + 1) % numbers.count ? ", " : "\n");
        }
    }
    TRY(put_part(state, part, ""));
    for (size_t i = 0; i < first.count; i++) {
        char plain[32];
        (void)snprintf(plain, sizeof plain, TU_COLUMN, i + 1);
        if (strcmp(first.names[i], plain) != 0)
            return put_names(state, part, first.names, first.count);
    }
    return GGSD_OK;
}

static ggsd_status put_parts(writer *state) {
    const uint32_t contents = ggsd_graph_set_contents(state->set);
    TRY(put_structure(state));
    if (contents & GGSD_CONTENT_NODE_LABELS)
        TRY(put_labels(state, TU_NODE_LABELS, GGSD_CONTENT_NODE_LABELS));
    if (contents & GGSD_CONTENT_EDGE_LABELS)
        TRY(put_labels(state, TU_EDGE_LABELS, GGSD_CONTENT_EDGE_LABELS));
    if (contents & GGSD_CONTENT_CLASSES)
        TRY(put_labels(state, TU_CLASSES, GGSD_CONTENT_CLASSES));
    if (contents & GGSD_CONTENT_NODE_FEATURES)
        TRY(put_numbers(state, TU_FEATURES, true));
    return contents & GGSD_CONTENT_PROPERTIES ? put_numbers(state, TU_PROPERTIES, false) : GGSD_OK;
}

ggsd_status tu_write(const ggsd_graph_set *set, span prefix, bundle_output into) {
    writer state = {.set = set, .prefix = prefix, .into = into};
    const ggsd_status status = put_parts(&state);
    dictionary_free(&state.labels);
    free(state.text.bytes);
    return status;
}
