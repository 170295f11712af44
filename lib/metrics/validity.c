#include "metrics/validity.h"

#include "chemistry/molecule.h"
#include "core/memory.h"
#include "graph/families.h"
#include "graph/planarity.h"
#include "metrics/block_model.h"

#include <math.h>
#include <string.h>

typedef struct {
    validity_test test;
    const ggsd_graph_set *set;
    bool *valid;
} validity_job;

static ggsd_status test_planar(const ggsd_graph *graph, bool *valid) {
    TRY(graph_test_connected(graph, valid));
    return *valid ? planarity_test(graph, valid) : GGSD_OK;
}

static ggsd_status test_tree(const ggsd_graph *graph, bool *valid) {
    *valid = false;
    return graph->edges + 1 == graph->nodes ? graph_test_connected(graph, valid) : GGSD_OK;
}

/* The p-value of the protocol's Wald statistic, which is chi-squared with one degree of freedom. */
static double wald_test(double density, double expected) {
    return erfc(fabs(density - expected) / sqrt(2 * (density * (1 - density) + 1e-6)));
}

static bool blocks_are_valid(const block_summary *fit) {
    if (fit->count < SBM_MIN_BLOCKS || fit->count > SBM_MAX_BLOCKS)
        return false;
    double sum = 0;
    for (size_t r = 0; r < fit->count; r++) {
        if (fit->nodes[r] < SBM_MIN_BLOCK_NODES || fit->nodes[r] > SBM_MAX_BLOCK_NODES)
            return false;
        for (size_t s = 0; s < fit->count; s++) {
            const double pairs = (double)fit->nodes[r] * (fit->nodes[s] - (r == s));
            sum += wald_test(fit->arcs[r][s] / pairs,
                             r == s ? SBM_DENSITY_INSIDE : SBM_DENSITY_BETWEEN);
        }
    }
    return sum / (double)(fit->count * fit->count) > 0.9;
}

static ggsd_status test_sbm(const ggsd_graph *graph, bool *valid) {
    *valid = false;
    /* No blocks could pass with these sizes, or with half of all pairs joined. */
    if (graph->nodes < (size_t)SBM_MIN_BLOCKS * SBM_MIN_BLOCK_NODES ||
        graph->nodes > (size_t)SBM_MAX_BLOCKS * SBM_MAX_BLOCK_NODES || !graph->edges ||
        graph->edges > graph->nodes * graph->nodes / 4)
        return GGSD_OK;
    block_summary fit;
    TRY(block_model_fit(graph, &fit));
    *valid = blocks_are_valid(&fit);
    return GGSD_OK;
}

ggsd_status validity_find(const char *name, validity_test *test) {
    static const struct {
        const char *name;
        validity_test test;
    } tests[] = {{"planar", test_planar},
                 {"tree", test_tree},
                 {"sbm", test_sbm},
                 {"molecule", molecule_test_valid}};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (strcmp(name, tests[i].name) == 0) {
            *test = tests[i].test;
            return GGSD_OK;
        }
    return FAIL(GGSD_ERROR_ARGUMENT,
                "there is no test of validity \"%s\": choose planar, tree, sbm or molecule", name);
}

static ggsd_status test_graph(void *context, size_t index, size_t thread) {
    (void)thread;
    const validity_job *job = context;
    return job->test(job->set->graphs[index], &job->valid[index]);
}

ggsd_status validity_mark(thread_pool *pool, validity_test test, const ggsd_graph_set *set,
                          bool *valid) {
    validity_job job = {.test = test, .set = set};
    job.valid = valid;
    return pool_run(pool, set->count, test_graph, &job);
}
