/* The model is the degree-corrected one of Peixoto, "Nonparametric Bayesian inference of the
 * microcanonical stochastic block model". The benchmark fits it to a directed graph with both arcs
 * of each edge, and describes in-degrees and out-degrees apart; so does this. The search starts
 * from too many blocks, and in turn moves single nodes and merges the cheapest pair. */
#include "metrics/block_model.h"

#include "core/memory.h"
#include "core/random.h"

#include <string.h>

enum { RESTARTS = 8, DIRECTIONS = 2 };

/* In nats. A smaller gain may be a rounding error. */
static const double LEAST_GAIN = 1e-6;

typedef struct {
    const ggsd_graph *graph;
    double *log_factorials;
    double *degree_lists;  /* [n][k]: the ways to write k as a sum of at most n parts */
    uint32_t *block;       /* of each node */
    uint32_t *with_degree; /* [block][degree]: how many nodes */
    uint32_t *scratch;     /* a place for each node */
    block_summary blocks;  /* any may be empty; `count` is of those that aren't */
    uint32_t volumes[MOST_BLOCKS];
    double cost; /* the terms that change one count at a time, up to a constant */
} block_model;

static size_t table_width(const ggsd_graph *graph) { return 2 * graph->edges + 1; }

static size_t factorial_count(const ggsd_graph *graph) {
    return table_width(graph) + graph->nodes + (size_t)MOST_BLOCKS * MOST_BLOCKS;
}

static void fill_tables(block_model *model) {
    for (size_t i = 2; i < factorial_count(model->graph); i++)
        model->log_factorials[i] = model->log_factorials[i - 1] + log((double)i);
    const size_t width = table_width(model->graph);
    model->degree_lists[0] = 1;
    for (size_t parts = 1; parts <= model->graph->nodes; parts++) {
        double *row = model->degree_lists + parts * width;
        memcpy(row, row - width, width * sizeof *row);
        for (size_t sum = parts; sum < width; sum++)
            row[sum] += row[sum - parts];
    }
}

static double log_choose(const block_model *model, size_t all, size_t chosen) {
    const double *logs = model->log_factorials;
    return logs[all] - logs[chosen] - logs[all - chosen];
}

static double description_length(const block_model *model) {
    const size_t count = model->blocks.count, arcs = 2 * model->graph->edges;
    return model->cost + log_choose(model, model->graph->nodes - 1, count - 1) +
           log_choose(model, count * count + arcs - 1, arcs);
}

/* For counts whose log factorial shortens the description. */
static void change_count(block_model *model, uint32_t *count, int by, double weight) {
    model->cost += weight * model->log_factorials[*count];
    *count += (uint32_t)by;
    model->cost -= weight * model->log_factorials[*count];
}

/* The orders of the block's nodes count for each direction's degrees, and against the partition. */
static double block_cost(const block_model *model, uint32_t block) {
    const size_t volume = model->volumes[block], nodes = model->blocks.nodes[block];
    const double lists = model->degree_lists[nodes * table_width(model->graph) + volume];
    return DIRECTIONS * (model->log_factorials[volume] + log(lists)) +
           (DIRECTIONS - 1) * model->log_factorials[nodes];
}

/* Adds a node to its block's totals, or takes it out with a sign of -1. */
static void count_node(block_model *model, uint32_t node, int sign) {
    const uint32_t block = model->block[node], degree = graph_degree(model->graph, node);
    model->cost -= block_cost(model, block);
    model->blocks.count -= model->blocks.nodes[block] > 0;
    model->blocks.nodes[block] += (uint32_t)sign;
    model->volumes[block] += (uint32_t)sign * degree;
    model->blocks.count += model->blocks.nodes[block] > 0;
    model->cost += block_cost(model, block);
    change_count(model, &model->with_degree[block * model->graph->nodes + degree], sign,
                 DIRECTIONS);
}

static void count_links(block_model *model, uint32_t block, const int *links, int sign) {
    for (uint32_t other = 0; other < MOST_BLOCKS; other++)
        if (links[other]) {
            change_count(model, &model->blocks.arcs[block][other], sign * links[other], 1);
            change_count(model, &model->blocks.arcs[other][block], sign * links[other], 1);
        }
}

/* The node's number of neighbours in each block. */
static void find_links(const block_model *model, uint32_t node, int *links) {
    memset(links, 0, MOST_BLOCKS * sizeof *links);
    for (uint32_t at = model->graph->start[node]; at < model->graph->start[node + 1]; at++)
        links[model->block[model->graph->neighbours[at]]]++;
}

static void move_linked(block_model *model, uint32_t node, const int *links, uint32_t block) {
    count_node(model, node, -1);
    count_links(model, model->block[node], links, -1);
    model->block[node] = block;
    count_node(model, node, 1);
    count_links(model, block, links, 1);
}

static void move_node(block_model *model, uint32_t node, uint32_t block) {
    int links[MOST_BLOCKS];
    find_links(model, node, links);
    move_linked(model, node, links, block);
}

