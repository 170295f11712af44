/* On a small matrix LAPACK spends most of its time between its loops. And OpenBLAS hands even the
 * smallest products to its threads, whose number is the host's to set, and which fight our own. So
 * small matrices take the symmetric QR algorithm here, and only large ones go to LAPACK. */
#include "spectral/eigen.h"

#include "core/clones.h"
#include "core/memory.h"
#include "core/sort.h"
#include "spectral/twisted.h"

#include <float.h>
#include <lapack.h>
#include <math.h>
#include <string.h>

enum { MOST_SWEEPS_A_VALUE = 300, MOST_PAIRED_SWEEPS = 4, LAG = 3 };

/* Entries this small are rounding errors. */
static const double NEGLIGIBLE = DBL_EPSILON;

/* Rows are padded with zeros to whole, aligned vectors, so that no loop has a ragged end. */
enum { LANES = 8 };

typedef struct {
    size_t n, stride;
    double *matrix, *spare_row;
    double *vectors;           /* NULL while only the eigenvalues are wanted */
    double *diagonal, *beside; /* the tridiagonal form */
    tridiagonal_form form;     /* a copy that stays as it is */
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
    for (size_t tries = 0; high > 0 && tries < MOST_SWEEPS_A_VALUE;) {
        size_t low = high;
        /* Beside a large eigenvalue, a shift could not resolve less. */
        while (low > 0 &&
               fabs(problem->beside[low - 1]) > NEGLIGIBLE * MAX(fabs(problem->diagonal[low]), 1))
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

size_t eigen_work(size_t n) { return (2 * n + 4) * whole(n + LANES - 1); }

/* Starts on `matrix` over `scale`. Its eigenvalues are to go in `values`. */
static eigenproblem reduce(const double *matrix, size_t n, double scale, double *values,
                           double *work) {
    const size_t stride = whole(n + LANES - 1);
    double *spare = work + n * stride, *diagonal = spare + 2 * stride, *beside = spare + 3 * stride;
    eigenproblem problem = {.n = n,
                            .stride = stride,
                            .matrix = work,
                            .spare_row = spare,
                            .beside = spare + stride,
                            .form = {n, stride, diagonal, beside, work}};
    problem.diagonal = values;
    memset(work, 0, (n + 2) * stride * sizeof *work);
    const double inverse = 1 / scale;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            work[i * stride + j] = inverse * matrix[i * n + j];
    tridiagonalise(&problem);
    memcpy(diagonal, problem.diagonal, n * sizeof *work);
    memcpy(beside, problem.beside, n * sizeof *work);
    return problem;
}

/* The slower way to the eigenvectors, which is exact for repeated eigenvalues too. */
static bool rotate_vectors(eigenproblem *problem) {
    const size_t n = problem->n, stride = problem->stride;
    problem->vectors = memset(problem->matrix + (n + 4) * stride, 0, n * stride * sizeof(double));
    memcpy(problem->diagonal, problem->form.diagonal, n * sizeof(double));
    memcpy(problem->beside, problem->form.beside, n * sizeof(double));
    expand_reflectors(problem);
    return diagonalise(problem);
}

/* A power of two near the largest entry, so that dividing by it is exact. */
static double scale_of(const double *matrix, size_t n) {
    double largest = DBL_MIN;
    for (size_t i = 0; i < n * n; i++)
        largest = MAX(largest, fabs(matrix[i]));
    return exp2(logb(largest));
}

bool eigen_sorted(double *matrix, size_t n, double *values, double *work) {
    const double scale = scale_of(matrix, n);
    eigenproblem problem = reduce(matrix, n, scale, values, work);
    if (!rotate_vectors(&problem))
        return false;
    double *left = memcpy(problem.spare_row, values, n * sizeof *values);
    for (size_t i = 0; i < n; i++) {
        size_t least = 0;
        for (size_t j = 1; j < n; j++)
            least = left[j] < left[least] ? j : least;
        values[i] = scale * left[least];
        left[least] = INFINITY;
        memcpy(matrix + i * n, problem.vectors + least * problem.stride, n * sizeof *matrix);
    }
    return true;
}

ggsd_status eigen_least(const double *matrix, size_t n, size_t count, double *values,
                        double *vectors, bool *found) {
    double *work = memory_new_aligned(eigen_work(n), sizeof *work);
    if (!work)
        return FAIL_MEMORY();
    const double scale = scale_of(matrix, n);
    const eigenproblem problem = reduce(matrix, n, scale, values, work);
    *found = diagonalise(&problem);
    sort_doubles(values, n);
    *found = *found && twisted_can_separate(values, count + 1);
    const ggsd_status status =
        *found ? twisted_vectors(&problem.form, values, count, vectors) : GGSD_OK;
    for (size_t i = 0; i < count; i++)
        values[i] *= scale;
    free(work);
    return status;
}

static ggsd_status solve_small(double *matrix, size_t n, double *values, bool *converged) {
    double *work = memory_new_aligned(eigen_work(n), sizeof *work);
    if (!work)
        return FAIL_MEMORY();
    eigenproblem problem = reduce(matrix, n, 1, values, work);
    ggsd_status status = GGSD_OK;
    if (!splits(&problem.form) && diagonalise(&problem) && twisted_can_separate(values, n)) {
        status = twisted_vectors(&problem.form, values, n, matrix);
    } else {
        *converged = rotate_vectors(&problem);
        for (size_t i = 0; i < n; i++)
            memcpy(matrix + i * n, problem.vectors + i * problem.stride, n * sizeof *matrix);
    }
    free(work);
    return status;
}

static ggsd_status solve_large(double *matrix, lapack_int n, double *values, bool *converged) {
    const lapack_int work_size = 1 + 6 * n + 2 * n * n, integer_size = 3 + 5 * n;
    double *work = NEW(double, (size_t)work_size);
    lapack_int *integers = NEW(lapack_int, (size_t)integer_size);
    const ggsd_status status = work && integers ? GGSD_OK : FAIL_MEMORY();
    lapack_int failure = 0;
    if (status == GGSD_OK)
        LAPACK_dsyevd("V", "L", &n, matrix, &n, values, work, &work_size, integers, &integer_size,
                      &failure);
    *converged = !failure;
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
