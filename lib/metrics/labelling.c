/* Individualisation and refinement, after McKay and Piperno, "Practical graph isomorphism, II".
 *
 * Each level of the search tree singles out one node and refines; a leaf is an order of all nodes.
 * The canonical leaf has the least trace of refinement hashes, and then the least relabelled graph.
 * Two leaves with equal graphs give an automorphism, which shows other branches to be repeats. */
#include "metrics/labelling.h"

#include "core/memory.h"

#include <string.h>

/* Past this many stored moves, the automorphisms are forgotten. That can only cost time. */
enum { MOST_MOVES = 1 << 20 };

static const uint32_t NO_NODE = UINT32_MAX;

typedef struct {
    uint32_t *path;  /* the node singled out at each level */
    uint64_t *trace; /* a hash for each step of refinement, and then zeros */
    uint32_t *order;
    ggsd_graph *graph; /* NULL until a leaf has been reached */
} leaf;

/* How the current trace stands to those of the first and the best leaf. */
typedef struct {
    size_t steps;
    bool left_first;
    int versus_best;
} standing;

typedef struct {
    size_t cells;
    uint32_t target; /* the cell whose nodes are tried, in ascending order */
    standing standing;
} level;

/* An automorphism is stored as the nodes that it moves, and then a move from NO_NODE. */
typedef struct {
    uint32_t from, to;
} move;

typedef struct {
    partition *cells;
    labelling_shortcut shortcut;
    size_t nodes, depth;
    level *levels;
    leaf current, first, best;
    move *moves;
    size_t move_count, move_capacity;
    uint32_t *scratch; /* a place for each node */
} search;

static bool leaf_init(leaf *made, size_t nodes) {
    /* Each new cell makes one wait, so a trace has fewer steps than there are nodes. */
    *made = (leaf){NEW(uint32_t, nodes), NEW(uint64_t, nodes), NEW(uint32_t, nodes), NULL};
    return made->path && made->trace && made->order;
}

static void leaf_clear(leaf *old) {
    free(old->path);
    free(old->trace);
    free(old->order);
    ggsd_graph_free(old->graph);
}

static ggsd_status keep_current(const search *state, leaf *kept) {
    memcpy(kept->path, state->current.path, state->depth * sizeof *kept->path);
    memcpy(kept->trace, state->current.trace, state->nodes * sizeof *kept->trace);
    memcpy(kept->order, state->current.order, state->nodes * sizeof *kept->order);
    ggsd_graph_free(kept->graph);
    return graph_copy(state->current.graph, &kept->graph);
}

static uint32_t find_orbit(uint32_t *parents, uint32_t node) {
    while (parents[node] != node)
        node = parents[node] = parents[parents[node]];
    return node;
}

/* Joins the nodes of `target` that are mapped to each other by the automorphisms that keep the
 * partition as it is. An orbit's root is its least node. */
static void find_orbits(const search *state, uint32_t target, uint32_t *parents) {
    const partition *cells = state->cells;
    for (uint32_t at = target; at < target + cells->size[target]; at++)
        parents[cells->order[at]] = cells->order[at];
    const move *moves = state->moves;
    for (size_t begin = 0, end = 0; begin < state->move_count; begin = ++end) {
        bool keeps_cells = true;
        for (; moves[end].from != NO_NODE; end++)
            keeps_cells = keeps_cells && cells->cell[moves[end].from] == cells->cell[moves[end].to];
        for (size_t at = begin; keeps_cells && at < end; at++)
            if (cells->cell[moves[at].from] == target) {
                const uint32_t a = find_orbit(parents, moves[at].from);
                const uint32_t b = find_orbit(parents, moves[at].to);
                parents[MAX(a, b)] = MIN(a, b);
            }
    }
}

static uint32_t next_node(const search *state, uint32_t target, uint32_t tried) {
    const partition *cells = state->cells;
    /* With no orbits to find, a large cell need not be read again for each of its nodes. */
    if (tried != NO_NODE && !state->move_count) {
        for (uint32_t node = tried + 1; node < state->nodes; node++)
            if (cells->cell[node] == target)
                return node;
        return NO_NODE;
    }
    if (tried != NO_NODE)
        find_orbits(state, target, state->scratch);
    uint32_t next = NO_NODE;
    for (uint32_t at = target; at < target + cells->size[target]; at++) {
        const uint32_t node = cells->order[at];
        if (tried == NO_NODE || (node > tried && state->scratch[node] == node))
            next = MIN(next, node);
    }
    return next;
}

