/* OpenBLAS hands even the smallest matrix-vector products to its threads, whose number is the
 * host's to set. Called from our pool, that makes scoring several times slower. So small matrices
 * take the symmetric QR algorithm here, and only large ones go to LAPACK. */
#include "metrics/eigen.h"

#include "core/memory.h"
#include "metrics/clones.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_SWEEPS_A_VALUE = 30 };

/* Entries this small are rounding errors. */
static const double NEGLIGIBLE = DBL_EPSILON;

static inline double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static inline void add_scaled(double *restrict sum, double factor, const double *term,
                              size_t count) {
    for (size_t i = 0; i < count; i++)
        sum[i] += factor * term[i];
}

/* product = v' block, for a square block of a matrix with rows of `stride`. */
static inline void combine_rows(const double *block, size_t stride, const double *v, size_t count,
                                double *product) {
    memset(product, 0, count * sizeof *product);
    for (size_t i = 0; i < count; i++)
        add_scaled(product, v[i], block + i * stride, count);
}

/* Turns x into the v for which (I - v v') x is zero but for its first entry, and gives that. */
static double make_reflector(double *x, size_t count) {
    const double length = sqrt(dot(x, x, count)), first = -copysign(length, x[0]);
    const double scale = length > NEGLIGIBLE ? 1 / sqrt(length * (length + fabs(x[0]))) : 0;
    x[0] -= first;
    for (size_t i = 0; i < count; i++)
        x[i] *= scale;
    return first;
}

/* Leaves each row's reflector to the right of its diagonal. */
CLONED static void tridiagonalise(double *matrix, size_t n, double *diagonal, double *beside,
                                  double *w) {
    for (size_t k = 0; k + 1 < n; k++) {
        const size_t count = n - k - 1;
        double *v = matrix + k * n + k + 1, *rest = v + n;
        beside[k] = make_reflector(v, count);
        combine_rows(rest, n, v, count, w);
        add_scaled(w, -dot(v, w, count) / 2, v, count);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < count; j++)
                rest[i * n + j] -= v[i] * w[j] + w[i] * v[j];
    }
    for (size_t k = 0; k < n; k++)
        diagonal[k] = matrix[k * n + k];
}

/* Replaces the reflectors with the basis that they lead to, one vector a row. */
CLONED static void expand_reflectors(double *matrix, size_t n, double *w) {
    for (size_t k = n; k--;) {
        const size_t count = n - k - 1;
        double *v = matrix + k * n + k + 1;
        if (count)
            combine_rows(v + n, n, v, count, w);
        for (size_t i = 0; i < count; i++)
            add_scaled(v + (i + 1) * n, -v[i], w, count);
        for (size_t i = k + 1; i < n; i++)
            matrix[k * n + i] = matrix[i * n + k] = 0;
        matrix[k * n + k] = 1;
    }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++) {
            const double entry = matrix[i * n + j];
            matrix[i * n + j] = matrix[j * n + i];
            matrix[j * n + i] = entry;
        }
}

/* One implicit QR step, with Wilkinson's shift, on the rows from `low` to `high`. */
CLONED static void sweep(double *diagonal, double *beside, size_t low, size_t high, double *vectors,
                         size_t n) {
    const double gap = (diagonal[high - 1] - diagonal[high]) / 2, last = beside[high - 1];
    const double shift = diagonal[high] - last * last / (gap + copysign(hypot(gap, last), gap));
    double kept = diagonal[low] - shift, bulge = beside[low];
    for (size_t k = low; k < high; k++) {
        const double squared = kept * kept + bulge * bulge, length = sqrt(squared);
        const double c = squared > DBL_MIN ? kept / length : 1;
        const double s = squared > DBL_MIN ? bulge / length : 0;
        const double turn = s * (diagonal[k + 1] - diagonal[k]) + 2 * c * beside[k];
        if (k > low)
            beside[k - 1] = length;
        diagonal[k] += s * turn;
        diagonal[k + 1] -= s * turn;
        kept = beside[k] = c * turn - beside[k];
        if (k + 1 < high) {
            bulge = s * beside[k + 1];
            beside[k + 1] *= c;
        }
        double *restrict upper = vectors + k * n, *restrict lower = vectors + (k + 1) * n;
        for (size_t i = 0; i < n; i++) {
            const double above = upper[i], below = lower[i];
            upper[i] = c * above + s * below;
            lower[i] = c * below - s * above;
        }
    }
}

static bool solve_small(double *matrix, size_t n, double *values) {
    double beside[EIGEN_MOST_ON_ONE_THREAD] = {0}, scratch[EIGEN_MOST_ON_ONE_THREAD];
    tridiagonalise(matrix, n, values, beside, scratch);
    expand_reflectors(matrix, n, scratch);
    size_t high = n - 1;
    for (size_t sweeps = 0; high > 0 && sweeps < MOST_SWEEPS_A_VALUE * n; sweeps++) {
        size_t low = high;
        while (low > 0 && fabs(beside[low - 1]) > NEGLIGIBLE)
            low--;
        if (low == high)
            high--;
        else
            sweep(values, beside, low, high, matrix, n);
    }
    return high == 0;
}

static ggsd_status solve_large(double *matrix, lapack_int n, double *values, bool *converged) {
    const lapack_int work_size = 1 + 6 * n + 2 * n * n, integer_size = 3 + 5 * n;
    double *work = NEW(double, (size_t)work_size);
    lapack_int *integers = NEW(lapack_int, (size_t)integer_size);
    const ggsd_status status = work && integers ? GGSD_OK : FAIL_MEMORY();
    if (status == GGSD_OK)
        *converged = LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, 'V', 'L', n, matrix, n, values, work,
                                         work_size, integers, integer_size) == 0;
    free(work);
    free(integers);
    return status;
}

ggsd_status eigen_decompose(double *matrix, size_t n, double *values) {
    bool converged = true;
    if (n > EIGEN_MOST_ON_ONE_THREAD)
        TRY(solve_large(matrix, (lapack_int)n, values, &converged));
    else if (n)
        converged = solve_small(matrix, n, values);
    return converged ? GGSD_OK
                     : FAIL(GGSD_ERROR_NUMERIC,
                            "the spectrum of a graph of %zu nodes did not converge", n);
}
