#include "graph/basis.h"
#include "spectral/spectral.h"
#include "spectral/threshold.h"
#include "testing.h"

#include <lapacke.h>
#include <stdbool.h>

enum { MOST = 70 };

typedef bool (*edge_rule)(uint32_t i, uint32_t j, uint32_t n);

static bool empty(uint32_t i, uint32_t j, uint32_t n) { return i + j > 2 * n; }
static bool complete(uint32_t i, uint32_t j, uint32_t n) { return !empty(i, j, n); }
static bool path(uint32_t i, uint32_t j, uint32_t n) { return j == i + 1 && j < n; }
static bool cycle(uint32_t i, uint32_t j, uint32_t n) { return j == i + 1 || j - i == n - 1; }
static bool star(uint32_t i, uint32_t j, uint32_t n) { return i == 0 && j < n; }
static bool bipartite(uint32_t i, uint32_t j, uint32_t n) { return i < n / 2 && j >= n / 2; }
static bool triangles(uint32_t i, uint32_t j, uint32_t n) { return i / 3 == j / 3 && j + 2 < n; }
static bool cube(uint32_t i, uint32_t j, uint32_t n) {
    return __builtin_popcount(i ^ j) == 1 && j < n;
}
static bool sparse(uint32_t i, uint32_t j, uint32_t n) { return random_key(n, i, j) % n < 2; }
static bool dense(uint32_t i, uint32_t j, uint32_t n) { return random_key(n, i, j) % 2; }

static const edge_rule rules[] = {empty,     complete,  path, cycle,  star,
                                  bipartite, triangles, cube, sparse, dense};

static ggsd_graph *graph_by_rule(edge_rule rule, uint32_t n) {
    static uint32_t ends[MOST * MOST];
    size_t count = 0;
    for (uint32_t i = 0; i < n; i++)
        for (uint32_t j = i + 1; j < n; j++)
            if (rule(i, j, n)) {
                ends[count++] = i;
                ends[count++] = j;
            }
    ggsd_graph *graph = NULL;
    expect_ok(ggsd_graph_new(n, ends, count / 2, &graph));
    return graph;
}

/* Against the plain Laplacian, solved in full by another algorithm. */
static void check_spectrum(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k,
                           random_stream *random) {
    static double laplacian[MOST * MOST], copy[MOST * MOST], vectors[MOST * MOST];
    double values[MOST], expected[MOST];
    const size_t n = graph->nodes;
    expect_ok(spectral_encode(graph, end, k, random, 0, values, vectors));
    memset(laplacian, 0, sizeof laplacian);
    for (size_t i = 0; i < n; i++) {
        laplacian[i * n + i] = graph_degree(graph, i);
        for (size_t at = graph->start[i]; at < graph->start[i + 1]; at++)
            laplacian[i * n + graph->neighbours[at]] = -1;
    }
    memcpy(copy, laplacian, sizeof copy);
    assert_int_equal(LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', n, copy, MAX(n, 1), expected), 0);

    for (size_t column = 0; column < k; column++) {
        const size_t rank = end == GGSD_SPECTRUM_LARGEST ? n - 1 - column : column + 1;
        const bool exists = column + 1 < n, null = !exists || expected[rank] < 1e-9;
        expect_near(values[column], null ? 0 : expected[rank], null ? 0 : 1e-11);
        double sum = 0;
        for (size_t i = 0; i < n; i++) {
            double product = 0;
            for (size_t j = 0; j < n; j++)
                product += laplacian[i * n + j] * vectors[j * k + column];
            expect_near(product, values[column] * vectors[i * k + column], 1e-8);
            sum += vectors[i * k + column];
        }
        expect_near(sum, 0, 1e-9);
        for (size_t other = 0; other <= column; other++) {
            double dot = 0;
            for (size_t i = 0; i < n; i++)
                dot += vectors[i * k + column] * vectors[i * k + other];
            expect_near(dot, exists && other == column, 1e-11);
        }
    }
}

static void every_family_and_size_gives_true_eigenpairs(void **state) {
    (void)state;
    random_stream random = random_start(1, RANDOM_SPECTRUM, 0);
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
        for (uint32_t n = 0; n <= MOST; n++) {
            ggsd_graph *graph = graph_by_rule(rules[rule], n);
            for (ggsd_spectrum_end end = 0; end <= GGSD_SPECTRUM_LARGEST; end++) {
                check_spectrum(graph, end, 6, NULL);
                check_spectrum(graph, end, 1 + random_below(&random, MOST), &random);
            }
            ggsd_graph_free(graph);
        }
}

/* Uniform in a star's eigenspace of 1, every leaf's entry has the same moments. */
static void a_repeated_eigenvalue_gets_a_uniform_basis(void **state) {
    (void)state;
    enum { LEAVES = 7, DRAWS = 4000 };
    ggsd_graph *graph = graph_by_rule(star, LEAVES + 1);
    random_stream random = random_start(2, RANDOM_SPECTRUM, 0);
    double moments[LEAVES][3] = {{0}}, value = 0, vector[LEAVES + 1];
    for (int draw = 0; draw < DRAWS; draw++) {
        expect_ok(spectral_encode(graph, GGSD_SPECTRUM_SMALLEST, 1, &random, 0, &value, vector));
        for (int leaf = 0; leaf < LEAVES; leaf++)
            for (int i = 0; i < 3; i++)
                moments[leaf][i] += pow(vector[leaf + 1], 1U << i) / DRAWS;
    }
    const double dimension = LEAVES - 1;
    for (int leaf = 0; leaf < LEAVES; leaf++) {
        expect_near(moments[leaf][0], 0, 0.025);
        expect_near(moments[leaf][1], 1.0 / LEAVES, 0.012);
        expect_near(moments[leaf][2], 3 * dimension / (dimension + 2) / (LEAVES * LEAVES), 0.007);
    }
    ggsd_graph_free(graph);
}

/* A single edge's eigenvalue is twice its weight. */
static void jittered_weights_have_mean_one_and_the_stated_spread(void **state) {
    (void)state;
    enum { DRAWS = 4000 };
    const double jitter = 0.3;
    ggsd_graph *graph = graph_by_rule(path, 2);
    random_stream random = random_start(3, RANDOM_SPECTRUM, 0);
    double mean = 0, variance = 0, value = 0, vector[2];
    for (int draw = 0; draw < DRAWS; draw++) {
        expect_ok(
            spectral_encode(graph, GGSD_SPECTRUM_SMALLEST, 1, &random, jitter, &value, vector));
        mean += value / 2 / DRAWS;
        variance += pow(log(value / 2) + jitter * jitter / 2, 2) / DRAWS;
    }
    expect_near(mean, 1, 0.02);
    expect_near(sqrt(variance), jitter, 0.015);
    ggsd_graph_free(graph);
}

static void the_threshold_restores_a_graph_from_its_full_spectrum(void **state) {
    (void)state;
    static double values[MOST], vectors[MOST * MOST];
    static float numbers[MOST + MOST * MOST];
    random_stream random = random_start(4, RANDOM_SPECTRUM, 0);
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++)
        for (uint32_t n = 1; n <= MOST; n++) {
            ggsd_graph *graph = graph_by_rule(rules[rule], n), *found = NULL;
            const size_t k = MAX(n - random_below(&random, 2), 1);
            const spectrum full = {.nodes = (int)n, .values = numbers, .vectors = numbers + k};
            expect_ok(
                spectral_encode(graph, random_below(&random, 2), k, &random, 0, values, vectors));
            spectral_narrow(n, k, values, vectors, full);
            expect_ok(threshold_decode(full, k, n, &found));
            assert_int_equal(graph_compare(graph, found), 0);
            expect_near(basis_orthogonality(full, k), 0, 1e-6);
            ggsd_graph_free(graph);
            ggsd_graph_free(found);
        }
}

