#include "predictor/placement.h"

#include "core/memory.h"
#include "core/random.h"
#include "predictor/nearest.h"
#include "predictor/scene.h"

enum { SWEEPS = 400, MOST_PLACES_A_SWEEP = 128, CACHED_NODES = 512 };

/* Simulated annealing cools from the first to the second, in squared units. */
#define HOT 8.0
#define COLD 0.3

static float squared_edges(const ggsd_graph *kept, const float *rows, const float *units, int k,
                           size_t node) {
    float sum = 0;
    for (uint32_t at = node < kept->nodes ? kept->start[node] : 0;
         node < kept->nodes && at < kept->start[node + 1]; at++)
        for (int c = 0; c < k; c++) {
            const float gap = rows[node * k + c] - rows[(size_t)kept->neighbours[at] * k + c];
            sum += gap * gap / (units[c] * units[c]);
        }
    return sum;
}

static void swap_rows(float *rows, int k, size_t a, size_t b) {
    for (int c = 0; c < k; c++) {
        const float held = rows[a * k + c];
        rows[a * k + c] = rows[b * k + c];
        rows[b * k + c] = held;
    }
}

void place_subgraph(const predictor_config *config, const graph_order *order) {
    const ggsd_graph *kept = order->kept.graph;
    const spectrum embedding = order->spectrum;
    const int k = (int)config->k, traits = config->attributes.traits;
    float units[SPECTRUM_MAX_K];
    for (int c = 0; c < k; c++)
        units[c] = scene_unit(config, embedding, c);
    random_stream random = random_start(order->key, RANDOM_PLACEMENT, 0);
    float *rows = embedding.vectors;
    const size_t tries = kept->nodes * (size_t)MIN(embedding.nodes, MOST_PLACES_A_SWEEP) / 4 + 1;
    for (int sweep = 0; sweep < SWEEPS && kept->edges; sweep++) {
        const float heat = (float)(HOT * pow(COLD / HOT, sweep / (SWEEPS - 1.0)));
        for (size_t attempt = 0; attempt < tries; attempt++) {
            const size_t a = random_bits(&random) % kept->nodes;
            const size_t b = random_bits(&random) % (uint32_t)embedding.nodes;
            const float before =
                squared_edges(kept, rows, units, k, a) + squared_edges(kept, rows, units, k, b);
            swap_rows(rows, k, a, b);
            const float rise = squared_edges(kept, rows, units, k, a) +
                               squared_edges(kept, rows, units, k, b) - before;
            if (rise > -heat * logf(bits_to_uniform(random_bits(&random))))
                swap_rows(rows, k, a, b);
            else
                swap_rows(embedding.traits, traits, a, b);
        }
    }
    for (size_t i = 0; i < kept->nodes * traits; i++)
        if (!isnan(order->kept.traits[i]))
            embedding.traits[i] = order->kept.traits[i];
}

static void reorder(const point_tree *tree, float *rows, size_t cols, float *spare) {
    copy_floats(spare, rows, tree->points * cols);
    for (int at = 0; cols && at < tree->points; at++)
        copy_floats(rows + at * cols, spare + point_at(tree, at) * cols, cols);
}

ggsd_status place_near_together(const predictor_config *config, spectrum layout) {
    if (layout.nodes <= CACHED_NODES)
        return GGSD_OK;
    const size_t k = config->k, traits = (size_t)config->attributes.traits;
    const size_t tree_bytes = point_tree_bytes(layout.nodes, (int)k);
    char *memory = memory_new(tree_bytes + layout.nodes * MAX(k, traits) * sizeof(float), 1);
    if (!memory)
        return FAIL_MEMORY();
    const point_tree tree = point_tree_build(layout.vectors, layout.nodes, (int)k, memory);
    reorder(&tree, layout.vectors, k, (float *)(memory + tree_bytes));
    reorder(&tree, layout.traits, traits, (float *)(memory + tree_bytes));
    free(memory);
    return GGSD_OK;
}
