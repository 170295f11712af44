#include "io/formats/hdf5_graphs.h"

#include "core/memory.h"
#include "io/formats/columns.h"
#include "io/store.h"

#include <math.h>

enum { GRAPHS_VERSION = 1 };

static const uint32_t NO_CODE = UINT32_MAX;

/* What an entry has a row for. */
typedef enum { NODES, EDGES, GRAPHS, UNITS } unit;

static const char EDGE_ENDS[] = "edges", *const OFFSETS[] = {"node_offsets", "edge_offsets"};

typedef struct {
    const char *data, *names;
    unit rows;
} part;

enum { NODE_LABELS, EDGE_LABELS, NODE_NAMES, CLASSES, TEXT_PARTS };
static const part TEXTS[TEXT_PARTS] = {{"node_labels/codes", "node_labels/names", NODES},
                                       {"edge_labels/codes", "edge_labels/names", EDGES},
                                       {"node_names/codes", "node_names/names", NODES},
                                       {"classes/codes", "classes/names", GRAPHS}};

enum { NODE_FEATURES, PROPERTIES, NUMBER_PARTS };
static const part NUMBERS[NUMBER_PARTS] = {{"node_features/values", "node_features/names", NODES},
                                           {"properties/values", "properties/names", GRAPHS}};

static store_shape vector(size_t size) { return (store_shape){1, {size, 0}}; }

/* ---- Writing --------------------------------------------------------------------------------- */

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

static ggsd_status put_coded(store *file, const ggsd_graph_set *set, int kind, dictionary *names,
                             uint32_t *codes) {
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        for (size_t row = 0; row < count_of(set->graphs[i], TEXTS[kind].rows); row++, count++) {
            const char *text = text_at(set->graphs[i], kind, row);
            codes[count] = NO_CODE;
            if (text)
                TRY(dictionary_add(names, text, strlen(text), &codes[count]));
        }
    if (!names->count)
        return GGSD_OK;
    TRY(store_put(file, TEXTS[kind].data, STORE_U32, vector(count), codes, 0));
    return store_put_strings(file, TEXTS[kind].names, names->names, names->count);
}

static ggsd_status put_texts(store *file, const ggsd_graph_set *set, int kind, size_t rows) {
    dictionary names = {0};
    uint32_t *codes = NEW(uint32_t, rows);
    const ggsd_status status = codes ? put_coded(file, set, kind, &names, codes) : FAIL_MEMORY();
    dictionary_free(&names);
    free(codes);
    return status;
}

static ggsd_status put_numbers(store *file, const ggsd_graph_set *set, const part *entry) {
    number_columns columns;
    ggsd_status status = columns_gather(&columns, set, entry->rows == NODES);
    const size_t width = columns.names.count;
    if (status == GGSD_OK && width)
        status = store_put(file, entry->data, STORE_F64, (store_shape){2, {columns.rows, width}},
                           columns.values, width);
    if (status == GGSD_OK && width)
        status = store_put_strings(file, entry->names, columns.names.names, width);
    columns_clear(&columns);
    return status;
}

static ggsd_status put_edges(store *file, const ggsd_graph_set *set, size_t edges) {
    uint32_t *ends = NEW(uint32_t, 2 * edges);
    ggsd_status status = ends ? GGSD_OK : FAIL_MEMORY();
    for (size_t i = 0, at = 0; i < set->count && status == GGSD_OK; at += set->graphs[i++]->edges)
        status = ggsd_graph_edges(set->graphs[i], ends + 2 * at, edges - at);
    if (status == GGSD_OK)
        status = store_put(file, EDGE_ENDS, STORE_U32, (store_shape){2, {edges, 2}}, ends, 2);
    free(ends);
    return status;
}

/* `offsets` has room for one more than the graphs, and starts with 0. */
static ggsd_status put_set(store *file, const ggsd_graph_set *set, uint64_t *offsets) {
    size_t totals[UNITS] = {[GRAPHS] = set->count};
    for (unit rows = NODES; rows <= EDGES; rows++) {
        for (size_t i = 0; i < set->count; i++)
            offsets[i + 1] = offsets[i] + count_of(set->graphs[i], rows);
        totals[rows] = offsets[set->count];
        TRY(store_put(file, OFFSETS[rows], STORE_U64, vector(set->count + 1), offsets, 0));
    }
    TRY(put_edges(file, set, totals[EDGES]));
    for (int kind = 0; kind < TEXT_PARTS; kind++)
        TRY(put_texts(file, set, kind, totals[TEXTS[kind].rows]));
    for (int kind = 0; kind < NUMBER_PARTS; kind++)
        TRY(put_numbers(file, set, &NUMBERS[kind]));
    return GGSD_OK;
}

