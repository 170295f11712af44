#include "io/formats/formats.h"
#include "io/formats/lists.h"
#include "io/formats/table.h"
#include "io/formats/tu.h"

#include <stdio.h>

typedef struct {
    dictionary names;
    index_list codes;
    dictionary meanings; /* of the names 0, 1, 2 and so on */
} label_part;

typedef struct {
    dictionary names;
    double *values;
    size_t columns, rows, capacity;
} number_part;

typedef struct {
    const bundle *files;
    span prefix;
    text_buffer text, scratch;
    size_t graphs;
    index_list node_graphs, edge_graphs;
    edge_list edges;
    label_part node_labels, edge_labels, classes;
    number_part features, properties;
    uint32_t *node_start, *node_places;
    edge_groups groups;
} data_set;

static bool has_part(const bundle *files, span prefix, const char *part, char name[PATH_MAX]) {
    const int length =
        snprintf(name, PATH_MAX, "%.*s%s.txt", (int)span_length(prefix), prefix.at, part);
    return length < PATH_MAX && bundle_has(files, span_of(name));
}

bool tu_find(const bundle *files, const char *name, span *prefix) {
    char other[PATH_MAX];
    *prefix = span_of(name);
    return span_drop_suffix(prefix, "a.txt") && has_part(files, *prefix, TU_EDGES, other) &&
           strcmp(name, other) == 0 && has_part(files, *prefix, TU_GRAPHS, other);
}

/* ---- Parts ----------------------------------------------------------------------------------- */

typedef ggsd_status (*row_fn)(data_set *data, const table *rows, void *part);

#define ANY_COUNT SIZE_MAX

typedef struct {
    const char *part;
    row_fn take;
    void *into;
    size_t rows; /* that it must have, or ANY_COUNT */
    const char *each;
} part_plan;

static ggsd_status take_rows(data_set *data, table *rows, part_plan plan) {
    size_t count = 0;
    for (;; count++) {
        TRY(table_next(rows));
        if (!rows->row.count)
            break;
        TRY(at_line(plan.take(data, rows, plan.into), rows->row.line));
    }
    if (plan.rows != ANY_COUNT && count != plan.rows)
        return FAIL(GGSD_ERROR_FORMAT, "it has %zu rows, but there are %zu %s", count, plan.rows,
                    plan.each);
    return GGSD_OK;
}

/* A part that is missing gives no rows. */
static ggsd_status read_part(data_set *data, part_plan plan) {
    char name[PATH_MAX];
    if (!has_part(data->files, data->prefix, plan.part, name))
        return GGSD_OK;
    table rows = {0};
    ggsd_status status = bundle_load(data->files, name, &data->text);
    if (status == GGSD_OK)
        status = table_open(text_span(&data->text), &rows);
    if (status == GGSD_OK)
        status = take_rows(data, &rows, plan);
    table_close(&rows);
    return format_blame(status, name);
}

static ggsd_status read_index(span cell, const char *what, size_t most, uint32_t *index) {
    uint64_t number = 0;
    if (!span_to_whole(cell, &number) || !number || number > most)
        return FAIL(GGSD_ERROR_FORMAT, "'%.*s' is not a %s from 1 to %zu", SPAN_SHOWN(cell), what,
                    most);
    *index = (uint32_t)number - 1;
    return GGSD_OK;
}

static ggsd_status take_node(data_set *data, const table *rows, void *graphs) {
    uint32_t graph = 0;
    TRY(read_index(table_cell(rows, 0), "graph", READER_MAX_GRAPHS, &graph));
    TRY(reader_foresee(data->files->reader, data->node_graphs.count + 1));
    data->graphs = MAX(data->graphs, graph + 1);
    return index_list_add(graphs, graph);
}

static ggsd_status take_edge(data_set *data, const table *rows, void *edges) {
    const uint32_t *graphs = data->node_graphs.items;
    uint32_t first = 0, second = 0;
    TRY(read_index(table_cell(rows, 0), "node", data->node_graphs.count, &first));
    TRY(read_index(table_cell(rows, 1), "node", data->node_graphs.count, &second));
    const uint32_t graph = graphs[first], start = data->node_start[graph];
    if (graphs[second] != graph)
        return FAIL(GGSD_ERROR_FORMAT, "the edge joins graph %u to graph %u", graph + 1,
                    graphs[second] + 1);
    TRY(index_list_add(&data->edge_graphs, graph));
    return edge_list_add(edges, data->node_places[first] - start,
                         data->node_places[second] - start);
}

