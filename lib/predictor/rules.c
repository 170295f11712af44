#include "predictor/rules.h"

#include "chemistry/molecule.h"
#include "core/memory.h"
#include "graph/planarity.h"

const char *rule_name(uint32_t rules) {
    static const char *const names[RULES] = {"connected", "planar", "acyclic", "bipartite",
                                             "valences"};
    return names[__builtin_ctz(rules)];
}

forest_node *forest_new(size_t nodes) {
    forest_node *forest = NEW(forest_node, nodes);
    for (uint32_t node = 0; forest && node < nodes; node++)
        forest[node].parent = node;
    return forest;
}

/* Halves the path on its way. A root is never across. */
static uint32_t find(forest_node *forest, uint32_t node, bool *across) {
    for (; forest[node].parent != node; node = forest[node].parent) {
        const forest_node above = forest[forest[node].parent];
        forest[node] = (forest_node){above.parent, forest[node].across != above.across};
        *across ^= forest[node].across;
    }
    return node;
}

uint32_t forest_root(forest_node *forest, uint32_t node) {
    return find(forest, node, &(bool){false});
}

uint32_t forest_join(forest_node *forest, uint32_t a, uint32_t b) {
    bool apart = false;
    a = find(forest, a, &apart);
    b = find(forest, b, &apart);
    if (a == b)
        return apart ? RULE_ACYCLIC : RULE_ACYCLIC | RULE_BIPARTITE;
    forest[b] = (forest_node){a, !apart};
    return 0;
}

static ggsd_status test_valences(const ggsd_graph *graph, bool *kept) {
    *kept = graph_is_molecule(graph);
    if (!*kept)
        return GGSD_OK;
    molecule whole;
    const ggsd_status status = molecule_from_labels(&whole, graph);
    for (uint32_t node = 0; status == GGSD_OK && node < graph->nodes; node++)
        *kept &= molecule_bonds(&whole, node) <= atom_most_bonds(whole.atoms[node]);
    molecule_clear(&whole);
    return status;
}

ggsd_status rules_narrow(const ggsd_graph *graph, uint32_t *rules) {
    if (!*rules)
        return GGSD_OK;
    forest_node *forest = forest_new(graph->nodes);
    if (!forest)
        return FAIL_MEMORY();
    uint32_t broken = 0;
    size_t components = graph->nodes;
    for (uint32_t a = 0; a < graph->nodes; a++)
        for (uint32_t at = graph->start[a]; at < graph->start[a + 1] && graph->neighbours[at] < a;
             at++) {
            const uint32_t closed = forest_join(forest, a, graph->neighbours[at]);
            broken |= closed;
            components -= !closed;
        }
    free(forest);
    bool planar = true, valences = true;
    /* K3,3 has the fewest independent cycles of the graphs that are not planar. */
    if (*rules & RULE_PLANAR && graph->edges + components >= graph->nodes + 4)
        TRY(planarity_test(graph, &planar));
    if (*rules & RULE_VALENCES)
        TRY(test_valences(graph, &valences));
    broken |= (components > 1 ? RULE_CONNECTED : 0) | (planar ? 0 : RULE_PLANAR) |
              (valences ? 0 : RULE_VALENCES);
    *rules &= ~broken;
    return GGSD_OK;
}