ggsd_status hdf5_graphs_print(const ggsd_graph_set *set, text_buffer *out) {
    store *file = NULL;
    TRY(store_new(GGSD_FILE_GRAPHS, GRAPHS_VERSION, &file));
    uint64_t *offsets = NEW(uint64_t, set->count + 1);
    char *bytes = NULL;
    size_t size = 0;
    ggsd_status status = offsets ? put_set(file, set, offsets) : FAIL_MEMORY();
    if (status == GGSD_OK)
        status = store_print(file, &bytes, &size);
    store_free(file);
    if (status == GGSD_OK)
        text_add_span(out, (span){bytes, bytes + size});
    free(bytes);
    free(offsets);
    return status;
}

/* ---- Reading --------------------------------------------------------------------------------- */

/* A part of the file, which has no `data` if it is absent, and room for one graph's share. */
typedef struct {
    void *data;
    const char **names, **own_names;
    size_t name_count, own_name_capacity, own_value_capacity;
    size_t *lengths; /* of the names */
    double *own_values;
} loaded_part;

typedef struct {
    store *file;
    size_t totals[UNITS];
    uint64_t *offsets[2];
    uint32_t *ends;
    loaded_part texts[TEXT_PARTS], numbers[NUMBER_PARTS];
} loaded_set;

/* The rows of one graph, and the bytes of text and numbers that it will hold. */
typedef struct {
    size_t first[UNITS], count[UNITS];
    uint64_t bytes;
} share;

/* The shape is checked first, as only that of an entry is known to fit in the file. */
static ggsd_status load_entry(store *file, const char *name, store_type type, store_shape shape,
                              void *array_address) {
    store_shape found;
    TRY(store_shape_of(file, name, &found));
    const size_t count = found.size[0] * (found.rank == 2 ? found.size[1] : 1);
    size_t capacity = 0;
    TRY(memory_reserve(array_address, &capacity, count,
                       type == STORE_U32 ? sizeof(uint32_t) : sizeof(uint64_t)));
    void *array = NULL;
    memcpy((void *)&array, array_address, sizeof array);
    return store_get(file, name, type, shape, array, shape.size[1]);
}

static ggsd_status load_offsets(loaded_set *set, unit rows) {
    const size_t graphs = set->totals[GRAPHS];
    TRY(load_entry(set->file, OFFSETS[rows], STORE_U64, vector(graphs + 1),
                   (void *)&set->offsets[rows]));
    const uint64_t *offsets = set->offsets[rows];
    bool ascend = offsets[0] == 0 && offsets[graphs] <= SIZE_MAX / 2;
    for (size_t i = 0; ascend && i < graphs; i++)
        ascend = offsets[i] <= offsets[i + 1];
    set->totals[rows] = offsets[graphs];
    return ascend ? GGSD_OK
                  : FAIL(GGSD_ERROR_FORMAT, "the entry %s does not ascend from 0", OFFSETS[rows]);
}

