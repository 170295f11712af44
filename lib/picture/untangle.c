#include "picture/untangle.h"

#include "picture/stress.h"

#include <string.h>

enum { MOST_NODES = 200, MOST_EDGES = 3 * MOST_NODES };
enum { ATTEMPTS = 5, ROUNDS = 12, TRIES = 6 };

/* Lengths are in edges, and clutter in crossings. */
static const double NODE_ROOM = 0.6, EDGE_ROOM = 0.2, LONG_EDGE = 1.2, FARTHEST_MOVE = 0.8;
static const double STRETCH_COST = 0.05, TOLERABLE = 0.25;

typedef struct {
    const ggsd_graph *graph;
    uint32_t ends[2 * MOST_EDGES];
    point *at;
} drawing;

static bool cross(point a, point b, point c, point d) {
    const point ab = point_minus(b, a), cd = point_minus(d, c);
    const double across_ab =
        point_cross(ab, point_minus(c, a)) * point_cross(ab, point_minus(d, a));
    const double across_cd =
        point_cross(cd, point_minus(a, c)) * point_cross(cd, point_minus(b, c));
    return (across_ab < 0) & (across_cd < 0); /* no branch, as it can't be predicted */
}

/* From 1 where two things touch to 0 where they have `room` between them. */
static double crowding(point gap, double room) {
    const double squared = point_dot(gap, gap);
    return squared < room * room ? 1 - sqrt(squared) / room : 0;
}

static double crowding_of_edge(point node, point from, point to) {
    const point edge = point_minus(to, from), offset = point_minus(node, from);
    const double along = point_dot(offset, edge), squared = point_dot(edge, edge);
    return along > 0 && along < squared
               ? crowding(point_along(offset, edge, -along / squared), EDGE_ROOM)
               : 0;
}

static int crossings_of_edge(const drawing *work, uint32_t node, point place, uint32_t other) {
    int count = 0;
    for (const uint32_t *end = work->ends; end < work->ends + 2 * work->graph->edges; end += 2)
        count += (end[0] != node) & (end[1] != node) &
                 cross(place, work->at[other], work->at[end[0]], work->at[end[1]]);
    return count;
}

static int crossings_at(const drawing *work, uint32_t node, point place) {
    int count = 0;
    for (uint32_t link = work->graph->start[node]; link < work->graph->start[node + 1]; link++)
        count += crossings_of_edge(work, node, place, work->graph->neighbours[link]);
    return count;
}

static double clutter(const drawing *work, uint32_t node, point place) {
    const ggsd_graph *graph = work->graph;
    const point *at = work->at;
    double sum = 0;
    for (uint32_t other = 0; other < graph->nodes; other++)
        if (other != node)
            sum += crowding(point_minus(place, at[other]), NODE_ROOM);
    for (const uint32_t *end = work->ends; end < work->ends + 2 * graph->edges; end += 2)
        if (end[0] != node && end[1] != node)
            sum += crowding_of_edge(place, at[end[0]], at[end[1]]);
    for (uint32_t link = graph->start[node]; link < graph->start[node + 1]; link++) {
        const point end = at[graph->neighbours[link]];
        const double stretch = point_length(point_minus(place, end)) - 1;
        sum += STRETCH_COST * stretch * stretch;
        for (uint32_t other = 0; other < graph->nodes; other++)
            if (other != node)
                sum += crowding_of_edge(at[other], place, end);
    }
    return sum;
}

static point middle_of_neighbours(const drawing *work, uint32_t node) {
    const ggsd_graph *graph = work->graph;
    point sum = {0, 0};
    for (uint32_t link = graph->start[node]; link < graph->start[node + 1]; link++)
        sum = point_along(sum, work->at[graph->neighbours[link]], 1.0 / graph_degree(graph, node));
    return sum;
}

static point near(point place, random_stream *random) {
    const double reach = FARTHEST_MOVE * random_uniform(random);
    place.x += reach * random_normal(random);
    place.y += reach * random_normal(random);
    return place;
}

/* Moves the node to the best of a few other places. */
static void improve(const drawing *work, uint32_t node, random_stream *random) {
    point *at = &work->at[node];
    double least = crossings_at(work, node, *at) + clutter(work, node, *at);
    for (int attempt = 0; attempt < TRIES && least > TOLERABLE; attempt++) {
        const point place = attempt ? near(*at, random) : middle_of_neighbours(work, node);
        double cost = crossings_at(work, node, place);
        if (cost < least && (cost += clutter(work, node, place)) < least) {
            least = cost;
            *at = place;
        }
    }
}

static size_t count_crossings(const drawing *work) {
    size_t twice = 0;
    for (const uint32_t *end = work->ends; end < work->ends + 2 * work->graph->edges; end += 2)
        twice += (size_t)crossings_of_edge(work, end[0], work->at[end[0]], end[1]);
    return twice / 2;
}

/* Gives the crossings that are left. */
static size_t settle(const drawing *work, random_stream *random) {
    for (int round = 0; round < ROUNDS && count_crossings(work); round++)
        for (uint32_t node = 0; node < work->graph->nodes; node++)
            improve(work, node, random);
    return count_crossings(work);
}

/* An edge that ought to be long, like one along the rim of a mesh, folds the drawing over. So this
 * draws afresh, without the edges that are stretched across others. */
static ggsd_status unfold(const drawing *work, random_stream *random) {
    const ggsd_graph *graph = work->graph;
    uint32_t ends[2 * MOST_EDGES], found[MOST_NODES];
    bool seen[MOST_NODES] = {false};
    size_t kept = 0;
    for (const uint32_t *end = work->ends; end < work->ends + 2 * graph->edges; end += 2) {
        const point from = work->at[end[0]];
        if (point_length(point_minus(from, work->at[end[1]])) < LONG_EDGE ||
            crossings_of_edge(work, end[0], from, end[1]) < 2)
            memcpy(ends + 2 * kept++, end, 2 * sizeof *end);
    }
    ggsd_graph *rest = NULL;
    TRY(ggsd_graph_new(graph->nodes, ends, kept, &rest));
    const bool whole = graph_reach(rest, 0, seen, found) == graph->nodes;
    const ggsd_status status = stress_place(whole ? rest : graph, random, work->at);
    ggsd_graph_free(rest);
    return status;
}

ggsd_status untangle(const ggsd_graph *graph, random_stream *random, point *at) {
    if (graph->nodes > MOST_NODES || graph->edges > 3 * graph->nodes)
        return GGSD_OK;
    point trial[MOST_NODES];
    memcpy(trial, at, graph->nodes * sizeof *at);
    drawing work = {.graph = graph, .at = trial};
    TRY(ggsd_graph_edges(graph, work.ends, MOST_EDGES));
    size_t fewest = count_crossings(&work);
    const int attempts = graph->nodes > MOST_NODES / 2 ? 1 : ATTEMPTS;
    for (int attempt = 0; attempt < attempts && fewest && fewest <= graph->edges; attempt++) {
        TRY(unfold(&work, random));
        const size_t left = settle(&work, random);
        if (left < fewest) {
            fewest = left;
            memcpy(at, trial, graph->nodes * sizeof *at);
        }
    }
    return GGSD_OK;
}
