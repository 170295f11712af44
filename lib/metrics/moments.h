/* Estimates of what wavelets_measure gives, in time linear in the edges, from Chebyshev polynomials
 * of the normalised Laplacian (Weisse, Wellein, Alvermann and Fehske, "The kernel polynomial
 * method"). The random choices are the same on every call. */
#ifndef GGSD_METRICS_MOMENTS_H
#define GGSD_METRICS_MOMENTS_H

#include "graph/graph.h"

enum { MOMENTS_MOST_SAMPLED = 4096 };

/* `counts` gets about how many eigenvalues lie in each of `bins` equal parts of [0, 2]. `energies`
 * is FILTERS zeroed rows, and gets those of `sampled` different nodes, drawn at random. */
ggsd_status moments_estimate(const ggsd_graph *graph, double *counts, size_t bins, double *energies,
                             size_t sampled);

#endif
