/* From a graph to the Laplacian eigenpairs at one end of its spectrum. */
#ifndef GGSD_SPECTRAL_SPECTRAL_H
#define GGSD_SPECTRAL_SPECTRAL_H

#include "core/random.h"
#include "graph/graph.h"
#include "graph/spectrum.h"

/* The number of eigenpairs that `k`, which may be GGSD_FULL_SPECTRUM, means for these graphs. */
size_t spectral_resolve_k(size_t k, const ggsd_graph_set *set);

/* Refuses a choice of eigenpairs that spectral_encode would. */
ggsd_status spectral_check(ggsd_spectrum_end end, size_t k);

/* Refuses more eigenpairs than can be found for a graph of this size. */
ggsd_status spectral_check_size(size_t nodes, size_t k);

/* The work of spectral_encode with `random`. 4e9 is about a second. */
double spectral_cost(const ggsd_graph *graph, size_t k);

/* As ggsd_graph_spectrum, which is the case of random == NULL. With `random`, each edge gets the
 * weight exp(jitter * normal - jitter^2 / 2), and the vectors of a repeated eigenvalue are a
 * uniformly random basis of its eigenspace, or of a random part of it where it reaches past k.
 * A large graph's eigenpairs are then only as exact as floats. */
ggsd_status spectral_encode(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k,
                            random_stream *random, double jitter, double *values, double *vectors);

/* Copies what spectral_encode gave to the form that the networks use. */
void spectral_narrow(size_t nodes, size_t k, const double *values, const double *vectors,
                     spectrum out);

#endif
