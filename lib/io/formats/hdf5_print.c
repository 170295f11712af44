#include "io/formats/columns.h"
#include "io/formats/hdf5_entries.h"
#include "io/formats/hdf5_graphs.h"
#include "io/formats/walk.h"
#include "io/store_stream.h"

static size_t count_of(const ggsd_graph *graph, unit rows) {
    return rows == NODES ? graph->nodes : rows == EDGES ? graph->edges : 1;
}

/* NULL if the graph lacks this part. */
static const char *text_at(const ggsd_graph *graph, int kind, size_t row) {
    const ggsd_attributes *has = graph->attributes;
    if (kind == CLASSES)
        return has->class_name;
    if (kind == NODE_NAMES)
        return node_name_of(graph, row);
    return label_of(kind == NODE_LABELS ? has->node_labels : has->edge_labels, row);
}

typedef struct {
    store_stream file;
    graph_spool *graphs;
    size_t totals[UNITS];
} printer;

static ggsd_status put_offsets(printer *state, unit rows) {
    uint64_t offset = 0;
    TRY(stream_begin(&state->file, OFFSETS[rows], STORE_U64, vector(state->graphs->count + 1)));
    TRY(stream_add(&state->file, &offset, sizeof offset));
    for (spool_pass each = {.spool = state->graphs}; spool_next(&each);) {
        offset += count_of(each.graph, rows);
        TRY(stream_add(&state->file, &offset, sizeof offset));
    }
    state->totals[rows] = offset;
    return GGSD_OK;
}

static ggsd_status put_edges(printer *state) {
    TRY(stream_begin(&state->file, EDGE_ENDS, STORE_U32,
                     (store_shape){2, {state->totals[EDGES], 2}}));
    for (spool_pass each = {.spool = state->graphs}; spool_next(&each);)
        for (edge_walk edge = {.graph = each.graph}; walk_on(&edge);) {
            const uint32_t ends[] = {edge.from, edge.to};
            TRY(stream_add(&state->file, ends, sizeof ends));
        }
    return GGSD_OK;
}

static ggsd_status put_texts(printer *state, int kind, dictionary *names) {
    const part *entry = &TEXTS[kind];
    if (!(state->graphs->contents & entry->content))
        return GGSD_OK;
    TRY(stream_begin(&state->file, entry->data, STORE_U32, vector(state->totals[entry->rows])));
    for (spool_pass each = {.spool = state->graphs}; spool_next(&each);)
        for (size_t row = 0; row < count_of(each.graph, entry->rows); row++) {
            const char *text = text_at(each.graph, kind, row);
            uint32_t code = NO_CODE;
            if (text)
                TRY(dictionary_add(names, text, strlen(text), &code));
            TRY(stream_add(&state->file, &code, sizeof code));
        }
    return store_put_strings(state->file.store, entry->names, names->names, names->count);
}

static ggsd_status put_numbers(printer *state, const part *entry, number_columns *columns) {
    TRY(columns_find(columns, state->graphs, entry->rows == NODES));
    const size_t width = columns->names.count;
    if (!width)
        return GGSD_OK;
    TRY(stream_begin(&state->file, entry->data, STORE_F64,
                     (store_shape){2, {state->totals[entry->rows], width}}));
    for (spool_pass each = {.spool = state->graphs}; spool_next(&each);) {
        TRY(columns_fill(columns, each.graph));
        TRY(stream_add(&state->file, columns->values, columns->rows * width * sizeof(double)));
    }
    return store_put_strings(state->file.store, entry->names, columns->names.names, width);
}

static ggsd_status put_set(printer *state) {
    TRY(put_offsets(state, NODES));
    TRY(put_offsets(state, EDGES));
    TRY(put_edges(state));
    for (int kind = 0; kind < TEXT_PARTS; kind++) {
        dictionary names = {0};
        const ggsd_status status = put_texts(state, kind, &names);
        dictionary_free(&names);
        TRY(status);
    }
    for (int kind = 0; kind < NUMBER_PARTS; kind++) {
        number_columns columns;
        const ggsd_status status = put_numbers(state, &NUMBERS[kind], &columns);
        columns_clear(&columns);
        TRY(status);
    }
    return spool_status(state->graphs);
}

ggsd_status hdf5_graphs_print(graph_spool *graphs, sink *out) {
    printer state = {.graphs = graphs, .totals[GRAPHS] = graphs->count};
    TRY(stream_open(&state.file, GGSD_FILE_GRAPHS, GRAPHS_VERSION, out));
    return stream_close(&state.file, put_set(&state));
}
