#include "spectral/dense.h"

#include "core/memory.h"
#include "spectral/eigen.h"

#include <lapack.h>
#include <stdbool.h>
#include <string.h>

/* Eigenvalues closer than this, relative to the matrix's norm, count as equal. It is far above
 * rounding errors, and far below the lowest eigenvalue of the longest path allowed. */
static const double RESOLUTION = 1e-12;

/* Per node. The least that dsyevx takes is 8 and 5; more doubles let it work in blocks. */
enum { WORK_DOUBLES = 40, WORK_INTEGERS = 5 };

/* Up to here, distinct eigenvalues are found sooner without LAPACK. Repeated ones are up to the
 * second size, where LAPACK would spend its time waking the BLAS's threads. */
enum { MOST_NODES_WITHOUT_LAPACK = 256, MOST_NODES_IN_FULL = 48 };

typedef struct {
    size_t n, pairs;
    double sign;     /* of the Laplacian in the matrix, whose smallest eigenvalues are found */
    double norm;     /* an upper bound on the matrix's eigenvalues */
    double *matrix;  /* n x n by columns; LAPACK reads only the lower triangle */
    double *values;  /* n */
    double *vectors; /* n x pairs by columns */
    double *work;
    lapack_int *integers; /* the workspace, and then n for the vectors that failed */
} eigenproblem;

/* The signed Laplacian plus a constant in every entry. That lifts the constant vector above all
 * others and leaves the rest alone, even a disconnected graph's other null vectors. */
static void fill_matrix(eigenproblem *problem, const ggsd_graph *graph, random_stream *random,
                        double jitter) {
    const size_t n = problem->n;
    double *matrix = problem->matrix, most_degree = 0;
    memset(matrix, 0, n * n * sizeof *matrix);
    for (size_t i = 0; i < n; i++) {
        for (size_t at = graph->start[i]; at < graph->start[i + 1]; at++) {
            const size_t j = graph->neighbours[at];
            if (j < i)
                continue;
            const double weight = edge_weight(random, jitter);
            matrix[i * n + j] = -weight;
            matrix[i * n + i] += weight;
            matrix[j * n + j] += weight;
        }
        most_degree = MAX(most_degree, matrix[i * n + i]);
    }
    problem->norm = 2 * most_degree + 1;
    const double lift = problem->norm / (double)n;
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++)
            matrix[j * n + i] = matrix[i * n + j] = problem->sign * matrix[i * n + j] + lift;
}

/* A Gaussian orthogonal matrix looks the same in every basis, so it splits each repeated eigenvalue
 * along uniformly random directions. */
static void perturb_matrix(eigenproblem *problem, random_stream *random) {
    const size_t n = problem->n;
    const double scale = RESOLUTION * problem->norm;
    for (size_t i = 0; i < n; i++)
        for (size_t j = i; j < n; j++) {
            problem->matrix[i * n + j] += (i == j ? M_SQRT2 : 1) * scale * random_normal(random);
            problem->matrix[j * n + i] = problem->matrix[i * n + j];
        }
}

/* For a subset dsyevr runs the same algorithm as dsyevx, a little more slowly. */
static bool solve_by_lapack(eigenproblem *problem) {
    const lapack_int n = (lapack_int)problem->n, pairs = (lapack_int)problem->pairs;
    const lapack_int first = 1, work_size = WORK_DOUBLES * n;
    const double zero = 0; /* for the unused range of values, and for the default tolerance */
    lapack_int found = 0, failure = 0;
    LAPACK_dsyevx("V", "I", "L", &n, problem->matrix, &n, &zero, &zero, &first, &pairs, &zero,
                  &found, problem->values, problem->vectors, &n, problem->work, &work_size,
                  problem->integers, problem->integers + WORK_INTEGERS * problem->n, &failure);
    return !failure && found == pairs;
}

static bool solve_any(eigenproblem *problem) {
    const size_t n = problem->n;
    if (n > MOST_NODES_IN_FULL)
        return solve_by_lapack(problem);
    const bool solved = eigen_sorted(problem->matrix, n, problem->values, problem->work);
    memcpy(problem->vectors, problem->matrix, problem->pairs * n * sizeof(double));
    return solved;
}

