/* How much generated eigenvectors are like true ones of the graphs that were made from them. */
#ifndef GGSD_METRICS_FIDELITY_H
#define GGSD_METRICS_FIDELITY_H

#include "spectral/spectra.h"

/* Refuses spectra whose node and edge counts are not those of `graphs`. */
ggsd_status fidelity_check(const ggsd_spectra *spectra, const ggsd_graph_set *graphs);

/* Means are over the graphs that have a pair to measure, and NaN if none has. */

/* The mean of basis_orthogonality. */
ggsd_status fidelity_orthogonality(const ggsd_spectra *spectra, double *mean);

/* The mean of v'Lv, where v is a graph's eigenvector `column` and L its Laplacian. */
double fidelity_dirichlet(const ggsd_spectra *spectra, const ggsd_graph_set *graphs, size_t column);

#endif
