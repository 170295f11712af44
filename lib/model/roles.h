/* A node's role in a large graph: its clustering, and the range that its degree is in. The denoiser
 * draws roles along with the layout, and the predictor has only to meet them. Otherwise both would
 * follow from the layout's finest detail, which is what the denoiser gets wrong. */
#ifndef GGSD_MODEL_ROLES_H
#define GGSD_MODEL_ROLES_H

#include "graph/graph.h"

enum { MOST_DEGREE_RANGES = 16 };

/* As many as tell apart the degrees of all but a thousandth of the nodes. */
uint32_t degree_ranges_for(const ggsd_graph_set *graphs);

static inline size_t role_columns(uint32_t ranges) { return ranges ? ranges + 1 : 0; }

void role_encode(uint32_t ranges, const ggsd_graph *graph, size_t node, float *role);

/* Makes a drawn role the nearest that a node can have. */
void role_settle(uint32_t ranges, float *role);

/* The middle of a settled role's range. It is the least in the first range and in the last. */
int32_t role_degree(uint32_t ranges, const float *role);

#endif
