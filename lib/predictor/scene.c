#include "predictor/scene.h"

#include "core/memory.h"
#include "core/random.h"
#include "core/select.h"
#include "predictor/nearest.h"

#include <string.h>

/* A triangle needs two pairs among the NEAR nearest, which keeps their number linear in the nodes.
 * Large graphs get fewer candidates, so that a graph has about MOST_PAIRS, but no fewer than NEAR.
 */
enum { NEAR = 24, MOST_PAIRS = 1 << 15 };

#define LONGEST_UNIT 0.7F

/* How far apart two clumps lie tells how many edges join them. Drawing each of those edges by its
 * chance would add a second spread to that number. So past this many times the mean squared length
 * of a blurred edge, all pairs look alike. */
#define HORIZON 3.4F

int scene_neighbours(const predictor_config *config, int nodes) {
    const int affordable = MAX(NEAR, 2 * MOST_PAIRS / nodes);
    return MIN(MIN((int)config->neighbours, affordable), nodes - 1);
}

/* A pair is listed once by each end that wants it. */
static size_t most_listed(const predictor_config *config, scene_source source) {
    const int nodes = source.spectrum.nodes;
    return (size_t)nodes * scene_neighbours(config, nodes) + (source.kept ? source.kept->edges : 0);
}

size_t scene_bytes(const predictor_config *config, scene_source source) {
    const int nodes = source.spectrum.nodes;
    return most_listed(config, source) * (2 * sizeof(nn_link) + 1) +
           point_tree_bytes(nodes, (int)config->k) +
           (size_t)nodes * ((2 * config->k + 1) * sizeof(float) + sizeof(surroundings));
}

/* An eigenvector's squared differences along all edges add up to nodes times its eigenvalue. That
 * is 0 for the null vectors of a disconnected graph, so the unit stops at what the denoiser can
 * resolve. */
float scene_unit(const predictor_config *config, spectrum source, int c) {
    const float shortest = 2.0F / sqrtf((float)source.nodes);
    return fminf(fmaxf(sqrtf(source.values[c] / config->edges_per_node), shortest), LONGEST_UNIT);
}

static void look_around(const scene *s, int node, const uint64_t *found, int count) {
    const float *own = s->places + (size_t)node * s->k;
    surroundings *around = &s->around[node];
    float close = 1e-3F, wide = 1e-3F;
    around->nearest = INFINITY;
    for (int i = 0; i < count; i++) {
        const float *other = s->places + (size_t)found_point(found[i]) * s->k;
        float square = 0;
        for (int c = 0; c < s->k; c++)
            square += (other[c] - own[c]) * (other[c] - own[c]);
        around->nearest = MIN(around->nearest, square);
        square /= (float)s->k;
        close += 1.0F / ((square + 0.1F) * (square + 0.1F));
        wide += 1.0F / ((square + 1.0F) * (square + 1.0F));
    }
    around->crowding[0] = logf(close) - 2.5F;
    around->crowding[1] = 2.0F * logf(wide + 0.1F) - 1.0F;
}

/* Until the pairs are merged, the lowest bit of the second end says whether the pair is near. */
static nn_link listing_of(int a, int b, bool near) {
    return (nn_link){2 * MIN(a, b), 2 * MAX(a, b) + near};
}

static size_t list_pairs(const scene *s, const point_tree *tree, int neighbours,
                         const ggsd_graph *kept, nn_link *listed) {
    size_t count = 0;
    for (int position = 0; position < s->nodes; position++) {
        const int node = point_at(tree, position);
        uint64_t *found = point_tree_nearest(tree, position, neighbours);
        if (neighbours > NEAR)
            select_rank(found, neighbours, NEAR);
        look_around(s, node, found, MIN(neighbours, NEAR));
        for (int i = 0; i < neighbours; i++)
            listed[count++] = listing_of(node, found_point(found[i]), i < NEAR);
    }
    for (uint32_t a = 0; kept && a < kept->nodes; a++)
        for (uint32_t at = kept->start[a]; at < kept->start[a + 1]; at++)
            if (a < kept->neighbours[at])
                listed[count++] = listing_of((int)a, (int)kept->neighbours[at], true);
    return count;
}

/* A stable counting sort by the second end, after which the ends change places. Two of them put
 * the pairs in order. */
static void sort_and_turn(const nn_link *from, nn_link *to, size_t count, int nodes,
                          uint32_t *next) {
    memset(next, 0, (size_t)nodes * sizeof *next);
    for (size_t p = 0; p < count; p++)
        next[from[p].b / 2]++;
    for (uint32_t node = 0, total = 0; node < (uint32_t)nodes; node++) {
        total += next[node];
        next[node] = total - next[node];
    }
    for (size_t p = 0; p < count; p++)
        to[next[from[p].b / 2]++] = (nn_link){from[p].b, from[p].a};
}

