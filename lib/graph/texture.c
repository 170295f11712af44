#include "graph/texture.h"

#include "core/random.h"

enum { PROBED_NODES = 256, PROBED_NEIGHBOURS = 10, UNKNOWN_ONE_IN = 10 };

double clustering_at(const ggsd_graph *graph, size_t node) {
    const uint32_t degree = graph_degree(graph, node), step = degree / (PROBED_NEIGHBOURS + 1) + 1;
    const uint32_t *neighbours = graph->neighbours + graph->start[node];
    double wedges = 0, closed = 0;
    for (uint32_t a = 0; a < degree; a += step)
        for (uint32_t b = a + step; b < degree; b += step) {
            wedges++;
            closed += graph_find_edge(graph, neighbours[a], neighbours[b]) != GRAPH_NO_EDGE;
        }
    return closed / fmax(wedges, 1);
}

texture texture_of(const ggsd_graph *graph, float edges_per_node) {
    if (!graph->edges)
        return (texture){{0}};
    const double nodes = (double)graph->nodes, mean = 2 * (double)graph->edges / nodes;
    double square = 0, clustering = 0, probed = 0;
    for (size_t node = 0; node < graph->nodes; node++)
        square += (graph_degree(graph, node) - mean) * (graph_degree(graph, node) - mean);
    for (size_t node = 0; node < graph->nodes;
         node += graph->nodes / (2 * (size_t)PROBED_NODES) + 1) {
        clustering += clustering_at(graph, node);
        probed++;
    }
    return (texture){{1, (float)(4 * asinh(2 * log(mean / 2 / edges_per_node))),
                      (float)(4 * log(sqrt(square / nodes) / mean + 0.1) + 3),
                      (float)(8 * clustering / probed - 3.5)}};
}

texture texture_to_learn(texture known, uint64_t key) {
    return random_key(key, RANDOM_TRAINING, 1) % UNKNOWN_ONE_IN ? known : (texture){{0}};
}
