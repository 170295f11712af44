/* An approximate Cholesky factor of a Laplacian, after Kyng and Sachdeva (2016). Eliminating a node
 * joins all its neighbours to one another; a few of those edges, drawn at random and made heavier,
 * stand for the rest. The factor stays sparse on any graph, and is exact on a tree. */
#ifndef GGSD_SPECTRAL_FACTOR_H
#define GGSD_SPECTRAL_FACTOR_H

#include "spectral/laplacian.h"

typedef struct {
    uint32_t row;
    float share;
} factor_entry;

typedef struct {
    uint32_t row, entries;
    double inverse_pivot; /* 0 for the last row of a singular component */
} factor_step;

typedef struct {
    size_t n, count, capacity;
    factor_step *steps;
    factor_entry *entries; /* those of each step in turn */
} factor;

/* The caller clears the factor even after a failure. */
ggsd_status factor_init(factor *result, const laplacian *matrix);
void factor_clear(factor *result);

/* Multiplies by about the inverse of the matrix, in place. */
void factor_solve(const factor *inverse, lanes *panel);

#endif
