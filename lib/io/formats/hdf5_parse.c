#include "core/memory.h"
#include "io/formats/hdf5_entries.h"
#include "io/formats/hdf5_graphs.h"

#include <math.h>

/* A part of the file, which has no `data` if it is absent, and room for one graph's share. */
typedef struct {
    void *data;
    const char **names, **own_names;
    size_t name_count, own_name_capacity, own_value_capacity;
    double *own_values;
} loaded_part;

typedef struct {
    store *file;
    size_t totals[UNITS];
    uint64_t *offsets[2];
    uint32_t *ends;
    loaded_part texts[TEXT_PARTS], numbers[NUMBER_PARTS];
} loaded_set;

/* The rows of one graph. */
typedef struct {
    size_t first[UNITS], count[UNITS];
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

static ggsd_status take_labels(const loaded_part *loaded, const part *entry, const share *own,
                               ggsd_labels *labels) {
    const size_t count = own->count[entry->rows];
    if (!loaded->data || !count)
        return GGSD_OK;
    const uint32_t *codes = (const uint32_t *)loaded->data + own->first[entry->rows];
    const bool absent = codes[0] == NO_CODE;
    for (size_t i = 0; i < count; i++)
        if (absent ? codes[i] != NO_CODE : codes[i] >= loaded->name_count)
            return FAIL(GGSD_ERROR_FORMAT, "the entry %s has a code with no name", entry->data);
    if (!absent)
        *labels = (ggsd_labels){codes, loaded->names, loaded->name_count};
    return GGSD_OK;
}

/* Leaves out the columns that are NaN in all of the graph's rows. */
static ggsd_status take_numbers(loaded_part *loaded, const part *entry, const share *own,
                                ggsd_numbers *numbers) {
    const size_t rows = own->count[entry->rows], width = loaded->name_count;
    if (!loaded->data || !rows)
        return GGSD_OK;
    const double *values = (const double *)loaded->data + own->first[entry->rows] * width;
    TRY(RESERVE(loaded->own_names, loaded->own_name_capacity, width));
    TRY(RESERVE(loaded->own_values, loaded->own_value_capacity, rows * width));
    *numbers = (ggsd_numbers){loaded->own_values, loaded->own_names, 0};
    for (size_t column = 0; column < width; column++)
        if (!isnan(values[column]))
            loaded->own_names[numbers->count++] = loaded->names[column];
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
    return reader_add(reader, own.count[NODES], set->ends + 2 * own.first[EDGES], own.count[EDGES],
                      &all);
}

static ggsd_status in_graph(ggsd_status status, size_t index) {
    return status == GGSD_OK ? GGSD_OK
                             : FAIL(status == GGSD_ERROR_ARGUMENT ? GGSD_ERROR_FORMAT : status,
                                    "graph %zu: %s", index + 1, ggsd_last_error());
}

/* All are admitted first, as nodes cost the file nothing. */
static ggsd_status take_graphs(loaded_set *set, graph_reader *reader) {
    const uint64_t *offsets = set->offsets[NODES];
    for (size_t i = 0; i < set->totals[GRAPHS]; i++)
        TRY(in_graph(reader_admit(reader, offsets[i + 1] - offsets[i]), i));
    for (size_t i = 0; i < set->totals[GRAPHS]; i++)
        TRY(in_graph(take_graph(set, i, reader), i));
    return GGSD_OK;
}

static void clear_parts(loaded_part *parts, size_t count) {
    for (loaded_part *loaded = parts; loaded < parts + count; loaded++) {
        free(loaded->data);
        free((void *)loaded->names);
        free((void *)loaded->own_names);
        free(loaded->own_values);
    }
}

ggsd_status hdf5_graphs_parse(span bytes, graph_reader *reader) {
    loaded_set set = {0};
    TRY(store_parse(bytes.at, span_length(bytes), GGSD_FILE_GRAPHS, GRAPHS_VERSION, &set.file));
    ggsd_status status = load_set(&set);
    store_free(set.file);
    if (status == GGSD_OK)
        status = take_graphs(&set, reader);
    clear_parts(set.texts, TEXT_PARTS);
    clear_parts(set.numbers, NUMBER_PARTS);
    free(set.offsets[NODES]);
    free(set.offsets[EDGES]);
    free(set.ends);
    return status;
}
