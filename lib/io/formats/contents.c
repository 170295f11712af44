#include "io/formats/contents.h"

#include "chemistry/molecule.h"

static uint32_t contents_of(const ggsd_graph *graph) {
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

uint32_t ggsd_graph_set_contents(const ggsd_graph_set *set) {
    if (!set)
        return 0;
    const size_t count = set->count;
    uint32_t contents = count > 1 ? GGSD_CONTENT_SEVERAL_GRAPHS : 0;
    bool molecules = true;
    for (size_t i = 0; i < count; i++) {
        contents |= contents_of(set->graphs[i]);
        molecules = molecules && graph_is_molecule(set->graphs[i]);
    }
    return contents | (molecules ? GGSD_CONTENT_MOLECULES : 0);
}

ggsd_status contents_drop(ggsd_graph_set *set, uint32_t dropped) {
    for (size_t i = 0; dropped && i < set->count; i++) {
        ggsd_attributes kept = *set->graphs[i]->attributes;
        if (dropped & GGSD_CONTENT_NODE_LABELS)
            kept.node_labels = (ggsd_labels){0};
        if (dropped & GGSD_CONTENT_EDGE_LABELS)
            kept.edge_labels = (ggsd_labels){0};
        if (dropped & GGSD_CONTENT_NODE_FEATURES)
            kept.node_features = (ggsd_numbers){0};
        if (dropped & GGSD_CONTENT_CLASSES)
            kept.class_name = NULL;
        if (dropped & GGSD_CONTENT_PROPERTIES)
            kept.properties = (ggsd_numbers){0};
        if (dropped & GGSD_CONTENT_NODE_NAMES)
            kept.node_names = NULL;
        TRY(graph_attach_copy(set->graphs[i], &kept));
    }
    return GGSD_OK;
}
