/* Takes crossings out of the drawing of a small, sparse graph, so that planar graphs look it. */
#ifndef GGSD_PICTURE_UNTANGLE_H
#define GGSD_PICTURE_UNTANGLE_H

#include "core/random.h"
#include "graph/graph.h"
#include "picture/point.h"

/* Improves on stress_place. Leaves alone a graph that is large, dense, or far from planar. */
ggsd_status untangle(const ggsd_graph *graph, random_stream *random, point *at);

#endif
