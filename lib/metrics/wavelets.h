/* The normalised Laplacian's spectrum, and the nodes' energies under a bank of filters on it. */
#ifndef GGSD_METRICS_WAVELETS_H
#define GGSD_METRICS_WAVELETS_H

#include "graph/graph.h"

enum { FILTERS = 12 };

/* The greatest gain of any filter. */
#define FILTER_PEAK 1.3849001794597506

/* Each filter's squared gain. */
void wavelets_powers(double eigenvalue, double *powers);

/* `eigenvalues` has a place for each node, and `energies` is FILTERS zeroed rows of that length. */
ggsd_status wavelets_measure(const ggsd_graph *graph, double *eigenvalues, double *energies);

#endif
