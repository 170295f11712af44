/* A graph's weighted Laplacian L as a sparse matrix whose smallest eigenvalues are the wanted ones:
 * L itself, or ceiling - L. Rows are in breadth-first order, which keeps neighbours close in memory
 * and each component in one piece. */
#ifndef GGSD_SPECTRAL_LAPLACIAN_H
#define GGSD_SPECTRAL_LAPLACIAN_H

#include "graph/components.h"
#include "spectral/panel.h"
#include "spectral/problem.h"

typedef struct {
    size_t n;
    double ceiling;       /* above every eigenvalue of L, or 0 for L itself */
    component_list parts; /* its nodes are those of the rows */
    uint32_t *start, *columns;
    double *weights; /* beside `columns`: the entries, negated */
    double *excess;  /* of each diagonal entry over the magnitudes of the rest of its row */
    double *diagonal;
} laplacian;

/* The caller clears the matrix even after a failure. */
ggsd_status laplacian_init(laplacian *matrix, const spectral_problem *problem);
void laplacian_clear(laplacian *matrix);

void laplacian_multiply(const laplacian *matrix, const lanes *panel, lanes *product);

/* Removes the null space of L from each column: its mean in every component. */
void laplacian_centre(const laplacian *matrix, lanes *panel);

#endif
