#ifndef GGSD_METRICS_CANONICAL_H
#define GGSD_METRICS_CANONICAL_H

#include "graph/graph.h"

/* The graph renumbered, so that two forms are equal exactly when the graphs are isomorphic. It has
 * at most GGSD_MAX_SPECTRAL_NODES nodes. */
ggsd_status canonical_form(const ggsd_graph *graph, ggsd_graph **form);

#endif
