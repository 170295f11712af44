/* Finds a small graph's communities, and their number, by minimum description length. */
#ifndef GGSD_METRICS_BLOCK_MODEL_H
#define GGSD_METRICS_BLOCK_MODEL_H

#include "graph/graph.h"

enum { MOST_BLOCKS = 12 };

typedef struct {
    size_t count;
    uint32_t nodes[MOST_BLOCKS];
    uint32_t arcs[MOST_BLOCKS][MOST_BLOCKS]; /* each edge counts once in either direction */
} block_summary;

/* The graph has an edge and at least MOST_BLOCKS nodes. It takes O(nodes * edges) memory. */
ggsd_status block_model_fit(const ggsd_graph *graph, block_summary *summary);

#endif
