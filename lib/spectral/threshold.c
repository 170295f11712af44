#include "spectral/threshold.h"

#include <stdlib.h>

static ggsd_status find_edges(spectrum source, size_t k, edge_list *edges) {
    const size_t pairs = spectrum_pairs(source, k);
    for (uint32_t a = 0; a < (uint32_t)source.nodes; a++)
        for (uint32_t b = 0; b < a; b++) {
            const float *first = source.vectors + a * k, *second = source.vectors + b * k;
            double entry = 0;
            for (size_t c = 0; c < pairs; c++)
                entry += (double)source.values[c] * first[c] * second[c];
            if (entry < -0.5 * source.nodes)
                TRY(edge_list_add(edges, b, a));
        }
    return GGSD_OK;
}

ggsd_status threshold_decode(spectrum source, size_t k, size_t nodes, ggsd_graph **graph) {
    edge_list edges = {0};
    ggsd_status status = find_edges(source, k, &edges);
    if (status == GGSD_OK)
        status = ggsd_graph_new(nodes, edges.ends, edges.count, graph);
    free(edges.ends);
    return status;
}
