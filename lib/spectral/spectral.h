/* From a graph to its lowest Laplacian eigenpairs. */
#ifndef GGSD_SPECTRAL_SPECTRAL_H
#define GGSD_SPECTRAL_SPECTRAL_H

#include "core/random.h"
#include "graph/graph.h"

/* Refuses a number of eigenpairs that spectral_encode would. */
ggsd_status spectral_check_k(size_t k);

/* As ggsd_graph_spectrum, which is the case of random == NULL. With `random`, each edge gets the
 * weight exp(jitter * normal - jitter^2 / 2), and the vectors of a repeated eigenvalue are a
 * uniformly random basis of its eigenspace, or of a random part of it where it reaches past k. */
ggsd_status spectral_encode(const ggsd_graph *graph, size_t k, random_stream *random, double jitter,
                            double *values, double *vectors);

#endif
