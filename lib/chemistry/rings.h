#ifndef GGSD_CHEMISTRY_RINGS_H
#define GGSD_CHEMISTRY_RINGS_H

#include "graph/graph.h"

enum { MOST_RINGS = 64 };

/* Sets a flag beside each neighbour: whether that edge lies on a cycle. O(edges log degree). */
ggsd_status rings_mark_edges(const ggsd_graph *graph, bool *in_ring);

/* The ring sizes of a minimum cycle basis, which chemists call the smallest set of smallest rings.
 * A graph with more than MOST_RINGS of them gives none. O(rings * edges). */
ggsd_status rings_measure(const ggsd_graph *graph, uint32_t sizes[MOST_RINGS], size_t *count);

#endif
