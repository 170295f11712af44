/* Eigenpairs by iteration, in time and memory that grow with the edges. */
#ifndef GGSD_SPECTRAL_SPARSE_H
#define GGSD_SPECTRAL_SPARSE_H

#include "spectral/problem.h"

/* For k below the node count. See lobpcg_goal for `tolerance` and `persist`. Writes nothing unless
 * it has `solved` the problem. */
ggsd_status sparse_solve(const spectral_problem *problem, double tolerance, bool persist,
                         bool *solved);

/* In the units of spectral_cost. */
double sparse_cost(const ggsd_graph *graph, size_t k);

#endif
