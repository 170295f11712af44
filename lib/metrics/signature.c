#include "metrics/signature.h"

#include "core/memory.h"
#include "graph/components.h"
#include "metrics/graphlets.h"
#include "spectral/spectral.h"

enum { EIGENVALUES = 2 };

/* Keeps a number that hardly varies from counting for much. */
#define LEAST_VARIANCE 1e-5

/* `work` has room for the eigenpairs. */
static ggsd_status sum_up(const ggsd_graph *graph, double *work, double *out) {
    static const int graphlets[] = {0, 2, 3, 5, 7, 8, 11, 13, 14}; /* an orbit of each */
    const double nodes = (double)MAX(graph->nodes, 1);
    double orbits[ORBITS] = {0}, clustering = 0, square = 0, leaves = 0, hub = 0;
    TRY(graphlets_count(graph, work, orbits));
    for (size_t node = 0; node < graph->nodes; node++) {
        clustering += work[node] / nodes;
        square += work[node] * work[node] / nodes;
        leaves += graph_degree(graph, node) < 2;
        hub = fmax(hub, graph_degree(graph, node));
    }
    *out++ = log(nodes);
    for (size_t g = 0; g < COUNT_OF(graphlets); g++)
        *out++ = log(orbits[graphlets[g]] / nodes + 0.1);
    *out++ = clustering;
    *out++ = square;
    *out++ = leaves / nodes;
    *out++ = log1p(hub);

    component_list components = {0};
    const ggsd_status status = components_find(graph, &components);
    *out++ = log1p((double)components.count);
    components_clear(&components);
    TRY(status);
    TRY(spectral_encode(graph, GGSD_SPECTRUM_SMALLEST, EIGENVALUES, NULL, 0, work,
                        work + EIGENVALUES));
    for (int c = 0; c < EIGENVALUES; c++)
        *out++ = log(fmax(work[c], 0) + 1 / nodes);
    return GGSD_OK;
}

typedef struct {
    const ggsd_graph_set *set;
    signature *rows;
} summing;

static ggsd_status sum_one(void *context, size_t index, size_t thread) {
    (void)thread;
    const summing *job = context;
    const ggsd_graph *graph = job->set->graphs[index];
    double *work = NEW(double, (graph->nodes + 1) * EIGENVALUES);
    const ggsd_status status = work ? sum_up(graph, work, job->rows[index].of) : FAIL_MEMORY();
    free(work);
    return status;
}

ggsd_status signatures_compute(thread_pool *pool, const ggsd_graph_set *set, signature_list *list) {
    *list = (signature_list){NEW(signature, set->count), set->count};
    return list->rows ? pool_run(pool, set->count, sum_one, &(summing){set, list->rows})
                      : FAIL_MEMORY();
}

/* Gives the mean, and adds the products of the deviations from it to `scatter`. */
static signature gather(signature_list list, signature *scatter) {
    signature mean = {{0}};
    for (const signature *row = list.rows; row < list.rows + list.count; row++)
        for (int i = 0; i < SIGNATURE_NUMBERS; i++)
            mean.of[i] += row->of[i] / (double)list.count;
    for (const signature *row = list.rows; row < list.rows + list.count; row++)
        for (int i = 0; i < SIGNATURE_NUMBERS; i++)
            for (int j = 0; j < SIGNATURE_NUMBERS; j++)
                scatter[i].of[j] += (row->of[i] - mean.of[i]) * (row->of[j] - mean.of[j]);
    return mean;
}

/* Each number in turn adds its own gap, and is then regressed out of the later ones. */
double signatures_gap(signature_list first, signature_list second) {
    signature scatter[SIGNATURE_NUMBERS] = {0}, gap = gather(first, scatter);
    const signature other = gather(second, scatter);
    const double count = (double)(first.count + second.count), least = LEAST_VARIANCE * count;
    const double chance = 1 / (double)first.count + 1 / (double)second.count;
    for (int i = 0; i < SIGNATURE_NUMBERS; i++)
        gap.of[i] -= other.of[i];
    double sum = 0;
    for (int i = 0; i < SIGNATURE_NUMBERS; i++) {
        const double own = scatter[i].of[i], pivot = own + least;
        sum += i ? (count * gap.of[i] * gap.of[i] - chance * own) / pivot : 0;
        for (int later = i + 1; later < SIGNATURE_NUMBERS; later++) {
            const double slope = scatter[later].of[i] / pivot;
            gap.of[later] -= slope * gap.of[i];
            for (int j = i + 1; j < SIGNATURE_NUMBERS; j++)
                scatter[later].of[j] -= slope * scatter[i].of[j];
        }
    }
    return sum;
}
