#include "metrics/descriptors.h"

#include "core/memory.h"
#include "metrics/graphlets.h"
#include "metrics/moments.h"
#include "metrics/wavelets.h"
#include "spectral/eigen.h"

#include <stdatomic.h>

/* Few large graphs are in hand at once, so that memory doesn't grow with the thread count. */
enum { LARGE_GRAPH_BYTES = 1 << 29, MOST_LARGE_GRAPHS = 16, BYTES_A_MATRIX_ENTRY = 24 };

/* Spectra are exact up to the first size, and up to the second if an estimate would be slower. */
enum { MOST_ALWAYS_EXACT = 2048, MOST_EXACT = 8192, DENSE_ONE_IN = 64 };

enum { BYTES_AN_ESTIMATED_NODE = 200, BYTES_AN_ESTIMATED_EDGE = 16 };

/* The protocol adds this to a histogram's sum before dividing by it. */
static const double SUM_GUARD = 1e-6;

typedef struct {
    const ggsd_graph *graph;
    descriptor *rows[STATISTICS];
    double *bins;     /* all zero between statistics */
    double *at_nodes; /* a value for each node */
    double *energies; /* FILTERS rows of a value for each sampled node */
    size_t sampled;
} description;

typedef struct {
    const ggsd_graph_set *set;
    set_descriptors *described;
    atomic_size_t next_large;
} description_job;

/* Bins as NumPy does: the rounded edges decide, and the last bin includes its upper edge. */
static void count_values(const double *values, size_t count, double low, double high, double *bins,
                         size_t bin_count) {
    const double step = (high - low) / (double)bin_count;
    for (size_t i = 0; i < count; i++) {
        if (!(values[i] >= low && values[i] <= high))
            continue;
        size_t bin = MIN((size_t)((values[i] - low) / step), bin_count - 1);
        const double lower = (double)bin * step, upper = (double)(bin + 1) * step;
        if (values[i] < lower + low)
            bin--;
        else if (values[i] >= upper + low && bin + 1 < bin_count)
            bin++;
        bins[bin]++;
    }
}

/* Moves the values out of `bins`. */
static ggsd_status take_bins(double *bins, size_t count, double divisor, descriptor *row) {
    size_t used = 0;
    for (size_t bin = 0; bin < count; bin++)
        used += bins[bin] > 0;
    row->entries = NEW(descriptor_entry, used);
    if (!row->entries)
        return FAIL_MEMORY();
    for (size_t bin = 0; bin < count; bin++) {
        if (bins[bin] > 0)
            row->entries[row->count++] = (descriptor_entry){bin, bins[bin] / divisor};
        bins[bin] = 0;
    }
    return GGSD_OK;
}

static ggsd_status take_histogram(double *bins, size_t count, descriptor *row) {
    double sum = 0;
    for (size_t bin = 0; bin < count; bin++)
        sum += bins[bin];
    return take_bins(bins, count, sum + SUM_GUARD, row);
}

static ggsd_status describe_neighbourhoods(const description *work) {
    const size_t nodes = work->graph->nodes;
    for (size_t node = 0; node < nodes; node++)
        work->bins[graph_degree(work->graph, node)]++;
    TRY(take_histogram(work->bins, nodes, work->rows[DEGREE]));

    TRY(graphlets_count(work->graph, work->at_nodes, work->bins));
    TRY(take_bins(work->bins, ORBITS, (double)nodes, work->rows[ORBIT]));

    count_values(work->at_nodes, nodes, 0, 1, work->bins, CLUSTERING_BINS);
    return take_histogram(work->bins, CLUSTERING_BINS, work->rows[CLUSTERING]);
}

bool descriptors_are_estimated(const ggsd_graph *graph) {
    const size_t nodes = graph->nodes;
    return nodes > MOST_EXACT ||
           (nodes > MOST_ALWAYS_EXACT && graph->edges < nodes * nodes / DENSE_ONE_IN);
}

static ggsd_status measure_spectrum(const description *work) {
    if (descriptors_are_estimated(work->graph))
        return moments_estimate(work->graph, work->bins, SPECTRUM_BINS, work->energies,
                                work->sampled);
    const size_t nodes = work->graph->nodes;
    double *eigenvalues = work->at_nodes;
    TRY(wavelets_measure(work->graph, eigenvalues, work->energies));

    /* Rounding would otherwise drop a bipartite component's largest eigenvalue. */
    for (size_t i = 0; i < nodes; i++)
        eigenvalues[i] = MIN(eigenvalues[i], 2);
    count_values(eigenvalues, nodes, -1e-5, 2, work->bins, SPECTRUM_BINS);
    return GGSD_OK;
}

