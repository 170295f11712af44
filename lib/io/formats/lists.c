#include "io/formats/lists.h"

void place_in_groups(const uint32_t *groups, size_t count, size_t group_count, uint32_t *start,
                     uint32_t *places) {
    for (size_t i = 0; i < count; i++)
        start[groups[i]]++;
    for (size_t group = 0; group < group_count; group++)
        start[group + 1] += start[group];
    for (size_t i = count; i--;)
        places[i] = --start[groups[i]];
}

ggsd_status edge_groups_new(const edge_list *edges, const uint32_t *labels, uint32_t *graphs,
                            size_t graph_count, edge_groups *groups) {
    if (!(groups->start = NEW(uint32_t, graph_count + 1 + 3 * edges->count)))
        return FAIL_MEMORY();
    groups->ends = groups->start + graph_count + 1;
    groups->labels = groups->ends + 2 * edges->count;
    place_in_groups(graphs, edges->count, graph_count, groups->start, graphs);
    for (size_t edge = 0; edge < edges->count; edge++) {
        const size_t place = graphs[edge];
        groups->ends[2 * place] = edges->ends[2 * edge];
        groups->ends[2 * place + 1] = edges->ends[2 * edge + 1];
        if (labels)
            groups->labels[place] = labels[edge];
    }
    return GGSD_OK;
}
