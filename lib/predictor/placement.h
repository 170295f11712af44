/* Finding a home for a kept subgraph in a generated embedding. */
#ifndef GGSD_PREDICTOR_PLACEMENT_H
#define GGSD_PREDICTOR_PLACEMENT_H

#include "predictor/decode.h"

/* Reorders the rows of the order's spectrum so that the edges of its kept graph, whose nodes are
 * the first rows, are short. Those rows then take the kept graph's traits. */
void place_subgraph(const predictor_config *config, const graph_order *order);

#endif
