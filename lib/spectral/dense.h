/* Eigenpairs from the whole matrix. */
#ifndef GGSD_SPECTRAL_DENSE_H
#define GGSD_SPECTRAL_DENSE_H

#include "spectral/problem.h"

enum { DENSE_MOST_NODES = 8192 };

ggsd_status dense_solve(const spectral_problem *asked);

/* In the units of spectral_cost. */
double dense_cost(const ggsd_graph *graph, size_t k);

#endif
