/* Finding a home for a kept subgraph in a generated embedding. */
#ifndef GGSD_PREDICTOR_PLACEMENT_H
#define GGSD_PREDICTOR_PLACEMENT_H

#include "graph/graph.h"
#include "graph/spectrum.h"

/* Reorders the embedding's rows so that the edges of `kept`, whose nodes are the first rows, are
 * short. `unit` is the length of a typical edge along one eigenvector. */
void place_subgraph(const ggsd_graph *kept, spectrum embedding, int k, float unit, uint64_t key);

#endif
