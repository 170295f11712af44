/* OpenBLAS hands even the smallest matrix-vector products to its threads, whose number is the
 * host's to set. Called from our pool, that makes scoring several times slower. So small matrices
 * take the symmetric QR algorithm here, and only large ones go to LAPACK. */
#include "metrics/eigen.h"

#include "core/clones.h"
#include "core/memory.h"
#include "metrics/twisted.h"

#include <float.h>
#include <lapacke.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_SWEEPS_A_VALUE = 30, MOST_PAIRED_SWEEPS = 4, LAG = 3 };

/* Entries this small are rounding errors. */
static const double NEGLIGIBLE = DBL_EPSILON;

/* Rows are padded with zeros to whole, aligned vectors, so that no loop has a ragged end. */
enum { LANES = 8 };

typedef struct {
    size_t n, stride;
    double *matrix, *spare_row;
    double *vectors;           /* NULL while only the eigenvalues are wanted */
    double *diagonal, *beside; /* the tridiagonal form */
} eigenproblem;

/* Rounds down to whole vectors. Where that changes nothing, it lets the compiler know. */
static inline size_t whole(size_t offset) { return offset / LANES * LANES; }

static inline double dot(const double *a, const double *b, size_t from, size_t to) {
    double sums[LANES] = {0};
    for (const double *end = a + to, *x = a + from, *y = b + from; x < end; x += LANES, y += LANES)
#pragma GCC unroll 1 /* one vector operation, not eight chains to be interleaved */
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += x[lane] * y[lane];
    return ((sums[0] + sums[4]) + (sums[2] + sums[6])) +
           ((sums[1] + sums[5]) + (sums[3] + sums[7]));
}

static inline void subtract_scaled(double *restrict row, double factor, const double *term,
                                   size_t from, size_t to) {
    for (size_t j = 0; j < whole(to - from); j++)
        row[from + j] -= factor * term[from + j];
}

/* Turns row k into the v for which I - v v' clears that row past its tridiagonal entries. */
static void make_reflector(const eigenproblem *problem, size_t k) {
    double *x = problem->matrix + k * problem->stride;
    problem->diagonal[k] = x[k];
    if (k + 1 == problem->n)
        return;
    memset(x, 0, (k + 1) * sizeof *x);
    const double length = sqrt(dot(x, x, whole(k), problem->stride));
    const double scale = length > NEGLIGIBLE ? 1 / sqrt(length * (length + fabs(x[k + 1]))) : 0;
    problem->beside[k] = -copysign(length, x[k + 1]);
    x[k + 1] -= problem->beside[k];
    for (size_t i = k + 1; i < problem->n; i++)
        x[i] *= scale;
}

CLONED static void tridiagonalise(const eigenproblem *problem) {
    const size_t n = problem->n, stride = whole(problem->stride);
    double *w = problem->spare_row;
    for (size_t k = 0; k < n; k++) {
        make_reflector(problem, k);
        const size_t from = whole(k + 1);
        const double *v = problem->matrix + k * stride;
        w[k] = 0;
        for (size_t i = k + 1; i < n; i++)
            w[i] = dot(problem->matrix + i * stride, v, from, stride);
        subtract_scaled(w, dot(v, w, from, stride) / 2, v, from, stride);
        for (size_t i = k + 1; i < n; i++) {
            double *restrict row = problem->matrix + i * stride + from;
            const double v_i = v[i], w_i = w[i];
            for (size_t j = 0; j < whole(stride - from); j++)
                row[j] -= v_i * w[from + j] + w_i * v[from + j];
        }
    }
}

/* Sets `vectors` to the basis in which the matrix is tridiagonal. */
CLONED static void expand_reflectors(const eigenproblem *problem) {
    const size_t n = problem->n, stride = whole(problem->stride);
    for (size_t k = n; k--;) {
        const size_t from = whole(k + 1);
        const double *v = problem->matrix + k * stride;
        problem->vectors[k * stride + k] = 1;
        for (size_t i = k + 1; i < n; i++) {
            double *row = problem->vectors + i * stride;
            subtract_scaled(row, dot(row, v, from, stride), v, from, stride);
        }
    }
}

/* An implicit QR step in progress: its next rotation clears `bulge` against `kept`. */
typedef struct {
    double kept, bulge;
} chase;

static inline chase start_chase(const eigenproblem *problem, size_t low, double shift) {
    return (chase){problem->diagonal[low] - shift, problem->beside[low]};
}