static void orthogonality_is_the_rms_over_existing_pairs(void **state) {
    (void)state;
    /* V'V is {{2, 1}, {1, 2}} / 3, and the third column is padding. */
    float vectors[] = {1, 1, 9, -1, 0, 9, 0, -1, 9};
    expect_near(basis_orthogonality((spectrum){.nodes = 3, .vectors = vectors}, 3), 1.0 / 3, 1e-12);
}

static void orthonormalising_gives_the_q_of_qr(void **state) {
    (void)state;
    enum { NODES = 12, K = 9 };
    random_stream random = random_start(5, RANDOM_SPECTRUM, 0);
    float before[NODES * K], after[NODES * K];
    for (int i = 0; i < NODES * K; i++) /* the last column all but repeats the one before */
        after[i] = before[i] =
            i % K < K - 1 ? random_normal(&random) : before[i - 1] + 1e-4F * random_normal(&random);
    const spectrum target = {.nodes = NODES, .vectors = after};
    basis_orthonormalise(target, K);
    expect_near(basis_orthogonality(target, K), 0, 1e-6);
    for (int row = 0; row < K; row++)
        for (int column = 0; column <= row; column++) {
            double r = 0;
            for (int node = 0; node < NODES; node++)
                r += (double)after[node * K + row] * before[node * K + column];
            assert_true(row == column ? r > 0 : fabs(r) < 1e-5);
        }
}

static void impossible_requests_are_refused(void **state) {
    (void)state;
    double values[1], vectors[3];
    ggsd_graph *graph = graph_by_rule(path, 3), *huge = NULL;
    expect_ok(ggsd_graph_new(GGSD_MAX_SPECTRAL_NODES + 1, NULL, 0, &huge));
    expect_failure(ggsd_graph_spectrum(huge, 0, 1, values, vectors), GGSD_ERROR_LIMIT,
                   "the most for a spectrum");
    expect_failure(ggsd_graph_spectrum(graph, 0, 0, values, vectors), GGSD_ERROR_ARGUMENT,
                   "k is 0");
    expect_failure(ggsd_graph_spectrum(NULL, 0, 1, values, vectors), GGSD_ERROR_ARGUMENT, "graph");
    expect_failure(ggsd_graph_spectrum(graph, 0, 1, values, NULL), GGSD_ERROR_ARGUMENT, "vectors");
    expect_failure(ggsd_graph_spectrum(graph, 2, 1, values, vectors), GGSD_ERROR_ARGUMENT, "end");
    ggsd_graph_free(graph);
    ggsd_graph_free(huge);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_and_size_gives_true_eigenpairs),
        cmocka_unit_test(a_repeated_eigenvalue_gets_a_uniform_basis),
        cmocka_unit_test(jittered_weights_have_mean_one_and_the_stated_spread),
        cmocka_unit_test(the_threshold_restores_a_graph_from_its_full_spectrum),
        cmocka_unit_test(orthogonality_is_the_rms_over_existing_pairs),
        cmocka_unit_test(orthonormalising_gives_the_q_of_qr),
        cmocka_unit_test(impossible_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
