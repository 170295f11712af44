/* Eigenvectors from eigenvalues that are already known, by twisted factorisations (Dhillon and
 * Parlett). That takes less arithmetic than following the QR algorithm's rotations. */
#ifndef GGSD_SPECTRAL_TWISTED_H
#define GGSD_SPECTRAL_TWISTED_H

#include "core/status.h"

#include <stdbool.h>

/* A symmetric matrix as Q T Q', where T is tridiagonal and Q is the product of each I - v v'. */
typedef struct {
    size_t n, stride;
    const double *diagonal, *beside;
    const double *reflectors; /* n - 1 rows v, `stride` apart; row k starts after entry k */
} tridiagonal_form;

/* Each vector is found alone, so two are only as orthogonal as their eigenvalues are far apart. */
bool twisted_can_separate(const double *values, size_t n);

/* Writes a row of n for each of `count` values. */
ggsd_status twisted_vectors(const tridiagonal_form *form, const double *values, size_t count,
                            double *vectors);

#endif
