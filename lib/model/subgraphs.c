/* A subgraph is what a breadth-first search reaches first, with all the edges among those nodes.
 * That keeps degrees and clustering closer to the network's than random walks do, and cuts compact
 * patches from a mesh. */
#include "model/subgraphs.h"

#include "core/memory.h"
#include "core/random.h"

#include <string.h>

enum { MOST_NETWORKS = 9, LARGE_NETWORK = 1000, SUBGRAPHS = 256 };

bool subgraphs_wanted(const ggsd_graph_set *networks) {
    bool large = false;
    for (size_t g = 0; networks->count <= MOST_NETWORKS && g < networks->count; g++)
        large |= networks->graphs[g]->nodes >= LARGE_NETWORK;
    return large;
}

typedef struct {
    const ggsd_graph *network;
    uint32_t *found; /* the nodes so far */
    uint32_t *place; /* of each node of the network: where it is in `found`, from 1, or 0 */
    size_t count;
    edge_list edges;
    uint32_t *node_codes, *edge_codes;
    double *features;
} cutting;

static void take(cutting *cut, uint32_t node) {
    if (cut->place[node])
        return;
    cut->found[cut->count++] = node;
    cut->place[node] = (uint32_t)cut->count;
}

/* When a component runs out, the search goes on from a random node. */
static void search(cutting *cut, size_t nodes, random_stream *random) {
    const ggsd_graph *network = cut->network;
    for (; cut->count; cut->count--)
        cut->place[cut->found[cut->count - 1]] = 0;
    for (size_t next = 0; cut->count < nodes; next++) {
        while (next == cut->count)
            take(cut, (uint32_t)random_below(random, network->nodes));
        const uint32_t node = cut->found[next], degree = graph_degree(network, node);
        const uint64_t first = random_bits(random);
        for (uint32_t i = 0; i < degree && cut->count < nodes; i++)
            take(cut, network->neighbours[network->start[node] + (first + i) % degree]);
    }
}

static ggsd_status add_found(cutting *cut, ggsd_graph_set *drawn) {
    const ggsd_graph *network = cut->network;
    ggsd_attributes has = *network->attributes;
    const size_t columns = has.node_features.count;
    cut->edges.count = 0;
    for (uint32_t i = 0; i < cut->count; i++) {
        const uint32_t node = cut->found[i];
        if (has.node_labels.codes)
            cut->node_codes[i] = has.node_labels.codes[node];
        if (columns)
            memcpy(cut->features + i * columns, has.node_features.values + node * columns,
                   columns * sizeof(double));
        for (uint32_t at = network->start[node]; at < network->start[node + 1]; at++) {
            const uint32_t place = cut->place[network->neighbours[at]];
            if (place <= i)
                continue;
            if (network->neighbour_labels)
                cut->edge_codes[cut->edges.count] = network->neighbour_labels[at];
            TRY(edge_list_add(&cut->edges, i, place - 1));
        }
    }
    has.node_labels.codes = has.node_labels.codes ? cut->node_codes : NULL;
    has.edge_labels.codes = has.edge_labels.codes ? cut->edge_codes : NULL;
    has.node_features.values = columns ? cut->features : NULL;
    has.node_names = NULL;
    ggsd_graph *graph = NULL;
    TRY(ggsd_graph_new_attributed(cut->count, cut->edges.ends, cut->edges.count, &has, &graph));
    return graph_set_take(drawn, graph);
}

static ggsd_status cut_network(const ggsd_graph *network, size_t count, random_stream *random,
                               ggsd_graph_set *drawn) {
    const size_t most = MIN(network->nodes, LARGEST_SUBGRAPH);
    const double least = (double)MIN(most, SMALLEST_SUBGRAPH);
    cutting cut = {.network = network,
                   .found = NEW(uint32_t, most),
                   .place = NEW(uint32_t, network->nodes),
                   .node_codes = NEW(uint32_t, most),
                   .edge_codes = NEW(uint32_t, network->neighbour_labels ? network->edges : 0),
                   .features = NEW(double, most * network->attributes->node_features.count)};
    ggsd_status status = cut.found && cut.place && cut.node_codes && cut.edge_codes && cut.features
                             ? GGSD_OK
                             : FAIL_MEMORY();
    for (size_t s = 0; s < count && status == GGSD_OK; s++) {
        const double growth = pow((double)most / fmax(least, 1), (double)s / (double)(count - 1));
        search(&cut, (size_t)round(least * growth), random);
        status = add_found(&cut, drawn);
    }
    free(cut.found);
    free(cut.place);
    free(cut.edges.ends);
    free(cut.node_codes);
    free(cut.edge_codes);
    free(cut.features);
    return status;
}

ggsd_status subgraphs_draw(const ggsd_graph_set *networks, uint64_t seed, ggsd_graph_set **drawn) {
    TRY(ggsd_graph_set_new(drawn));
    for (size_t g = 0; g < networks->count; g++) {
        random_stream random = random_start(seed, RANDOM_SUBGRAPH, g);
        TRY(cut_network(networks->graphs[g], SUBGRAPHS / networks->count, &random, *drawn));
    }
    return GGSD_OK;
}
