/* A record is a head and then the graph's own arrays, so that reading one copies nothing. */
#include "io/formats/spool.h"

#include "core/memory.h"

enum { ALIGNMENT = sizeof(double) };

/* The lists of names. A list that a graph lacks is empty. */
enum { NODE_LABELS, EDGE_LABELS, NODE_FEATURES, PROPERTIES, CLASS, NODE_NAMES, LISTS };

typedef struct {
    uint32_t size, nodes, edges, names[LISTS];
    uint32_t plain; /* which also keeps the doubles after it aligned */
} record_head;

static size_t aligned(size_t size) { return (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT; }

/* ---- Writing --------------------------------------------------------------------------------- */

static void put(text_buffer *out, const void *array, size_t count, size_t size) {
    if (array)
        text_add_span(out, (span){array, (const char *)array + count * size});
}

static void put_record(text_buffer *out, const ggsd_graph *graph) {
    static const char PADDING[ALIGNMENT] = "";
    const ggsd_attributes *has = graph->attributes;
    const struct {
        const char *const *names;
        size_t count;
    } lists[LISTS] = {{has->node_labels.names, has->node_labels.name_count},
                      {has->edge_labels.names, has->edge_labels.name_count},
                      {has->node_features.names, has->node_features.count},
                      {has->properties.names, has->properties.count},
                      {&has->class_name, has->class_name != NULL},
                      {has->node_names, has->node_names ? graph->nodes : 0}};
    record_head head = {.nodes = (uint32_t)graph->nodes,
                        .edges = (uint32_t)graph->edges,
                        .plain = graph_is_plain(graph)};
    const size_t start = out->size;
    put(out, &head, 1, sizeof head);
    put(out, has->node_features.values, graph->nodes * has->node_features.count, sizeof(double));
    put(out, has->properties.values, has->properties.count, sizeof(double));
    put(out, graph->start, graph->nodes + 1, sizeof(uint32_t));
    put(out, graph->neighbours, 2 * graph->edges, sizeof(uint32_t));
    put(out, has->node_labels.codes, graph->nodes, sizeof(uint32_t));
    put(out, has->edge_labels.codes, graph->edges, sizeof(uint32_t));
    put(out, graph->neighbour_labels, 2 * graph->edges, sizeof(uint32_t));
    for (int list = 0; list < LISTS; list++) {
        head.names[list] = (uint32_t)lists[list].count;
        for (size_t i = 0; i < lists[list].count; i++)
            put(out, lists[list].names[i], strlen(lists[list].names[i]) + 1, 1);
    }
    put(out, PADDING, aligned(out->size) - out->size, 1);
    head.size = (uint32_t)(out->size - start);
    if (out->status == GGSD_OK)
        memcpy(out->bytes + start, &head, sizeof head);
}

static ggsd_status write_window(graph_spool *spool) {
    const size_t size = spool->window.size;
    spool->window.size = 0;
    return scratch_append(&spool->records, spool->window.bytes, size);
}

ggsd_status spool_add(graph_spool *spool, const ggsd_graph *graph) {
    put_record(&spool->window, graph);
    TRY(spool->window.status);
    spool->count++;
    return spool->window.size < BLOCK_BYTES ? GGSD_OK : write_window(spool);
}

void spool_clear(graph_spool *spool) {
    scratch_clear(&spool->records);
    free(spool->window.bytes);
    free((void *)spool->names);
    *spool = (graph_spool){.records = spool->records};
}

/* ---- Reading --------------------------------------------------------------------------------- */

/* Brings `size` bytes into the window. */
static ggsd_status show(graph_spool *spool, uint64_t offset, size_t size, char **bytes) {
    text_buffer *window = &spool->window;
    if (offset < spool->window_offset || offset + size > spool->window_offset + window->size) {
        const size_t wanted = MAX(size, BLOCK_BYTES);
        window->size = 0;
        TRY(text_reserve(window, wanted)
                ? scratch_read(&spool->records, offset, window->bytes, wanted)
                : window->status);
        window->size = wanted;
        spool->window_offset = offset;
    }
    *bytes = window->bytes + (offset - spool->window_offset);
    return GGSD_OK;
}

static void *take(char **at, size_t count, size_t size) {
    char *array = *at;
    *at += count * size;
    return array;
}

static ggsd_status take_names(graph_spool *spool, const record_head *head, const char *text,
                              const char **lists[LISTS]) {
    size_t total = 0;
    for (int list = 0; list < LISTS; list++)
        total += head->names[list];
    TRY(RESERVE(spool->names, spool->name_capacity, total + 1));
    const char **name = spool->names;
    for (int list = 0; list < LISTS; list++) {
        lists[list] = head->names[list] ? name : NULL;
        for (size_t i = 0; i < head->names[list]; i++, text += strlen(text) + 1)
            *name++ = text;
    }
    return GGSD_OK;
}

static ggsd_status take_record(spool_pass *each) {
    char *at = NULL;
    record_head head;
    TRY(show(each->spool, each->offset, sizeof head, &at));
    memcpy(&head, at, sizeof head);
    TRY(show(each->spool, each->offset, head.size, &at));
    each->offset += head.size;
    at += sizeof head;
    ggsd_attributes *has = &each->view.attributes;
    ggsd_graph *graph = &each->view.graph;
    *has = GRAPH_NO_ATTRIBUTES;
    *graph = (ggsd_graph){.nodes = head.nodes,
                          .edges = head.edges,
                          .attributes = head.plain ? &GRAPH_NO_ATTRIBUTES : has};
    const double *features = take(&at, graph->nodes * head.names[NODE_FEATURES], sizeof(double));
    const double *properties = take(&at, head.names[PROPERTIES], sizeof(double));
    graph->start = take(&at, graph->nodes + 1, sizeof(uint32_t));
    graph->neighbours = take(&at, 2 * graph->edges, sizeof(uint32_t));
    const uint32_t *node_codes =
        head.names[NODE_LABELS] ? take(&at, graph->nodes, sizeof(uint32_t)) : NULL;
    const uint32_t *edge_codes =
        head.names[EDGE_LABELS] ? take(&at, graph->edges, sizeof(uint32_t)) : NULL;
    graph->neighbour_labels = edge_codes ? take(&at, 2 * graph->edges, sizeof(uint32_t)) : NULL;
    const char **lists[LISTS];
    TRY(take_names(each->spool, &head, at, lists));
    has->node_labels = (ggsd_labels){node_codes, lists[NODE_LABELS], head.names[NODE_LABELS]};
    has->edge_labels = (ggsd_labels){edge_codes, lists[EDGE_LABELS], head.names[EDGE_LABELS]};
    has->node_features = (ggsd_numbers){features, lists[NODE_FEATURES], head.names[NODE_FEATURES]};
    has->properties = (ggsd_numbers){properties, lists[PROPERTIES], head.names[PROPERTIES]};
    has->class_name = lists[CLASS] ? *lists[CLASS] : NULL;
    has->node_names = lists[NODE_NAMES];
    return GGSD_OK;
}

bool spool_next(spool_pass *each) {
    graph_spool *spool = each->spool;
    if (!spool->reading)
        (void)write_window(spool);
    spool->reading = true;
    each->index += each->graph != NULL;
    if (spool_status(spool) != GGSD_OK || (each->out && sink_drain(each->out) != GGSD_OK) ||
        each->index == spool->count)
        return false;
    each->graph = &each->view.graph;
    return (spool->records.status = take_record(each)) == GGSD_OK;
}
