/* Atoms go in depth-first order. The forest's edges become chains and branches, and the others
 * become ring closures. */
#include "io/formats/smiles.h"

#include "core/memory.h"
#include "graph/forest.h"

typedef struct {
    molecule whole;
    forest trees;
    uint32_t *last_child;
    uint32_t *ring_numbers;  /* beside each neighbour, at the end that closes the ring */
    uint32_t *spare_numbers; /* of closed rings */
    uint32_t spare_count, highest_number;
    text_buffer *out;
} printer;

static void add_bond(text_buffer *out, uint8_t order) {
    if (order > 1)
        text_add_char(out, order == 2 ? '=' : '#');
}

static void add_atom(text_buffer *out, atom shown, uint32_t bonds) {
    char label[ATOM_LABEL_BYTES];
    const char *symbol = element_symbol(shown.element);
    const uint32_t hydrogens = atom_hydrogens(shown, bonds);
    /* Readers disagree on the hydrogens that a valence above the lowest implies. */
    if (!shown.charge && element_is_organic(shown.element) &&
        (!hydrogens || bonds + hydrogens == atom_hydrogens(shown, 0))) {
        text_add(out, symbol);
        return;
    }
    atom_label(shown, label);
    text_add_char(out, '[');
    text_add(out, symbol);
    text_add(out, hydrogens ? "H" : "");
    if (hydrogens > 1)
        text_add_whole(out, hydrogens);
    text_add(out, label + strlen(symbol));
    text_add_char(out, ']');
}

static void add_ring_number(text_buffer *out, uint32_t number) {
    text_add(out, number > 99 ? "%(" : number > 9 ? "%" : "");
    text_add_whole(out, number);
    text_add(out, number > 99 ? ")" : "");
}

static void add_rings(printer *work, uint32_t node) {
    const ggsd_graph *graph = work->whole.graph;
    for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++) {
        const uint32_t other = graph->neighbours[at];
        if (work->ring_numbers[at]) {
            add_ring_number(work->out, work->ring_numbers[at]);
        } else if (!forest_has_edge(&work->trees, node, other)) {
            const uint32_t number = work->spare_count ? work->spare_numbers[--work->spare_count]
                                                      : ++work->highest_number;
            work->ring_numbers[graph_find_edge(graph, other, node)] = number;
            add_bond(work->out, work->whole.orders[at]);
            add_ring_number(work->out, number);
        }
    }
    for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
        if (work->ring_numbers[at])
            work->spare_numbers[work->spare_count++] = work->ring_numbers[at];
}

static void add_molecule(printer *work) {
    const ggsd_graph *graph = work->whole.graph;
    const uint32_t *order = work->trees.order, *parents = work->trees.parent;
    for (size_t place = 0; place < graph->nodes; place++)
        work->last_child[parents[order[place]]] = order[place];
    for (size_t place = 0; place < graph->nodes; place++) {
        const uint32_t node = order[place], parent = parents[node];
        if (parent != node) {
            if (order[place - 1] != parent)
                text_add_char(work->out, ')');
            if (work->last_child[parent] != node)
                text_add_char(work->out, '(');
            add_bond(work->out, work->whole.orders[graph_find_edge(graph, node, parent)]);
        } else if (place) {
            text_add_char(work->out, '.');
        }
        add_atom(work->out, work->whole.atoms[node], molecule_bonds(&work->whole, node));
        add_rings(work, node);
    }
}

ggsd_status smiles_print(const ggsd_graph *graph, text_buffer *out) {
    uint32_t *block = NEW(uint32_t, graph->nodes + 3 * graph->edges);
    if (!block)
        return FAIL_MEMORY();
    printer work = {.last_child = block,
                    .ring_numbers = block + graph->nodes,
                    .spare_numbers = block + graph->nodes + 2 * graph->edges,
                    .out = out};
    ggsd_status status = molecule_from_labels(&work.whole, graph);
    if (status == GGSD_OK)
        status = forest_init(&work.trees, graph);
    if (status == GGSD_OK)
        add_molecule(&work);
    forest_clear(&work.trees);
    molecule_clear(&work.whole);
    free(block);
    return status == GGSD_OK ? out->status : status;
}

ggsd_status ggsd_graph_to_smiles(const ggsd_graph *graph, char **smiles) {
    REQUIRE(smiles);
    *smiles = NULL;
    REQUIRE(graph);
    if (molecule_check_labels(graph) != GGSD_OK)
        return FAIL(GGSD_ERROR_ARGUMENT, "the graph is not a molecule: %s", ggsd_last_error());
    text_buffer out = {0};
    const ggsd_status status = smiles_print(graph, &out);
    text_add_char(&out, '\0');
    if (status == GGSD_OK && out.status == GGSD_OK)
        *smiles = out.bytes;
    else
        free(out.bytes);
    return status == GGSD_OK ? out.status : status;
}
