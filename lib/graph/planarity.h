#ifndef GGSD_GRAPH_PLANARITY_H
#define GGSD_GRAPH_PLANARITY_H

#include "graph/graph.h"

ggsd_status planarity_test(const ggsd_graph *graph, bool *planar);

#endif
