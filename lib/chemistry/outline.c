#include "chemistry/outline.h"

#include "chemistry/kekulise.h"
#include "chemistry/rings.h"
#include "core/memory.h"

static const uint32_t FOLDED = UINT32_MAX;

const char *flaw_describe(flaw found) {
    static const char *const PHRASES[FLAWS] = {
        [FLAW_EMPTY] = "no SMILES",
        [FLAW_TOO_LONG] = "a SMILES of over 65536 characters",
        [FLAW_SYNTAX] = "a character that is out of place",
        [FLAW_ELEMENT] = "an unknown element or a wildcard",
        [FLAW_BOND] = "a dative, quadruple or query bond",
        [FLAW_BRANCH] = "an unmatched parenthesis or bracket",
        [FLAW_OPEN_RING] = "a ring that is never closed",
        [FLAW_RING_BOND] = "a ring closure that repeats or contradicts a bond",
        [FLAW_STRAY_AROMATIC] = "an aromatic atom outside any ring",
        [FLAW_KEKULE] = "an aromatic ring with no Kekule form",
        [FLAW_VALENCE] = "an impossible valence",
        [FLAW_HYDROGENS] = "a radical or an unusual number of hydrogens",
        [FLAW_ROW] = "stray quotes or more cells than the header"};
    return PHRASES[found];
}

ggsd_status outline_add_atom(outline *stated, outline_atom added) {
    TRY(RESERVE(stated->atoms, stated->atom_capacity, stated->atom_count + 1));
    stated->atoms[stated->atom_count++] = added;
    return GGSD_OK;
}

ggsd_status outline_add_bond(outline *stated, uint32_t first, uint32_t second, uint8_t order) {
    TRY(RESERVE(stated->bonds, stated->bond_capacity, stated->bond_count + 1));
    stated->bonds[stated->bond_count++] = (outline_bond){{first, second}, order};
    stated->atoms[first].degree++;
    stated->atoms[second].degree++;
    return GGSD_OK;
}

void outline_clear(outline *stated) {
    free(stated->atoms);
    free(stated->bonds);
}

/* Hydrogen stays an atom where none would be implied: as an ion, a bridge, in H2 or on a metal. */
static bool folds_into(const outline_atom *leaf, const outline_atom *host) {
    return leaf->atom.element == HYDROGEN && !leaf->atom.charge && !leaf->hydrogens &&
           leaf->degree == 1 && host->atom.element != HYDROGEN &&
           atom_most_bonds(host->atom) != ANY_VALENCE;
}

static void fold_hydrogens(outline *stated) {
    outline_atom *atoms = stated->atoms;
    size_t bonds = 0;
    for (const outline_bond *bond = stated->bonds; bonds < stated->bond_count; bond++) {
        const bool first_is_hydrogen = atoms[bond->ends[0]].atom.element == HYDROGEN;
        outline_atom *leaf = &atoms[bond->ends[!first_is_hydrogen]];
        outline_atom *host = &atoms[bond->ends[first_is_hydrogen]];
        if (bond->order <= 1 && folds_into(leaf, host)) {
            leaf->node = FOLDED;
            host->hydrogens++;
            stated->bond_count--;
        } else {
            stated->bonds[bonds++] = *bond;
        }
    }
    uint32_t nodes = 0;
    for (size_t i = 0; i < stated->atom_count; i++)
        if (atoms[i].node != FOLDED)
            atoms[i].node = nodes++;
    for (size_t i = 0; i < 2 * bonds; i++)
        stated->bonds[i / 2].ends[i % 2] = atoms[stated->bonds[i / 2].ends[i % 2]].node;
    for (size_t i = 0; i < stated->atom_count; i++)
        if (atoms[i].node != FOLDED)
            atoms[atoms[i].node] = atoms[i];
    stated->atom_count = nodes;
}

typedef struct {
    outline *stated;
    ggsd_graph *graph;
    molecule whole;
    uint32_t *hydrogens; /* for each node */
    uint32_t *ends;      /* two for each bond */
    bool *flags;         /* for each node, and then for each end of a bond */
    flaw found;
} finisher;

/* A bond between aromatic atoms is aromatic only in a ring, and such an atom must be in one. */
static ggsd_status set_orders(finisher *work, bool *aromatic) {
    outline_atom *atoms = work->stated->atoms;
    const outline_bond *first = work->stated->bonds,
                       *end = first ? first + work->stated->bond_count : NULL;
    const size_t nodes = work->graph->nodes;
    bool *in_ring = work->flags, *bond_in_ring = work->flags + nodes;
    for (const outline_bond *bond = first; bond < end; bond++)
        if (bond->order == AROMATIC)
            atoms[bond->ends[0]].aromatic = atoms[bond->ends[1]].aromatic = true;
    for (size_t node = 0; node < nodes; node++)
        *aromatic |= atoms[node].aromatic;
    if (*aromatic)
        TRY(rings_mark_edges(work->graph, bond_in_ring));
    for (const outline_bond *bond = first; bond < end; bond++) {
        const uint32_t a = bond->ends[0], b = bond->ends[1];
        const uint32_t at = graph_find_edge(work->graph, a, b);
        uint8_t order = bond->order;
        if (!order || order == AROMATIC)
            order = bond_in_ring[at] && atoms[a].aromatic && atoms[b].aromatic ? AROMATIC : 1;
        molecule_set_order(&work->whole, a, at, order);
        if (bond_in_ring[at])
            in_ring[a] = in_ring[b] = true;
    }
    for (size_t node = 0; node < nodes; node++)
        if (atoms[node].aromatic && !in_ring[node])
            work->found = FLAW_STRAY_AROMATIC;
    return GGSD_OK;
}

