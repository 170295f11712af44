#include "metrics/signature.h"

#include "core/memory.h"
#include "graph/components.h"
#include "metrics/graphlets.h"
#include "spectral/spectral.h"

enum { EIGENVALUES = SIGNATURE_NUMBERS - SIGNATURE_EIGENVALUES };

/* Keeps a number that hardly varies from counting for much. */
#define LEAST_VARIANCE 1e-5
#define RARE_COUNT 0.1

/* Each number is taken to have this much more variance, apart from the others. The counts all but
 * fix each other, so a slight mismatch among them would otherwise outweigh a shift of them all. */
#define OWN_VARIANCE 0.2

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
    out[SIGNATURE_SIZE] = log(nodes);
    for (size_t g = 0; g < COUNT_OF(graphlets); g++)
        out[SIGNATURE_EDGES + g] = log(orbits[graphlets[g]] / nodes + RARE_COUNT);
    out[SIGNATURE_CLUSTERING] = clustering;
    out[SIGNATURE_CLUSTERING_SQUARED] = square;
    out[SIGNATURE_LEAVES] = leaves / nodes;
    out[SIGNATURE_HUB] = log1p(hub);

    component_list components = {0};
    const ggsd_status status = components_find(graph, &components);
    out[SIGNATURE_COMPONENTS] = log1p((double)components.count);
    components_clear(&components);
    TRY(status);
    TRY(spectral_encode(graph, GGSD_SPECTRUM_SMALLEST, EIGENVALUES, NULL, 0, work,
                        work + EIGENVALUES));
    for (int c = 0; c < EIGENVALUES; c++)
        out[SIGNATURE_EIGENVALUES + c] = log(fmax(work[c], 0) + 1 / nodes);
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

signature signatures_mean(signature_list list) {
    signature mean = {{0}};
    for (const signature *row = list.rows; row < list.rows + list.count; row++)
        for (int i = 0; i < SIGNATURE_NUMBERS; i++)
            mean.of[i] += row->of[i] / (double)list.count;
    return mean;
}

double signature_count(const signature *s, int graphlet) {
    return fmax(exp(s->of[graphlet]) - RARE_COUNT, 0);
}

static void add_scatter(signature_list list, double weight, signature *scatter) {
    const signature mean = signatures_mean(list);
    for (const signature *row = list.rows; row < list.rows + list.count; row++)
        for (int i = 0; i < SIGNATURE_NUMBERS; i++)
            for (int j = i; j < SIGNATURE_NUMBERS; j++)
                scatter[i].of[j] += weight * (row->of[i] - mean.of[i]) * (row->of[j] - mean.of[j]);
}

static void regress_out(signature *rows, int i) {
    rows[i].of[i] += LEAST_VARIANCE;
    for (int later = i + 1; later < SIGNATURE_NUMBERS; later++)
        for (int j = later; j < SIGNATURE_NUMBERS; j++)
            rows[later].of[j] -= rows[i].of[later] * rows[i].of[j] / rows[i].of[i];
}

signature_spread signatures_spread(signature_list first, signature_list second) {
    signature_spread spread = {0};
    add_scatter(first, 1 / (double)(first.count + second.count), spread.rows);
    add_scatter(second, 1 / (double)(first.count + second.count), spread.rows);
    regress_out(spread.rows, SIGNATURE_SIZE);
    for (int i = SIGNATURE_SIZE + 1; i < SIGNATURE_NUMBERS; i++)
        spread.rows[i].of[i] *= 1 + OWN_VARIANCE;
    for (int i = SIGNATURE_SIZE + 1; i < SIGNATURE_NUMBERS; i++)
        regress_out(spread.rows, i);
    return spread;
}

signature signature_offset(const signature_spread *spread, signature from, signature to) {
    for (int i = 0; i < SIGNATURE_NUMBERS; i++)
        from.of[i] -= to.of[i];
    for (int i = 0; i < SIGNATURE_NUMBERS; i++) {
        for (int later = i + 1; later < SIGNATURE_NUMBERS; later++)
            from.of[later] -= spread->rows[i].of[later] / spread->rows[i].of[i] * from.of[i];
        from.of[i] /= sqrt(spread->rows[i].of[i]);
    }
    from.of[SIGNATURE_SIZE] = 0;
    return from;
}

double signature_dot(const signature *a, const signature *b) {
    double sum = 0;
    for (int i = 0; i < SIGNATURE_NUMBERS; i++)
        sum += a->of[i] * b->of[i];
    return sum;
}

/* What chance adds to the squared offset of a list's mean. */
static double chance_in(const signature_spread *spread, signature_list list, signature mean) {
    double sum = 0;
    for (const signature *row = list.rows; row < list.rows + list.count; row++) {
        const signature offset = signature_offset(spread, *row, mean);
        sum += signature_dot(&offset, &offset);
    }
    return sum / (double)list.count / (double)list.count;
}

double signatures_gap(const signature_spread *spread, signature_list first, signature_list second) {
    const signature means[] = {signatures_mean(first), signatures_mean(second)},
                    offset = signature_offset(spread, means[0], means[1]);
    return signature_dot(&offset, &offset) - chance_in(spread, first, means[0]) -
           chance_in(spread, second, means[1]);
}
