#ifndef GGSD_GRAPH_DELAUNAY_H
#define GGSD_GRAPH_DELAUNAY_H

#include "graph/graph.h"

/* Appends the sides of each triangle of the Delaunay triangulation of `count` (x, y) pairs. */
ggsd_status delaunay_edges(double *points, int count, edge_list *edges);

#endif