/* Rotates rows k and k + 1 of the block from `low` to `high`. */
__attribute__((always_inline)) static inline chase advance(const eigenproblem *problem, chase at,
                                                           size_t k, size_t low, size_t high) {
    const size_t stride = whole(problem->stride);
    double *diagonal = problem->diagonal, *beside = problem->beside;
    /* The root and the division don't wait for each other. */
    const double squared = at.kept * at.kept + at.bulge * at.bulge;
    const double length = sqrt(squared), inverse = 1 / MAX(squared, DBL_MIN);
    const double c = squared > DBL_MIN ? at.kept * inverse * length : 1;
    const double s = squared > DBL_MIN ? at.bulge * inverse * length : 0;
    const double turn = s * (diagonal[k + 1] - diagonal[k]) + 2 * c * beside[k];
    if (k > low)
        beside[k - 1] = length;
    diagonal[k] += s * turn;
    diagonal[k + 1] -= s * turn;
    at.kept = beside[k] = c * turn - beside[k];
    if (k + 1 < high) {
        at.bulge = s * beside[k + 1];
        beside[k + 1] *= c;
    }
    if (!problem->vectors)
        return at;
    double *restrict upper = problem->vectors + k * stride;
    double *restrict lower = problem->vectors + (k + 1) * stride;
    for (size_t j = 0; j < stride; j++) {
        const double above = upper[j], below = lower[j];
        upper[j] = c * above + s * below;
        lower[j] = c * below - s * above;
    }
    return at;
}

/* A QR step with Wilkinson's shift, and if `paired`, one with the last two rows' other eigenvalue.
 * The second follows LAG rows behind, so that each step's roots and divisions
 * fill the other's waits. */
CLONED static void sweep(const eigenproblem *problem, size_t low, size_t high, bool paired) {
    const double *diagonal = problem->diagonal;
    const double gap = (diagonal[high - 1] - diagonal[high]) / 2, last = problem->beside[high - 1];
    const double offset = last * last / (gap + copysign(sqrt(gap * gap + last * last), gap));
    const double other_shift = diagonal[high - 1] + offset;
    chase first = start_chase(problem, low, diagonal[high] - offset), second = {0};
    for (size_t k = low; k < (paired ? high + LAG : high); k++) {
        if (k < high)
            first = advance(problem, first, k, low, high);
        if (paired && k == low + LAG)
            second = start_chase(problem, low, other_shift);
        if (paired && k >= low + LAG)
            second = advance(problem, second, k - LAG, low, high);
    }
}

static bool diagonalise(const eigenproblem *problem) {
    size_t high = problem->n - 1;
    for (size_t tries = 0; high > 0 && tries < MOST_SWEEPS_A_VALUE * problem->n;) {
        size_t low = high;
        while (low > 0 && fabs(problem->beside[low - 1]) > NEGLIGIBLE)
            low--;
        if (low == high) {
            high--;
            tries = 0;
        } else {
            /* Only Wilkinson's shift alone is sure to converge. */
            sweep(problem, low, high, high - low > LAG && tries < MOST_PAIRED_SWEEPS);
            tries++;
        }
    }
    return high == 0;
}

/* A repeated eigenvalue tends to show as a break in the tridiagonal form, which saves a try. */
static bool splits(const tridiagonal_form *form) {
    for (size_t i = 0; i + 1 < form->n; i++)
        if (fabs(form->beside[i]) < sqrt(NEGLIGIBLE))
            return true;
    return false;
}

/* The slower way to the eigenvectors, which is exact for repeated eigenvalues too. */
static ggsd_status rotate_vectors(eigenproblem *problem, const tridiagonal_form *form,
                                  double *vectors, bool *converged) {
    const size_t n = problem->n;
    if (!(problem->vectors = memory_new_aligned(n * problem->stride, sizeof(double))))
        return FAIL_MEMORY();
    memcpy(problem->diagonal, form->diagonal, n * sizeof(double));
    memcpy(problem->beside, form->beside, n * sizeof(double));
    expand_reflectors(problem);
    *converged = diagonalise(problem);
    for (size_t i = 0; i < n; i++)
        memcpy(vectors + i * n, problem->vectors + i * problem->stride, n * sizeof(double));
    free(problem->vectors);
    return GGSD_OK;
}

static ggsd_status solve_small(double *matrix, size_t n, double *values, bool *converged) {
    const size_t stride = whole(n + LANES - 1);
    double *rows = memory_new_aligned((n + 4) * stride, sizeof *rows);
    if (!rows)
        return FAIL_MEMORY();
    eigenproblem problem = {.n = n,
                            .stride = stride,
                            .matrix = rows,
                            .spare_row = rows + n * stride,
                            .diagonal = values,
                            .beside = rows + (n + 1) * stride};
    for (size_t i = 0; i < n; i++)
        memcpy(problem.matrix + i * stride, matrix + i * n, n * sizeof *matrix);
    tridiagonalise(&problem);
    const tridiagonal_form form = {
        n, stride, memcpy(rows + (n + 2) * stride, problem.diagonal, n * sizeof *rows),
        memcpy(rows + (n + 3) * stride, problem.beside, n * sizeof *rows), problem.matrix};
    const bool separate =
        !splits(&form) && diagonalise(&problem) && twisted_can_separate(values, n);
    const ggsd_status status = separate ? twisted_vectors(&form, values, matrix)
                                        : rotate_vectors(&problem, &form, matrix, converged);
    free(rows);
    return status;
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
        TRY(solve_small(matrix, n, values, &converged));
    return converged ? GGSD_OK
                     : FAIL(GGSD_ERROR_NUMERIC,
                            "the spectrum of a graph of %zu nodes did not converge", n);
}
