#include "model/roles.h"

#include "core/memory.h"
#include "graph/texture.h"

#include <math.h>

/* The first ranges hold one degree each, but for a degree of 0. */
enum { EXACT_RANGES = 8 };

#define HOT 2.0F
#define USUAL_CLUSTERING 0.4F
#define CLUSTERING_SPREAD 0.2F

static const uint32_t HIGHEST[MOST_DEGREE_RANGES - 1] = {1,  2,  3,  4,  5,  6,  7, 8,
                                                         10, 13, 17, 23, 32, 45, 64};

static uint32_t range_of(uint32_t degree, uint32_t ranges) {
    uint32_t range = 0;
    while (range + 1 < MIN(ranges, MOST_DEGREE_RANGES) && degree > HIGHEST[range])
        range++;
    return range;
}

uint32_t degree_ranges_for(const ggsd_graph_set *graphs) {
    size_t counts[MOST_DEGREE_RANGES] = {0}, nodes = 0;
    for (size_t g = 0; g < graphs->count; g++)
        for (size_t node = 0; node < graphs->graphs[g]->nodes; node++, nodes++)
            counts[range_of(graph_degree(graphs->graphs[g], node), MOST_DEGREE_RANGES)]++;
    uint32_t ranges = MOST_DEGREE_RANGES;
    for (size_t above = counts[ranges - 1]; ranges > 1 && above <= nodes / 1000;
         above += counts[ranges - 1])
        ranges--;
    return ranges;
}

static void write_role(uint32_t ranges, uint32_t range, float clustering, float *role) {
    for (uint32_t r = 0; r < ranges; r++)
        role[r] = r == range ? HOT : 0.0F;
    role[ranges] = (clustering - USUAL_CLUSTERING) / CLUSTERING_SPREAD;
}

void role_encode(uint32_t ranges, const ggsd_graph *graph, size_t node, float *role) {
    write_role(ranges, range_of(graph_degree(graph, node), ranges),
               (float)clustering_at(graph, node), role);
}

static uint32_t nearest_range(uint32_t ranges, const float *role) {
    uint32_t range = 0;
    for (uint32_t r = 1; r < ranges; r++)
        range = role[r] > role[range] ? r : range;
    return range;
}

void role_settle(uint32_t ranges, float *role) {
    const uint32_t range = nearest_range(ranges, role);
    float clustering = fminf(fmaxf(role[ranges] * CLUSTERING_SPREAD + USUAL_CLUSTERING, 0), 1);
    const float wedges = 0.5F * (float)(range * (range + 1));
    if (range < EXACT_RANGES)
        clustering = roundf(clustering * wedges) / fmaxf(wedges, 1);
    write_role(ranges, range, clustering, role);
}

int32_t role_degree(uint32_t ranges, const float *role) {
    const uint32_t range = nearest_range(MIN(ranges, MOST_DEGREE_RANGES), role);
    if (!range)
        return 0;
    const uint32_t least = HIGHEST[range - 1] + 1;
    return (int32_t)(range + 1 < MIN(ranges, MOST_DEGREE_RANGES) ? (least + HIGHEST[range]) / 2
                                                                 : least);
}
