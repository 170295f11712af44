/* The configuration model: real graphs rewired at random, with each node keeping its degree. */
#ifndef GGSD_PICTURE_BASELINE_H
#define GGSD_PICTURE_BASELINE_H

#include "graph/graph.h"

/* Appends `count` graphs, made from those of `real`, which passes graph_set_check_spectral. Nodes
 * keep their attributes, and an edge's label moves with one of its ends. */
ggsd_status baseline_draw(const ggsd_graph_set *real, size_t count, ggsd_graph_set *baseline);

#endif
