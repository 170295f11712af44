#include "predictor/scene.h"

#include "core/memory.h"
#include "core/random.h"

#include <string.h>

/* A triangle needs two pairs among the NEAR nearest, which keeps their number linear in the nodes.
 * Large graphs get fewer candidates, so that a graph has about MOST_PAIRS, but no fewer than NEAR.
 */
enum { NEAR = 24, MOST_PAIRS = 1 << 15 };

#define LONGEST_UNIT 0.7F

static int neighbours_of(const predictor_config *config, int nodes) {
    const int affordable = MAX(NEAR, 2 * MOST_PAIRS / nodes);
    return MIN(MIN((int)config->neighbours, affordable), nodes - 1);
}

static size_t most_pairs(const predictor_config *config, scene_source source) {
    const int nodes = source.spectrum.nodes;
    const size_t forced = source.kept ? source.kept->edges : 0;
    return MIN((size_t)nodes * neighbours_of(config, nodes) + forced,
               (size_t)nodes * (nodes - 1) / 2);
}

size_t scene_bytes(const predictor_config *config, scene_source source) {
    return (size_t)source.spectrum.nodes * (config->k + 5) * sizeof(float) +
           most_pairs(config, source) * (sizeof(nn_link) + 1);
}

/* An eigenvector's squared differences along all edges add up to nodes times its eigenvalue. That
 * is 0 for the null vectors of a disconnected graph, so the unit stops at what the denoiser can
 * resolve. */
float scene_unit(const predictor_config *config, spectrum source) {
    float sum = 0;
    for (uint32_t c = 0; c < config->k; c++)
        sum += source.values[c];
    const float mean = sum / (float)MAX(MIN((int)config->k, source.nodes - 1), 1);
    const float shortest = 2.0F / sqrtf((float)source.nodes);
    return fminf(fmaxf(sqrtf(mean / config->edges_per_node), shortest), LONGEST_UNIT);
}

/* Squared, to the nodes from `first` on. Equal in both directions, to the bit. */
static void distances_from(const scene *s, int node, int first, float *restrict distances) {
    memset(distances + first, 0, (size_t)(s->nodes - first) * sizeof(float));
    for (int c = 0; c < s->k; c++) {
        const float *restrict column = s->places + (size_t)c * s->nodes, own = column[node];
        for (int other = first; other < s->nodes; other++)
            distances[other] += (column[other] - own) * (column[other] - own);
    }
}

/* Quickselect: afterwards values[rank] has that rank, and no value before it is larger. */
static float select_rank(float *values, int count, int rank) {
    for (int low = 0, high = count - 1; low < high;) {
        const int middle = low + (high - low) / 2;
        const float pivot = values[middle];
        values[middle] = values[high];
        int split = low;
        for (int i = low; i < high; i++) {
            const float value = values[i];
            values[i] = values[split];
            values[split] = value;
            split += value < pivot;
        }
        values[high] = values[split];
        values[split] = pivot;
        low = split <= rank ? split + 1 : low;
        high = split >= rank ? split - 1 : high;
    }
    return values[rank];
}

static void measure_crowding(const scene *s, const float *distances, int count, float *crowding) {
    float close = 1e-3F, wide = 1e-3F;
    for (int i = 0; i < count; i++) {
        const float square = distances[i] / (float)s->k;
        close += 1.0F / ((square + 0.1F) * (square + 0.1F));
        wide += 1.0F / ((square + 1.0F) * (square + 1.0F));
    }
    crowding[0] = logf(close) - 2.5F;
    crowding[1] = 2.0F * logf(wide + 0.1F) - 1.0F;
}

scene scene_build(const predictor_config *config, scene_source source, void *memory) {
    const int n = source.spectrum.nodes, k = (int)config->k, neighbours = neighbours_of(config, n);
    const size_t capacity = most_pairs(config, source);
    nn_link *ends = memory;
    float *floats = (float *)(ends + capacity), *distances = floats + (size_t)n * (k + 2);
    float *outer = distances + n, *inner = outer + n; /* squared radii: candidates, near ones */
    uint8_t *near = (uint8_t *)(inner + n);
    scene s = {n,
               k,
               scene_unit(config, source.spectrum),
               2.0F * (source.blur / config->blur - 1.0F),
               floats,
               floats + (size_t)n * k,
               {ends, near, 0}};

    random_stream random = random_start(source.key, RANDOM_CANDIDATES, 0);
    for (int c = 0; c < k; c++)
        for (int node = 0; node < n; node++)
            s.places[(size_t)c * n + node] =
                c < n - 1 ? source.spectrum.vectors[(size_t)node * k + c] / s.unit +
                                source.blur * random_normal(&random)
                          : 0.0F;

    for (int node = 0; node < n; node++) {
        distances_from(&s, node, 0, distances);
        outer[node] = select_rank(distances, n, neighbours); /* rank 0 is the node itself */
        inner[node] = neighbours > NEAR ? select_rank(distances, neighbours, NEAR) : outer[node];
        select_rank(distances, MIN(neighbours, NEAR) + 1, 0);
        measure_crowding(&s, distances + 1, MIN(neighbours, NEAR), s.crowding + 2 * node);
    }
    for (int a = 0; a < n; a++) {
        distances_from(&s, a, a + 1, distances);
        if (source.kept && (size_t)a < source.kept->nodes)
            for (uint32_t at = source.kept->start[a]; at < source.kept->start[a + 1]; at++)
                distances[source.kept->neighbours[at]] = 0.0F;
        for (int b = a + 1; b < n && s.pairs.count < capacity; b++) {
            ends[s.pairs.count] = (nn_link){a, b};
            near[s.pairs.count] = distances[b] <= MAX(inner[a], inner[b]);
            s.pairs.count += distances[b] <= MAX(outer[a], outer[b]);
        }
    }
    return s;
}

