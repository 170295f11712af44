/* Where a graph's nodes go. */
#ifndef GGSD_PICTURE_LAYOUT_H
#define GGSD_PICTURE_LAYOUT_H

#include "graph/graph.h"
#include "picture/point.h"

/* Gives each node a place, centred in the unit square. `edge_length` is about that of an edge. */
ggsd_status layout_graph(const ggsd_graph *graph, point *at, double *edge_length);

#endif
