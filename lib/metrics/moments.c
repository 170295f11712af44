#include "metrics/moments.h"

#include "core/clones.h"
#include "core/memory.h"
#include "core/random.h"
#include "graph/components.h"
#include "metrics/wavelets.h"

#include <string.h>

enum {
    PROBES = 16,               /* vectors that are worked on together */
    DENSITY_MOMENTS = 2048,    /* these blur an eigenvalue by pi / 2048, a sixth of a bin */
    DENSITY_SAMPLES = 1 << 19, /* nodes times probes, at least */
    FILTER_MOMENTS = 128,
    FILTER_POINTS = 1024,  /* of the quadrature for a filter's series */
    NODES_A_SAMPLE = 4096, /* one probe carries a sampled node for so many, so that few are near */
    ROUND_EDGE_EVERY = 5,
    STRIP = 256 /* rows that are summed in floats */
};

/* How far from an eigenvalue its blur has faded. */
static const double BLUR_REACH = 2.5 * M_PI / DENSITY_MOMENTS;

/* In halves, as GCC keeps a vector that is wider than the registers in memory. */
enum { HALF = PROBES / 2 };
typedef float half_probes __attribute__((vector_size(HALF * sizeof(float))));
typedef union {
    struct {
        half_probes low, high;
    };
    float probe[PROBES];
} probes;

/* The polynomials are in the random walk's matrix, which is similar to 1 - Laplacian, and
 * symmetric for the inner product that weights each node by its degree. */
typedef struct {
    ggsd_graph *graph; /* in breadth-first order, to keep neighbours close in memory */
    probes *latest, *before;
    uint32_t *order;           /* all the nodes, the sampled ones first */
    double (*series)[FILTERS]; /* [FILTER_MOMENTS] */
    double *moments;           /* [DENSITY_MOMENTS] */
    random_stream random;
} recurrence;

static float mass(const ggsd_graph *graph, size_t node) {
    return (float)MAX(graph_degree(graph, node), 1);
}

static float random_sign(random_stream *random) { return random_bits(random) & 1U ? -1.0F : 1.0F; }

/* From T(m) and T(m - 1) to T(m + 1). `products` gets those of T(m) with itself and with that. */
CLONED static void advance(recurrence *r, size_t m, double *products) {
    const uint32_t *start = r->graph->start, *neighbours = r->graph->neighbours;
    const size_t nodes = r->graph->nodes;
    probes *latest = r->latest, *next = r->before;
    /* Just short of the whole, as a polynomial soars if rounding takes an eigenvalue past 1. */
    const float gain = (m ? 2.0F : 1.0F) * 0.9999995F, keep = m ? 1.0F : 0.0F;
    products[0] = products[1] = 0;
    for (size_t first = 0; first < nodes; first += STRIP) {
        half_probes squares = {0}, crosses = {0};
        for (size_t node = first; node < MIN(first + STRIP, nodes); node++) {
            const size_t begin = start[node], end = start[node + 1];
            const probes *some = &latest[begin < end ? neighbours[begin] : node];
            half_probes low = some->low, high = some->high;
            for (size_t at = begin + 1; at < end; at++) {
                some = &latest[neighbours[at]];
                low += some->low;
                high += some->high;
            }
            const float degree = (float)(int)MAX(end - begin, 1);
            const half_probes own_low = latest[node].low, own_high = latest[node].high;
            next[node].low = low = low * (gain / degree) - keep * next[node].low;
            next[node].high = high = high * (gain / degree) - keep * next[node].high;
            squares += degree * (own_low * own_low + own_high * own_high);
            crosses += degree * (own_low * low + own_high * high);
        }
        for (size_t probe = 0; probe < HALF; probe++) {
            products[0] += squares[probe];
            products[1] += crosses[probe];
        }
    }
    r->before = latest;
    r->latest = next;
}

/* Hutchinson's estimate of each polynomial's trace. Each step gives two of them. */
static void add_traces(recurrence *r, double weight) {
    for (size_t node = 0; node < r->graph->nodes; node++) {
        const float size = 1 / sqrtf(mass(r->graph, node));
        const uint32_t signs = random_bits(&r->random);
        for (size_t probe = 0; probe < PROBES; probe++)
            r->latest[node].probe[probe] = signs >> probe & 1U ? -size : size;
    }
    double first[2], products[2];
    for (size_t m = 0; 2 * m < DENSITY_MOMENTS; m++) {
        advance(r, m, m ? products : first);
        for (size_t odd = 0; odd < 2; odd++)
            r->moments[2 * m + odd] += weight * (m ? 2 * products[odd] - first[odd] : first[odd]);
    }
}

/* Jackson's kernel keeps the density positive. */
static void damp(double *moments) {
    const double step = M_PI / (DENSITY_MOMENTS + 1);
    for (int m = 0; m < DENSITY_MOMENTS; m++)
        moments[m] *= ((DENSITY_MOMENTS + 1 - m) * cos(m * step) + sin(m * step) / tan(step)) /
                      (DENSITY_MOMENTS + 1);
}

static double count_below(const double *moments, double eigenvalue) {
    const double angle = acos(fmin(fmax(1 - eigenvalue, -1), 1));
    double sum = moments[0] * angle;
    for (int m = 1; m < DENSITY_MOMENTS; m++)
        sum += 2 * moments[m] * sin(m * angle) / m;
    return sum / M_PI;
}

