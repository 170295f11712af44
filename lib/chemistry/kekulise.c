/* The double bonds are a perfect matching. Rings may be odd, so it takes Edmonds' blossoms. */
#include "chemistry/kekulise.h"

#include "core/memory.h"

static const uint32_t NONE = UINT32_MAX;

typedef enum { UNSEEN, OUTER, INNER } parity;

typedef struct {
    uint32_t mate;
    uint32_t from; /* the way back to the root, for a path that arrives by the mate */
    uint32_t base; /* toward that of its blossom */
    uint32_t stamp;
    parity parity;
} vertex;

typedef struct {
    const molecule *whole;
    const bool *unpaired;
    vertex *vertices;
    uint32_t *queue; /* the outer vertices, which with their mates are all that a search changes */
    uint32_t queued, stamp;
} matching;

static bool may_be_double(const matching *work, uint32_t at) {
    return work->whole->orders[at] == AROMATIC &&
           work->unpaired[work->whole->graph->neighbours[at]];
}

static uint32_t find_base(vertex *vertices, uint32_t node) {
    while (vertices[node].base != node)
        node = vertices[node].base = vertices[vertices[node].base].base;
    return node;
}

static void make_outer(matching *work, uint32_t node) {
    work->vertices[node].parity = OUTER;
    work->queue[work->queued++] = node;
}

/* Climbs toward the root from both nodes in turn, until one finds the other's trail. */
static uint32_t common_base(matching *work, uint32_t first, uint32_t second) {
    vertex *vertices = work->vertices;
    uint32_t climbers[] = {first, second};
    work->stamp++;
    for (int turn = 0;; turn = !turn) {
        if (climbers[turn] == NONE)
            continue;
        vertex *base = &vertices[find_base(vertices, climbers[turn])];
        if (base->stamp == work->stamp)
            return base->base;
        base->stamp = work->stamp;
        climbers[turn] = base->mate == NONE ? NONE : vertices[base->mate].from;
    }
}

/* Shrinks the side of a blossom that leads from `node` to `base`. */
static void shrink(matching *work, uint32_t node, uint32_t across, uint32_t base) {
    vertex *vertices = work->vertices;
    while (find_base(vertices, node) != base) {
        const uint32_t mate = vertices[node].mate;
        vertices[node].from = across;
        if (vertices[mate].parity == INNER)
            make_outer(work, mate);
        if (vertices[node].base == node)
            vertices[node].base = base;
        if (vertices[mate].base == mate)
            vertices[mate].base = base;
        across = mate;
        node = vertices[mate].from;
    }
}

/* Gives the free end of an alternating path from `root`, or NONE. */
static uint32_t search(matching *work, uint32_t root) {
    const ggsd_graph *graph = work->whole->graph;
    vertex *vertices = work->vertices;
    make_outer(work, root);
    for (uint32_t next = 0; next < work->queued; next++) {
        const uint32_t node = work->queue[next];
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
            const uint32_t other = graph->neighbours[at];
            if (!may_be_double(work, at) || vertices[other].parity == INNER)
                continue;
            if (vertices[other].parity == UNSEEN) {
                vertices[other].from = node;
                if (vertices[other].mate == NONE)
                    return other;
                vertices[other].parity = INNER;
                make_outer(work, vertices[other].mate);
            } else if (find_base(vertices, node) != find_base(vertices, other)) {
                const uint32_t base = common_base(work, node, other);
                shrink(work, node, other, base);
                shrink(work, other, node, base);
            }
        }
    }
    return NONE;
}

static void forget_search(matching *work) {
    while (work->queued) {
        const uint32_t node = work->queue[--work->queued], mate = work->vertices[node].mate;
        const uint32_t pair[] = {node, mate == NONE ? node : mate};
        for (size_t i = 0; i < COUNT_OF(pair); i++) {
            work->vertices[pair[i]].parity = UNSEEN;
            work->vertices[pair[i]].base = pair[i];
        }
    }
}

static bool match_all(matching *work) {
    vertex *vertices = work->vertices;
    const size_t nodes = work->whole->graph->nodes;
    for (uint32_t node = 0; node < nodes; node++)
        vertices[node] = (vertex){.mate = NONE, .base = node};
    for (uint32_t root = 0; root < nodes; root++) {
        if (!work->unpaired[root] || vertices[root].mate != NONE)
            continue;
        uint32_t end = search(work, root);
        if (end == NONE)
            return false;
        forget_search(work);
        while (end != NONE) {
            const uint32_t before = vertices[end].from, freed = vertices[before].mate;
            vertices[end].mate = before;
            vertices[before].mate = end;
            end = freed;
        }
    }
    return true;
}

ggsd_status kekulise(molecule *whole, const bool *unpaired, bool *done) {
    const ggsd_graph *graph = whole->graph;
    matching work = {whole, unpaired, NEW(vertex, graph->nodes), NEW(uint32_t, graph->nodes), 0, 0};
    const bool ready = work.vertices && work.queue;
    *done = ready && match_all(&work);
    for (uint32_t node = 0; *done && node < graph->nodes; node++)
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (whole->orders[at] == AROMATIC)
                whole->orders[at] = work.vertices[node].mate == graph->neighbours[at] ? 2 : 1;
    free(work.vertices);
    free(work.queue);
    return ready ? GGSD_OK : FAIL_MEMORY();
}
