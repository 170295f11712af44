#include "io/formats/contents.h"

#include "chemistry/molecule.h"

uint32_t contents_of(const ggsd_graph *graph) {
    const ggsd_attributes *has = graph->attributes;
    bool isolated = !graph->nodes;
    for (size_t node = 0; node < graph->nodes && !isolated; node++)
        isolated = !graph_degree(graph, node);
    return (has->node_labels.codes ? GGSD_CONTENT_NODE_LABELS : 0) |
           (has->edge_labels.codes ? GGSD_CONTENT_EDGE_LABELS : 0) |
           (has->node_features.count ? GGSD_CONTENT_NODE_FEATURES : 0) |
           (has->class_name ? GGSD_CONTENT_CLASSES : 0) |
           (has->properties.count ? GGSD_CONTENT_PROPERTIES : 0) |
           (has->node_names ? GGSD_CONTENT_NODE_NAMES : 0) |
           (isolated ? GGSD_CONTENT_ISOLATED_NODES : 0);
}

uint32_t contents_join(uint32_t contents, uint32_t more) {
    const uint32_t both = contents & more, either = contents | more;
    return (both & GGSD_CONTENT_MOLECULES) | (either & ~(uint32_t)GGSD_CONTENT_MOLECULES);
}

uint32_t contents_without(uint32_t contents, uint32_t dropped) {
    if (dropped & (GGSD_CONTENT_NODE_LABELS | GGSD_CONTENT_EDGE_LABELS))
        dropped |= GGSD_CONTENT_MOLECULES;
    return contents & ~dropped;
}

uint32_t ggsd_graph_set_contents(const ggsd_graph_set *set) {
    if (!set)
        return 0;
    uint32_t contents = set->count > 1 ? GGSD_CONTENT_SEVERAL_GRAPHS : 0;
    bool molecules = true;
    for (size_t i = 0; i < set->count; i++) {
        contents |= contents_of(set->graphs[i]);
        molecules = molecules && graph_is_molecule(set->graphs[i]);
    }
    return contents | (molecules ? GGSD_CONTENT_MOLECULES : 0);
}

const ggsd_graph *contents_hide(const ggsd_graph *graph, uint32_t dropped, graph_view *view) {
    if (!dropped)
        return graph;
    *view = (graph_view){*graph, *graph->attributes};
    ggsd_attributes *kept = &view->attributes;
    view->graph.attributes = kept;
    if (dropped & GGSD_CONTENT_NODE_LABELS)
        kept->node_labels = (ggsd_labels){0};
    if (dropped & GGSD_CONTENT_EDGE_LABELS) {
        kept->edge_labels = (ggsd_labels){0};
        view->graph.neighbour_labels = NULL;
    }
    if (dropped & GGSD_CONTENT_NODE_FEATURES)
        kept->node_features = (ggsd_numbers){0};
    if (dropped & GGSD_CONTENT_CLASSES)
        kept->class_name = NULL;
    if (dropped & GGSD_CONTENT_PROPERTIES)
        kept->properties = (ggsd_numbers){0};
    if (dropped & GGSD_CONTENT_NODE_NAMES)
        kept->node_names = NULL;
    return &view->graph;
}

ggsd_status contents_drop(ggsd_graph_set *set, uint32_t dropped) {
    for (size_t i = 0; dropped && i < set->count; i++) {
        graph_view kept;
        TRY(graph_attach_copy(set->graphs[i],
                              contents_hide(set->graphs[i], dropped, &kept)->attributes));
    }
    return GGSD_OK;
}
