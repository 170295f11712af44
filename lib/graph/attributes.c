/* A graph's attributes: checked, put in their one normal form, and packed into one block. */
#include "core/dictionary.h"
#include "core/memory.h"
#include "core/options.h"
#include "core/utf8.h"
#include "graph/graph.h"

#include <math.h>
#include <string.h>

const ggsd_attributes GRAPH_NO_ATTRIBUTES = {.struct_size = sizeof(ggsd_attributes)};

void ggsd_attributes_init(ggsd_attributes *attributes, size_t struct_size) {
    options_init(attributes, struct_size, &GRAPH_NO_ATTRIBUTES);
}

const ggsd_attributes *ggsd_graph_attributes(const ggsd_graph *graph) {
    return graph ? graph->attributes : NULL;
}

/* ---- Packing --------------------------------------------------------------------------------- */

/* With no `bytes`, packing only measures. */
typedef struct {
    char *bytes;
    size_t used;
} block;

/* With no `data`, the room stays zeroed. */
static void *pack(block *into, const void *data, size_t size, size_t alignment) {
    const size_t at = (into->used + alignment - 1) & ~(alignment - 1);
    into->used = at + size;
    if (!into->bytes)
        return NULL;
    return data ? memcpy(into->bytes + at, data, size) : into->bytes + at;
}

#define PACK(into, type, data, count)                                                              \
    ((type *)pack((into), (data), (count) * sizeof(type), _Alignof(type)))

static const char *pack_text(block *into, const char *text) {
    return text ? PACK(into, char, text, strlen(text) + 1) : NULL;
}

static const char *const *pack_names(block *into, const char *const *names, size_t count) {
    if (!names || !count)
        return NULL;
    const char **packed = PACK(into, const char *, NULL, count);
    for (size_t i = 0; i < count; i++) {
        const char *text = pack_text(into, names[i]);
        if (packed)
            packed[i] = text;
    }
    return packed;
}

static ggsd_labels pack_labels(block *into, ggsd_labels labels, size_t count) {
    labels.codes = labels.codes ? PACK(into, uint32_t, labels.codes, count) : NULL;
    labels.names = pack_names(into, labels.names, labels.name_count);
    return labels;
}

static ggsd_numbers pack_numbers(block *into, ggsd_numbers numbers, size_t rows) {
    numbers.values = numbers.count ? PACK(into, double, numbers.values, rows *numbers.count) : NULL;
    numbers.names = pack_names(into, numbers.names, numbers.count);
    return numbers;
}

/* Gives the room for neighbour_labels. */
static uint32_t *pack_all(block *into, const ggsd_graph *graph, ggsd_attributes all) {
    ggsd_attributes *head = PACK(into, ggsd_attributes, NULL, 1);
    all.node_labels = pack_labels(into, all.node_labels, graph->nodes);
    const bool edges_labelled = all.edge_labels.codes;
    all.edge_labels = pack_labels(into, all.edge_labels, graph->edges);
    all.node_features = pack_numbers(into, all.node_features, graph->nodes);
    all.properties = pack_numbers(into, all.properties, 1);
    all.node_names = pack_names(into, all.node_names, graph->nodes);
    all.class_name = pack_text(into, all.class_name);
    if (head)
        *head = all;
    return edges_labelled ? PACK(into, uint32_t, NULL, 2 * graph->edges) : NULL;
}

static void label_neighbours(const ggsd_graph *graph, const uint32_t *codes, uint32_t *labels) {
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (graph->neighbours[at] > node)
                labels[at] = labels[graph_find_edge(graph, graph->neighbours[at], node)] = *codes++;
}

ggsd_status graph_attach_copy(ggsd_graph *graph, const ggsd_attributes *attributes) {
    block packed = {0};
    uint32_t *neighbour_labels = pack_all(&packed, graph, *attributes);
    if (packed.used > sizeof *attributes) {
        if (!(packed = (block){NEW(char, packed.used), 0}).bytes)
            return FAIL_MEMORY();
        if ((neighbour_labels = pack_all(&packed, graph, *attributes)))
            label_neighbours(graph, attributes->edge_labels.codes, neighbour_labels);
    }
    if (!graph_is_plain(graph))
        free((void *)graph->attributes);
    graph->attributes = packed.bytes ? (const void *)packed.bytes : &GRAPH_NO_ATTRIBUTES;
    graph->neighbour_labels = neighbour_labels;
    return GGSD_OK;
}

/* ---- Checking -------------------------------------------------------------------------------- */

static ggsd_status check_names(const char *const *names, size_t count, const char *what) {
    for (size_t i = 0; i < count; i++)
        if (!names || !names[i] || names[i][utf8_prefix(names[i], strlen(names[i]))])
            return FAIL(GGSD_ERROR_ARGUMENT, "some %s has a name that is %s", what,
                        names && names[i] ? "not UTF-8" : "NULL");
    return GGSD_OK;
}

