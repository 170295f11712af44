/* The iterative eigensolver, against the dense one and against spectra known in closed form. */
#include "core/memory.h"
#include "spectral/dense.h"
#include "spectral/sparse.h"
#include "spectral/spectral.h"
#include "testing.h"

typedef bool (*edge_rule)(uint32_t i, uint32_t j);

static bool empty(uint32_t i, uint32_t j) { return i == j; }
static bool complete(uint32_t i, uint32_t j) { return i != j; }
static bool path(uint32_t i, uint32_t j) { return j == i + 1; }
static bool star(uint32_t i, uint32_t j) { return i == 0 && j; }
static bool grid(uint32_t i, uint32_t j) { return (j == i + 1 && j % 12) || j == i + 12; }
static bool cube(uint32_t i, uint32_t j) { return j < 128 && __builtin_popcount(i ^ j) == 1; }
static bool tree(uint32_t i, uint32_t j) { return i == (j - 1) / 3; }
static bool triangles(uint32_t i, uint32_t j) { return i / 3 == j / 3; }
static bool three_paths(uint32_t i, uint32_t j) { return j == i + 3; }
static bool lollipop(uint32_t i, uint32_t j) { return j < 40 || j == i + 1; }
static bool two_edges(uint32_t i, uint32_t j) { return j == i + 1 && j < 3; }
static bool small_part(uint32_t i, uint32_t j) { return j < 27 && random_key(0, i, j) % 3 == 0; }
static bool scattered(uint32_t i, uint32_t j) { return random_key(1, i, j) % 40 == 0; }

static ggsd_graph *graph_by_rule(edge_rule rule, uint32_t n) {
    edge_list edges = {0};
    for (uint32_t j = 1; j < n; j++)
        for (uint32_t i = 0; i < j; i++)
            if (rule(i, j))
                expect_ok(edge_list_add(&edges, i, j));
    ggsd_graph *graph = NULL;
    expect_ok(ggsd_graph_new(n, edges.ends, edges.count, &graph));
    free(edges.ends);
    return graph;
}

static spectral_problem problem_for(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k,
                                    random_stream *random, double jitter) {
    double *values = NEW(double, (graph->nodes + 1) * k);
    return (spectral_problem){graph, end, k, random, jitter, values, values + k};
}

/* `weights` is the stream as it was before the problem was solved. */
static void expect_eigenpairs(const spectral_problem *p, random_stream weights, double tolerance) {
    const size_t n = p->graph->nodes, k = p->k;
    double *product = NEW(double, n *k);
    for (size_t i = 0; i < n; i++)
        for (size_t at = p->graph->start[i]; at < p->graph->start[i + 1]; at++) {
            const size_t j = p->graph->neighbours[at];
            const double weight = j > i ? edge_weight(&weights, p->jitter) : 0;
            for (size_t c = 0; c < k; c++) {
                const double flow = weight * (p->vectors[i * k + c] - p->vectors[j * k + c]);
                product[i * k + c] += flow;
                product[j * k + c] -= flow;
            }
        }
    for (size_t c = 0; c < k; c++) {
        double sum = 0;
        for (size_t i = 0; i < n; i++) {
            expect_near(product[i * k + c], p->values[c] * p->vectors[i * k + c],
                        tolerance * MAX(p->values[c], 1));
            sum += p->vectors[i * k + c];
        }
        expect_near(sum, 0, 1e-9);
        for (size_t other = 0; other <= c; other++) {
            double dot = 0;
            for (size_t i = 0; i < n; i++)
                dot += p->vectors[i * k + c] * p->vectors[i * k + other];
            expect_near(dot, other == c, 1e-2 * tolerance);
        }
    }
    free(product);
}

static void compare_solvers(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k, double jitter,
                            double tolerance) {
    const random_stream start = random_start(1, RANDOM_SPECTRUM, k);
    random_stream first = start, second = start;
    const spectral_problem dense = problem_for(graph, end, k, &first, jitter);
    const spectral_problem sparse = problem_for(graph, end, k, &second, jitter);
    bool solved = false;
    expect_ok(dense_solve(&dense));
    expect_ok(sparse_solve(&sparse, tolerance, true, &solved));
    assert_true(solved);
    for (size_t c = 0; c < k; c++)
        expect_near(sparse.values[c], dense.values[c],
                    dense.values[c] ? tolerance * MAX(dense.values[c], 1) : 0);
    expect_eigenpairs(&sparse, start, 10 * tolerance);
    free(dense.values);
    free(sparse.values);
}