/* A row has a number, counting from 0, and its name. */
static ggsd_status take_name(data_set *data, const table *rows, void *names) {
    (void)data;
    const size_t expected = ((dictionary *)names)->count;
    const span name = table_cell(rows, 1);
    uint64_t number = 0;
    uint32_t code = 0;
    TRY(dictionary_add(names, name.at, span_length(name), &code));
    if (code != expected || !span_to_whole(table_cell(rows, 0), &number) || number != expected)
        return FAIL(GGSD_ERROR_FORMAT, "the row should have the number %zu and a new name",
                    expected);
    return GGSD_OK;
}

/* A few data sets have several labels in a row, which together make one category. */
static ggsd_status take_label(data_set *data, const table *rows, void *labels) {
    label_part *part = labels;
    span name = rows->row.cells[0];
    if (rows->row.count > 1) {
        data->scratch.size = 0;
        for (size_t i = 0; i < rows->row.count; i++) {
            text_add(&data->scratch, i ? "," : "");
            text_add_span(&data->scratch, rows->row.cells[i]);
        }
        TRY(data->scratch.status);
        name = text_span(&data->scratch);
    }
    uint32_t code = 0;
    uint64_t number = 0;
    if (!part->meanings.count)
        TRY(dictionary_add(&part->names, name.at, span_length(name), &code));
    else if (span_to_whole(name, &number) && number < part->meanings.count)
        code = (uint32_t)number;
    else
        return FAIL(GGSD_ERROR_FORMAT, "the file of names has none for '%.*s'", SPAN_SHOWN(name));
    return index_list_add(&part->codes, code);
}

static ggsd_status take_numbers(data_set *data, const table *rows, void *numbers) {
    (void)data;
    number_part *part = numbers;
    const size_t columns = rows->row.count;
    if (!part->rows)
        part->columns = part->names.count ? part->names.count : columns;
    if (columns != part->columns)
        return FAIL(GGSD_ERROR_FORMAT, "the row has %zu numbers, not %zu", columns, part->columns);
    TRY(RESERVE(part->values, part->capacity, (part->rows + 1) * columns));
    for (size_t i = 0; i < columns; i++)
        if (!table_number(rows, rows->row.cells[i], &part->values[part->rows * columns + i]))
            return FAIL(GGSD_ERROR_FORMAT, "'%.*s' is not a finite number",
                        SPAN_SHOWN(rows->row.cells[i]));
    part->rows++;
    return GGSD_OK;
}

static ggsd_status read_named_part(data_set *data, uint32_t content, part_plan plan,
                                   dictionary *names) {
    char part[64];
    if (data->files->reader->options->drop & content)
        return GGSD_OK;
    (void)snprintf(part, sizeof part, "%s" TU_NAMES, plan.part);
    TRY(read_part(data, (part_plan){part, take_name, names, ANY_COUNT, NULL}));
    return read_part(data, plan);
}

static ggsd_status name_columns(number_part *part) {
    while (part->names.count < part->columns) {
        char name[32];
        uint32_t code = 0;
        (void)snprintf(name, sizeof name, TU_COLUMN, part->names.count + 1);
        TRY(dictionary_add(&part->names, name, strlen(name), &code));
    }
    return GGSD_OK;
}

