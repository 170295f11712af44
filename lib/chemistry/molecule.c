#include "chemistry/molecule.h"

#include "core/memory.h"

ggsd_status molecule_check_labels(const ggsd_graph *graph) {
    const ggsd_labels atoms = graph->attributes->node_labels;
    const ggsd_labels bonds = graph->attributes->edge_labels;
    if (!atoms.codes || (graph->edges && !bonds.codes))
        return FAIL(GGSD_ERROR_ARGUMENT, "it has no %s labels", atoms.codes ? "edge" : "node");
    atom found;
    for (size_t i = 0; i < atoms.name_count; i++)
        if (!atom_from_label(atoms.names[i], &found))
            return FAIL(GGSD_ERROR_ARGUMENT,
                        "its node label \"%s\" is not an atom, such as C, N+ or Fe+2",
                        atoms.names[i]);
    for (size_t i = 0; i < bonds.name_count; i++)
        if (!bond_order(bonds.names[i]))
            return FAIL(GGSD_ERROR_ARGUMENT,
                        "its edge label \"%s\" is not single, double or triple", bonds.names[i]);
    return GGSD_OK;
}

bool graph_is_molecule(const ggsd_graph *graph) {
    return !graph_is_plain(graph) && molecule_check_labels(graph) == GGSD_OK;
}

ggsd_status molecule_init(molecule *made, const ggsd_graph *graph) {
    *made = (molecule){graph, NEW(atom, graph->nodes), NEW(uint8_t, 2 * graph->edges)};
    return made->atoms && made->orders ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status molecule_from_labels(molecule *made, const ggsd_graph *graph) {
    TRY(molecule_init(made, graph));
    const ggsd_labels atoms = graph->attributes->node_labels;
    const ggsd_labels bonds = graph->attributes->edge_labels;
    for (size_t node = 0; node < graph->nodes; node++)
        atom_from_label(atoms.names[atoms.codes[node]], &made->atoms[node]);
    uint8_t orders[BOND_ORDERS] = {0};
    for (size_t i = 0; i < bonds.name_count; i++)
        orders[i] = bond_order(bonds.names[i]);
    for (size_t at = 0; at < 2 * graph->edges; at++)
        made->orders[at] = orders[graph->neighbour_labels[at]];
    return GGSD_OK;
}

void molecule_clear(molecule *old) {
    free(old->atoms);
    free(old->orders);
    *old = (molecule){0};
}

void molecule_set_order(molecule *whole, uint32_t node, uint32_t at, uint8_t order) {
    const ggsd_graph *graph = whole->graph;
    whole->orders[at] = whole->orders[graph_find_edge(graph, graph->neighbours[at], node)] = order;
}

uint32_t molecule_bonds(const molecule *whole, uint32_t node) {
    uint32_t bonds = 0;
    for (uint32_t at = whole->graph->start[node]; at < whole->graph->start[node + 1]; at++)
        bonds += whole->orders[at] == AROMATIC ? 1 : whole->orders[at];
    return bonds;
}

/* Takes one order off the first such bond to a neutral `element`, which becomes its anion. */
static bool polarise(molecule *whole, uint32_t node, uint8_t order, uint8_t element) {
    for (uint32_t at = whole->graph->start[node]; at < whole->graph->start[node + 1]; at++) {
        atom *other = &whole->atoms[whole->graph->neighbours[at]];
        if (whole->orders[at] == order && other->element == element && !other->charge) {
            molecule_set_order(whole, node, at, order - 1);
            whole->atoms[node].charge++;
            other->charge--;
            return true;
        }
    }
    return false;
}

static void separate_at(molecule *whole, uint32_t node, uint32_t hydrogens) {
    uint32_t aromatic = 0, oxygens = 0;
    for (uint32_t at = whole->graph->start[node]; at < whole->graph->start[node + 1]; at++) {
        aromatic += whole->orders[at] == AROMATIC;
        oxygens += whole->atoms[whole->graph->neighbours[at]].element == OXYGEN;
    }
    const uint32_t valence = molecule_bonds(whole, node) + hydrogens;
    if (whole->atoms[node].element == NITROGEN) {
        /* An aromatic bond counts as one and a half here. */
        if (2 * valence + aromatic == 10 && !polarise(whole, node, 2, OXYGEN))
            polarise(whole, node, 3, NITROGEN);
    } else if (oxygens == graph_degree(whole->graph, node) && valence % 2 && valence <= 7) {
        while (polarise(whole, node, 2, OXYGEN))
            continue;
    }
}

void molecule_separate_charges(molecule *whole, const uint32_t *hydrogens) {
    for (uint32_t node = 0; node < whole->graph->nodes; node++) {
        const atom centre = whole->atoms[node];
        if (!centre.charge && (centre.element == NITROGEN || centre.element == CHLORINE ||
                               centre.element == BROMINE || centre.element == IODINE))
            separate_at(whole, node, hydrogens ? hydrogens[node] : 0);
    }
}

ggsd_status molecule_test_valid(const ggsd_graph *graph, bool *valid) {
    *valid = false;
    if (!graph_is_molecule(graph))
        return GGSD_OK;
    molecule whole;
    ggsd_status status = molecule_from_labels(&whole, graph);
    if (status == GGSD_OK) {
        molecule_separate_charges(&whole, NULL);
        status = graph_test_connected(graph, valid);
    }
    for (uint32_t node = 0; *valid && node < graph->nodes; node++)
        *valid = molecule_bonds(&whole, node) <= atom_most_bonds(whole.atoms[node]);
    molecule_clear(&whole);
    return status;
}