static void it_agrees_with_the_dense_solver(void **state) {
    (void)state;
    const edge_rule rules[] = {empty,     complete,   path,      star,        grid,
                               cube,      tree,       triangles, three_paths, lollipop,
                               two_edges, small_part, scattered};
    for (size_t rule = 0; rule < COUNT_OF(rules); rule++) {
        ggsd_graph *graph = graph_by_rule(rules[rule], 144);
        for (ggsd_spectrum_end end = 0; end <= GGSD_SPECTRUM_LARGEST; end++) {
            compare_solvers(graph, end, 6, 0, 1e-10);
            compare_solvers(graph, end, 6, 0.35, 1e-5);
            compare_solvers(graph, end, 32, 0, rule % 2 ? 1e-5 : 1e-10);
        }
        ggsd_graph_free(graph);
    }
}

static void a_long_path_has_its_known_spectrum_every_time(void **state) {
    (void)state;
    enum { NODES = 8000, K = 6 };
    ggsd_graph *graph = graph_by_rule(path, NODES);
    assert_true(spectral_cost(graph, K) < 1e-2 * dense_cost(graph, K));
    for (ggsd_spectrum_end end = 0; end <= GGSD_SPECTRUM_LARGEST; end++) {
        const spectral_problem p = problem_for(graph, end, K, NULL, 0),
                               again = problem_for(graph, end, K, NULL, 0);
        expect_ok(ggsd_graph_spectrum(graph, end, K, p.values, p.vectors));
        expect_ok(ggsd_graph_spectrum(graph, end, K, again.values, again.vectors));
        assert_memory_equal(p.values, again.values, sizeof(double[NODES + 1][K]));
        for (int c = 0; c < K; c++)
            expect_near(p.values[c], 2 - 2 * cos(M_PI * (end ? NODES - 1 - c : c + 1) / NODES),
                        1e-13);
        expect_eigenpairs(&p, (random_stream){0}, 1e-10);
        free(p.values);
        free(again.values);
    }
    ggsd_graph_free(graph);
}

/* Uniform in an eigenspace, a node's entry has mean 0 and its share of the squared length. */
static void repeated_and_null_eigenvalues_get_a_uniform_basis(void **state) {
    (void)state;
    enum { NODES = 30, DRAWS = 1000 };
    const struct {
        edge_rule rule;
        double square;
    } cases[] = {{star, 1.0 / (NODES - 1)}, {triangles, 1.0 / NODES}};
    random_stream random = random_start(2, RANDOM_SPECTRUM, 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ggsd_graph *graph = graph_by_rule(cases[i].rule, NODES);
        const spectral_problem p = problem_for(graph, GGSD_SPECTRUM_SMALLEST, 1, &random, 0);
        double means[NODES] = {0}, squares[NODES] = {0};
        for (int draw = 0; draw < DRAWS; draw++) {
            bool solved = false;
            expect_ok(sparse_solve(&p, 1e-5, false, &solved));
            for (int node = 0; node < NODES; node++) {
                means[node] += p.vectors[node] / DRAWS;
                squares[node] += p.vectors[node] * p.vectors[node] / DRAWS;
            }
        }
        for (int node = 1; node < NODES; node++) {
            expect_near(means[node], 0, 0.025);
            expect_near(squares[node], cases[i].square, 0.006);
        }
        free(p.values);
        ggsd_graph_free(graph);
    }
}

static bool fan(uint32_t i, uint32_t j) { return star(i, j) || path(i, j); }

/* The hub adds 1 to the path's eigenvalues, which leaves them far closer than they are large. */
static void crowded_eigenvalues_are_still_found(void **state) {
    (void)state;
    const uint32_t sizes[] = {600, 2100};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        ggsd_graph *graph = graph_by_rule(fan, sizes[i]);
        const spectral_problem p = problem_for(graph, GGSD_SPECTRUM_SMALLEST, 2, NULL, 0);
        expect_ok(ggsd_graph_spectrum(graph, p.end, p.k, p.values, p.vectors));
        for (int c = 0; c < 2; c++)
            expect_near(p.values[c], 3 - 2 * cos(M_PI * (c + 1) / (sizes[i] - 1)),
                        i ? 1e-6 : 1e-11);
        free(p.values);
        ggsd_graph_free(graph);
    }
}

static void a_full_spectrum_is_only_for_graphs_with_a_dense_matrix(void **state) {
    (void)state;
    expect_ok(spectral_check_size(DENSE_MOST_NODES, DENSE_MOST_NODES - 1));
    expect_failure(spectral_check_size(DENSE_MOST_NODES + 1, DENSE_MOST_NODES), GGSD_ERROR_LIMIT,
                   "8193 nodes");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_the_dense_solver),
        cmocka_unit_test(a_long_path_has_its_known_spectrum_every_time),
        cmocka_unit_test(repeated_and_null_eigenvalues_get_a_uniform_basis),
        cmocka_unit_test(crowded_eigenvalues_are_still_found),
        cmocka_unit_test(a_full_spectrum_is_only_for_graphs_with_a_dense_matrix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