static void count_eigenvalues(recurrence *r, double *counts, size_t bins) {
    const size_t rounds = 1 + (DENSITY_SAMPLES / PROBES - 1) / r->graph->nodes;
    for (size_t round = 0; round < rounds; round++)
        add_traces(r, 1 / (double)(rounds * PROBES));
    damp(r->moments);
    double counted = 0;
    for (size_t bin = 1; bin <= bins; bin++) {
        const double edge = 2 * (double)bin / (double)bins;
        double below = count_below(r->moments, edge);
        /* Twins and leaves repeat round eigenvalues such as 1 and 1.5, which belong above the edge
         * that they lie on. So the count there is carried on from beyond their blur. */
        if (bin % ROUND_EDGE_EVERY == 0 && bin < bins)
            below = fmin(below, 2 * count_below(r->moments, edge - BLUR_REACH) -
                                    count_below(r->moments, edge - 2 * BLUR_REACH));
        counts[bin - 1] = fmax(below - counted, 0);
        counted += counts[bin - 1];
    }
}

static void expand_filters(recurrence *r) {
    for (int point = 0; point < FILTER_POINTS; point++) {
        const double angle = M_PI * (point + 0.5) / FILTER_POINTS;
        double powers[FILTERS];
        wavelets_powers(1 - cos(angle), powers);
        for (int m = 0; m < FILTER_MOMENTS; m++) {
            const double weight = (m ? 2 : 1) * cos(m * angle) / FILTER_POINTS;
            for (int filter = 0; filter < FILTERS; filter++)
                r->series[m][filter] += weight * powers[filter];
        }
    }
}

/* The energies of the nodes in `order` from `first` up to `end`. Those that share a probe have
 * random signs, so that what they add to one another has mean 0. */
static void measure_nodes(recurrence *r, size_t first, size_t end, double *energies,
                          size_t sampled) {
    /* Not zero, or a probe's spreading front would be made of slow, subnormal numbers. */
    for (size_t node = 0; node < r->graph->nodes; node++)
        r->latest[node].low = r->latest[node].high = (half_probes){0} + 1e-15F;
    float readings[MOMENTS_MOST_SAMPLED];
    for (size_t i = first; i < end; i++) {
        readings[i] = random_sign(&r->random) * sqrtf(mass(r->graph, r->order[i]));
        r->latest[r->order[i]].probe[i % PROBES] = 1 / readings[i];
    }
    for (size_t m = 0; m < FILTER_MOMENTS; m++) {
        double products[2];
        if (m)
            advance(r, m - 1, products);
        for (size_t i = first; i < end; i++)
            for (size_t filter = 0; filter < FILTERS; filter++)
                energies[filter * sampled + i] +=
                    r->series[m][filter] * readings[i] * r->latest[r->order[i]].probe[i % PROBES];
    }
}

static void sample_energies(recurrence *r, double *energies, size_t sampled) {
    const size_t nodes = r->graph->nodes, at_once = PROBES * (1 + (nodes - 1) / NODES_A_SAMPLE);
    expand_filters(r);
    for (size_t i = 0; i < sampled; i++) {
        const size_t other = i + random_below(&r->random, nodes - i);
        const uint32_t node = r->order[other];
        r->order[other] = r->order[i];
        r->order[i] = node;
    }
    for (size_t first = 0; first < sampled; first += at_once)
        measure_nodes(r, first, MIN(first + at_once, sampled), energies, sampled);
    for (size_t i = 0; i < FILTERS * sampled; i++)
        energies[i] = fmax(energies[i], 0);
}

static ggsd_status renumber(recurrence *r, const ggsd_graph *graph) {
    component_list parts;
    ggsd_status status = components_find(graph, &parts);
    if (status == GGSD_OK)
        status = graph_select(graph, parts.nodes, graph->nodes, r->order, &r->graph);
    if (status == GGSD_OK)
        memcpy(r->order, parts.nodes, graph->nodes * sizeof *r->order);
    components_clear(&parts);
    return status;
}

ggsd_status moments_estimate(const ggsd_graph *graph, double *counts, size_t bins, double *energies,
                             size_t sampled) {
    recurrence r = {.latest = memory_new_aligned(graph->nodes, sizeof(probes)),
                    .before = memory_new_aligned(graph->nodes, sizeof(probes)),
                    .order = NEW(uint32_t, graph->nodes),
                    .series = memory_new(FILTER_MOMENTS, sizeof(double[FILTERS])),
                    .moments = NEW(double, DENSITY_MOMENTS),
                    .random = random_start(0, RANDOM_SCORE, 0)};
    const ggsd_status status = r.latest && r.before && r.order && r.series && r.moments
                                   ? renumber(&r, graph)
                                   : FAIL_MEMORY();
    if (status == GGSD_OK) {
        count_eigenvalues(&r, counts, bins);
        sample_energies(&r, energies, sampled);
    }
    ggsd_graph_free(r.graph);
    free(r.latest);
    free(r.before);
    free(r.order);
    free(r.series);
    free(r.moments);
    return status;
}