static ggsd_status describe_spectrum(const description *work) {
    const size_t nodes = work->graph->nodes;
    TRY(measure_spectrum(work));
    /* The protocol normalises this histogram twice. */
    TRY(take_bins(work->bins, SPECTRUM_BINS, (double)nodes * (1 + SUM_GUARD),
                  work->rows[SPECTRUM]));

    for (size_t filter = 0; filter < FILTERS; filter++)
        count_values(work->energies + filter * work->sampled, work->sampled, 0, FILTER_PEAK,
                     work->bins + filter * ENERGY_BINS, ENERGY_BINS);
    return take_histogram(work->bins, (size_t)FILTERS * ENERGY_BINS, work->rows[WAVELET]);
}

static ggsd_status describe(const description_job *job, size_t index) {
    const ggsd_graph *graph = job->set->graphs[index];
    const size_t bins = MAX(graph->nodes, (size_t)FILTERS * ENERGY_BINS);
    const size_t sampled =
        descriptors_are_estimated(graph) ? MIN(graph->nodes, MOMENTS_MOST_SAMPLED) : graph->nodes;
    double *block = NEW(double, bins + graph->nodes + FILTERS * sampled);
    if (!block)
        return FAIL_MEMORY();
    description work = {.graph = graph,
                        .bins = block,
                        .at_nodes = block + bins,
                        .energies = block + bins + graph->nodes,
                        .sampled = sampled};
    for (int kind = 0; kind < STATISTICS; kind++)
        work.rows[kind] = &job->described->of[kind].rows[index];
    ggsd_status status = describe_neighbourhoods(&work);
    if (status == GGSD_OK)
        status = describe_spectrum(&work);
    free(block);
    return status;
}

static bool is_large(const ggsd_graph *graph) { return graph->nodes > EIGEN_MOST_ON_ONE_THREAD; }

static ggsd_status describe_if_small(void *context, size_t index, size_t thread) {
    (void)thread;
    const description_job *job = context;
    return is_large(job->set->graphs[index]) ? GGSD_OK : describe(job, index);
}

static ggsd_status describe_large_ones(void *context, size_t worker, size_t thread) {
    (void)worker, (void)thread;
    description_job *job = context;
    for (size_t index; (index = atomic_fetch_add(&job->next_large, 1)) < job->set->count;)
        if (is_large(job->set->graphs[index]))
            TRY(describe(job, index));
    return GGSD_OK;
}

static size_t bytes_to_describe(const ggsd_graph *graph) {
    return descriptors_are_estimated(graph)
               ? BYTES_AN_ESTIMATED_NODE * graph->nodes + BYTES_AN_ESTIMATED_EDGE * graph->edges
               : BYTES_A_MATRIX_ENTRY * graph->nodes * graph->nodes;
}

static size_t count_workers_for_large(const ggsd_graph_set *set) {
    size_t bytes = 0;
    for (size_t i = 0; i < set->count; i++)
        if (is_large(set->graphs[i]))
            bytes = MAX(bytes, bytes_to_describe(set->graphs[i]));
    return bytes ? MAX(MIN(LARGE_GRAPH_BYTES / bytes, MOST_LARGE_GRAPHS), 1) : 0;
}

ggsd_status descriptors_compute(thread_pool *pool, const ggsd_graph_set *set,
                                set_descriptors *described) {
    for (int kind = 0; kind < STATISTICS; kind++) {
        descriptor *rows = NEW(descriptor, set->count);
        if (!rows)
            return FAIL_MEMORY();
        described->of[kind] = (descriptor_list){rows, set->count};
    }
    description_job job = {.set = set, .described = described};
    TRY(pool_run(pool, set->count, describe_if_small, &job));
    return pool_run(pool, count_workers_for_large(set), describe_large_ones, &job);
}

void descriptors_clear(set_descriptors *described) {
    for (int kind = 0; kind < STATISTICS; kind++) {
        for (size_t i = 0; i < described->of[kind].count; i++)
            free(described->of[kind].rows[i].entries);
        free(described->of[kind].rows);
    }
    *described = (set_descriptors){0};
}

size_t descriptors_width(descriptor_list list) {
    size_t width = 0;
    for (const descriptor *row = list.rows; row < list.rows + list.count; row++)
        if (row->count)
            width = MAX(width, row->entries[row->count - 1].bin + 1);
    return width;
}
