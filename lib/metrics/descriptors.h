/* What a graph looks like to the MMDs and the classifier: one vector for each statistic. */
#ifndef GGSD_METRICS_DESCRIPTORS_H
#define GGSD_METRICS_DESCRIPTORS_H

#include "core/pool.h"
#include "graph/graph.h"

typedef enum { DEGREE, CLUSTERING, SPECTRUM, ORBIT, WAVELET, STATISTICS } statistic;

/* The wavelet descriptor has ENERGY_BINS for each filter. */
enum { CLUSTERING_BINS = 100, SPECTRUM_BINS = 200, ENERGY_BINS = 100 };

/* `bin` is wide so that there is no padding, and entries compare as bytes. */
typedef struct {
    uint64_t bin;
    double value;
} descriptor_entry;

/* Only the positive entries, by ascending bin: most bins of most histograms are empty. */
typedef struct {
    descriptor_entry *entries;
    size_t count;
} descriptor;

/* One statistic's descriptors of some graphs. */
typedef struct {
    descriptor *rows;
    size_t count;
} descriptor_list;

typedef struct {
    descriptor_list of[STATISTICS];
} set_descriptors;

/* `described` starts as zeros, and is cleared by the caller even after a failure. */
ggsd_status descriptors_compute(thread_pool *pool, const ggsd_graph_set *set,
                                set_descriptors *described);
void descriptors_clear(set_descriptors *described);

/* Whether the graph is too large for exact descriptors of its spectrum and wavelets. */
bool descriptors_are_estimated(const ggsd_graph *graph);

/* One more than the highest bin in use. */
size_t descriptors_width(descriptor_list list);

#endif
