#include "model/survey.h"

#include "core/memory.h"
#include "spectral/spectral.h"

/* Each eigenpair more is harder to draw, and easier to learn by heart. So k is the fewest that tell
 * ENOUGH of what any number up to MOST_PLAIN_K does, unless clumps need more. */
enum { FEWEST_K = 2, MOST_PLAIN_K = 6, MOST_K = 16 };
#define ENOUGH 0.95

/* A graph with c + 1 clumps has a gap after its c-th eigenvalue: the next is this many times as
 * large, once both are raised by GAP_FLOOR. The rarest counts of clumps go without. */
#define GAP 1.8
#define GAP_FLOOR 0.1
#define COVERED_SHARE 0.85

/* Rings and meshes have gaps too. But a clump is well knit, so the eigenvalues past its gap are at
 * least this share of the mean degree. */
#define WELL_KNIT 0.2

/* The largest eigenpairs must tell this many times as much, as they make all pairs candidates. */
#define LARGEST_MARGIN 1.25

enum { MOST_GRAPHS = 64, PROBES = 512 };
#define MOST_COST 1e9 /* as spectral_cost counts */

typedef struct {
    /* For each k, how much likelier a neighbour is to lie nearer than a stranger does, than
     * farther. At the largest end it is the other way round. */
    double told[MOST_PLAIN_K + 1];
    size_t gaps_after[MOST_K + 1]; /* graphs; those without a gap count under 0 */
    size_t graphs, clumped;
} findings;

static void probe_layout(const ggsd_graph *graph, const double *vectors, double sign, findings *f) {
    random_stream random = random_start(0, RANDOM_CANDIDATES, f->graphs);
    for (int probe = 0; probe < PROBES; probe++) {
        const size_t node = random_below(&random, graph->nodes),
                     stranger = random_below(&random, graph->nodes);
        const uint32_t degree = graph_degree(graph, node);
        if (!degree || stranger == node || graph_find_edge(graph, node, stranger) != GRAPH_NO_EDGE)
            continue;
        const size_t neighbour =
            graph->neighbours[graph->start[node] + random_below(&random, degree)];
        double lead = 0;
        for (size_t c = 0; c < MOST_PLAIN_K; c++) {
            const double own = vectors[node * (MOST_K + 1) + c];
            const double near = own - vectors[neighbour * (MOST_K + 1) + c],
                         far = own - vectors[stranger * (MOST_K + 1) + c];
            lead += far * far - near * near;
            f->told[c + 1] += sign * ((lead > 0) - (lead < 0));
        }
    }
}

/* A clump has three nodes or more. */
static void find_gap(const ggsd_graph *graph, const double *values, findings *f) {
    size_t after = 0;
    double widest = GAP;
    for (size_t c = 1; c <= MOST_K && c < graph->nodes / 3; c++) {
        const double gap = (values[c] + GAP_FLOOR) / (values[c - 1] + GAP_FLOOR);
        after = gap > widest ? c : after;
        widest = fmax(widest, gap);
    }
    f->gaps_after[after]++;
    const double mean_degree = 2 * (double)graph->edges / (double)graph->nodes;
    f->clumped += after && values[MIN(after + 1, MOST_K)] > WELL_KNIT * mean_degree;
}

static ggsd_status survey_graph(const ggsd_graph *graph, ggsd_spectrum_end end, findings *f) {
    double *values = NEW(double, (graph->nodes + 1) * (MOST_K + 1));
    if (!values)
        return FAIL_MEMORY();
    double *vectors = values + MOST_K + 1;
    random_stream random = random_start(0, RANDOM_SPECTRUM, f->graphs);
    const ggsd_status status = spectral_encode(graph, end, MOST_K + 1, &random, 0, values, vectors);
    if (status == GGSD_OK) {
        probe_layout(graph, vectors, end == GGSD_SPECTRUM_LARGEST ? -1 : 1, f);
        find_gap(graph, values, f);
        f->graphs++;
    }
    free(values);
    return status;
}

static ggsd_status survey_end(const ggsd_graph_set *set, ggsd_spectrum_end end, findings *f) {
    const size_t count = MIN(set->count, MOST_GRAPHS);
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        const ggsd_graph *graph = set->graphs[i * set->count / count];
        const double own = spectral_cost(graph, MOST_K + 1);
        /* The allowance grows as it goes, so that a set sorted by size is seen to its end. */
        if (graph->edges && cost + own <= MOST_COST * (double)(i + 1) / (double)count) {
            cost += own;
            TRY(survey_graph(graph, end, f));
        }
    }
    return GGSD_OK;
}

static uint32_t enough_eigenpairs(const findings *f) {
    double most = 0;
    for (uint32_t k = 1; k <= MOST_PLAIN_K; k++)
        most = fmax(most, f->told[k]);
    uint32_t k = FEWEST_K;
    while (k < MOST_PLAIN_K && f->told[k] < ENOUGH * most && f->told[k + 1] > f->told[k])
        k++;
    uint32_t clumps = 0;
    for (size_t covered = f->gaps_after[0]; (double)covered < COVERED_SHARE * (double)f->graphs;)
        covered += f->gaps_after[++clumps];
    return MAX(k, clumps);
}

ggsd_status survey_eigenpairs(const ggsd_graph_set *graphs, ggsd_spectrum_end end,
                              eigenpair_choice *choice) {
    findings low = {0}, high = {0};
    if (end != GGSD_SPECTRUM_LARGEST)
        TRY(survey_end(graphs, GGSD_SPECTRUM_SMALLEST, &low));
    if (end != GGSD_SPECTRUM_SMALLEST)
        TRY(survey_end(graphs, GGSD_SPECTRUM_LARGEST, &high));
    const bool largest = end == GGSD_SPECTRUM_LARGEST ||
                         high.told[FEWEST_K] > LARGEST_MARGIN * fmax(low.told[FEWEST_K], 0);
    *choice = (eigenpair_choice){largest ? GGSD_SPECTRUM_LARGEST : GGSD_SPECTRUM_SMALLEST,
                                 enough_eigenpairs(largest ? &high : &low),
                                 !largest && 2 * low.clumped > low.graphs};
    return GGSD_OK;
}
