/* What parsers gather before they can make graphs. */
#ifndef GGSD_IO_FORMATS_LISTS_H
#define GGSD_IO_FORMATS_LISTS_H

#include "core/memory.h"
#include "graph/graph.h"

/* Start from zeros, and free() `items`. */
typedef struct {
    uint32_t *items;
    size_t count, capacity;
} index_list;

static inline ggsd_status index_list_add(index_list *list, uint32_t item) {
    if (list->count == list->capacity)
        TRY(RESERVE(list->items, list->capacity, list->count + 1));
    list->items[list->count++] = item;
    return GGSD_OK;
}

/* Sorts `count` items by their group, stably. Group g gets the places from start[g] up to
 * start[g + 1], and item i the place places[i]. `start` is zeroed, and `places` may be `groups`. */
void place_in_groups(const uint32_t *groups, size_t count, size_t group_count, uint32_t *start,
                     uint32_t *places);

/* Edges and their labels, sorted by graph. free() `start`, which holds all three. */
typedef struct {
    uint32_t *start, *ends, *labels;
} edge_groups;

/* `labels` may be NULL. Overwrites `graphs`, which has each edge's. */
ggsd_status edge_groups_new(const edge_list *edges, const uint32_t *labels, uint32_t *graphs,
                            size_t graph_count, edge_groups *groups);

#endif
