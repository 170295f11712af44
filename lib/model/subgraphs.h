/* A few large networks are too few examples, so a model learns from subgraphs of them. */
#ifndef GGSD_MODEL_SUBGRAPHS_H
#define GGSD_MODEL_SUBGRAPHS_H

#include "graph/graph.h"

enum { SMALLEST_SUBGRAPH = 50, LARGEST_SUBGRAPH = 10000 };

bool subgraphs_wanted(const ggsd_graph_set *networks);

/* Each network's have sizes evenly spread on a log scale, up to its own or LARGEST_SUBGRAPH. They
 * keep all attributes but node names. Free the set even after a failure. */
ggsd_status subgraphs_draw(const ggsd_graph_set *networks, uint64_t seed, ggsd_graph_set **drawn);

#endif