static ggsd_status check_distinct(const char *const *names, size_t count, const char *what) {
    dictionary seen = {0};
    ggsd_status status = GGSD_OK;
    for (uint32_t i = 0, code = 0; count > 1 && i < count && status == GGSD_OK; i++) {
        status = dictionary_add(&seen, names[i], strlen(names[i]), &code);
        if (status == GGSD_OK && code != i)
            status = FAIL(GGSD_ERROR_ARGUMENT, "the %s \"%s\" is given twice", what, names[i]);
    }
    dictionary_free(&seen);
    return status;
}

static ggsd_status check_numbers(ggsd_numbers numbers, size_t rows, const char *what) {
    TRY(check_names(numbers.names, numbers.count, what));
    TRY(check_distinct(numbers.names, numbers.count, what));
    for (size_t i = 0; i < rows * numbers.count; i++)
        if (!numbers.values || !isfinite(numbers.values[i]))
            return FAIL(GGSD_ERROR_ARGUMENT, "the %s \"%s\" has %s", what,
                        numbers.names[i % numbers.count],
                        numbers.values ? "a value that is not finite" : "NULL for its values");
    return GGSD_OK;
}

/* What normal labels point into. */
typedef struct {
    dictionary names;
    uint32_t *codes;
} label_space;

/* Keeps the names in use, once each and sorted. */
static ggsd_status normalise_labels(ggsd_labels *labels, size_t count, const char *what,
                                    label_space *space) {
    const ggsd_labels given = *labels;
    *labels = (ggsd_labels){0};
    if (!given.codes || !count)
        return GGSD_OK;
    if (!(space->codes = NEW(uint32_t, count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = given.codes[i];
        if (code >= given.name_count || !given.names || !given.names[code])
            return FAIL(GGSD_ERROR_ARGUMENT, "the %s code %u has no name", what, code);
        if (i && code == given.codes[i - 1])
            space->codes[i] = space->codes[i - 1];
        else
            TRY(dictionary_add(&space->names, given.names[code], strlen(given.names[code]),
                               &space->codes[i]));
    }
    TRY(dictionary_sort(&space->names, space->codes, count));
    *labels = (ggsd_labels){space->codes, space->names.names, space->names.count};
    return check_names(labels->names, labels->name_count, what);
}

static ggsd_status normalise(ggsd_attributes *all, const ggsd_graph *graph, label_space *spaces) {
    TRY(check_numbers(all->node_features, graph->nodes, "node feature"));
    TRY(check_numbers(all->properties, 1, "property"));
    TRY(check_names(&all->class_name, all->class_name ? 1 : 0, "class"));
    TRY(check_names(all->node_names, all->node_names ? graph->nodes : 0, "node"));
    TRY(normalise_labels(&all->node_labels, graph->nodes, "node label", &spaces[0]));
    return normalise_labels(&all->edge_labels, graph->edges, "edge label", &spaces[1]);
}

ggsd_status graph_attach(ggsd_graph *graph, const ggsd_attributes *attributes) {
    ggsd_attributes all = *attributes;
    all.struct_size = sizeof all;
    label_space spaces[2] = {0};
    ggsd_status status = normalise(&all, graph, spaces);
    if (status == GGSD_OK)
        status = graph_attach_copy(graph, &all);
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        dictionary_free(&spaces[i].names);
        free(spaces[i].codes);
    }
    return status;
}

/* ---- New graphs ------------------------------------------------------------------------------ */

/* Edge labels follow `ends` here. */
static ggsd_status attach_as_given(ggsd_graph *graph, const uint32_t *ends, size_t edges,
                                   ggsd_attributes all) {
    if (!all.edge_labels.codes)
        return graph_attach(graph, &all);
    uint32_t *codes = NEW(uint32_t, 2 * graph->edges);
    if (!codes)
        return FAIL_MEMORY();
    /* Backwards, so that the first of a repeated edge's labels stays. */
    for (size_t e = edges; e--;) {
        const uint32_t a = ends[2 * e], b = ends[2 * e + 1];
        if (a != b)
            codes[graph_find_edge(graph, MIN(a, b), MAX(a, b))] = all.edge_labels.codes[e];
    }
    for (uint32_t node = 0, edge = 0; node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (graph->neighbours[at] > node)
                codes[edge++] = codes[at];
    all.edge_labels.codes = codes;
    const ggsd_status status = graph_attach(graph, &all);
    free(codes);
    return status;
}

ggsd_status ggsd_graph_new_attributed(size_t nodes, const uint32_t *ends, size_t edges,
                                      const ggsd_attributes *attributes, ggsd_graph **graph) {
    REQUIRE(graph);
    *graph = NULL;
    ggsd_attributes all = GRAPH_NO_ATTRIBUTES;
    TRY(options_read(&all, attributes));
    TRY(ggsd_graph_new(nodes, ends, edges, graph));
    const ggsd_status status = attach_as_given(*graph, ends, edges, all);
    if (status != GGSD_OK) {
        ggsd_graph_free(*graph);
        *graph = NULL;
    }
    return status;
}
