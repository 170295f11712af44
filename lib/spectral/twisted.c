#include "spectral/twisted.h"

#include "core/clones.h"
#include "core/memory.h"

#include <math.h>

/* Joining two rounds of a loop over rows would move a panel's sums from registers to memory, and
 * minding traps would keep comparisons scalar. Neither changes a result. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-loop-unroll-and-jam", "no-trapping-math")
#endif

/* Keeps the vectors orthogonal to about 1e-10. */
static const double LEAST_GAP = 1e-5;

/* Far below any rounding error, and no pivot's inverse overflows. */
static const double LEAST_PIVOT = 1e-100;

/* This many vectors are worked on side by side, in the nearest cache. */
enum { PANEL = 16 };
typedef double panel_row[PANEL];

/* The pragma keeps it one loop to vectorise, rather than sixteen statements. */
#define FOR_PANEL(j) _Pragma("GCC unroll 2") for (int j = 0; (j) < PANEL; (j)++)

bool twisted_can_separate(const double *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++)
            if (fabs(values[i] - values[j]) < LEAST_GAP)
                return false;
    return true;
}

static inline double next_ratio(double beside, double pivot) {
    return -beside / (pivot + copysign(LEAST_PIVOT, pivot));
}

/* Eliminates T - value from both ends, which gives each entry of the vector as a multiple of the
 * next (`x`) and the next as a multiple of it (`onward`). The two meet at the row whose pivot is
 * least, where the vector is large. Leaves the vectors in `x`, not normalised. */
CLONED static void solve_panel(const tridiagonal_form *form, const double *values,
                               panel_row *restrict x, panel_row *restrict onward) {
    const size_t last = form->n - 1;
    const double *diagonal = form->diagonal, *beside = form->beside;
    panel_row carried = {0}, least, twist = {0};
    for (size_t i = 0; i < last; i++)
        FOR_PANEL(j) {
            x[i][j] = next_ratio(beside[i], diagonal[i] - values[j] + carried[j]);
            carried[j] = beside[i] * x[i][j];
        }
    FOR_PANEL(j) {
        least[j] = fabs(diagonal[last] - values[j] + carried[j]);
        twist[j] = (double)last;
        carried[j] = 0;
    }
    for (size_t i = last; i--;) {
        const double row = (double)i, before = i ? beside[i - 1] : 0, *earlier = x[i ? i - 1 : 0];
        FOR_PANEL(j) {
            onward[i][j] = next_ratio(beside[i], diagonal[i + 1] - values[j] + carried[j]);
            carried[j] = beside[i] * onward[i][j];
            const double pivot = fabs(diagonal[i] - values[j] + carried[j] + before * earlier[j]);
            twist[j] = pivot < least[j] ? row : twist[j];
            least[j] = MIN(pivot, least[j]);
        }
    }
    for (int j = 0; j < PANEL; j++) {
        const size_t middle = (size_t)twist[j];
        x[middle][j] = 1;
        for (size_t i = middle; i--;)
            x[i][j] *= x[i + 1][j];
        for (size_t i = middle; i < last; i++)
            x[i + 1][j] = onward[i][j] * x[i][j];
    }
}

/* One pass applies a reflector and finds the vectors' components along the next. */
CLONED static void reflect_panel(const tridiagonal_form *form, panel_row *restrict x) {
    panel_row along = {0};
    for (size_t k = form->n; k--;) {
        const double *v = form->reflectors + k * form->stride, *next = k ? v - form->stride : v;
        panel_row along_next = {0};
        for (size_t i = k; i < form->n; i++) {
            const double v_i = v[i], next_i = next[i];
            FOR_PANEL(j) {
                x[i][j] -= v_i * along[j];
                along_next[j] += next_i * x[i][j];
            }
        }
        FOR_PANEL(j) { along[j] = along_next[j]; }
    }
}

static void copy_normalised(panel_row *x, size_t n, size_t count, double *vectors) {
    panel_row squares = {0};
    for (size_t i = 0; i < n; i++)
        FOR_PANEL(j) { squares[j] += x[i][j] * x[i][j]; }
    for (size_t j = 0; j < count; j++) {
        const double scale = 1 / sqrt(squares[j]);
        for (size_t i = 0; i < n; i++)
            vectors[j * n + i] = scale * x[i][j];
    }
}

ggsd_status twisted_vectors(const tridiagonal_form *form, const double *values, size_t count,
                            double *vectors) {
    const size_t n = form->n;
    panel_row *x = memory_new_aligned(2 * n, sizeof *x);
    if (!x)
        return FAIL_MEMORY();
    for (size_t first = 0; first < count; first += PANEL) {
        panel_row some;
        for (size_t j = 0; j < PANEL; j++)
            some[j] = values[MIN(first + j, count - 1)];
        solve_panel(form, some, x, x + n);
        reflect_panel(form, x);
        copy_normalised(x, n, MIN(PANEL, count - first), vectors + first * n);
    }
    free(x);
    return GGSD_OK;
}
