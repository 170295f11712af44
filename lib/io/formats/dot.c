#include "io/formats/dot.h"

#include "io/formats/walk.h"

/* Graphviz gives backslashes and HTML entities a meaning in the text that it draws. */
static void add_quoted(text_buffer *out, const char *prefix, const char *text) {
    static const char *const ESCAPES[] = {
        ['"'] = "\\\"", ['\\'] = "\\\\", ['&'] = "&amp;", ['\n'] = "\\n", ['\r'] = "\\r"};
    text_add_char(out, '"');
    text_add(out, prefix);
    for (; *text; text++) {
        const unsigned char byte = (unsigned char)*text;
        if (byte <= '\\' && ESCAPES[byte])
            text_add(out, ESCAPES[byte]);
        else
            text_add_char(out, *text);
    }
    text_add_char(out, '"');
}

/* A list of attributes, which is left out if it stays empty. */
typedef struct {
    text_buffer *out;
    bool open;
} attribute_list;

static void start_attribute(attribute_list *list) {
    text_add(list->out, list->open ? ", " : " [");
    list->open = true;
}

static void add_text(attribute_list *list, const char *key, const char *text) {
    if (!text)
        return;
    start_attribute(list);
    text_add_format(list->out, "%s=", key);
    add_quoted(list->out, "", text);
}

/* The prefix keeps a number named "width" from changing the drawing. */
static void add_numbers(attribute_list *list, const char *prefix, ggsd_numbers numbers) {
    for (size_t i = 0; i < numbers.count; i++) {
        start_attribute(list);
        add_quoted(list->out, prefix, numbers.names[i]);
        text_add(list->out, "=\"");
        text_add_number(list->out, numbers.values[i]);
        text_add_char(list->out, '"');
    }
}

static void end_statement(attribute_list *list) {
    text_add(list->out, list->open ? "];\n" : ";\n");
    list->open = false;
}

static void add_graph(const ggsd_graph *graph, text_buffer *out) {
    attribute_list list = {.out = out};
    if (graph->attributes->class_name || graph->attributes->properties.count) {
        text_add(out, "  graph");
        add_text(&list, "label", graph->attributes->class_name);
        add_numbers(&list, "property_", graph->attributes->properties);
        end_statement(&list);
    }
    for (uint32_t node = 0; node < graph->nodes; node++) {
        const char *label = node_label_of(graph, node);
        text_add(out, "  ");
        text_add_whole(out, node);
        add_text(&list, "label", label);
        add_text(&list, label ? "xlabel" : "label", node_name_of(graph, node));
        add_numbers(&list, "feature_", node_features_of(graph, node));
        end_statement(&list);
    }
    for (edge_walk edge = {.graph = graph}; walk_on(&edge);) {
        text_add(out, "  ");
        text_add_whole(out, edge.from);
        text_add(out, " -- ");
        text_add_whole(out, edge.to);
        add_text(&list, "label", edge.label);
        end_statement(&list);
    }
}

ggsd_status dot_print(const ggsd_graph *graph, size_t index, text_buffer *out) {
    text_add_format(out, "graph g%zu {\n", index);
    add_graph(graph, out);
    text_add(out, "}\n");
    return GGSD_OK;
}