static bool move_to_best_block(block_model *model, uint32_t node) {
    int links[MOST_BLOCKS];
    find_links(model, node, links);
    const uint32_t home = model->block[node];
    const bool isolated = !graph_degree(model->graph, node);
    uint32_t best = home;
    double least = description_length(model) - LEAST_GAIN;
    for (uint32_t block = 0; block < MOST_BLOCKS; block++) {
        if (block == home || !(isolated ? model->blocks.nodes[block] : (uint32_t)links[block]))
            continue;
        move_linked(model, node, links, block);
        if (description_length(model) < least) {
            least = description_length(model);
            best = block;
        }
    }
    if (model->block[node] != best)
        move_linked(model, node, links, best);
    return best != home;
}

static void settle_nodes(block_model *model) {
    for (bool moved = true; moved;) {
        moved = false;
        for (uint32_t node = 0; node < model->graph->nodes; node++)
            moved |= move_to_best_block(model, node);
    }
}

/* Lists the moved nodes in `scratch`, and gives their number. */
static size_t merge(block_model *model, uint32_t from, uint32_t into) {
    size_t count = 0;
    for (uint32_t node = 0; node < model->graph->nodes; node++)
        if (model->block[node] == from) {
            move_node(model, node, into);
            model->scratch[count++] = node;
        }
    return count;
}

static void merge_cheapest_pair(block_model *model) {
    double least = INFINITY;
    uint32_t best_from = 0, best_into = 0;
    for (uint32_t from = 0; from < MOST_BLOCKS; from++)
        for (uint32_t into = 0; into < from; into++) {
            if (!model->blocks.nodes[from] || !model->blocks.nodes[into])
                continue;
            const size_t moved = merge(model, from, into);
            if (description_length(model) < least) {
                least = description_length(model);
                best_from = from;
                best_into = into;
            }
            for (size_t i = 0; i < moved; i++)
                move_node(model, model->scratch[i], from);
        }
    merge(model, best_from, best_into);
}

static void start_with_one_block(block_model *model) {
    for (uint32_t node = 0; node < model->graph->nodes; node++)
        count_node(model, node, 1);
    change_count(model, &model->blocks.arcs[0][0], (int)(2 * model->graph->edges), 1);
}

/* Grows every block but the first outwards from a random node, out of the first. */
static void scatter_blocks(block_model *model, random_stream *random) {
    const ggsd_graph *graph = model->graph;
    uint32_t *reached = model->scratch;
    size_t count = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        move_node(model, node, 0);
    while (count < MOST_BLOCKS - 1) {
        const uint32_t seed = (uint32_t)random_below(random, graph->nodes);
        if (model->block[seed] == 0) {
            reached[count++] = seed;
            move_node(model, seed, (uint32_t)count);
        }
    }
    for (size_t i = 0; i < count; i++)
        for (uint32_t at = graph->start[reached[i]]; at < graph->start[reached[i] + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            if (model->block[other] == 0) {
                move_node(model, other, model->block[reached[i]]);
                reached[count++] = other;
            }
        }
}

static block_summary without_empty_blocks(const block_summary *blocks) {
    size_t kept[MOST_BLOCKS];
    block_summary summary = {0};
    for (size_t block = 0; block < MOST_BLOCKS; block++)
        if (blocks->nodes[block])
            kept[summary.count++] = block;
    for (size_t r = 0; r < summary.count; r++) {
        summary.nodes[r] = blocks->nodes[kept[r]];
        for (size_t s = 0; s < summary.count; s++)
            summary.arcs[r][s] = blocks->arcs[kept[r]][kept[s]];
    }
    return summary;
}

static block_summary find_best_blocks(block_model *model) {
    block_summary best = model->blocks;
    double least = description_length(model);
    for (uint64_t restart = 0; restart < RESTARTS; restart++) {
        random_stream random = random_start(0, RANDOM_SCORE, restart);
        scatter_blocks(model, &random);
        for (;; merge_cheapest_pair(model)) {
            settle_nodes(model);
            if (description_length(model) < least - LEAST_GAIN) {
                least = description_length(model);
                best = model->blocks;
            }
            if (model->blocks.count <= 2)
                break;
        }
    }
    return without_empty_blocks(&best);
}

ggsd_status block_model_fit(const ggsd_graph *graph, block_summary *summary) {
    block_model model = {.graph = graph,
                         .log_factorials = NEW(double, factorial_count(graph)),
                         .degree_lists = NEW(double, (graph->nodes + 1) * table_width(graph)),
                         .block = NEW(uint32_t, graph->nodes),
                         .with_degree = NEW(uint32_t, MOST_BLOCKS * graph->nodes),
                         .scratch = NEW(uint32_t, graph->nodes)};
    const bool ready = model.log_factorials && model.degree_lists && model.block &&
                       model.with_degree && model.scratch;
    if (ready) {
        fill_tables(&model);
        start_with_one_block(&model);
        *summary = find_best_blocks(&model);
    }
    free(model.log_factorials);
    free(model.degree_lists);
    free(model.block);
    free(model.with_degree);
    free(model.scratch);
    return ready ? GGSD_OK : FAIL_MEMORY();
}
