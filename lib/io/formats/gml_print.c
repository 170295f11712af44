#include "core/utf8.h"
#include "io/formats/gml.h"
#include "io/formats/ids.h"
#include "io/formats/walk.h"

/* Starts the key's line. */
static void add_key(text_buffer *out, int depth, const char *key) {
    text_add(out, depth == 1 ? "\n  " : "\n    ");
    text_add(out, key);
    text_add_char(out, ' ');
}

/* GML is ASCII. */
static void add_string(text_buffer *out, int depth, const char *key, const char *text) {
    if (!text)
        return;
    add_key(out, depth, key);
    text_add_char(out, '"');
    while (*text) {
        const uint32_t point = utf8_take(&text);
        if (point >= ' ' && point <= '~' && point != '"' && point != '&')
            text_add_char(out, (char)point);
        else
            text_add_format(out, "&#%u;", point);
    }
    text_add_char(out, '"');
}

/* A real needs a point, even before an exponent. */
static void add_reals(text_buffer *out, int depth, const char *key, ggsd_numbers numbers) {
    for (size_t i = 0; i < numbers.count; i++) {
        char digits[NUMBER_DIGITS];
        const span number = span_of_number(numbers.values[i], digits);
        const char *exponent = strchrnul(digits, 'e');
        add_key(out, depth, key);
        text_add_span(out, (span){digits, exponent});
        text_add(out, strchr(digits, '.') ? "" : ".0");
        text_add_span(out, (span){exponent, number.end});
    }
}

static void add_whole(text_buffer *out, const char *key, uint32_t value) {
    add_key(out, 2, key);
    text_add_whole(out, value);
}

ggsd_status gml_print(const ggsd_graph *graph, size_t index, text_buffer *out) {
    (void)index;
    const ggsd_attributes *has = graph->attributes;
    bool named = false; /* networkx needs a label for each node, and no two alike */
    TRY(ids_check_distinct(has->node_names, graph->nodes, &named));
    text_add(out, "graph [\n  directed 0");
    add_string(out, 1, GML_CLASS, has->class_name);
    for (size_t i = 0; i < has->node_features.count; i++)
        add_string(out, 1, GML_FEATURE_NAMES, has->node_features.names[i]);
    for (size_t i = 0; i < has->properties.count; i++)
        add_string(out, 1, GML_PROPERTY_NAMES, has->properties.names[i]);
    add_reals(out, 1, GML_PROPERTIES, has->properties);
    for (uint32_t node = 0; node < graph->nodes; node++) {
        char digits[NUMBER_DIGITS];
        text_add(out, "\n  node [");
        add_whole(out, "id", node);
        add_string(out, 2, "label", named ? has->node_names[node] : span_of_whole(node, digits).at);
        add_string(out, 2, GML_NODE_NAME, named ? NULL : node_name_of(graph, node));
        add_string(out, 2, GML_NODE_LABEL, node_label_of(graph, node));
        add_reals(out, 2, GML_FEATURES, node_features_of(graph, node));
        text_add(out, "\n  ]");
    }
    for (edge_walk edge = {.graph = graph}; walk_on(&edge);) {
        text_add(out, "\n  edge [");
        add_whole(out, "source", edge.from);
        add_whole(out, "target", edge.to);
        add_string(out, 2, GML_EDGE_LABEL, edge.label);
        text_add(out, "\n  ]");
    }
    text_add(out, "\n]\n");
    return GGSD_OK;
}
