#include "metrics/distances.h"

#include "chemistry/molecule.h"
#include "chemistry/rings.h"
#include "core/dictionary.h"
#include "core/memory.h"
#include "core/sort.h"

#include <math.h>
#include <string.h>

enum { SIDES = 2 }; /* a set, and then the reference */

/* What one set has under one key: a count, or that many numbers. */
typedef struct {
    size_t count, capacity;
    double *values;
} bin;

typedef struct {
    dictionary keys, node_labels;
    bin (*bins)[SIDES]; /* by key */
    size_t capacity;
    int side;
    bool measurable[SIDES];
} tally;

static ggsd_status find_bin(tally *sums, const void *key, size_t length, bin **found) {
    const size_t known = sums->keys.count;
    uint32_t code = 0;
    TRY(RESERVE(sums->bins, sums->capacity, known + 1));
    memset(sums->bins[known], 0, sizeof *sums->bins);
    TRY(dictionary_add(&sums->keys, key, length, &code));
    sums->measurable[sums->side] = true;
    *found = &sums->bins[code][sums->side];
    return GGSD_OK;
}

/* ---- Categories ------------------------------------------------------------------------------ */

static ggsd_status count_key(tally *sums, const void *key, size_t length) {
    bin *found = NULL;
    TRY(find_bin(sums, key, length, &found));
    found->count++;
    return GGSD_OK;
}

static ggsd_status count_labels(tally *sums, ggsd_labels labels, size_t count) {
    for (size_t i = 0; labels.codes && i < count; i++)
        TRY(count_key(sums, labels.names[labels.codes[i]], strlen(labels.names[labels.codes[i]])));
    return GGSD_OK;
}

static ggsd_status count_node_labels(tally *sums, const ggsd_graph *graph) {
    return count_labels(sums, graph->attributes->node_labels, graph->nodes);
}

static ggsd_status count_edge_labels(tally *sums, const ggsd_graph *graph) {
    return count_labels(sums, graph->attributes->edge_labels, graph->edges);
}

static ggsd_status code_label(tally *sums, ggsd_labels labels, uint32_t node, uint32_t *code) {
    const char *name = labels.names[labels.codes[node]];
    return dictionary_add(&sums->node_labels, name, strlen(name), code);
}

static ggsd_status count_label_pairs(tally *sums, const ggsd_graph *graph) {
    const ggsd_labels labels = graph->attributes->node_labels;
    for (uint32_t node = 0, own = 0, other = 0; labels.codes && node < graph->nodes; node++) {
        TRY(code_label(sums, labels, node, &own));
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (graph->neighbours[at] > node) {
                TRY(code_label(sums, labels, graph->neighbours[at], &other));
                const uint32_t pair[] = {MIN(own, other), MAX(own, other)};
                TRY(count_key(sums, pair, sizeof pair));
            }
    }
    return GGSD_OK;
}

static ggsd_status count_ring_sizes(tally *sums, const ggsd_graph *graph) {
    if (!graph_is_molecule(graph))
        return GGSD_OK;
    uint32_t sizes[MOST_RINGS];
    size_t count = 0;
    sums->measurable[sums->side] = true;
    TRY(rings_measure(graph, sizes, &count));
    for (size_t i = 0; i < count; i++)
        TRY(count_key(sums, &sizes[i], sizeof *sizes));
    return GGSD_OK;
}

static ggsd_status count_class(tally *sums, const ggsd_graph *graph) {
    const char *name = graph->attributes->class_name;
    return name ? count_key(sums, name, strlen(name)) : GGSD_OK;
}

static double total_variation(tally *sums) {
    double totals[SIDES] = {0}, distance = 0;
    for (size_t key = 0; key < sums->keys.count; key++)
        for (int side = 0; side < SIDES; side++)
            totals[side] += (double)sums->bins[key][side].count;
    if (!totals[0] || !totals[1])
        return totals[0] != totals[1];
    for (size_t key = 0; key < sums->keys.count; key++)
        distance += fabs((double)sums->bins[key][0].count / totals[0] -
                         (double)sums->bins[key][1].count / totals[1]);
    return distance / 2;
}

/* ---- Numbers --------------------------------------------------------------------------------- */

