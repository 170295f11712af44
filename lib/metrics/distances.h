/* How far apart two sets' attributes are, pooled over their graphs. See docs/scoring.md. */
#ifndef GGSD_METRICS_DISTANCES_H
#define GGSD_METRICS_DISTANCES_H

#include "graph/graph.h"

enum { DISTANCES = 7 };

const char *distance_name(int kind);

/* NaN if either set lacks what this kind of distance compares. */
ggsd_status distance_measure(int kind, const ggsd_graph_set *set, const ggsd_graph_set *reference,
                             double *distance);

#endif
