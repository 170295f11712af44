#include "metrics/wavelets.h"

#include "core/clones.h"
#include "core/memory.h"
#include "spectral/eigen.h"

#include <math.h>

/* An isolated node's row stays zero. */
static void fill_laplacian(const ggsd_graph *graph, double *matrix) {
    for (size_t node = 0; node < graph->nodes; node++) {
        double *row = matrix + node * graph->nodes;
        const double degree = graph_degree(graph, node);
        row[node] = degree > 0;
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            row[other] = -1 / sqrt(degree * graph_degree(graph, other));
        }
    }
}

/* The cubic spline wavelet of Hammond, Vandergheynst and Gribonval. */
static double band_pass(double x) {
    if (x < 1)
        return x * x;
    return x < 2 ? -5 + x * (11 + x * (x - 6)) : 4 / (x * x);
}

static double low_pass(double eigenvalue) {
    const double x = eigenvalue / 0.06;
    return FILTER_PEAK * exp(-x * x * x * x);
}

static void find_scales(double *scales) {
    for (int filter = 0; filter < FILTERS; filter++)
        scales[filter] = 20 * pow(1.0 / 40, (filter - 1) / (FILTERS - 2.0));
}

static double power(const double *scales, size_t filter, double eigenvalue) {
    const double gain = filter ? band_pass(scales[filter] * eigenvalue) : low_pass(eigenvalue);
    return gain * gain;
}

void wavelets_powers(double eigenvalue, double *powers) {
    double scales[FILTERS];
    find_scales(scales);
    for (size_t filter = 0; filter < FILTERS; filter++)
        powers[filter] = power(scales, filter, eigenvalue);
}

CLONED static void add_energies(const double *vectors, const double *eigenvalues, size_t nodes,
                                double *energies) {
    double scales[FILTERS];
    find_scales(scales);
    for (size_t m = 0; m < nodes; m++) {
        const double *vector = vectors + m * nodes;
        for (size_t filter = 0; filter < FILTERS; filter++) {
            const double share = power(scales, filter, eigenvalues[m]);
            double *row = energies + filter * nodes;
            for (size_t node = 0; node < nodes; node++)
                row[node] += share * (vector[node] * vector[node]);
        }
    }
}

ggsd_status wavelets_measure(const ggsd_graph *graph, double *eigenvalues, double *energies) {
    double *matrix = memory_new(graph->nodes * graph->nodes, sizeof(double));
    if (!matrix)
        return FAIL_MEMORY();
    fill_laplacian(graph, matrix);
    const ggsd_status status = eigen_decompose(matrix, graph->nodes, eigenvalues);
    if (status == GGSD_OK)
        add_energies(matrix, eigenvalues, graph->nodes, energies);
    free(matrix);
    return status;
}