static float saturate(float x) { return x / (1.0F + 0.25F * x); }

static void describe_pair(const scene *s, nn_link ends, float *out) {
    float all = 0, low = 0, lowest = 0;
    for (int c = 0; c < s->k; c++) {
        const float *column = s->places + (size_t)c * s->nodes;
        const float gap = fabsf(column[ends.a] - column[ends.b]);
        out[PAIR_FEATURES + c] = saturate(gap) - 1.0F;
        all += gap * gap;
        low += gap * gap / (float)(c + 1);
        lowest += c < 2 ? gap * gap : 0.0F;
    }
    out[0] = 2.0F * logf(all / (float)s->k + 0.05F) - 1.0F;
    out[1] = logf(low + 0.1F) - 1.0F;
    out[2] = logf(lowest + 0.1F) - 0.5F;
    for (int i = 0; i < 2; i++) {
        const float a = s->crowding[2 * ends.a + i], b = s->crowding[2 * ends.b + i];
        out[3 + 2 * i] = 0.5F * (a + b);
        out[4 + 2 * i] = fabsf(a - b);
    }
    out[7] = s->blur_feature;
}

static void describe_node(const scene *s, int node, float *out) {
    float square = 0;
    for (int c = 0; c < s->k; c++) {
        const float place = fabsf(s->places[(size_t)c * s->nodes + node]) * s->unit;
        out[NODE_FEATURES + c] = saturate(place) - 0.6F;
        square += place * place;
    }
    out[0] = s->crowding[2 * node];
    out[1] = s->crowding[2 * node + 1];
    out[2] = logf(square / (float)s->k + 0.1F);
}

ggsd_status scene_add(const predictor_config *config, scene_inputs inputs, scene_source source,
                      nn_runner *runner, nn_pair_list *pairs) {
    void *memory = NULL;
    TRY(nn_runner_workspace(runner, scene_bytes(config, source), &memory));
    const scene s = scene_build(config, source, memory);
    TRY(nn_runner_add(runner, s.nodes, source.key, s.pairs));
    *pairs = s.pairs;

    const size_t width = (size_t)config->attributes.traits, k = config->k;
    const float *traits = source.spectrum.traits;
    float *row = nn_runner_rows(runner, inputs.pairs);
    for (const nn_link *pair = s.pairs.ends; pair < s.pairs.ends + s.pairs.count; pair++) {
        describe_pair(&s, *pair, row);
        row += PAIR_FEATURES + k;
        for (size_t c = 0; c < width; c++)
            *row++ = 0.5F * (traits[pair->a * width + c] + traits[pair->b * width + c]);
    }
    row = nn_runner_rows(runner, inputs.nodes);
    for (int node = 0; node < s.nodes; node++) {
        describe_node(&s, node, row);
        row += NODE_FEATURES + k;
        for (size_t c = 0; c < width; c++)
            *row++ = traits[node * width + c];
    }
    row = nn_runner_rows(runner, inputs.graphs);
    encode_size(config->sizes, s.nodes, row);
    row[SIZE_FEATURES] = s.blur_feature;
    copy_floats(row + GRAPH_FEATURES, source.spectrum.condition,
                (size_t)config->attributes.condition);
    return GGSD_OK;
}

size_t scene_mark_edges(nn_pair_list pairs, const ggsd_graph *graph, const uint8_t *labels,
                        int columns, float *rows) {
    size_t found = 0;
    uint32_t next = 0; /* pairs and neighbours both ascend, so one pass over each does */
    for (size_t p = 0; p < pairs.count; p++) {
        const size_t a = (size_t)pairs.ends[p].a, b = (size_t)pairs.ends[p].b;
        const uint32_t end = graph->start[MIN(a + 1, graph->nodes)];
        next = MAX(next, graph->start[MIN(a, graph->nodes)]);
        while (next < end && graph->neighbours[next] < b)
            next++;
        const bool joined = next < end && graph->neighbours[next] == b;
        found += joined;
        if (rows && joined)
            encode_edge(labels ? labels[next] : 0, rows + p * columns);
    }
    return found;
}
