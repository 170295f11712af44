#include "graph/basis.h"

#include <math.h>

static double overlap(spectrum s, size_t k, size_t first, size_t second) {
    double sum = 0;
    for (size_t node = 0; node < (size_t)s.nodes; node++)
        sum += (double)s.vectors[node * k + first] * s.vectors[node * k + second];
    return sum / s.nodes;
}

double basis_orthogonality(spectrum source, size_t k) {
    const size_t pairs = spectrum_pairs(source, k);
    double sum = 0;
    for (size_t c = 0; c < pairs; c++)
        for (size_t other = 0; other <= c; other++) {
            const double error = overlap(source, k, c, other) - (other == c);
            sum += (other == c ? 1 : 2) * error * error;
        }
    return pairs ? sqrt(sum) / (double)pairs : 0;
}

/* A step of modified Gram-Schmidt. */
static void orthonormalise_column(spectrum s, size_t k, size_t c) {
    const size_t entries = (size_t)s.nodes * k;
    for (size_t earlier = 0; earlier < c; earlier++) {
        const double share = overlap(s, k, c, earlier);
        for (size_t row = 0; row < entries; row += k)
            s.vectors[row + c] = (float)(s.vectors[row + c] - share * s.vectors[row + earlier]);
    }
    const double length = sqrt(overlap(s, k, c, c));
    for (size_t row = 0; length > 0 && row < entries; row += k)
        s.vectors[row + c] = (float)(s.vectors[row + c] / length);
}

void basis_orthonormalise(spectrum target, size_t k) {
    /* Twice, as once leaves mostly rounding errors of a vector that nearly repeats the others. */
    for (size_t c = 0; c < spectrum_pairs(target, k); c++) {
        orthonormalise_column(target, k, c);
        orthonormalise_column(target, k, c);
    }
}
