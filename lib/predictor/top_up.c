#include "predictor/top_up.h"

#include "predictor/nearest.h"

#include <float.h>
#include <string.h>

/* A round of search makes at most this many offers for each node of the graph. */
enum { ROUNDS = 6, OFFERS_A_NODE = 16, FEWEST_NEIGHBOURS = 8 };

typedef struct {
    spectrum layout;
    size_t k;
    int32_t *lack; /* of each node */
    draft *draft, offers;
    edge_list edges;
    size_t most_edges;
} top_up;

static bool both_lack(const top_up *t, draft_pair pair) {
    return t->lack[pair.a] > 0 && t->lack[pair.b] > 0;
}

static ggsd_status count_edge(top_up *t, draft_pair pair) {
    t->lack[pair.a]--;
    t->lack[pair.b]--;
    return edge_list_add(&t->edges, pair.a, pair.b);
}

static ggsd_status take_candidates(top_up *t) {
    draft *d = t->draft;
    for (size_t p = 0; p < d->count; p++)
        if (d->pairs[p].drawn)
            TRY(count_edge(t, d->pairs[p]));
    size_t open = 0;
    for (size_t p = 0; p < d->count; p++)
        if (!d->pairs[p].drawn && both_lack(t, d->pairs[p])) {
            const draft_pair pair = d->pairs[p];
            d->pairs[p] = d->pairs[open];
            d->pairs[open++] = pair;
        }
    draft_sort(d->pairs, open);
    for (size_t p = 0; p < open && t->edges.count < t->most_edges; p++)
        if ((d->pairs[p].drawn = both_lack(t, d->pairs[p])))
            TRY(count_edge(t, d->pairs[p]));
    return GGSD_OK;
}

/* `nodes` are those that lack edges, and the tree's points. */
static ggsd_status make_offers(top_up *t, const ggsd_graph *graph, const uint32_t *nodes,
                               const point_tree *tree, int neighbours) {
    t->offers.count = 0;
    for (int position = 0; position < tree->points; position++) {
        const uint32_t node = nodes[point_at(tree, position)];
        const uint64_t *found = point_tree_nearest(tree, position, neighbours);
        for (int i = 0; i < neighbours; i++) {
            const uint32_t a = MIN(node, nodes[found_point(found[i])]),
                           b = MAX(node, nodes[found_point(found[i])]);
            if (b >= t->draft->settled && graph_find_edge(graph, a, b) == GRAPH_NO_EDGE)
                TRY(draft_add(&t->offers, (draft_pair){a, b, -found_square(found[i]), 0, true}));
        }
    }
    return GGSD_OK;
}

/* Such an edge is the first to go if a rule is broken. */
static ggsd_status take_offers(top_up *t) {
    draft_sort(t->offers.pairs, t->offers.count);
    for (size_t p = 0; p < t->offers.count && t->edges.count < t->most_edges; p++) {
        draft_pair pair = t->offers.pairs[p];
        const bool again =
            p && pair.a == t->offers.pairs[p - 1].a && pair.b == t->offers.pairs[p - 1].b;
        pair.score = -FLT_MAX;
        if (!again && both_lack(t, pair)) {
            TRY(count_edge(t, pair));
            TRY(draft_add(t->draft, pair));
        }
    }
    return GGSD_OK;
}

static ggsd_status search_round(top_up *t, int round, uint32_t *nodes, float *places,
                                void *memory) {
    int count = 0;
    for (int node = 0; node < t->layout.nodes; node++)
        if (t->lack[node] > 0) {
            memcpy(places + count * t->k, t->layout.vectors + node * t->k, t->k * sizeof(float));
            nodes[count++] = (uint32_t)node;
        }
    if (count < 2)
        return GGSD_OK;
    const int neighbours =
        MIN(MIN(FEWEST_NEIGHBOURS << round, count - 1), OFFERS_A_NODE * t->layout.nodes / count);
    const point_tree tree = point_tree_build(places, count, (int)t->k, memory);
    ggsd_graph *graph = NULL;
    TRY(ggsd_graph_new((size_t)t->layout.nodes, t->edges.ends, t->edges.count, &graph));
    const ggsd_status status = make_offers(t, graph, nodes, &tree, neighbours);
    ggsd_graph_free(graph);
    return status == GGSD_OK ? take_offers(t) : status;
}

ggsd_status top_up_degrees(spectrum layout, size_t k, float recall, int32_t *degrees, draft *d) {
    top_up t = {.layout = layout, .k = k, .lack = degrees, .draft = d};
    for (int node = 0; node < layout.nodes; node++)
        t.most_edges += (size_t)degrees[node];
    t.most_edges /= 2;
    uint32_t *nodes = NEW(uint32_t, (size_t)layout.nodes);
    float *places = NEW(float, layout.nodes *k);
    void *memory = memory_new(point_tree_bytes(layout.nodes, (int)k), 1);
    ggsd_status status = nodes && places && memory ? take_candidates(&t) : FAIL_MEMORY();
    t.most_edges = MIN(t.most_edges, (size_t)((double)t.edges.count / fmax(recall, 0.01)));
    for (int round = 0; round < ROUNDS && t.edges.count < t.most_edges && status == GGSD_OK;
         round++)
        status = search_round(&t, round, nodes, places, memory);
    free(nodes);
    free(places);
    free(memory);
    free(t.offers.pairs);
    free(t.edges.ends);
    return status;
}
