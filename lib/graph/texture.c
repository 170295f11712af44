#include "graph/texture.h"

#include "core/random.h"

enum { PROBED_NODES = 256, PROBED_NEIGHBOURS = 10, UNKNOWN_ONE_IN = 10 };

/* The cycles of four nodes without a chord, in which `node` lies between `a` and `b`. */
static double count_squares(const ggsd_graph *graph, size_t node, size_t a, size_t b) {
    double squares = 0;
    for (uint32_t at = graph->start[a], other = graph->start[b];
         at < graph->start[a + 1] && other < graph->start[b + 1];) {
        const uint32_t far = graph->neighbours[at], rival = graph->neighbours[other];
        squares +=
            far == rival && far != node && graph_find_edge(graph, node, far) == GRAPH_NO_EDGE;
        at += far <= rival;
        other += rival <= far;
    }
    return squares;
}

/* The triangles that each pair of a node's neighbours closes, and the squares unless that is NULL.
 */
static double probe_wedges(const ggsd_graph *graph, size_t node, double *squares) {
    const uint32_t degree = graph_degree(graph, node), step = degree / (PROBED_NEIGHBOURS + 1) + 1;
    const uint32_t *neighbours = graph->neighbours + graph->start[node];
    double wedges = 0, closed = 0, found = 0;
    for (uint32_t a = 0; a < degree; a += step)
        for (uint32_t b = a + step; b < degree; b += step) {
            wedges++;
            if (graph_find_edge(graph, neighbours[a], neighbours[b]) != GRAPH_NO_EDGE)
                closed++;
            else if (squares)
                found += count_squares(graph, node, neighbours[a], neighbours[b]);
        }
    if (squares)
        *squares = found / fmax(wedges, 1);
    return closed / fmax(wedges, 1);
}

double clustering_at(const ggsd_graph *graph, size_t node) {
    return probe_wedges(graph, node, NULL);
}

texture texture_of(const ggsd_graph *graph, float edges_per_node) {
    if (!graph->edges)
        return (texture){{0}};
    const double nodes = (double)graph->nodes, mean = 2 * (double)graph->edges / nodes;
    double spread = 0, clustering = 0, squares = 0, probed = 0;
    for (size_t node = 0; node < graph->nodes; node++)
        spread += (graph_degree(graph, node) - mean) * (graph_degree(graph, node) - mean);
    for (size_t node = 0; node < graph->nodes;
         node += graph->nodes / (2 * (size_t)PROBED_NODES) + 1) {
        double own = 0;
        clustering += probe_wedges(graph, node, &own);
        squares += own;
        probed++;
    }
    return (texture){{1, (float)(4 * asinh(2 * log(mean / 2 / edges_per_node))),
                      (float)(4 * log(sqrt(spread / nodes) / mean + 0.1) + 3),
                      (float)(8 * clustering / probed - 3.5),
                      (float)(10 * asinh(sqrt(squares / probed)) - 2.5)}};
}

texture texture_to_learn(texture known, uint64_t key) {
    return random_key(key, RANDOM_TRAINING, 1) % UNKNOWN_ONE_IN ? known : (texture){{0}};
}
