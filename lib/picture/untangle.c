#include "picture/untangle.h"

#include "core/memory.h"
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

/* What lies near a node's edges, for one place of that node. It is not part of them itself. */
typedef struct {
    size_t node_count, edge_count;
    point nodes[MOST_NODES], from[MOST_EDGES], to[MOST_EDGES];
} surroundings;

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
    const double across = point_cross(offset, edge);
    /* One branch that is seldom taken, for three that can't be predicted. */
    const bool crowded =
        (along > 0) & (along < squared) & (across * across < EDGE_ROOM * EDGE_ROOM * squared);
    return crowded ? 1 - fabs(across) / (sqrt(squared) * EDGE_ROOM) : 0;
}

/* Only what reaches into the box around `place` and the node's neighbours can cross or crowd. */
static void look_around(const drawing *work, uint32_t node, point place, surroundings *nearby) {
    const ggsd_graph *graph = work->graph;
    const point *at = work->at;
    point low = {place.x - NODE_ROOM, place.y - NODE_ROOM},
          high = {place.x + NODE_ROOM, place.y + NODE_ROOM};
    for (uint32_t link = graph->start[node]; link < graph->start[node + 1]; link++) {
        const point end = at[graph->neighbours[link]];
        low = (point){MIN(low.x, end.x - EDGE_ROOM), MIN(low.y, end.y - EDGE_ROOM)};
        high = (point){MAX(high.x, end.x + EDGE_ROOM), MAX(high.y, end.y + EDGE_ROOM)};
    }
    uint32_t beyond[MOST_NODES] = {0}; /* a bit for each side of the box */
    size_t nodes = 0, edges = 0;
    for (uint32_t other = 0; other < graph->nodes; other++) {
        const point p = at[other];
        beyond[other] =
            (p.x < low.x) | (p.x > high.x) << 1 | (p.y < low.y) << 2 | (p.y > high.y) << 3;
        nearby->nodes[nodes] = p;
        nodes += !beyond[other] & (other != node);
    }
    uint16_t inside[MOST_EDGES] = {0};
    for (size_t edge = 0; edge < graph->edges; edge++) {
        inside[edges] = (uint16_t)edge;
        edges += !(beyond[work->ends[2 * edge]] & beyond[work->ends[2 * edge + 1]]);
    }
    nearby->edge_count = 0;
    for (size_t i = 0; i < edges; i++) {
        const uint32_t *end = work->ends + 2 * inside[i];
        nearby->from[nearby->edge_count] = at[end[0]];
        nearby->to[nearby->edge_count] = at[end[1]];
        nearby->edge_count += (end[0] != node) & (end[1] != node);
    }
    nearby->node_count = nodes;
}

static int crossings_of_edge(const surroundings *nearby, point from, point to) {
    int count = 0;
    for (size_t edge = 0; edge < nearby->edge_count; edge++)
        count += cross(from, to, nearby->from[edge], nearby->to[edge]);
    return count;
}

/* The crossings and the clutter of `node` at `place`, or any figure from `enough` on. */
static double cost_at(const drawing *work, uint32_t node, point place, double enough) {
    const ggsd_graph *graph = work->graph;
    const uint32_t first = graph->start[node], last = graph->start[node + 1];
    surroundings nearby;
    look_around(work, node, place, &nearby);
    double sum = 0;
    for (uint32_t link = first; link < last && sum < enough; link++) {
        const point end = work->at[graph->neighbours[link]];
        const double stretch = point_length(point_minus(place, end)) - 1;
        sum += crossings_of_edge(&nearby, place, end) + STRETCH_COST * stretch * stretch;
    }
    for (size_t other = 0; other < nearby.node_count && sum < enough; other++) {
        sum += crowding(point_minus(place, nearby.nodes[other]), NODE_ROOM);
        for (uint32_t link = first; link < last; link++)
            sum += crowding_of_edge(nearby.nodes[other], place, work->at[graph->neighbours[link]]);
    }
    for (size_t edge = 0; edge < nearby.edge_count && sum < enough; edge++)
        sum += crowding_of_edge(place, nearby.from[edge], nearby.to[edge]);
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
    double least = cost_at(work, node, *at, INFINITY);
    for (int attempt = 0; attempt < TRIES && least > TOLERABLE; attempt++) {
        const point place = attempt ? near(*at, random) : middle_of_neighbours(work, node);
        const double cost = cost_at(work, node, place, least);
        if (cost < least) {
            least = cost;
            *at = place;
        }
    }
}

/* `of_edges`, if given, gets each edge's own. */
static size_t count_crossings(const drawing *work, int *of_edges) {
    const ggsd_graph *graph = work->graph;
    size_t twice = 0, edge = 0;
    for (uint32_t node = 0; node < graph->nodes; node++) {
        surroundings nearby;
        look_around(work, node, work->at[node], &nearby);
        for (; edge < graph->edges && work->ends[2 * edge] == node; edge++) {
            const int count =
                crossings_of_edge(&nearby, work->at[node], work->at[work->ends[2 * edge + 1]]);
            twice += (size_t)count;
            if (of_edges)
                of_edges[edge] = count;
        }
    }
    return twice / 2;
}

/* Gives the crossings that are left. */
static size_t settle(const drawing *work, random_stream *random) {
    for (int round = 0; round < ROUNDS && count_crossings(work, NULL); round++)
        for (uint32_t node = 0; node < work->graph->nodes; node++)
            improve(work, node, random);
    return count_crossings(work, NULL);
}

/* An edge that ought to be long, like one along the rim of a mesh, folds the drawing over. So this
 * draws afresh, without the edges that are stretched across others. */
static ggsd_status unfold(const drawing *work, random_stream *random) {
    const ggsd_graph *graph = work->graph;
    uint32_t ends[2 * MOST_EDGES];
    int crossings[MOST_EDGES] = {0};
    count_crossings(work, crossings);
    size_t kept = 0;
    for (size_t edge = 0; edge < graph->edges; edge++) {
        const uint32_t *end = work->ends + 2 * edge;
        if (crossings[edge] < 2 ||
            point_length(point_minus(work->at[end[0]], work->at[end[1]])) < LONG_EDGE)
            memcpy(ends + 2 * kept++, end, 2 * sizeof *end);
    }
    ggsd_graph *rest = NULL;
    TRY(ggsd_graph_new(graph->nodes, ends, kept, &rest));
    bool whole = false;
    ggsd_status status = graph_test_connected(rest, &whole);
    if (status == GGSD_OK)
        status = stress_place(whole ? rest : graph, random, work->at);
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
    size_t fewest = count_crossings(&work, NULL);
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
