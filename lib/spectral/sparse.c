#include "spectral/sparse.h"

#include "core/memory.h"
#include "spectral/frame.h"
#include "spectral/lobpcg.h"

/* A null vector is constant in each component. These are uniformly random among those that sum to
 * zero. */
static ggsd_status draw_null_vectors(const laplacian *matrix, const spectral_problem *problem,
                                     size_t first, size_t count) {
    const size_t parts = matrix->parts.count;
    const uint32_t *start = matrix->parts.start;
    double *frame = memory_new(count + 1, parts * sizeof(double));
    if (!frame)
        return FAIL_MEMORY();
    for (size_t part = 0; part < parts; part++)
        frame[part] = sqrt((start[part + 1] - start[part]) / (double)matrix->n);
    frame_draw(frame, parts, 1, count + 1, problem->random);
    for (size_t part = 0; part < parts; part++) {
        const double scale = 1 / sqrt(start[part + 1] - start[part]);
        for (size_t row = start[part]; row < start[part + 1]; row++)
            for (size_t c = 0; c < count; c++)
                problem->vectors[matrix->parts.nodes[row] * problem->k + first + c] =
                    scale * frame[(c + 1) * parts + part];
    }
    free(frame);
    return GGSD_OK;
}

static ggsd_status find_pairs(const laplacian *matrix, const spectral_problem *problem,
                              lobpcg_goal goal, bool *solved) {
    const size_t k = problem->k;
    const bool largest = problem->end == GGSD_SPECTRUM_LARGEST;
    goal.pairs =
        largest ? MIN(k, matrix->n - matrix->parts.count) : k - MIN(k, matrix->parts.count - 1);
    const size_t nulls = k - goal.pairs, first = largest ? 0 : nulls;
    *solved = true;
    if (goal.pairs)
        TRY(lobpcg_solve(matrix, goal, problem->random, problem->values + first,
                         problem->vectors + first, k, solved));
    if (!*solved)
        return GGSD_OK;
    for (size_t c = 0; largest && c < goal.pairs; c++)
        problem->values[c] = matrix->ceiling - problem->values[c];
    return draw_null_vectors(matrix, problem, largest ? goal.pairs : 0, nulls);
}

ggsd_status sparse_solve(const spectral_problem *problem, double tolerance, bool persist,
                         bool *solved) {
    laplacian matrix;
    ggsd_status status = laplacian_init(&matrix, problem);
    if (status == GGSD_OK)
        status = find_pairs(&matrix, problem,
                            (lobpcg_goal){.tolerance = tolerance, .persist = persist}, solved);
    laplacian_clear(&matrix);
    return status;
}

double sparse_cost(const ggsd_graph *graph, size_t k) {
    const double count = (double)lobpcg_width(k) / LANES;
    return 8e5 * pow(count, 2.4) +
           count * (2000 * count * (double)graph->nodes + 1500 * (double)graph->edges);
}