static void push_level(search *state, standing so_far) {
    const partition *cells = state->cells;
    uint32_t largest = 0;
    for (uint32_t cell = 0; cell < state->nodes; cell += cells->size[cell])
        if (cells->size[cell] > cells->size[largest])
            largest = cell;
    state->current.path[state->depth] = NO_NODE;
    state->levels[state->depth++] = (level){cells->cells, largest, so_far};
}

static void trace_step(search *state, uint64_t hash, standing *now) {
    const size_t step = now->steps++;
    state->current.trace[step] = hash;
    if (!state->first.graph)
        return;
    const uint64_t best = state->best.trace[step];
    now->left_first = now->left_first || hash != state->first.trace[step];
    if (!now->versus_best)
        now->versus_best = (hash > best) - (hash < best);
}

/* Gives false as soon as no leaf below can equal the first or match the best. */
static bool refine(search *state, standing *now) {
    while (state->cells->waiting) {
        trace_step(state, partition_refine_step(state->cells), now);
        if (now->left_first && now->versus_best > 0)
            return false;
    }
    return true;
}

/* The current branch mirrors the one that led to `twin`, so the search resumes where they part. */
static ggsd_status take_automorphism(search *state, const leaf *twin) {
    if (state->move_count > MOST_MOVES)
        state->move_count = 0;
    TRY(RESERVE(state->moves, state->move_capacity, state->move_count + state->nodes + 1));
    for (size_t place = 0; place < state->nodes; place++)
        if (twin->order[place] != state->current.order[place])
            state->moves[state->move_count++] =
                (move){twin->order[place], state->current.order[place]};
    state->moves[state->move_count++] = (move){NO_NODE, NO_NODE};
    size_t shared = 0;
    while (twin->path[shared] == state->current.path[shared])
        shared++;
    state->depth = shared + 1;
    return GGSD_OK;
}

static ggsd_status visit_leaf(search *state, standing now) {
    leaf *current = &state->current;
    while (now.steps < state->nodes)
        trace_step(state, 0, &now);
    ggsd_graph_free(current->graph);
    TRY(graph_select(state->cells->graph, current->order, state->nodes, state->scratch,
                     &current->graph));
    if (!state->first.graph) {
        TRY(keep_current(state, &state->first));
        return keep_current(state, &state->best);
    }
    if (!now.left_first && graph_compare(current->graph, state->first.graph) == 0)
        return take_automorphism(state, &state->first);
    const int versus_best =
        now.versus_best ? now.versus_best : graph_compare(current->graph, state->best.graph);
    if (versus_best == 0)
        return take_automorphism(state, &state->best);
    if (versus_best > 0)
        return GGSD_OK;
    for (size_t i = 0; i < state->depth; i++)
        state->levels[i].standing.versus_best = 0;
    return keep_current(state, &state->best);
}

static ggsd_status visit_node(search *state, standing now) {
    bool is_leaf = state->cells->cells == state->nodes;
    if (is_leaf)
        memcpy(state->current.order, state->cells->order, state->nodes * sizeof(uint32_t));
    else
        TRY(state->shortcut(state->cells, state->current.order, &is_leaf));
    if (is_leaf)
        return visit_leaf(state, now);
    push_level(state, now);
    return GGSD_OK;
}

static ggsd_status explore(search *state) {
    push_level(state, (standing){0});
    while (state->depth) {
        const level *top = &state->levels[state->depth - 1];
        uint32_t *node = &state->current.path[state->depth - 1];
        partition_undo(state->cells, top->cells);
        *node = next_node(state, top->target, *node);
        if (*node == NO_NODE) {
            state->depth--;
            continue;
        }
        partition_single_out(state->cells, *node);
        standing now = top->standing;
        if (refine(state, &now))
            TRY(visit_node(state, now));
    }
    return GGSD_OK;
}

ggsd_status labelling_search(partition *cells, labelling_shortcut shortcut, uint32_t *order) {
    const size_t nodes = cells->graph->nodes;
    search state = {.cells = cells,
                    .shortcut = shortcut,
                    .nodes = nodes,
                    .levels = NEW(level, nodes),
                    .scratch = NEW(uint32_t, nodes)};
    const bool ready = state.levels && state.scratch && leaf_init(&state.current, nodes) &&
                       leaf_init(&state.first, nodes) && leaf_init(&state.best, nodes);
    const ggsd_status status = ready ? explore(&state) : FAIL_MEMORY();
    if (status == GGSD_OK)
        memcpy(order, state.best.order, nodes * sizeof *order);
    leaf_clear(&state.current);
    leaf_clear(&state.first);
    leaf_clear(&state.best);
    free(state.levels);
    free(state.moves);
    free(state.scratch);
    return status;
}
