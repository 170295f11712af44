/* How near a spectrum's vectors are to orthonormal, and making them so. Both look only at the
 * pairs that exist. */
#ifndef GGSD_GRAPH_BASIS_H
#define GGSD_GRAPH_BASIS_H

#include "graph/spectrum.h"

/* The root mean square of the entries of V'V - I; 0 if there are no pairs. */
double basis_orthogonality(spectrum source, size_t k);

/* Replaces V with the Q of V = QR, where R has a positive diagonal. A zero vector stays zero. */
void basis_orthonormalise(spectrum target, size_t k);

#endif
