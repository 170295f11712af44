#include "graph/forest.h"

#include "core/memory.h"

#include <string.h>

static const uint32_t UNREACHED = UINT32_MAX;

static void reach(forest *trees, uint32_t node, uint32_t parent, uint32_t *count) {
    trees->parent[node] = parent;
    trees->order[trees->place[node] = (*count)++] = node;
}

static void grow_tree(forest *trees, const ggsd_graph *graph, uint32_t root, uint32_t *cursor,
                      uint32_t *count) {
    reach(trees, root, root, count);
    for (uint32_t node = root; node != root || cursor[root] < graph->start[root + 1];) {
        if (cursor[node] == graph->start[node + 1]) {
            node = trees->parent[node];
            continue;
        }
        const uint32_t other = graph->neighbours[cursor[node]++];
        if (trees->parent[other] == UNREACHED) {
            reach(trees, other, node, count);
            node = other;
        }
    }
}

ggsd_status forest_init(forest *trees, const ggsd_graph *graph) {
    const size_t nodes = graph->nodes;
    *trees = (forest){0};
    uint32_t *block = NEW(uint32_t, 4 * nodes);
    if (!block)
        return FAIL_MEMORY();
    *trees = (forest){block, block + nodes, block + 2 * nodes};
    memset(trees->parent, 0xFF, nodes * sizeof *block);
    uint32_t *cursor = memcpy(block + 3 * nodes, graph->start, nodes * sizeof *block);
    for (uint32_t root = 0, count = 0; root < nodes; root++)
        if (trees->parent[root] == UNREACHED)
            grow_tree(trees, graph, root, cursor, &count);
    return GGSD_OK;
}

void forest_clear(forest *trees) { free(trees->order); }
