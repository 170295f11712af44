#include "spectral/laplacian.h"

#include "core/clones.h"
#include "core/memory.h"

static void order_rows(laplacian *matrix, const ggsd_graph *graph, uint32_t *row_of) {
    for (uint32_t row = 0; row < matrix->n; row++) {
        row_of[matrix->parts.nodes[row]] = row;
        matrix->start[row + 1] = matrix->start[row] + graph_degree(graph, matrix->parts.nodes[row]);
    }
}

static void add_entry(laplacian *matrix, uint32_t *filled, uint32_t row, uint32_t column,
                      double weight) {
    const size_t at = matrix->start[row] + filled[row]++;
    matrix->columns[at] = column;
    matrix->weights[at] = weight;
    matrix->diagonal[row] += weight;
}

static void add_edges(laplacian *matrix, const spectral_problem *problem, const uint32_t *row_of,
                      uint32_t *filled) {
    const ggsd_graph *graph = problem->graph;
    for (size_t node = 0; node < matrix->n; node++)
        for (size_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const size_t other = graph->neighbours[at];
            if (other < node)
                continue;
            const double weight = edge_weight(problem->random, problem->jitter);
            add_entry(matrix, filled, row_of[node], row_of[other], weight);
            add_entry(matrix, filled, row_of[other], row_of[node], weight);
        }
}

/* The least ceiling that keeps the diagonal dominant, and a little more, so as not to be singular.
 */
static void turn_over(laplacian *matrix, double most_degree) {
    const double n = (double)matrix->n;
    matrix->ceiling = 2 * most_degree * (1 + 1 / (n * n));
    for (size_t row = 0; row < matrix->n; row++) {
        matrix->excess[row] = matrix->ceiling - 2 * matrix->diagonal[row];
        matrix->diagonal[row] = matrix->ceiling - matrix->diagonal[row];
    }
    for (size_t at = 0; at < matrix->start[matrix->n]; at++)
        matrix->weights[at] = -matrix->weights[at];
}

ggsd_status laplacian_init(laplacian *matrix, const spectral_problem *problem) {
    const size_t n = problem->graph->nodes, entries = 2 * problem->graph->edges;
    *matrix = (laplacian){.n = n,
                          .start = NEW(uint32_t, n + 1),
                          .columns = NEW(uint32_t, entries),
                          .weights = NEW(double, entries),
                          .excess = NEW(double, n),
                          .diagonal = NEW(double, n)};
    TRY(components_find(problem->graph, &matrix->parts));
    uint32_t *row_of = NEW(uint32_t, 2 * n);
    const bool allocated = matrix->start && matrix->columns && matrix->weights && matrix->excess &&
                           matrix->diagonal && row_of;
    if (allocated) {
        order_rows(matrix, problem->graph, row_of);
        add_edges(matrix, problem, row_of, row_of + n);
    }
    free(row_of);
    if (!allocated)
        return FAIL_MEMORY();
    double most_degree = 0;
    for (size_t row = 0; row < n; row++) {
        if (!isfinite(matrix->diagonal[row]))
            return FAIL(GGSD_ERROR_NUMERIC, "the edge weights are not finite");
        most_degree = MAX(most_degree, matrix->diagonal[row]);
    }
    if (problem->end == GGSD_SPECTRUM_LARGEST)
        turn_over(matrix, most_degree);
    return GGSD_OK;
}

void laplacian_clear(laplacian *matrix) {
    components_clear(&matrix->parts);
    free(matrix->start);
    free(matrix->columns);
    free(matrix->weights);
    free(matrix->excess);
    free(matrix->diagonal);
}

CLONED void laplacian_multiply(const laplacian *matrix, const lanes *panel, lanes *product) {
    const uint32_t *start = matrix->start, *columns = matrix->columns;
    const double *weights = matrix->weights;
    for (size_t row = 0; row < matrix->n; row++) {
        half_lanes sum[2];
        FOR_HALVES(h) { sum[h] = matrix->diagonal[row] * panel[row].half[h]; }
        for (size_t at = start[row]; at < start[row + 1]; at++)
            FOR_HALVES(h) { sum[h] -= weights[at] * panel[columns[at]].half[h]; }
        FOR_HALVES(h) { product[row].half[h] = sum[h]; }
    }
}

CLONED void laplacian_centre(const laplacian *matrix, lanes *panel) {
    for (size_t c = 0; c < matrix->parts.count; c++) {
        const size_t first = matrix->parts.start[c], end = matrix->parts.start[c + 1];
        half_lanes mean[2] = {{0}};
        for (size_t row = first; row < end; row++)
            FOR_HALVES(h) { mean[h] += panel[row].half[h]; }
        FOR_HALVES(h) { mean[h] /= (double)(end - first); }
        for (size_t row = first; row < end; row++)
            FOR_HALVES(h) { panel[row].half[h] -= mean[h]; }
    }
}
