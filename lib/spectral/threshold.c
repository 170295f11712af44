#include "spectral/threshold.h"

#include "core/memory.h"
#include "spectral/dense.h"

/* No entry of the rebuilt Laplacian exceeds the product of its two nodes' reaches. */
typedef struct {
    double reach;
    uint32_t node;
} ranked_node;

static int by_falling_reach(const void *first, const void *second) {
    const ranked_node *a = first, *b = second;
    return (a->reach < b->reach) - (a->reach > b->reach);
}

static void rank_nodes(spectrum source, size_t k, ranked_node *ranked) {
    for (uint32_t node = 0; node < (uint32_t)source.nodes; node++) {
        const float *row = source.vectors + node * k;
        double sum = 0;
        for (size_t c = 0; c < spectrum_pairs(source, k); c++)
            sum += fabs((double)source.values[c]) * row[c] * row[c];
        ranked[node] = (ranked_node){isnan(sum) ? 0 : sqrt(sum), node};
    }
    qsort(ranked, (size_t)source.nodes, sizeof *ranked, by_falling_reach);
}

static ggsd_status find_edges(spectrum source, size_t k, ranked_node *ranked, edge_list *edges) {
    const size_t pairs = spectrum_pairs(source, k);
    const double threshold = 0.5 * source.nodes;
    size_t tries_left = (size_t)DENSE_MOST_NODES * DENSE_MOST_NODES / 2;
    rank_nodes(source, k, ranked);
    for (const ranked_node *a = ranked; a < ranked + source.nodes; a++)
        for (const ranked_node *b = ranked; b < a && a->reach * b->reach >= threshold; b++) {
            if (!tries_left--)
                return FAIL(GGSD_ERROR_LIMIT,
                            "these eigenpairs of %d nodes could join too many pairs to be decoded "
                            "by a threshold",
                            source.nodes);
            const float *first = source.vectors + a->node * k,
                        *second = source.vectors + b->node * k;
            double entry = 0;
            for (size_t c = 0; c < pairs; c++)
                entry += (double)source.values[c] * first[c] * second[c];
            if (entry < -threshold)
                TRY(edge_list_add(edges, b->node, a->node));
        }
    return GGSD_OK;
}

ggsd_status threshold_decode(spectrum source, size_t k, size_t nodes, ggsd_graph **graph) {
    edge_list edges = {0};
    ranked_node *ranked = NEW(ranked_node, (size_t)source.nodes);
    ggsd_status status = ranked ? find_edges(source, k, ranked, &edges) : FAIL_MEMORY();
    if (status == GGSD_OK)
        status = ggsd_graph_new(nodes, edges.ends, edges.count, graph);
    free(ranked);
    free(edges.ends);
    return status;
}
