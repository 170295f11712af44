#include "io/formats/graphml.h"
#include "io/formats/ids.h"
#include "io/formats/walk.h"

typedef struct {
    text_buffer *out;
    dictionary features, properties;
    size_t graph;
    bool several;
    bool named_ids; /* else the ids are numbers, and names are data */
    bool spoiled;   /* by a character that XML forbids */
} printer;

static void add_text(printer *state, const char *text) {
    state->spoiled |= !text_add_xml(state->out, text);
}

static void add_text_key(printer *state, const char *id, const char *scope, const char *name) {
    text_add_format(state->out,
                    "  <key id=\"%s\" for=\"%s\" attr.name=\"%s\" attr.type=\"string\"/>\n", id,
                    scope, name);
}

static ggsd_status add_number_keys(printer *state, const char *id, const char *scope,
                                   ggsd_numbers numbers, dictionary *known) {
    for (size_t i = 0; i < numbers.count; i++) {
        const size_t before = known->count;
        uint32_t code = 0;
        TRY(dictionary_add(known, numbers.names[i], strlen(numbers.names[i]), &code));
        if (code < before)
            continue;
        text_add_format(state->out, "  <key id=\"%s%u\" for=\"%s\" attr.name=\"", id, code, scope);
        add_text(state, numbers.names[i]);
        text_add(state->out, "\" attr.type=\"double\"/>\n");
    }
    return GGSD_OK;
}

static ggsd_status add_keys(printer *state, graph_spool *graphs) {
    const uint32_t contents = graphs->contents;
    if (contents & GGSD_CONTENT_NODE_LABELS)
        add_text_key(state, GRAPHML_NODE_LABEL, "node", "label");
    if (contents & GGSD_CONTENT_NODE_NAMES && !state->named_ids)
        add_text_key(state, GRAPHML_NODE_NAME, "node", "name");
    if (contents & GGSD_CONTENT_EDGE_LABELS)
        add_text_key(state, GRAPHML_EDGE_LABEL, "edge", "label");
    if (contents & GGSD_CONTENT_CLASSES)
        add_text_key(state, GRAPHML_CLASS, "graph", "class");
    for (spool_pass each = {.spool = graphs}; spool_next(&each);) {
        const ggsd_attributes *has = each.graph->attributes;
        TRY(add_number_keys(state, GRAPHML_FEATURE, "node", has->node_features, &state->features));
        TRY(add_number_keys(state, GRAPHML_PROPERTY, "graph", has->properties, &state->properties));
    }
    return GGSD_OK;
}

static void add_data(printer *state, const char *id, const char *text) {
    if (!text)
        return;
    text_add(state->out, "<data key=\"");
    text_add(state->out, id);
    text_add(state->out, "\">");
    add_text(state, text);
    text_add(state->out, "</data>");
}

static void add_numbers(printer *state, const char *id, ggsd_numbers numbers,
                        const dictionary *keys) {
    for (size_t i = 0; i < numbers.count; i++) {
        text_add(state->out, "<data key=\"");
        text_add(state->out, id);
        text_add_whole(state->out,
                       dictionary_find(keys, numbers.names[i], strlen(numbers.names[i])));
        text_add(state->out, "\">");
        text_add_number(state->out, numbers.values[i]);
        text_add(state->out, "</data>");
    }
}

/* Ids must differ across the whole file. */
static void add_id(printer *state, const char *before, const ggsd_graph *graph, uint32_t node) {
    text_add(state->out, before);
    if (state->several) {
        text_add_char(state->out, 'g');
        text_add_whole(state->out, state->graph);
        text_add_char(state->out, 'n');
    }
    if (state->named_ids)
        add_text(state, node_name_of(graph, node));
    else
        text_add_whole(state->out, node);
    text_add_char(state->out, '"');
}

static void add_graph(printer *state, const ggsd_graph *graph) {
    text_buffer *out = state->out;
    text_add_format(out, "  <graph id=\"g%zu\" edgedefault=\"undirected\">", state->graph);
    add_data(state, GRAPHML_CLASS, graph->attributes->class_name);
    add_numbers(state, GRAPHML_PROPERTY, graph->attributes->properties, &state->properties);
    for (uint32_t node = 0; node < graph->nodes; node++) {
        const char *label = node_label_of(graph, node),
                   *name = state->named_ids ? NULL : node_name_of(graph, node);
        const ggsd_numbers features = node_features_of(graph, node);
        const bool has_data = label || name || features.count;
        add_id(state, "\n    <node id=\"", graph, node);
        text_add(out, has_data ? ">" : "/>");
        add_data(state, GRAPHML_NODE_LABEL, label);
        add_data(state, GRAPHML_NODE_NAME, name);
        add_numbers(state, GRAPHML_FEATURE, features, &state->features);
        text_add(out, has_data ? "</node>" : "");
    }
    for (edge_walk edge = {.graph = graph}; walk_on(&edge);) {
        add_id(state, "\n    <edge source=\"", graph, edge.from);
        add_id(state, " target=\"", graph, edge.to);
        text_add(out, edge.label ? ">" : "/>");
        add_data(state, GRAPHML_EDGE_LABEL, edge.label);
        text_add(out, edge.label ? "</edge>" : "");
    }
    text_add(out, "\n  </graph>\n");
}

static ggsd_status add_document(printer *state, graph_spool *graphs, sink *out) {
    for (spool_pass only = {.spool = graphs}; !state->several && spool_next(&only);)
        TRY(ids_check_distinct(only.graph->attributes->node_names, only.graph->nodes,
                               &state->named_ids));
    text_add(state->out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                         "<graphml xmlns=\"http://graphml.graphdrawing.org/xmlns\">\n");
    TRY(add_keys(state, graphs));
    for (spool_pass each = {.spool = graphs, .out = out}; spool_next(&each); state->graph++)
        add_graph(state, each.graph);
    text_add(state->out, "</graphml>\n");
    if (state->spoiled)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "GraphML cannot hold the control characters in a name: write HDF5 (.h5)");
    return GGSD_OK;
}

ggsd_status graphml_print(graph_spool *graphs, sink *out) {
    printer state = {.out = &out->text, .several = graphs->count > 1};
    const ggsd_status status = add_document(&state, graphs, out);
    dictionary_free(&state.features);
    dictionary_free(&state.properties);
    return status;
}