static bool has_repeated_value(const eigenproblem *problem) {
    for (size_t i = 1; i < problem->pairs; i++)
        if (problem->values[i] - problem->values[i - 1] < RESOLUTION * problem->norm)
            return true;
    return false;
}

static void copy_values(const eigenproblem *problem, size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        const double value = problem->sign * problem->values[i];
        values[i] = value < RESOLUTION * problem->norm ? 0 : value;
    }
}

/* Starts from the filled matrix, whose weights `same_weights` draws again. */
static ggsd_status solve_with_repeats(eigenproblem *problem, const spectral_problem *asked,
                                      size_t count, random_stream same_weights) {
    const bool solved = solve_any(problem);
    if (solved)
        copy_values(problem, count, asked->values);
    /* Rounding errors pick an eigenspace's basis, and LAPACK may give up on a large one. */
    if (solved && !has_repeated_value(problem))
        return GGSD_OK;
    fill_matrix(problem, asked->graph, &same_weights, asked->jitter);
    perturb_matrix(problem, asked->random);
    if (!solve_any(problem))
        return FAIL(GGSD_ERROR_NUMERIC, "the spectrum of a graph of %zu nodes did not converge",
                    problem->n);
    if (!solved)
        copy_values(problem, count, asked->values);
    return GGSD_OK;
}

static ggsd_status find_pairs(eigenproblem *problem, const spectral_problem *asked) {
    random_stream *random = asked->random;
    const size_t n = problem->n, k = asked->k, count = MIN(k, n - 1);
    const random_stream same_weights = *random;
    fill_matrix(problem, asked->graph, random, asked->jitter);
    if (!isfinite(problem->norm))
        return FAIL(GGSD_ERROR_NUMERIC, "the edge weights are not finite");
    bool distinct = false;
    if (n <= MOST_NODES_WITHOUT_LAPACK)
        TRY(eigen_least(problem->matrix, n, count, problem->values, problem->vectors, &distinct));
    if (distinct)
        copy_values(problem, count, asked->values);
    else
        TRY(solve_with_repeats(problem, asked, count, same_weights));
    /* The solvers' signs are not random, and a sign is the whole basis of a simple eigenvalue. */
    for (size_t column = 0; column < count; column++) {
        const double sign = random_bits(random) & 1U ? -1 : 1;
        for (size_t i = 0; i < n; i++)
            asked->vectors[i * k + column] = sign * problem->vectors[column * n + i];
    }
    return GGSD_OK;
}

ggsd_status dense_solve(const spectral_problem *asked) {
    const size_t n = asked->graph->nodes;
    /* One pair more shows whether the last eigenvalue's space reaches past k. */
    const size_t pairs = MIN(asked->k + 1, n - 1);
    eigenproblem problem = {
        .n = n,
        .pairs = pairs,
        .sign = asked->end == GGSD_SPECTRUM_LARGEST ? -1 : 1,
        .matrix = memory_new(n * n, sizeof(double)),
        .values = NEW(double, n),
        .vectors = memory_new(n * pairs, sizeof(double)),
        .work =
            memory_new(n > MOST_NODES_IN_FULL ? n * WORK_DOUBLES : eigen_work(n), sizeof(double)),
        .integers = NEW(lapack_int, n * (WORK_INTEGERS + 1))};
    const ggsd_status status =
        problem.matrix && problem.values && problem.vectors && problem.work && problem.integers
            ? find_pairs(&problem, asked)
            : FAIL_MEMORY();
    free(problem.matrix);
    free(problem.values);
    free(problem.vectors);
    free(problem.work);
    free(problem.integers);
    return status;
}

double dense_cost(const ggsd_graph *graph, size_t k) {
    const double size = (double)graph->nodes;
    return 1e4 + size * (size * (0.12 * size + 40) + (1000 + size) * (double)MIN(k, graph->nodes));
}
