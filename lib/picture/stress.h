/* Places nodes so that their distances in the plane follow those in the graph. */
#ifndef GGSD_PICTURE_STRESS_H
#define GGSD_PICTURE_STRESS_H

#include "core/random.h"
#include "graph/graph.h"
#include "picture/point.h"

/* `graph` is connected and has an edge. */
ggsd_status stress_place(const ggsd_graph *graph, random_stream *random, point *at);

#endif
