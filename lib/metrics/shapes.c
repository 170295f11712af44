/* After Chiba and Nishizeki: with the nodes ranked by degree, each shape is found once, from its
 * lowest or highest node, and no hub's neighbours are ever paired. */
#include "metrics/shapes.h"

typedef struct {
    ggsd_graph *graph; /* renumbered by rising degree */
    uint32_t *order;   /* each node's old number */
    uint32_t *higher;  /* where a node's higher neighbours start */
    uint32_t *marks;   /* zero between uses */
    uint32_t *seconds; /* one past the place of the last edge that a node made a triangle with */
    uint32_t *common;  /* beside each higher neighbour: the triangles on that edge */
    int64_t *corners;  /* twice each node's triangles */
} ranking;

static ggsd_status rank_nodes(ranking *r, const ggsd_graph *graph) {
    const size_t nodes = graph->nodes;
    uint32_t *next = r->higher;
    for (size_t node = 0; node < nodes; node++)
        next[graph_degree(graph, node) + 1]++;
    for (size_t degree = 1; degree < nodes; degree++)
        next[degree] += next[degree - 1];
    for (uint32_t node = 0; node < nodes; node++)
        r->order[next[graph_degree(graph, node)]++] = node;
    TRY(graph_select(graph, r->order, nodes, r->higher, &r->graph));
    for (size_t node = 0; node < nodes; node++) {
        uint32_t at = r->graph->start[node];
        while (at < r->graph->start[node + 1] && r->graph->neighbours[at] < node)
            at++;
        r->higher[node] = at;
    }
    return GGSD_OK;
}

/* The triangles and 4-cliques whose lowest edge is the one at `edge`. The marks give the places of
 * its lower end's edges. */
static int64_t count_above_edge(const ranking *r, uint32_t edge) {
    const uint32_t *start = r->graph->start, *neighbours = r->graph->neighbours;
    const uint32_t second = neighbours[edge];
    int64_t cliques = 0;
    for (uint32_t at = start[second + 1]; at-- > r->higher[second];) {
        const uint32_t third = neighbours[at];
        if (!r->marks[third])
            continue;
        r->common[edge]++;
        r->common[at]++;
        r->common[r->marks[third] - 1]++;
        for (uint32_t last = r->higher[third]; last < start[third + 1]; last++)
            cliques += r->seconds[neighbours[last]] == edge + 1;
        r->seconds[third] = edge + 1;
    }
    return cliques;
}

static int64_t count_cliques_from(const ranking *r, size_t node) {
    const uint32_t first = r->higher[node], end = r->graph->start[node + 1];
    int64_t cliques = 0;
    for (uint32_t at = first; at < end; at++)
        r->marks[r->graph->neighbours[at]] = at + 1;
    for (uint32_t at = first; at < end; at++)
        cliques += count_above_edge(r, at);
    for (uint32_t at = first; at < end; at++)
        r->marks[r->graph->neighbours[at]] = 0;
    return cliques;
}

/* Two paths from the highest node to one opposite make a cycle. A second walk clears the counts. */
static int64_t count_cycles_below(const ranking *r, size_t node) {
    const uint32_t *start = r->graph->start, *neighbours = r->graph->neighbours;
    int64_t cycles = 0;
    for (int counting = 1; counting >= 0; counting--)
        for (uint32_t at = start[node]; at < r->higher[node]; at++)
            for (const uint32_t *far = neighbours + start[neighbours[at]]; *far < node; far++) {
                cycles += counting ? r->marks[*far] : 0;
                r->marks[*far] = counting ? r->marks[*far] + 1 : 0;
            }
    return cycles;
}

static void count_all(const ranking *r, shape_counts *all, double *clustering) {
    const ggsd_graph *graph = r->graph;
    /* By a node's turn, the lower nodes have found every triangle that it does not find itself. */
    for (size_t node = 0; node < graph->nodes; node++) {
        const int64_t degree = graph_degree(graph, node);
        all->cliques += count_cliques_from(r, node);
        all->cycles += count_cycles_below(r, node);
        for (uint32_t at = r->higher[node]; at < graph->start[node + 1]; at++) {
            shapes_add_edge(all, degree, graph_degree(graph, graph->neighbours[at]), r->common[at]);
            r->corners[node] += r->common[at];
            r->corners[graph->neighbours[at]] += r->common[at];
        }
        clustering[r->order[node]] = shapes_add_node(all, degree, r->corners[node] / 2);
    }
}

ggsd_status shapes_count_sparse(const ggsd_graph *graph, shape_counts *all, double *clustering) {
    const size_t nodes = graph->nodes;
    ranking r = {.order = NEW(uint32_t, nodes),
                 .higher = NEW(uint32_t, nodes + 1),
                 .marks = NEW(uint32_t, nodes),
                 .seconds = NEW(uint32_t, nodes),
                 .common = NEW(uint32_t, 2 * graph->edges),
                 .corners = NEW(int64_t, nodes)};
    const ggsd_status status = r.order && r.higher && r.marks && r.seconds && r.common && r.corners
                                   ? rank_nodes(&r, graph)
                                   : FAIL_MEMORY();
    if (status == GGSD_OK)
        count_all(&r, all, clustering);
    ggsd_graph_free(r.graph);
    free(r.order);
    free(r.higher);
    free(r.marks);
    free(r.seconds);
    free(r.common);
    free(r.corners);
    return status;
}
