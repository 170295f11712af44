#include "spectral/laplacian.h"

#include "core/clones.h"
#include "core/memory.h"

static void order_rows(laplacian *matrix, const ggsd_graph *graph, bool *seen, uint32_t *row_of) {
    size_t found = 0;
    for (uint32_t node = 0; node < matrix->n; node++)
        if (!seen[node]) {
            found += graph_reach(graph, node, seen, matrix->node + found);
            matrix->component_start[++matrix->components] = (uint32_t)found;
        }
    for (uint32_t row = 0; row < matrix->n; row++) {
        row_of[matrix->node[row]] = row;
        matrix->start[row + 1] = matrix->start[row] + graph_degree(graph, matrix->node[row]);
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

/* The least ceiling that keeps the diagonal dominant, and a little more so that none is singular.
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
                          .node = NEW(uint32_t, n),
                          .component_start = NEW(uint32_t, n + 1),
                          .start = NEW(uint32_t, n + 1),
                          .columns = NEW(uint32_t, entries),
                          .weights = NEW(double, entries),
                          .excess = NEW(double, n),
                          .diagonal = NEW(double, n)};
    bool *seen = NEW(bool, n);
    uint32_t *row_of = NEW(uint32_t, 2 * n);
    const bool allocated = matrix->node && matrix->component_start && matrix->start &&
                           matrix->columns && matrix->weights && matrix->excess &&
                           matrix->diagonal && seen && row_of;
    if (allocated) {
        order_rows(matrix, problem->graph, seen, row_of);
        add_edges(matrix, problem, row_of, row_of + n);
    }
    free(seen);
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
    free(matrix->node);
    free(matrix->component_start);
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
        lanes sum = matrix->diagonal[row] * panel[row];
        for (size_t at = start[row]; at < start[row + 1]; at++)
            sum -= weights[at] * panel[columns[at]];
        product[row] = sum;
    }
}

CLONED void laplacian_centre(const laplacian *matrix, lanes *panel) {
    for (size_t c = 0; c < matrix->components; c++) {
        const size_t first = matrix->component_start[c], end = matrix->component_start[c + 1];
        lanes mean = {0};
        for (size_t row = first; row < end; row++)
            mean += panel[row];
        mean /= (double)(end - first);
        for (size_t row = first; row < end; row++)
            panel[row] -= mean;
    }
}
