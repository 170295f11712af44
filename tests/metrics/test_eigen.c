#include "../graph/examples.h"
#include "spectral/eigen.h"

/* Checks that the rows are orthonormal and that the matrix only stretches them. */
static void expect_decomposed(const ggsd_graph *graph, size_t stride) {
    const size_t n = graph->nodes;
    double *vectors = memory_new(n * n + n, sizeof(double));
    if (!vectors)
        abort();
    double *values = vectors + n * n;
    for (size_t i = 0; i < n; i++)
        for (uint32_t at = graph->start[i]; at < graph->start[i + 1]; at++)
            vectors[i * n + graph->neighbours[at]] = 1 / (double)n;
    expect_ok(eigen_decompose(vectors, n, values));
    for (size_t m = 0; m < n; m += stride)
        for (size_t i = 0; i < n; i++) {
            double image = 0, overlap = 0;
            for (uint32_t at = graph->start[i]; at < graph->start[i + 1]; at++)
                image += vectors[m * n + graph->neighbours[at]] / (double)n;
            for (size_t j = 0; j < n; j++)
                overlap += vectors[m * n + j] * vectors[i * n + j];
            expect_near(image, values[m] * vectors[m * n + i], 1e-13);
            expect_near(overlap, m == i, 1e-10);
        }
    free(vectors);
}

static void pairs_satisfy_their_definition(void **state) {
    (void)state;
    const double densities[] = {0, 0.03, 0.2, 0.5, 0.98, 1};
    random_stream random = random_start(4, 0, 0);
    ggsd_graph_set *set = generated("tree", 20, 1);
    ggsd_graph_set *blocks = generated("sbm", 5, 1);
    for (size_t i = 0; i < blocks->count; i++)
        expect_ok(ggsd_graph_set_add(set, blocks->graphs[i]));
    ggsd_graph_set_free(blocks);
    for (uint32_t nodes = 1; nodes < 50; nodes++) { /* a path's pivots can be exactly 0 */
        edge_list path = {0};
        for (uint32_t node = 1; node < nodes; node++)
            join(&path, node - 1, node);
        add_graph(set, nodes, &path);
    }
    for (size_t nodes = 0; nodes < 50; nodes++)
        for (size_t i = 0; i < COUNT_OF(densities); i++)
            add_random_graph(set, &random, nodes, densities[i]);
    add_random_graph(set, &random, EIGEN_MOST_ON_ONE_THREAD, 0.003);
    add_random_graph(set, &random, EIGEN_MOST_ON_ONE_THREAD + 1, 0.003);
    for (size_t i = 0; i < set->count; i++)
        expect_decomposed(set->graphs[i], 1 + set->graphs[i]->nodes / 10);
    ggsd_graph_set_free(set);
}

enum { SIDE = 13 };

/* A path's adjacency matrix, whose eigenvalues are 2 cos(pi m / (SIDE + 1)). */
static void fill_path(double *matrix, double weight) {
    for (size_t i = 0; i < SIDE; i++)
        for (size_t j = 0; j < SIDE; j++)
            matrix[i * SIDE + j] = i == j + 1 || j == i + 1 ? weight : 0;
}

static void expect_path_pairs(const double *values, const double *vectors, size_t count,
                              double weight) {
    for (size_t m = 0; m < count; m++) {
        const double angle = M_PI * (double)(SIDE - m) / (SIDE + 1);
        double overlap = 0;
        for (size_t i = 0; i < SIDE; i++)
            overlap += vectors[m * SIDE + i] * sin(angle * (double)(i + 1));
        expect_near(values[m] / weight, 2 * cos(angle), 1e-14);
        expect_near(fabs(overlap), sqrt((SIDE + 1) / 2.0), 1e-13);
    }
}

static void pairs_ascend_at_any_scale(void **state) {
    (void)state;
    const double weights[] = {1e-200, 3e-17, 1, 7e9, 1e200};
    double matrix[SIDE * SIDE], vectors[SIDE * SIDE], values[SIDE];
    double *work = NEW(double, eigen_work(SIDE));
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        bool found = false;
        fill_path(matrix, weights[i]);
        expect_ok(eigen_least(matrix, SIDE, 4, values, vectors, &found));
        assert_true(found);
        expect_path_pairs(values, vectors, 4, weights[i]);
        assert_true(eigen_sorted(matrix, SIDE, values, work));
        expect_path_pairs(values, matrix, SIDE, weights[i]);
    }
    free(work);
}

static void large_twin_values_converge(void **state) {
    (void)state;
    enum { N = 16 };
    random_stream random = random_start(1, 0, 0);
    double matrix[N * N], values[N], *work = NEW(double, eigen_work(N));
    for (int turn = 0; turn < 200; turn++) {
        for (size_t i = 0; i < N; i++)
            for (size_t j = 0; j <= i; j++)
                matrix[i * N + j] = matrix[j * N + i] =
                    (2 * i / N == 2 * j / N) + 2e-16 * random_normal(&random);
        assert_true(eigen_sorted(matrix, N, values, work));
        expect_near(values[N - 2], N / 2.0, 1e-13);
        expect_near(values[N - 3], 0, 1e-13);
    }
    free(work);
}

static void a_value_that_repeats_past_the_count_is_not_found(void **state) {
    (void)state;
    const double matrix[] = {2, 0, 0, 0, 1, 0, 0, 0, 2};
    double values[3], vectors[2 * 3];
    bool found = false;
    expect_ok(eigen_least(matrix, 3, 1, values, vectors, &found));
    assert_true(found);
    expect_near(fabs(vectors[1]), 1, 1e-15);
    expect_ok(eigen_least(matrix, 3, 2, values, vectors, &found));
    assert_false(found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_satisfy_their_definition),
        cmocka_unit_test(pairs_ascend_at_any_scale),
        cmocka_unit_test(large_twin_values_converge),
        cmocka_unit_test(a_value_that_repeats_past_the_count_is_not_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
