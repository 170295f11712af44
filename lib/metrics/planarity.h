#ifndef GGSD_METRICS_PLANARITY_H
#define GGSD_METRICS_PLANARITY_H

#include "graph/graph.h"

ggsd_status planarity_test(const ggsd_graph *graph, bool *planar);

#endif
