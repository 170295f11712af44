#ifndef GGSD_GRAPH_BRIDGES_H
#define GGSD_GRAPH_BRIDGES_H

#include "core/random.h"
#include "graph/graph.h"

/* The plain graph with one more edge from each other component to the largest, between random
 * nodes. NULL if there is no other. */
ggsd_status graph_bridge_components(const ggsd_graph *graph, random_stream *random,
                                    ggsd_graph **bridged);

#endif
