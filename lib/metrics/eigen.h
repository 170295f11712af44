/* All eigenpairs of a symmetric matrix whose entries are at most about 1. */
#ifndef GGSD_METRICS_EIGEN_H
#define GGSD_METRICS_EIGEN_H

#include "core/status.h"

/* Up to this size the work stays on the calling thread. Past it, BLAS may use its own threads. */
enum { EIGEN_MOST_ON_ONE_THREAD = 512 };

/* Replaces the matrix with its eigenvectors, one a row. The pairs come in no particular order,
 * and the vectors are orthonormal to about 1e-10. */
ggsd_status eigen_decompose(double *matrix, size_t n, double *values);

#endif
