#include "spectral/spectral.h"

#include "core/memory.h"
#include "spectral/dense.h"
#include "spectral/sparse.h"

#include <string.h>

/* Residuals, relative to the eigenvalue. The networks take floats, and blur them. */
static const double FULL_TOLERANCE = 1e-10, TRAINING_TOLERANCE = 1e-5;

/* Up to here a spectrum that the iteration finds hard is left to the dense solver. */
enum { MOST_NODES_TO_RETRY = 2048 };

static bool is_sparse(const ggsd_graph *graph, size_t k) {
    if (graph->nodes > DENSE_MOST_NODES)
        return true;
    return sparse_cost(graph, k) < dense_cost(graph, k);
}

double spectral_cost(const ggsd_graph *graph, size_t k) {
    return is_sparse(graph, k) ? sparse_cost(graph, k) : dense_cost(graph, k);
}

ggsd_status spectral_check_size(size_t nodes, size_t k) {
    if (nodes > GGSD_MAX_SPECTRAL_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "the graph has %zu nodes; the most for a spectrum is %u",
                    nodes, GGSD_MAX_SPECTRAL_NODES);
    if (nodes <= DENSE_MOST_NODES)
        return GGSD_OK;
    /* The vectors take no more memory than the largest dense matrix. */
    const size_t most = MIN(SPECTRUM_MAX_K, (size_t)DENSE_MOST_NODES * DENSE_MOST_NODES / nodes);
    if (k > most)
        return FAIL(GGSD_ERROR_LIMIT,
                    "%zu eigenpairs of a graph of %zu nodes are too many: the most is %zu, and a "
                    "full spectrum is only for graphs of up to %d nodes",
                    k, nodes, most, DENSE_MOST_NODES);
    return GGSD_OK;
}

static ggsd_status solve(const spectral_problem *problem, double tolerance) {
    if (!is_sparse(problem->graph, problem->k))
        return dense_solve(problem);
    const random_stream start = *problem->random;
    const bool may_retry = problem->graph->nodes <= MOST_NODES_TO_RETRY;
    bool solved = false;
    TRY(sparse_solve(problem, tolerance, !may_retry, &solved));
    if (solved)
        return GGSD_OK;
    if (!may_retry)
        return FAIL(GGSD_ERROR_NUMERIC, "the spectrum of a graph of %zu nodes did not converge",
                    problem->graph->nodes);
    *problem->random = start;
    return dense_solve(problem);
}

size_t spectral_resolve_k(size_t k, const ggsd_graph_set *set) {
    if (k != GGSD_FULL_SPECTRUM)
        return k;
    size_t most_nodes = 2;
    for (size_t i = 0; i < set->count; i++)
        most_nodes = MAX(most_nodes, set->graphs[i]->nodes);
    return most_nodes - 1;
}

ggsd_status spectral_check(ggsd_spectrum_end end, size_t k) {
    if (end != GGSD_SPECTRUM_SMALLEST && end != GGSD_SPECTRUM_LARGEST)
        return FAIL(GGSD_ERROR_ARGUMENT, "%d is not an end of the spectrum", (int)end);
    if (k < 1 || k > SPECTRA_MAX_K)
        return FAIL(GGSD_ERROR_ARGUMENT, "k is %zu; it must be from 1 to %d", k, SPECTRA_MAX_K);
    return GGSD_OK;
}

ggsd_status spectral_encode(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k,
                            random_stream *random, double jitter, double *values, double *vectors) {
    const size_t n = graph->nodes;
    TRY(spectral_check(end, k));
    TRY(spectral_check_size(n, k));
    memset(values, 0, k * sizeof *values);
    if (n)
        memset(vectors, 0, n * k * sizeof *vectors);
    if (n < 2)
        return GGSD_OK;

    random_stream fixed = random_start(0, RANDOM_SPECTRUM, 0);
    const spectral_problem problem = {
        graph, end, k, random ? random : &fixed, random ? jitter : 0, values, vectors};
    return solve(&problem, random ? TRAINING_TOLERANCE : FULL_TOLERANCE);
}

void spectral_narrow(size_t nodes, size_t k, const double *values, const double *vectors,
                     spectrum out) {
    for (size_t i = 0; i < k; i++)
        out.values[i] = (float)values[i];
    for (size_t i = 0; i < nodes * k; i++)
        out.vectors[i] = (float)(vectors[i] * sqrt((double)nodes));
}

ggsd_status ggsd_graph_spectrum(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k,
                                double *values, double *vectors) {
    REQUIRE(graph);
    REQUIRE(values);
    if (graph->nodes)
        REQUIRE(vectors);
    return spectral_encode(graph, end, k, NULL, 0, values, vectors);
}
