/* Labels become the colours of nodes, which is all that a canonical form knows. */
#include "metrics/identity.h"

#include "chemistry/molecule.h"
#include "core/memory.h"
#include "metrics/canonical.h"

#include <string.h>

enum { CHARGE_BITS = 5, BONDS_BITS = 8, ELEMENT_BITS = 7 };
_Static_assert(ELEMENT_BITS + CHARGE_BITS + BONDS_BITS <= CANONICAL_BITS, "an atom is one colour");

/* An atom's colour has the sum of its bond orders, which all Kekule forms agree on, and the bonds
 * have none. Gives false for a sum that no colour can hold. */
static bool colour_atoms(molecule *whole, uint32_t *colours) {
    molecule_separate_charges(whole, NULL);
    for (uint32_t node = 0; node < whole->graph->nodes; node++) {
        const atom here = whole->atoms[node];
        const uint32_t bonds = molecule_bonds(whole, node), charge = here.charge + MOST_CHARGE;
        if (bonds >> BONDS_BITS)
            return false;
        colours[node] = ((uint32_t)here.element << CHARGE_BITS | charge) << BONDS_BITS | bonds;
    }
    return true;
}

/* May leave `made` with no form. */
static ggsd_status identify_molecule(identity *made, const ggsd_graph *graph) {
    molecule whole;
    ggsd_status status = molecule_from_labels(&whole, graph);
    if (status == GGSD_OK && colour_atoms(&whole, made->colours))
        status = canonical_form(graph, made->colours, &made->form);
    molecule_clear(&whole);
    return status;
}

/* A node gets a port for each of its edge labels but the first: a new neighbour, coloured by the
 * label, at which those edges end instead. Trees stay trees, which need no search. */
typedef struct {
    edge_list edges;
    uint32_t *ends;   /* beside each neighbour: the node or port where that edge starts */
    uint32_t *latest; /* the latest port of each label */
    size_t nodes, capacity;
} ports;

static ggsd_status add_ports(ports *work, identity *made, const ggsd_graph *graph, uint32_t node) {
    const size_t first_port = work->nodes;
    for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
        const uint32_t label = graph->neighbour_labels[at], other = graph->neighbours[at];
        if (label && work->latest[label] < first_port) {
            if (work->nodes + 1 >= CANONICAL_LIMIT)
                return FAIL(GGSD_ERROR_LIMIT,
                            "a graph has too many different edge labels to be compared: summed "
                            "over its nodes, the most is %d",
                            CANONICAL_LIMIT - 1);
            TRY(RESERVE(made->colours, work->capacity, work->nodes + 1));
            made->colours[work->nodes] = (uint32_t)graph->nodes + label;
            work->latest[label] = (uint32_t)work->nodes++;
            TRY(edge_list_add(&work->edges, node, work->latest[label]));
        }
        work->ends[at] = label ? work->latest[label] : node;
        if (other < node)
            TRY(edge_list_add(&work->edges, work->ends[at],
                              work->ends[graph_find_edge(graph, other, node)]));
    }
    return GGSD_OK;
}

static ggsd_status identify_with_ports(identity *made, const ggsd_graph *graph) {
    ports work = {.ends = NEW(uint32_t, 2 * graph->edges),
                  .latest = NEW(uint32_t, made->labels[1].name_count),
                  .nodes = graph->nodes,
                  .capacity = graph->nodes};
    ggsd_status status = work.ends && work.latest ? GGSD_OK : FAIL_MEMORY();
    for (uint32_t node = 0; node < graph->nodes && status == GGSD_OK; node++)
        status = add_ports(&work, made, graph, node);
    ggsd_graph *ported = NULL;
    if (status == GGSD_OK)
        status = ggsd_graph_new(work.nodes, work.edges.ends, work.edges.count, &ported);
    if (status == GGSD_OK)
        status = canonical_form(ported, made->colours, &made->form);
    ggsd_graph_free(ported);
    free(work.edges.ends);
    free(work.ends);
    free(work.latest);
    return status;
}

ggsd_status identity_init(identity *made, const ggsd_graph *graph, unsigned respected) {
    const ggsd_labels none = {0};
    const ggsd_labels of_nodes = respected & BY_NODE_LABELS ? graph->attributes->node_labels : none;
    const ggsd_labels of_edges = respected & BY_EDGE_LABELS ? graph->attributes->edge_labels : none;
    *made = (identity){0};
    if (!of_nodes.codes && !of_edges.codes)
        return canonical_form(graph, NULL, &made->form);
    if (!(made->colours = NEW(uint32_t, graph->nodes)))
        return FAIL_MEMORY();
    if (respected == BY_ALL_LABELS && graph_is_molecule(graph))
        TRY(identify_molecule(made, graph));
    if (made->form)
        return GGSD_OK;
    /* A graph's codes follow the order of its names, so equal names mean equal codes. */
    made->labels[0] = of_nodes;
    made->labels[1] = of_edges;
    for (size_t node = 0; node < graph->nodes; node++)
        made->colours[node] = of_nodes.codes ? of_nodes.codes[node] : 0;
    return of_edges.name_count > 1 ? identify_with_ports(made, graph)
                                   : canonical_form(graph, made->colours, &made->form);
}

void identity_clear(identity *old) {
    ggsd_graph_free(old->form);
    free(old->colours);
}

static int compare_names(ggsd_labels first, ggsd_labels second) {
    int order = (first.name_count > second.name_count) - (first.name_count < second.name_count);
    for (size_t i = 0; !order && i < first.name_count; i++)
        order = strcmp(first.names[i], second.names[i]);
    return order;
}

int identity_compare(const identity *first, const identity *second) {
    int order = graph_compare(first->form, second->form);
    if (order || !first->colours || !second->colours)
        return order ? order : !second->colours - !first->colours;
    order = memcmp(first->colours, second->colours, first->form->nodes * sizeof(uint32_t));
    for (size_t i = 0; !order && i < COUNT_OF(first->labels); i++)
        order = compare_names(first->labels[i], second->labels[i]);
    return order;
}
