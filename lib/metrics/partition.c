#include "metrics/partition.h"

#include "core/memory.h"
#include "metrics/canonical.h"

/* A key sorts nodes by cell and then by hits. */
enum { KEY_BITS = CANONICAL_BITS };

static uint64_t make_key(uint64_t cell, uint64_t hits, uint64_t node) {
    return (cell << KEY_BITS | hits) << KEY_BITS | node;
}

static uint32_t key_node(uint64_t key) { return key & ((1U << KEY_BITS) - 1); }
static uint64_t key_group(uint64_t key) { return key >> KEY_BITS; }
static uint32_t key_cell(uint64_t key) { return (uint32_t)(key >> 2 * KEY_BITS); }

static int compare_keys(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void enqueue(partition *cells, uint32_t cell) {
    if (!cells->queued[cell])
        cells->queue[cells->waiting++] = cell;
    cells->queued[cell] = true;
}

static uint32_t dequeue(partition *cells) {
    const uint32_t cell = cells->queue[--cells->waiting];
    cells->queued[cell] = false;
    return cell;
}

static void move_node(partition *cells, uint32_t node, uint32_t place) {
    const uint32_t displaced = cells->order[place];
    cells->order[cells->place[node]] = displaced;
    cells->place[displaced] = cells->place[node];
    cells->order[place] = node;
    cells->place[node] = place;
}

/* Makes a new cell of the nodes from `place` to the end of their cell. */
static void cut_at(partition *cells, uint32_t place) {
    const uint32_t cell = cells->cell[cells->order[place]], end = cell + cells->size[cell];
    for (uint32_t at = place; at < end; at++)
        cells->cell[cells->order[at]] = place;
    cells->size[cell] = place - cell;
    cells->size[place] = end - place;
    cells->created[cells->cells++] = place;
}

/* `keys` are sorted and of one cell. Its other nodes stay at its front. */
static void split_cell(partition *cells, const uint64_t *keys, uint32_t count) {
    const uint32_t cell = key_cell(keys[0]), end = cell + cells->size[cell], first = end - count;
    if (first == cell && key_group(keys[0]) == key_group(keys[count - 1]))
        return;
    for (uint32_t i = count; i--;) {
        move_node(cells, key_node(keys[i]), first + i);
        if (i ? key_group(keys[i]) != key_group(keys[i - 1]) : first != cell)
            cut_at(cells, first + i);
    }
    /* Hopcroft's rule: if the whole cell has been counted, one part's hits follow from the rest. */
    uint32_t spared = cell;
    for (uint32_t part = cell; part < end && !cells->queued[cell]; part += cells->size[part])
        if (cells->size[part] > cells->size[spared])
            spared = part;
    for (uint32_t part = cell; part < end; part += cells->size[part])
        if (part != spared)
            enqueue(cells, part);
}

static uint64_t split_by_keys(partition *cells, uint32_t count) {
    const uint64_t *keys = cells->keys;
    qsort(cells->keys, count, sizeof *keys, compare_keys);
    uint64_t hash = 0;
    for (uint32_t i = 0, first = 0; i < count; i++) {
        hash = (hash ^ hash >> 29 ^ key_group(keys[i])) * 0x9E3779B97F4A7C15U;
        if (i + 1 == count || key_cell(keys[i + 1]) != key_cell(keys[i])) {
            split_cell(cells, keys + first, i + 1 - first);
            first = i + 1;
        }
    }
    return hash;
}

ggsd_status partition_init(partition *cells, const ggsd_graph *graph, const uint32_t *colours) {
    const size_t nodes = graph->nodes;
    *cells = (partition){.graph = graph};
    uint32_t **arrays[] = {&cells->order,   &cells->place, &cells->cell,   &cells->size,
                           &cells->created, &cells->queue, &cells->queued, &cells->hits};
    uint32_t *block = memory_new(COUNT_OF(arrays) * nodes, sizeof *block);
    uint64_t *keys = NEW(uint64_t, nodes);
    if (!block || !keys) {
        free(block);
        free(keys);
        return FAIL_MEMORY();
    }
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = block + i * nodes;
    cells->keys = keys;
    if (!nodes)
        return GGSD_OK;
    for (uint32_t node = 0; node < nodes; node++) {
        cells->order[node] = cells->place[node] = node;
        keys[node] = make_key(0, colours ? colours[node] : 0, node);
    }
    cells->cells = 1;
    cells->size[0] = (uint32_t)nodes;
    enqueue(cells, 0);
    split_by_keys(cells, (uint32_t)nodes);
    return GGSD_OK;
}

void partition_clear(partition *cells) {
    free(cells->order);
    free(cells->keys);
}

uint64_t partition_refine_step(partition *cells) {
    const ggsd_graph *graph = cells->graph;
    const uint32_t cell = dequeue(cells);
    uint32_t count = 0;
    for (uint32_t place = cell; place < cell + cells->size[cell]; place++) {
        const uint32_t node = cells->order[place];
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            if (cells->size[cells->cell[other]] > 1 && cells->hits[other]++ == 0)
                cells->keys[count++] = other;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t node = key_node(cells->keys[i]);
        cells->keys[i] = make_key(cells->cell[node], cells->hits[node], node);
        cells->hits[node] = 0;
    }
    return split_by_keys(cells, count);
}

void partition_single_out(partition *cells, uint32_t node) {
    const uint32_t cell = cells->cell[node], last = cell + cells->size[cell] - 1;
    move_node(cells, node, last);
    cut_at(cells, last);
    enqueue(cells, last);
}

void partition_undo(partition *cells, size_t count) {
    while (cells->waiting)
        dequeue(cells);
    while (cells->cells > count) {
        const uint32_t cell = cells->created[--cells->cells];
        const uint32_t before = cells->cell[cells->order[cell - 1]];
        for (uint32_t at = cell; at < cell + cells->size[cell]; at++)
            cells->cell[cells->order[at]] = before;
        cells->size[before] += cells->size[cell];
    }
}
