/* Eigenpairs of a dense symmetric matrix, whose eigenvectors are given one a row. */
#ifndef GGSD_SPECTRAL_EIGEN_H
#define GGSD_SPECTRAL_EIGEN_H

#include "core/status.h"

#include <stdbool.h>

/* Up to this size the work stays on the calling thread. Past it, BLAS may use its own threads. */
enum { EIGEN_MOST_ON_ONE_THREAD = 512 };

/* Replaces a matrix whose entries are at most about 1 with its eigenvectors. The pairs come in no
 * particular order, and the vectors are orthonormal to about 1e-10. */
ggsd_status eigen_decompose(double *matrix, size_t n, double *values);

/* The same for any entries, with the values ascending and the vectors orthonormal to rounding.
 * `work` has eigen_work(n) doubles, and is best on a cache line. False if it does not converge. */
bool eigen_sorted(double *matrix, size_t n, double *values, double *work);
size_t eigen_work(size_t n);

/* The `count` least pairs, ascending, of a matrix of any entries. `count` is below n, and `values`
 * has room for n. They are `found` only if no other eigenvalue is near any of theirs. */
ggsd_status eigen_least(const double *matrix, size_t n, size_t count, double *values,
                        double *vectors, bool *found);

#endif