static ggsd_status read_attributes(data_set *data) {
    const size_t nodes = data->node_graphs.count, edges = data->edges.count, graphs = data->graphs;
    TRY(read_named_part(data, GGSD_CONTENT_NODE_LABELS,
                        (part_plan){TU_NODE_LABELS, take_label, &data->node_labels, nodes, "nodes"},
                        &data->node_labels.meanings));
    TRY(read_named_part(data, GGSD_CONTENT_EDGE_LABELS,
                        (part_plan){TU_EDGE_LABELS, take_label, &data->edge_labels, edges, "edges"},
                        &data->edge_labels.meanings));
    TRY(read_named_part(data, GGSD_CONTENT_CLASSES,
                        (part_plan){TU_CLASSES, take_label, &data->classes, graphs, "graphs"},
                        &data->classes.meanings));
    TRY(read_named_part(data, GGSD_CONTENT_NODE_FEATURES,
                        (part_plan){TU_FEATURES, take_numbers, &data->features, nodes, "nodes"},
                        &data->features.names));
    TRY(read_named_part(
        data, GGSD_CONTENT_PROPERTIES,
        (part_plan){TU_PROPERTIES, take_numbers, &data->properties, graphs, "graphs"},
        &data->properties.names));
    TRY(name_columns(&data->features));
    TRY(name_columns(&data->properties));
    char name[PATH_MAX];
    if (has_part(data->files, data->prefix, "edge_attributes", name))
        return reader_leave_out(data->files->reader, "the edge attributes", span_of(""));
    return GGSD_OK;
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

static ggsd_status place_nodes(data_set *data) {
    const size_t nodes = data->node_graphs.count;
    if (!(data->node_start = NEW(uint32_t, data->graphs + 1 + nodes)))
        return FAIL_MEMORY();
    data->node_places = data->node_start + data->graphs + 1;
    place_in_groups(data->node_graphs.items, nodes, data->graphs, data->node_start,
                    data->node_places);
    for (size_t graph = 0; graph < data->graphs; graph++)
        TRY(reader_admit(data->files->reader,
                         data->node_start[graph + 1] - data->node_start[graph]));
    return GGSD_OK;
}

/* The indicator need not list a graph's nodes together. `array` may be NULL. */
static ggsd_status sort_by_graph(const data_set *data, void *array, size_t row_bytes) {
    const size_t nodes = data->node_graphs.count;
    size_t sorted = 0;
    while (sorted < nodes && data->node_places[sorted] == sorted)
        sorted++;
    if (!array || sorted == nodes)
        return GGSD_OK;
    char *copy = memory_new(nodes, row_bytes);
    if (!copy)
        return FAIL_MEMORY();
    memcpy(copy, array, nodes * row_bytes);
    for (size_t node = 0; node < nodes; node++)
        memcpy((char *)array + data->node_places[node] * row_bytes, copy + node * row_bytes,
               row_bytes);
    free(copy);
    return GGSD_OK;
}

static ggsd_labels labels_from(const label_part *part, const uint32_t *codes, size_t first) {
    const dictionary *names = part->meanings.count ? &part->meanings : &part->names;
    return (ggsd_labels){part->codes.count ? codes + first : NULL, names->names, names->count};
}

static ggsd_numbers numbers_from(const number_part *part, size_t first) {
    if (!part->rows)
        return (ggsd_numbers){0};
    return (ggsd_numbers){part->values + first * part->columns, part->names.names, part->columns};
}

static ggsd_status add_graph(const data_set *data, size_t graph) {
    graph_reader *reader = data->files->reader;
    const size_t node = data->node_start[graph], edge = data->groups.start[graph];
    const ggsd_labels category = labels_from(&data->classes, data->classes.codes.items, graph);
    ggsd_attributes all = GRAPH_NO_ATTRIBUTES;
    all.node_labels = labels_from(&data->node_labels, data->node_labels.codes.items, node);
    all.edge_labels = labels_from(&data->edge_labels, data->groups.labels, edge);
    all.class_name = label_of(category, 0);
    all.node_features = numbers_from(&data->features, node);
    all.properties = numbers_from(&data->properties, graph);
    const uint64_t repeated = reader->repeated;
    TRY(reader_add(reader, data->node_start[graph + 1] - node, data->groups.ends + 2 * edge,
                   data->groups.start[graph + 1] - edge, &all));
    /* The format lists each edge both ways, so that is no news. */
    const ggsd_graph *added = reader->set->graphs[reader->set->count - 1];
    reader->repeated -= MIN(reader->repeated - repeated, added->edges);
    return GGSD_OK;
}

static ggsd_status read_data_set(data_set *data) {
    TRY(read_part(data, (part_plan){TU_GRAPHS, take_node, &data->node_graphs, ANY_COUNT, NULL}));
    TRY(place_nodes(data));
    TRY(read_part(data, (part_plan){TU_EDGES, take_edge, &data->edges, ANY_COUNT, NULL}));
    TRY(read_attributes(data));
    TRY(sort_by_graph(data, data->node_labels.codes.items, sizeof(uint32_t)));
    TRY(sort_by_graph(data, data->features.values, data->features.columns * sizeof(double)));
    TRY(edge_groups_new(&data->edges, data->edge_labels.codes.items, data->edge_graphs.items,
                        data->graphs, &data->groups));
    for (size_t graph = 0; graph < data->graphs; graph++)
        TRY(add_graph(data, graph));
    return GGSD_OK;
}

static void free_labels(label_part *part) {
    dictionary_free(&part->names);
    dictionary_free(&part->meanings);
    free(part->codes.items);
}

static void free_numbers(number_part *part) {
    dictionary_free(&part->names);
    free(part->values);
}

ggsd_status tu_read(const bundle *files, span prefix) {
    data_set data = {.files = files, .prefix = prefix};
    const ggsd_status status = read_data_set(&data);
    free_labels(&data.node_labels);
    free_labels(&data.edge_labels);
    free_labels(&data.classes);
    free_numbers(&data.features);
    free_numbers(&data.properties);
    free(data.text.bytes);
    free(data.scratch.bytes);
    free(data.node_graphs.items);
    free(data.edge_graphs.items);
    free(data.edges.ends);
    free(data.node_start);
    free(data.groups.start);
    return status;
}