static nn_pair_list merge_pairs(nn_link *listed, size_t count, uint8_t *near) {
    nn_link last = {-1, -1};
    size_t merged = 0;
    for (size_t p = 0, was_near = 0; p < count; p++) {
        const nn_link ends = {listed[p].a / 2, listed[p].b / 2};
        const bool again = (ends.a == last.a) & (ends.b == last.b);
        was_near = (was_near & again) | (listed[p].b & 1);
        merged += !again;
        listed[merged - 1] = last = ends;
        near[merged - 1] = (uint8_t)was_near;
    }
    return (nn_pair_list){listed, near, merged};
}

/* `sought` gets the less blurred places among which candidates are sought. */
static void blur_layout(const predictor_config *config, scene_source source, const scene *s,
                        float *sought) {
    const size_t nodes = (size_t)s->nodes, k = config->k;
    memset(s->around, 0, nodes * sizeof *s->around);
    random_stream random = random_start(source.key, RANDOM_CANDIDATES, 0);
    for (size_t c = 0; c < k; c++) {
        const float unit = scene_unit(config, source.spectrum, (int)c);
        for (size_t node = 0, at = c; node < nodes; node++, at += k) {
            const float place = c + 1 < nodes ? source.spectrum.vectors[at] / unit : 0.0F;
            const float noise = c + 1 < nodes ? source.blur * random_normal(&random) : 0.0F;
            s->places[at] = place + noise;
            sought[at] = place + config->search_blur * noise;
            s->around[node].radius += s->places[at] * s->places[at] * unit * unit / (float)k;
        }
    }
}

scene scene_build(const predictor_config *config, scene_source source, void *memory) {
    const int n = source.spectrum.nodes, k = (int)config->k;
    const size_t capacity = most_listed(config, source);
    nn_link *listed = memory, *turned = listed + capacity;
    char *tree_memory = (char *)(turned + capacity);
    scene s = {.nodes = n,
               .k = k,
               .horizon = HORIZON * (float)k * (1.0F + 2.0F * config->blur * config->blur),
               .blur_feature =
                   config->search_blur < 1 ? 0 : 2.0F * (source.blur / config->blur - 1.0F),
               .places = (float *)(tree_memory + point_tree_bytes(n, k))};
    s.around = (surroundings *)(s.places + (size_t)n * k);
    float *sought = (float *)(s.around + n);
    uint32_t *counts = (uint32_t *)(sought + (size_t)n * k);

    blur_layout(config, source, &s, sought);
    const point_tree tree = point_tree_build(sought, n, k, tree_memory);
    const size_t count = list_pairs(&s, &tree, scene_neighbours(config, n), source.kept, listed);
    sort_and_turn(listed, turned, count, n, counts);
    sort_and_turn(turned, listed, count, n, counts);
    s.pairs = merge_pairs(listed, count, (uint8_t *)(counts + n));
    return s;
}

static float saturate(float x) { return x / (1.0F + 0.25F * x); }

static void describe_pair(const scene *s, nn_link ends, float *out) {
    float all = 0, low = 0, lowest = 0;
    for (int c = 0; c < s->k; c++) {
        const float gap =
            fabsf(s->places[(size_t)ends.a * s->k + c] - s->places[(size_t)ends.b * s->k + c]);
        out[PAIR_FEATURES + c] = saturate(gap) - 1.0F;
        all += gap * gap;
        low += gap * gap / (float)(c + 1);
        lowest += c < 2 ? gap * gap : 0.0F;
    }
    const surroundings *a = &s->around[ends.a], *b = &s->around[ends.b];
    /* A node that is far from all others still has to tell which are the nearer ones. */
    if (all > s->horizon + 2.0F * MAX(a->nearest, b->nearest)) {
        all = s->horizon;
        low = lowest = all / 2;
        for (int c = 0; c < s->k; c++)
            out[PAIR_FEATURES + c] = 1.0F;
    }
    out[0] = 2.0F * logf(all / (float)s->k + 0.05F) - 1.0F;
    out[1] = logf(low + 0.1F) - 1.0F;
    out[2] = logf(lowest + 0.1F) - 0.5F;
    for (int i = 0; i < 2; i++) {
        out[3 + 2 * i] = 0.5F * (a->crowding[i] + b->crowding[i]);
        out[4 + 2 * i] = fabsf(a->crowding[i] - b->crowding[i]);
    }
    out[7] = s->blur_feature;
}

static void describe_node(const surroundings *around, float *out) {
    out[0] = around->crowding[0];
    out[1] = around->crowding[1];
    out[2] = logf(around->radius + 0.1F);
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
        describe_node(&s.around[node], row);
        row += NODE_FEATURES;
        for (size_t c = 0; c < width; c++)
            *row++ = traits[node * width + c];
    }
    row = nn_runner_rows(runner, inputs.graphs);
    encode_size(config->sizes, s.nodes, row);
    row[SIZE_FEATURES] = s.blur_feature;
    copy_floats(row + GRAPH_FEATURES, source.spectrum.condition,
                (size_t)config->attributes.condition);
    copy_floats(row + GRAPH_FEATURES + config->attributes.condition,
                source.spectrum.texture.columns, (size_t)config->attributes.texture);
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
