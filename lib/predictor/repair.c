#include "predictor/repair.h"

#include "chemistry/atom.h"
#include "predictor/planarise.h"
#include "predictor/rules.h"

#include <limits.h>

/* Up to this many nodes, repairs take time that is quadratic in them, and lose the least. */
enum { THOROUGH_NODES = 1024 };

typedef struct {
    const repair_task *task;
    forest_node *forest;
    size_t components;
    int *spare;         /* the bonds that each node can still take */
    edge_list planar;   /* the accepted edges, which are known to be planar */
    draft_pair **risky; /* edges that close a cycle, and so may not be */
    size_t risky_count;
} repair;

static int order_of(const repair_task *task, size_t label) {
    return task->rules & RULE_VALENCES ? bond_order(task->bonds.names[label]) : 0;
}

/* Leaves the pair with its own bond, or else with the strongest weaker one that both atoms can
 * take. */
static bool fit_bond(const repair *r, draft_pair *pair) {
    if (r->task->rules & RULE_VALENCES && !r->task->bonds.name_count)
        return false;
    const int spare = MIN(r->spare[pair->a], r->spare[pair->b]);
    if (order_of(r->task, pair->label) <= spare)
        return true;
    int best = 0;
    for (size_t label = 0; label < r->task->bonds.name_count; label++) {
        const int order = order_of(r->task, label);
        if (order > best && order <= spare) {
            best = order;
            pair->label = (uint8_t)label;
        }
    }
    return best > 0;
}

/* An edge between two components can only break a valence. */
static ggsd_status consider(repair *r, draft_pair *pair) {
    const uint32_t rules = r->task->rules;
    const bool was_drawn = pair->drawn;
    pair->drawn = false;
    if ((!was_drawn && !(rules & RULE_CONNECTED)) || !fit_bond(r, pair))
        return GGSD_OK;
    const uint32_t closes = forest_join(r->forest, pair->a, pair->b);
    if (closes && (!was_drawn || closes & rules))
        return GGSD_OK;
    pair->drawn = true;
    r->components -= !closes;
    r->spare[pair->a] -= order_of(r->task, pair->label);
    r->spare[pair->b] -= order_of(r->task, pair->label);
    if (!closes || isinf(pair->score))
        return edge_list_add(&r->planar, pair->a, pair->b);
    r->risky[r->risky_count++] = pair;
    return GGSD_OK;
}

static float squared_distance(const repair_task *task, size_t a, size_t b) {
    float sum = 0;
    for (size_t c = 0; c < task->k; c++) {
        const float gap =
            task->layout.vectors[a * task->k + c] - task->layout.vectors[b * task->k + c];
        sum += gap * gap;
    }
    return sum;
}

/* No candidate pair may reach a far component, so this finds the shortest way out of it, or in a
 * large graph out of its first nodes. */
static draft_pair way_out(const repair *r, uint32_t root, size_t settled) {
    draft_pair best = {.score = -INFINITY};
    size_t searches = MAX((size_t)THOROUGH_NODES * THOROUGH_NODES / r->task->nodes, 1);
    for (uint32_t inside = 0; inside < r->task->nodes && (searches || isinf(best.score));
         inside++) {
        if (forest_root(r->forest, inside) != root)
            continue;
        searches -= searches > 0;
        for (uint32_t other = inside < settled ? (uint32_t)settled : 0; other < r->task->nodes;
             other++) {
            draft_pair pair = {MIN(inside, other), MAX(inside, other),
                               -squared_distance(r->task, inside, other), 0, false};
            if (pair.score > best.score && forest_root(r->forest, other) != root &&
                fit_bond(r, &pair))
                best = pair;
        }
    }
    return best;
}

/* Each round at least halves the components. */
static ggsd_status join_the_rest(repair *r, draft *d) {
    for (uint32_t root = 0; r->components > 1; root = (root + 1) % r->task->nodes) {
        if (forest_root(r->forest, root) != root)
            continue;
        draft_pair pair = way_out(r, root, d->settled);
        if (isinf(pair.score))
            break;
        TRY(consider(r, &pair));
        TRY(draft_add(d, pair));
    }
    return GGSD_OK;
}

static int most_bonds(const repair_task *task, size_t node) {
    atom found;
    return task->rules & RULE_VALENCES &&
                   atom_from_label(task->atoms.names[task->atoms.codes[node]], &found)
               ? (int)MIN(atom_most_bonds(found), INT_MAX)
               : INT_MAX;
}

static ggsd_status run(repair *r, draft *d) {
    const repair_task *task = r->task;
    for (size_t node = 0; node < task->nodes; node++)
        r->spare[node] = most_bonds(task, node);
    draft_sort(d->pairs, d->count);
    if (task->rules & RULE_PLANAR && task->nodes > THOROUGH_NODES) {
        TRY(planarise_by_halves(task->nodes, d));
        draft_sort(d->pairs, d->count);
    }
    for (size_t p = 0; p < d->count; p++)
        TRY(consider(r, &d->pairs[p]));
    if (task->rules & RULE_PLANAR)
        TRY(planarise_exactly(task->nodes, &r->planar, r->risky, r->risky_count));
    return task->rules & RULE_CONNECTED ? join_the_rest(r, d) : GGSD_OK;
}

ggsd_status repair_draft(const repair_task *task, draft *d) {
    repair r = {.task = task,
                .forest = forest_new(task->nodes),
                .components = task->nodes,
                .spare = NEW(int, task->nodes),
                .risky = NEW(draft_pair *, d->count)};
    const ggsd_status status = r.forest && r.spare && r.risky ? run(&r, d) : FAIL_MEMORY();
    free(r.forest);
    free(r.spare);
    free(r.planar.ends);
    free((void *)r.risky);
    return status;
}