static ggsd_status load_part(loaded_set *set, const part *entry, store_type type,
                             loaded_part *loaded) {
    if (!store_has(set->file, entry->data) && !store_has(set->file, entry->names))
        return GGSD_OK;
    TRY(store_get_strings(set->file, entry->names, &loaded->names, &loaded->name_count));
    if (!(loaded->lengths = NEW(size_t, loaded->name_count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < loaded->name_count; i++)
        loaded->lengths[i] = strlen(loaded->names[i]);
    const size_t rows = set->totals[entry->rows];
    return load_entry(set->file, entry->data, type,
                      type == STORE_U32 ? vector(rows)
                                        : (store_shape){2, {rows, loaded->name_count}},
                      (void *)&loaded->data);
}

static ggsd_status load_set(loaded_set *set) {
    store_shape shape;
    TRY(store_shape_of(set->file, OFFSETS[NODES], &shape));
    set->totals[GRAPHS] = MAX(shape.size[0], 1) - 1;
    TRY(load_offsets(set, NODES));
    TRY(load_offsets(set, EDGES));
    TRY(load_entry(set->file, EDGE_ENDS, STORE_U32, (store_shape){2, {set->totals[EDGES], 2}},
                   (void *)&set->ends));
    for (int kind = 0; kind < TEXT_PARTS; kind++)
        TRY(load_part(set, &TEXTS[kind], STORE_U32, &set->texts[kind]));
    for (int kind = 0; kind < NUMBER_PARTS; kind++)
        TRY(load_part(set, &NUMBERS[kind], STORE_F64, &set->numbers[kind]));
    return GGSD_OK;
}

static ggsd_status take_labels(const loaded_part *loaded, const part *entry, share *own,
                               ggsd_labels *labels) {
    const size_t count = own->count[entry->rows];
    if (!loaded->data || !count)
        return GGSD_OK;
    const uint32_t *codes = (const uint32_t *)loaded->data + own->first[entry->rows];
    const bool absent = codes[0] == NO_CODE;
    for (size_t i = 0; i < count; i++) {
        if (absent ? codes[i] != NO_CODE : codes[i] >= loaded->name_count)
            return FAIL(GGSD_ERROR_FORMAT, "the entry %s has a code with no name", entry->data);
        own->bytes += absent ? 0 : loaded->lengths[codes[i]];
    }
    if (!absent)
        *labels = (ggsd_labels){codes, loaded->names, loaded->name_count};
    return GGSD_OK;
}

/* Leaves out the columns that are NaN in all of the graph's rows. */
static ggsd_status take_numbers(loaded_part *loaded, const part *entry, share *own,
                                ggsd_numbers *numbers) {
    const size_t rows = own->count[entry->rows], width = loaded->name_count;
    if (!loaded->data || !rows)
        return GGSD_OK;
    const double *values = (const double *)loaded->data + own->first[entry->rows] * width;
    TRY(RESERVE(loaded->own_names, loaded->own_name_capacity, width));
    TRY(RESERVE(loaded->own_values, loaded->own_value_capacity, rows * width));
    *numbers = (ggsd_numbers){loaded->own_values, loaded->own_names, 0};
    for (size_t column = 0; column < width; column++)
        if (!isnan(values[column])) {
            loaded->own_names[numbers->count++] = loaded->names[column];
            own->bytes += loaded->lengths[column];
        }
    for (size_t row = 0, kept = 0; row < rows; row++)
        for (size_t column = 0; column < width; column++)
            if (!isnan(values[column]))
                loaded->own_values[kept++] = values[row * width + column];
            else if (!isnan(values[row * width + column]))
                return FAIL(GGSD_ERROR_FORMAT, "the entry %s has values for only some nodes",
                            entry->data);
    return GGSD_OK;
}

static ggsd_status spell_out(loaded_part *loaded, ggsd_labels labels, size_t count,
                             const char *const **names) {
    if (!labels.codes)
        return GGSD_OK;
    TRY(RESERVE(loaded->own_names, loaded->own_name_capacity, count));
    for (size_t i = 0; i < count; i++)
        loaded->own_names[i] = labels.names[labels.codes[i]];
    *names = loaded->own_names;
    return GGSD_OK;
}

static ggsd_status take_graph(loaded_set *set, size_t index, graph_reader *reader) {
    share own = {.first[GRAPHS] = index, .count[GRAPHS] = 1};
    for (unit rows = NODES; rows <= EDGES; rows++) {
        own.first[rows] = set->offsets[rows][index];
        own.count[rows] = set->offsets[rows][index + 1] - own.first[rows];
    }
    ggsd_labels labels[TEXT_PARTS] = {0};
    for (int kind = 0; kind < TEXT_PARTS; kind++)
        TRY(take_labels(&set->texts[kind], &TEXTS[kind], &own, &labels[kind]));
    ggsd_attributes all = GRAPH_NO_ATTRIBUTES;
    all.node_labels = labels[NODE_LABELS];
    all.edge_labels = labels[EDGE_LABELS];
    all.class_name = label_of(labels[CLASSES], 0);
    TRY(spell_out(&set->texts[NODE_NAMES], labels[NODE_NAMES], own.count[NODES], &all.node_names));
    ggsd_numbers *numbers[NUMBER_PARTS] = {&all.node_features, &all.properties};
    for (int kind = 0; kind < NUMBER_PARTS; kind++)
        TRY(take_numbers(&set->numbers[kind], &NUMBERS[kind], &own, numbers[kind]));
    /* Each graph copies its names, which the file holds only once. */
    TRY(reader_admit(reader, own.count[NODES], own.bytes / sizeof(double)));
    return reader_add(reader, own.count[NODES], set->ends + 2 * own.first[EDGES], own.count[EDGES],
                      &all);
}

static void clear_parts(loaded_part *parts, size_t count) {
    for (loaded_part *loaded = parts; loaded < parts + count; loaded++) {
        free(loaded->data);
        free((void *)loaded->names);
        free((void *)loaded->own_names);
        free(loaded->lengths);
        free(loaded->own_values);
    }
}

ggsd_status hdf5_graphs_parse(span bytes, graph_reader *reader) {
    loaded_set set = {0};
    TRY(store_parse(bytes.at, span_length(bytes), GGSD_FILE_GRAPHS, GRAPHS_VERSION, &set.file));
    ggsd_status status = load_set(&set);
    store_free(set.file);
    for (size_t i = 0; status == GGSD_OK && i < set.totals[GRAPHS]; i++)
        if ((status = take_graph(&set, i, reader)) != GGSD_OK)
            status = FAIL(status == GGSD_ERROR_ARGUMENT ? GGSD_ERROR_FORMAT : status,
                          "graph %zu: %s", i + 1, ggsd_last_error());
    clear_parts(set.texts, TEXT_PARTS);
    clear_parts(set.numbers, NUMBER_PARTS);
    free(set.offsets[NODES]);
    free(set.offsets[EDGES]);
    free(set.ends);
    return status;
}
