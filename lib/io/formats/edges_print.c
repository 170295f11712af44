#include "io/formats/edges.h"
#include "io/formats/ids.h"
#include "io/formats/walk.h"

static void add_end(const ggsd_graph *graph, uint32_t node, text_buffer *out) {
    if (graph->attributes->node_names)
        table_add_cell(out, graph->attributes->node_names[node]);
    else
        text_add_whole(out, node);
}

static ggsd_status check_names(const ggsd_graph *graph) {
    bool distinct = false;
    TRY(ids_check_distinct(graph->attributes->node_names, graph->nodes, &distinct));
    if (graph->attributes->node_names && !distinct)
        return FAIL(GGSD_ERROR_ARGUMENT, "an edge list cannot hold node names that are empty or "
                                         "repeated: write GraphML (.graphml), or drop them");
    return GGSD_OK;
}

static ggsd_status print_rows(const ggsd_graph_set *set, char separator, text_buffer *out) {
    const bool several = set->count > 1,
               labelled = ggsd_graph_set_contents(set) & GGSD_CONTENT_EDGE_LABELS;
    text_add(out, separator == ' ' ? "# " : "");
    if (several)
        text_add_format(out, "graph%c", separator);
    text_add_format(out, "source%ctarget", separator);
    if (labelled)
        text_add_format(out, "%cedge_label", separator);
    text_add_char(out, '\n');
    for (size_t i = 0; i < set->count; i++) {
        const ggsd_graph *graph = set->graphs[i];
        const char *const *names = graph->attributes->node_names;
        TRY(check_names(graph));
        for (edge_walk edge = {.graph = graph}; walk_on(&edge);) {
            const bool like_header = names && strcmp(names[edge.from], "source") == 0;
            if (several) {
                text_add_whole(out, i);
                text_add_char(out, separator);
            }
            add_end(graph, like_header ? edge.to : edge.from, out);
            text_add_char(out, separator);
            add_end(graph, like_header ? edge.from : edge.to, out);
            if (labelled) {
                text_add_char(out, separator);
                table_add_cell(out, edge.label ? edge.label : "");
            }
            text_add_char(out, '\n');
        }
    }
    return GGSD_OK;
}

ggsd_status edges_csv_print(const ggsd_graph_set *set, text_buffer *out) {
    return print_rows(set, ',', out);
}

ggsd_status edges_tsv_print(const ggsd_graph_set *set, text_buffer *out) {
    return print_rows(set, '\t', out);
}

ggsd_status edges_text_print(const ggsd_graph_set *set, text_buffer *out) {
    return print_rows(set, ' ', out);
}
