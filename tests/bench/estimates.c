/* How far the estimated spectrum and wavelet histograms are from the exact ones, in total
 * variation. Usage: bench_estimates GRAPHS. Graphs that would be scored exactly are passed over. */
#include "core/memory.h"
#include "metrics/descriptors.h"
#include "metrics/moments.h"
#include "metrics/wavelets.h"

#include <math.h>
#include <stdio.h>

static void count(const double *values, size_t size, double weight, double high, double *bins,
                  size_t bin_count) {
    for (size_t i = 0; i < size; i++)
        if (values[i] <= high + 1e-9)
            bins[MIN((size_t)((values[i] + 1e-9) / high * (double)bin_count), bin_count - 1)] +=
                weight;
}

static double half_sum(const double *bins, size_t size) {
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += fabs(bins[i]) / 2;
    return sum;
}

static ggsd_status compare(const ggsd_graph *graph, double *values) {
    const size_t nodes = graph->nodes, sampled = MIN(nodes, MOMENTS_MOST_SAMPLED);
    double *exact = values + nodes, *estimated = exact + FILTERS * nodes;
    double spectrum[SPECTRUM_BINS], wavelet[FILTERS * ENERGY_BINS] = {0};
    TRY(wavelets_measure(graph, values, exact));
    TRY(moments_estimate(graph, spectrum, SPECTRUM_BINS, estimated, sampled));
    count(values, nodes, -1, 2, spectrum, SPECTRUM_BINS);
    for (size_t filter = 0; filter < FILTERS; filter++) {
        double *bins = wavelet + filter * ENERGY_BINS;
        count(exact + filter * nodes, nodes, -1 / (double)nodes, FILTER_PEAK, bins, ENERGY_BINS);
        count(estimated + filter * sampled, sampled, 1 / (double)sampled, FILTER_PEAK, bins,
              ENERGY_BINS);
    }
    printf("%zu nodes, %zu edges: spectrum %.4f, wavelet %.4f\n", nodes, graph->edges,
           half_sum(spectrum, SPECTRUM_BINS) / (double)nodes,
           half_sum(wavelet, COUNT_OF(wavelet)) / FILTERS);
    return GGSD_OK;
}

int main(int argc, char **argv) {
    ggsd_graph_set *set = NULL;
    ggsd_status status = argc == 2 ? ggsd_graph_set_read(argv[1], NULL, &set)
                                   : FAIL(GGSD_ERROR_ARGUMENT, "usage: bench_estimates GRAPHS");
    for (size_t i = 0; status == GGSD_OK && i < set->count; i++)
        if (descriptors_are_estimated(set->graphs[i])) {
            double *values = NEW(double, (1 + 2 * FILTERS) * set->graphs[i]->nodes);
            status = values ? compare(set->graphs[i], values) : FAIL_MEMORY();
            free(values);
        }
    if (status != GGSD_OK)
        (void)fprintf(stderr, "%s\n", ggsd_last_error());
    ggsd_graph_set_free(set);
    return status != GGSD_OK;
}
