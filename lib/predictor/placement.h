/* Finding a home for a kept subgraph in a generated embedding. */
#ifndef GGSD_PREDICTOR_PLACEMENT_H
#define GGSD_PREDICTOR_PLACEMENT_H

#include "predictor/decode.h"

/* Reorders the rows of the order's spectrum so that the edges of its kept graph, whose nodes are
 * the first rows, are short. Those rows then take the kept graph's traits. */
void place_subgraph(const predictor_config *config, const graph_order *order);

/* Renumbers the nodes of a large layout so that near ones have near numbers, which keeps the
 * predictor's work in the cache. */
ggsd_status place_near_together(const predictor_config *config, spectrum layout);

#endif
