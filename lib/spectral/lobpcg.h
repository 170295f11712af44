/* The locally optimal block preconditioned conjugate gradient method (Knyazev 2001), on an
 * orthonormal basis (Duersch, Shao, Yang and Gu 2018). */
#ifndef GGSD_SPECTRAL_LOBPCG_H
#define GGSD_SPECTRAL_LOBPCG_H

#include "spectral/laplacian.h"

typedef struct {
    size_t pairs;     /* from 1 to the rank of the Laplacian */
    double tolerance; /* for a residual, relative to its eigenvalue */
    /* Where eigenvalues crowd, the iteration is slow to tell their vectors apart. It then gives up,
     * unless it is to persist, in which case it settles by degrees for a larger residual. */
    bool persist;
} lobpcg_goal;

/* The columns that are iterated to find so many pairs. */
size_t lobpcg_width(size_t pairs);

/* The matrix's smallest eigenpairs outside the Laplacian's null space, if `solved`. Column c of
 * `vectors`, whose rows are the graph's nodes and `stride` apart, gets vector c. Those of a
 * repeated eigenvalue are a random basis. */
ggsd_status lobpcg_solve(const laplacian *matrix, lobpcg_goal goal, random_stream *random,
                         double *values, double *vectors, size_t stride, bool *solved);

#endif
