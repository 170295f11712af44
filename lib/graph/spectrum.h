/* What passes between the stages: a graph's lowest Laplacian eigenpairs. */
#ifndef GGSD_GRAPH_SPECTRUM_H
#define GGSD_GRAPH_SPECTRUM_H

enum { SPECTRUM_MAX_K = 64 };

/* Only the first nodes - 1 of the k eigenpairs exist; the rest are 0. */
typedef struct {
    int nodes;      /* at least 1 */
    float *values;  /* [k] */
    float *vectors; /* [nodes, k], scaled by sqrt(nodes) so that entries have variance 1 */
} spectrum;

#endif
