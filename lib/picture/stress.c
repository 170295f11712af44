/* Stress is lowered by stochastic gradient descent. In a large graph a node knows only its
 * distances to a few pivots, each of which stands in for the nodes around it. */
#include "picture/stress.h"

#include "core/memory.h"

enum { MOST_PIVOTS = 200, FEWEST_PIVOTS = 8, MOST_TERMS = 1 << 20, EPOCHS = 40 };

static const double LAST_RATE = 0.03;

/* How a node is tied to a pivot. */
typedef struct {
    float hops, weight;
} term;

typedef struct {
    const ggsd_graph *graph;
    size_t pivot_count;
    uint32_t pivots[MOST_PIVOTS];
    term *terms;      /* a row of nodes for each pivot */
    uint32_t *region; /* each node's nearest pivot */
    uint32_t *scratch;
    float diameter;
} stress_model;

static term *terms_of(const stress_model *model, size_t pivot) {
    return model->terms + pivot * model->graph->nodes;
}

static void count_hops(const ggsd_graph *graph, uint32_t from, term *row, uint32_t *queue) {
    size_t count = 1;
    queue[0] = from;
    for (size_t i = 0; i < count; i++)
        for (uint32_t at = graph->start[queue[i]]; at < graph->start[queue[i] + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            if (other != from && row[other].hops == 0) {
                row[other].hops = row[queue[i]].hops + 1;
                queue[count++] = other;
            }
        }
}

/* Each pivot is the node farthest from those before it. */
static void choose_pivots(stress_model *model) {
    uint32_t next = 0;
    for (uint32_t pivot = 0; pivot < model->pivot_count; pivot++) {
        term *row = terms_of(model, pivot);
        model->pivots[pivot] = next;
        count_hops(model->graph, next, row, model->scratch);
        float farthest = 0;
        for (uint32_t node = 0; node < model->graph->nodes; node++) {
            const float before = terms_of(model, model->region[node])[node].hops;
            if (row[node].hops < before)
                model->region[node] = pivot;
            if (MIN(before, row[node].hops) > farthest) {
                farthest = MIN(before, row[node].hops);
                next = node;
            }
            model->diameter = MAX(model->diameter, row[node].hops);
        }
    }
}

/* To a node, a pivot stands for the part of its region that is at most half as far from it. */
static void weigh_terms(const stress_model *model, uint32_t pivot) {
    const size_t nodes = model->graph->nodes, radii = (size_t)model->diameter + 1;
    term *row = terms_of(model, pivot);
    uint32_t *within = model->scratch;
    for (size_t radius = 0; radius < radii; radius++)
        within[radius] = 0;
    for (size_t node = 0; node < nodes; node++)
        within[(size_t)row[node].hops] += model->region[node] == pivot;
    for (size_t radius = 1; radius < radii; radius++)
        within[radius] += within[radius - 1];
    for (term *each = row; each < row + nodes; each++)
        if (each->hops > 0)
            each->weight = (float)within[(size_t)(each->hops / 2)] / (each->hops * each->hops);
}

/* Moves `node` by `share` of the way to where it would be `wanted` from `anchor`. */
static void pull(point *node, point anchor, double wanted, double share) {
    const point gap = point_minus(*node, anchor);
    *node = point_along(*node, gap, share * (wanted / (point_length(gap) + 1e-9) - 1));
}

static void follow_pivots(const stress_model *model, double rate, random_stream *random,
                          point *at) {
    uint32_t *order = model->scratch;
    for (uint32_t i = 0; i < model->pivot_count; i++) {
        const size_t other = random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (size_t i = 0; i < model->pivot_count; i++) {
        const term *row = terms_of(model, order[i]);
        const point anchor = at[model->pivots[order[i]]];
        for (size_t node = 0; node < model->graph->nodes; node++)
            pull(&at[node], anchor, row[node].hops, MIN(rate * row[node].weight, 1));
    }
}

/* Pivots alone would put nodes with the same neighbours on one spot. */
static void follow_neighbours(const ggsd_graph *graph, double rate, random_stream *random,
                              point *at) {
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t link = graph->start[node]; link < graph->start[node + 1]; link++) {
            const uint32_t other = graph->neighbours[link];
            const uint32_t sibling =
                graph->neighbours[graph->start[other] +
                                  random_bits(random) % graph_degree(graph, other)];
            pull(&at[node], at[other], 1, MIN(rate, 0.5));
            if (sibling != node && point_length(point_minus(at[node], at[sibling])) < 1)
                pull(&at[node], at[sibling], 1, MIN(rate, 0.5));
        }
}

static void descend(const stress_model *model, random_stream *random, point *at) {
    const size_t nodes = model->graph->nodes;
    for (size_t node = 0; node < nodes; node++) {
        at[node].x = random_uniform(random);
        at[node].y = random_uniform(random);
    }
    double rate = (double)model->diameter * model->diameter;
    const double decay = pow(LAST_RATE / rate, 1.0 / (EPOCHS - 1));
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        follow_pivots(model, rate, random, at);
        if (model->pivot_count < nodes)
            follow_neighbours(model->graph, rate, random, at);
        rate *= decay;
    }
}

ggsd_status stress_place(const ggsd_graph *graph, random_stream *random, point *at) {
    const size_t nodes = graph->nodes, affordable = MAX(MOST_TERMS / nodes, FEWEST_PIVOTS);
    stress_model model = {.graph = graph, .pivot_count = MIN(nodes, MIN(affordable, MOST_PIVOTS))};
    model.terms = NEW(term, model.pivot_count * nodes);
    model.region = NEW(uint32_t, nodes);
    model.scratch = NEW(uint32_t, nodes);
    const bool ready = model.terms && model.region && model.scratch;
    if (ready) {
        choose_pivots(&model);
        for (uint32_t pivot = 0; pivot < model.pivot_count; pivot++)
            weigh_terms(&model, pivot);
        descend(&model, random, at);
    }
    free(model.terms);
    free(model.region);
    free(model.scratch);
    return ready ? GGSD_OK : FAIL_MEMORY();
}
