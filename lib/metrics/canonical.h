#ifndef GGSD_METRICS_CANONICAL_H
#define GGSD_METRICS_CANONICAL_H

#include "graph/graph.h"

/* Nodes and colours are numbered below this. */
enum { CANONICAL_BITS = 20, CANONICAL_LIMIT = 1 << CANONICAL_BITS };
_Static_assert(GGSD_MAX_SPECTRAL_NODES <= CANONICAL_LIMIT, "every graph that is scored has a form");

/* Renumbers the graph, and its nodes' `colours` unless that is NULL. Two forms and their colours
 * are equal exactly when the coloured graphs are isomorphic. Attributes are ignored. */
ggsd_status canonical_form(const ggsd_graph *graph, uint32_t *colours, ggsd_graph **form);

#endif
