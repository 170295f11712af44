/* The benchmark families behind ggsd_graph_set_generate. */
#include "graph/families.h"

#include "core/memory.h"
#include "core/random.h"
#include "graph/delaunay.h"

#include <string.h>

enum { PLANAR_NODES = 64, TREE_NODES = 64, COMMUNITY_MIN_HALF = 6, COMMUNITY_MAX_HALF = 10 };

/* Keeps a mistyped count from using up the machine's memory. */
enum { MAX_GENERATED_GRAPHS = 1000000 };

typedef ggsd_status (*draw_fn)(random_stream *random, size_t *nodes, edge_list *edges);

static uint32_t random_between(random_stream *random, uint32_t least, uint32_t most) {
    return least + (uint32_t)random_below(random, most - least + 1);
}

static ggsd_status draw_planar(random_stream *random, size_t *nodes, edge_list *edges) {
    double points[2 * PLANAR_NODES];
    for (size_t i = 0; i < COUNT_OF(points); i++)
        points[i] = random_uniform(random);
    *nodes = PLANAR_NODES;
    return delaunay_edges(points, PLANAR_NODES, edges);
}

/* Appends a block of `size` nodes, joining each to the block's and to the earlier nodes. */
static ggsd_status add_block(random_stream *random, uint32_t size, double inside, double between,
                             size_t *nodes, edge_list *edges) {
    const uint32_t first = (uint32_t)*nodes;
    for (uint32_t node = first; node < first + size; node++)
        for (uint32_t other = 0; other < node; other++)
            if (random_uniform(random) < (other < first ? between : inside))
                TRY(edge_list_add(edges, other, node));
    *nodes += size;
    return GGSD_OK;
}

static ggsd_status draw_sbm(random_stream *random, size_t *nodes, edge_list *edges) {
    for (uint32_t left = random_between(random, SBM_MIN_BLOCKS, SBM_MAX_BLOCKS); left; left--) {
        const uint32_t size = random_between(random, SBM_MIN_BLOCK_NODES, SBM_MAX_BLOCK_NODES);
        TRY(add_block(random, size, SBM_DENSITY_INSIDE, SBM_DENSITY_BETWEEN, nodes, edges));
    }
    return GGSD_OK;
}

/* Decodes a uniform Pruefer sequence. */
static ggsd_status draw_tree(random_stream *random, size_t *nodes, edge_list *edges) {
    uint32_t parents[TREE_NODES - 1];
    int children[TREE_NODES] = {0};
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        const int is_last = i + 1 == COUNT_OF(parents);
        parents[i] = is_last ? TREE_NODES - 1 : random_between(random, 0, TREE_NODES - 1);
        children[parents[i]]++;
    }
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        uint32_t leaf = 0;
        while (leaf < TREE_NODES - 1 && children[leaf] != 0)
            leaf++;
        TRY(edge_list_add(edges, leaf, parents[i]));
        children[leaf] = -1;
        children[parents[i]]--;
    }
    *nodes = TREE_NODES;
    return GGSD_OK;
}

static ggsd_status draw_community(random_stream *random, size_t *nodes, edge_list *edges) {
    const uint32_t half = random_between(random, COMMUNITY_MIN_HALF, COMMUNITY_MAX_HALF);
    for (int block = 0; block < 2; block++)
        TRY(add_block(random, half, 0.7, 0.1 / half, nodes, edges));
    for (size_t e = 0; e < edges->count; e++)
        if (edges->ends[2 * e] < half && edges->ends[2 * e + 1] >= half)
            return GGSD_OK;
    const uint32_t left = random_between(random, 0, half - 1);
    return edge_list_add(edges, left, random_between(random, half, 2 * half - 1));
}

static draw_fn find_family(const char *name) {
    static const struct {
        const char *name;
        draw_fn draw;
    } families[] = {
        {"planar", draw_planar},
        {"sbm", draw_sbm},
        {"tree", draw_tree},
        {"community", draw_community},
    };
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strcmp(name, families[i].name) == 0)
            return families[i].draw;
    return NULL;
}

ggsd_status ggsd_graph_set_generate(const char *family, size_t count, uint64_t seed,
                                    ggsd_graph_set **set) {
    REQUIRE(set);
    *set = NULL;
    REQUIRE(family);
    const draw_fn draw = find_family(family);
    if (!draw)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "there is no family \"%s\": choose planar, sbm, tree or community", family);
    if (count > MAX_GENERATED_GRAPHS)
        return FAIL(GGSD_ERROR_LIMIT, "%zu graphs were asked for; the most is %d", count,
                    MAX_GENERATED_GRAPHS);
    edge_list edges = {0};
    ggsd_status status = ggsd_graph_set_new(set);
    for (size_t i = 0; i < count && status == GGSD_OK; i++) {
        random_stream random = random_start(seed, RANDOM_DATASET, i);
        size_t nodes = 0;
        edges.count = 0;
        status = draw(&random, &nodes, &edges);
        if (status == GGSD_OK)
            status = graph_set_add_edges(*set, nodes, &edges);
    }
    free(edges.ends);
    if (status != GGSD_OK) {
        ggsd_graph_set_free(*set);
        *set = NULL;
    }
    return status;
}
