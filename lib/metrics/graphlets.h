/* Counts of the connected induced subgraphs on two to four nodes. */
#ifndef GGSD_METRICS_GRAPHLETS_H
#define GGSD_METRICS_GRAPHLETS_H

#include "graph/graph.h"

enum { ORBITS = 15 };

/* Gives each node's clustering coefficient, and each orbit's count summed over the nodes. */
ggsd_status graphlets_count(const ggsd_graph *graph, double *clustering, double *orbits);

#endif
