/* What sets one large graph's local structure apart from another's. Left to themselves, the
 * networks would settle it in each region alone, and every sample would come out near the average.
 */
#ifndef GGSD_GRAPH_TEXTURE_H
#define GGSD_GRAPH_TEXTURE_H

#include "graph/graph.h"

/* A mark, then the density, the spread of the degrees and the clustering, scaled for a network.
 * Zeros stand for an unknown texture. */
enum { TEXTURE_DENSITY = 1, TEXTURE_COLUMNS = 4 };

typedef struct {
    float columns[TEXTURE_COLUMNS];
} texture;

/* The share of a node's pairs of neighbours that are joined; an estimate above degree 10. */
double clustering_at(const ggsd_graph *graph, size_t node);

/* Density is against `edges_per_node`. O(nodes). */
texture texture_of(const ggsd_graph *graph, float edges_per_node);

/* A training example's: unknown for some keys, as it is for a sample that takes after a donor. */
texture texture_to_learn(texture known, uint64_t key);

#endif
