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

static ggsd_status print_rows(graph_spool *graphs, char separator, sink *file) {
    const bool several = graphs->count > 1, labelled = graphs->contents & GGSD_CONTENT_EDGE_LABELS;
    text_buffer *out = &file->text;
    text_add(out, separator == ' ' ? "# " : "");
    if (several)
        text_add_format(out, "graph%c", separator);
    text_add_format(out, "source%ctarget", separator);
    if (labelled)
        text_add_format(out, "%cedge_label", separator);
    text_add_char(out, '\n');
    for (spool_pass each = {.spool = graphs, .out = file}; spool_next(&each);) {
        const ggsd_graph *graph = each.graph;
        const char *const *names = graph->attributes->node_names;
        TRY(check_names(graph));
        for (edge_walk edge = {.graph = graph}; walk_on(&edge);) {
            const bool like_header = names && strcmp(names[edge.from], "source") == 0;
            if (several) {
                text_add_whole(out, each.index);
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

ggsd_status edges_csv_print(graph_spool *graphs, sink *out) { return print_rows(graphs, ',', out); }

ggsd_status edges_tsv_print(graph_spool *graphs, sink *out) {
    return print_rows(graphs, '\t', out);
}

ggsd_status edges_text_print(graph_spool *graphs, sink *out) {
    return print_rows(graphs, ' ', out);
}