static ggsd_status gather_numbers(tally *sums, ggsd_numbers numbers, size_t rows) {
    for (size_t column = 0; column < numbers.count; column++) {
        bin *found = NULL;
        TRY(find_bin(sums, numbers.names[column], strlen(numbers.names[column]), &found));
        TRY(RESERVE(found->values, found->capacity, found->count + rows));
        for (size_t row = 0; row < rows; row++)
            found->values[found->count++] = numbers.values[row * numbers.count + column];
    }
    return GGSD_OK;
}

static ggsd_status gather_features(tally *sums, const ggsd_graph *graph) {
    return gather_numbers(sums, graph->attributes->node_features, graph->nodes);
}

static ggsd_status gather_properties(tally *sums, const ggsd_graph *graph) {
    return gather_numbers(sums, graph->attributes->properties, 1);
}

/* Also scales them to at most 1, so that no sum overflows. */
static void sort_numbers(bin *pair) {
    double largest = 0;
    for (bin *side = pair; side < pair + SIDES; side++) {
        sort_doubles(side->values, side->count);
        largest = fmax(largest, fmax(-side->values[0], side->values[side->count - 1]));
    }
    for (bin *side = pair; largest && side < pair + SIDES; side++)
        for (size_t i = 0; i < side->count; i++)
            side->values[i] /= largest;
}

/* The values are sorted. */
static double deviation(const bin *side) {
    double mean = 0, variance = 0;
    for (size_t i = 0; i < side->count; i++)
        mean += (side->values[i] - side->values[0]) / (double)side->count;
    for (size_t i = 0; i < side->count; i++)
        variance += pow(side->values[i] - side->values[0] - mean, 2) / (double)side->count;
    return sqrt(variance);
}

/* The area between the two quantile functions, in the reference's standard deviations. */
static double wasserstein(bin *pair) {
    sort_numbers(pair);
    double area = 0, reached = 0;
    for (size_t i = 0, j = 0; i < pair[0].count && j < pair[1].count;) {
        const double first_end = (double)(i + 1) / (double)pair[0].count;
        const double second_end = (double)(j + 1) / (double)pair[1].count;
        const double end = fmin(first_end, second_end);
        area += (end - reached) * fabs(pair[0].values[i] - pair[1].values[j]);
        reached = end;
        i += first_end == end;
        j += second_end == end;
    }
    const double unit = deviation(&pair[1]);
    return unit ? area / unit : area;
}

static double mean_wasserstein(tally *sums) {
    double sum = 0, shared = 0;
    for (size_t key = 0; key < sums->keys.count; key++)
        if (sums->bins[key][0].count && sums->bins[key][1].count) {
            sum += wasserstein(sums->bins[key]);
            shared++;
        }
    return shared ? sum / shared : NAN;
}

/* ---- The distances --------------------------------------------------------------------------- */

static const struct {
    const char *name;
    ggsd_status (*add)(tally *sums, const ggsd_graph *graph);
    double (*compare)(tally *sums);
} KINDS[DISTANCES] = {
    {"node_labels", count_node_labels, total_variation},
    {"edge_labels", count_edge_labels, total_variation},
    {"label_pairs", count_label_pairs, total_variation},
    {"ring_sizes", count_ring_sizes, total_variation},
    {"classes", count_class, total_variation},
    {"node_features", gather_features, mean_wasserstein},
    {"properties", gather_properties, mean_wasserstein},
};

const char *distance_name(int kind) { return KINDS[kind].name; }

ggsd_status distance_measure(int kind, const ggsd_graph_set *set, const ggsd_graph_set *reference,
                             double *distance) {
    const ggsd_graph_set *sets[SIDES] = {set, reference};
    tally sums = {0};
    ggsd_status status = GGSD_OK;
    for (; sums.side < SIDES; sums.side++)
        for (size_t i = 0; i < sets[sums.side]->count && status == GGSD_OK; i++)
            status = KINDS[kind].add(&sums, sets[sums.side]->graphs[i]);
    const bool measurable = status == GGSD_OK && sums.measurable[0] && sums.measurable[1];
    *distance = measurable ? KINDS[kind].compare(&sums) : NAN;
    for (size_t i = 0; i < SIDES * sums.keys.count; i++)
        free(sums.bins[i / SIDES][i % SIDES].values);
    free(sums.bins);
    dictionary_free(&sums.keys);
    dictionary_free(&sums.node_labels);
    return status;
}