static ggsd_status settle_aromatic_bonds(finisher *work) {
    bool *unpaired = work->flags, done = false;
    for (uint32_t node = 0; node < work->graph->nodes; node++) {
        const uint32_t bonds = molecule_bonds(&work->whole, node) + work->hydrogens[node];
        unpaired[node] =
            work->stated->atoms[node].aromatic && atom_hydrogens(work->whole.atoms[node], bonds);
    }
    TRY(kekulise(&work->whole, unpaired, &done));
    work->found = done ? FLAW_NONE : FLAW_KEKULE;
    return GGSD_OK;
}

/* Gives false if the only impossible valences are those of hydrogens, which a graph can't show. */
static bool check_valences(finisher *work) {
    bool shown = false;
    for (uint32_t node = 0; node < work->graph->nodes; node++) {
        const atom centre = work->whole.atoms[node];
        const uint32_t bonds = molecule_bonds(&work->whole, node), most = atom_most_bonds(centre);
        uint32_t hydrogens = work->hydrogens[node];
        if (!work->stated->atoms[node].all_stated)
            hydrogens += atom_hydrogens(centre, bonds + hydrogens);
        shown |= bonds > most;
        if (bonds + hydrogens > most)
            work->found = FLAW_VALENCE;
        else if (hydrogens != atom_hydrogens(centre, bonds) && !work->found)
            work->found = FLAW_HYDROGENS;
    }
    return shown || work->found != FLAW_VALENCE;
}

static ggsd_status attach_labels(finisher *work, ggsd_attributes all) {
    const ggsd_graph *graph = work->graph;
    const size_t nodes = graph->nodes;
    const char **names = (const char **)memory_new(nodes, sizeof *names + ATOM_LABEL_BYTES);
    if (!names)
        return FAIL_MEMORY();
    uint32_t *node_codes = work->hydrogens, *edge_codes = work->ends; /* both are done with */
    for (uint32_t node = 0, edge = 0; node < nodes; node++) {
        char *label = (char *)(names + nodes) + (size_t)node * ATOM_LABEL_BYTES;
        atom_label(work->whole.atoms[node], label);
        names[node] = label;
        node_codes[node] = node;
        for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
            if (graph->neighbours[at] > node)
                edge_codes[edge++] = work->whole.orders[at] - 1U;
    }
    all.node_labels = (ggsd_labels){node_codes, names, nodes};
    all.edge_labels = (ggsd_labels){edge_codes, BOND_LABELS, BOND_ORDERS};
    const ggsd_status status = graph_attach(work->graph, &all);
    free((void *)names);
    return status;
}

/* Leaves the graph plain if it is not to be used. */
static ggsd_status finish(finisher *work, const ggsd_attributes *rest) {
    const outline *stated = work->stated;
    for (size_t i = 0; i < 2 * stated->bond_count; i++)
        work->ends[i] = stated->bonds[i / 2].ends[i % 2];
    TRY(ggsd_graph_new(stated->atom_count, work->ends, stated->bond_count, &work->graph));
    if (work->graph->edges < stated->bond_count) {
        work->found = FLAW_RING_BOND;
        return GGSD_OK;
    }
    TRY(molecule_init(&work->whole, work->graph));
    for (size_t node = 0; node < stated->atom_count; node++) {
        work->whole.atoms[node] = stated->atoms[node].atom;
        work->hydrogens[node] = stated->atoms[node].hydrogens;
    }
    bool aromatic = false;
    TRY(set_orders(work, &aromatic));
    molecule_separate_charges(&work->whole, work->hydrogens);
    if (aromatic && !work->found)
        TRY(settle_aromatic_bonds(work));
    return !work->found && check_valences(work) ? attach_labels(work, *rest) : GGSD_OK;
}

ggsd_status outline_finish(outline *stated, const ggsd_attributes *rest, ggsd_graph **graph,
                           flaw *found) {
    fold_hydrogens(stated);
    const size_t count = stated->atom_count + 2 * stated->bond_count;
    uint32_t *block = memory_new(count, sizeof *block + sizeof(bool));
    *graph = NULL;
    if (!block)
        return FAIL_MEMORY();
    finisher work = {.stated = stated,
                     .hydrogens = block,
                     .ends = block + stated->atom_count,
                     .flags = (bool *)(block + count)};
    const ggsd_status status = finish(&work, rest);
    if (status == GGSD_OK && !graph_is_plain(work.graph))
        *graph = work.graph;
    else
        ggsd_graph_free(work.graph);
    *found = work.found;
    molecule_clear(&work.whole);
    free(block);
    return status;
}
