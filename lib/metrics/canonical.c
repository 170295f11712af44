/* Colour refinement alone orders most graphs. Where it doesn't, the edges between two cells are
 * complemented if more than half are there, which loses nothing, as the cells' places record it.
 * Trees, twins, cliques and repeated components then fall into pieces that are ordered one by one
 * and sorted. Only a piece that holds together needs a search. */
#include "metrics/canonical.h"

#include "core/memory.h"
#include "graph/components.h"
#include "metrics/labelling.h"

#include <string.h>

typedef struct {
    uint32_t *nodes; /* in canonical order, once there is a form */
    uint32_t *colours;
    size_t count;
    ggsd_graph *form; /* NULL for a single node */
} piece;

/* Each array has a place for every node. */
typedef struct {
    ggsd_graph *sparser; /* the pieces are its components */
    component_list parts;
    piece *pieces;
    size_t count, largest;
    uint32_t *colours, *scratch;
    bool *adjacent;
} piece_list;

static ggsd_status order_nodes(const ggsd_graph *graph, const uint32_t *colours, uint32_t *order);

/* `hits` and `adjacent` are zero before and after. */
static ggsd_status add_sparser_edges(const partition *cells, uint32_t node, uint32_t *hits,
                                     bool *adjacent, edge_list *edges) {
    const ggsd_graph *graph = cells->graph;
    const uint32_t *first = graph->neighbours + graph->start[node];
    const uint32_t *last = graph->neighbours + graph->start[node + 1];
    for (const uint32_t *other = first; other < last; other++) {
        hits[cells->cell[*other]]++;
        adjacent[*other] = true;
    }
    for (const uint32_t *other = first; other < last; other++) {
        const uint32_t cell = cells->cell[*other], size = cells->size[cell];
        if (2 * hits[cell] > size - (cell == cells->cell[node])) {
            for (uint32_t at = cell; at < cell + size; at++)
                if (!adjacent[cells->order[at]] && cells->order[at] < node)
                    TRY(edge_list_add(edges, cells->order[at], node));
            hits[cell] = 0; /* this cell is done */
        } else if (hits[cell] && *other < node) {
            TRY(edge_list_add(edges, *other, node));
        }
    }
    for (const uint32_t *other = first; other < last; other++) {
        hits[cells->cell[*other]] = 0;
        adjacent[*other] = false;
    }
    return GGSD_OK;
}

static ggsd_status make_sparser(const partition *cells, piece_list *list) {
    edge_list edges = {0};
    ggsd_status status = GGSD_OK;
    for (uint32_t node = 0; node < cells->graph->nodes && status == GGSD_OK; node++)
        status = add_sparser_edges(cells, node, list->scratch, list->adjacent, &edges);
    if (status == GGSD_OK)
        status = ggsd_graph_new(cells->graph->nodes, edges.ends, edges.count, &list->sparser);
    free(edges.ends);
    return status;
}

/* The caller clears `list`, even after a failure. */
static ggsd_status find_pieces(const partition *cells, piece_list *list) {
    const size_t nodes = cells->graph->nodes;
    *list = (piece_list){.pieces = NEW(piece, nodes),
                         .colours = NEW(uint32_t, nodes),
                         .scratch = NEW(uint32_t, nodes),
                         .adjacent = NEW(bool, nodes)};
    if (!list->pieces || !list->colours || !list->scratch || !list->adjacent)
        return FAIL_MEMORY();
    TRY(make_sparser(cells, list));
    TRY(components_find(list->sparser, &list->parts));
    for (; list->count < list->parts.count; list->count++) {
        const size_t first = list->parts.start[list->count],
                     count = component_size(&list->parts, list->count);
        list->pieces[list->count] =
            (piece){list->parts.nodes + first, list->colours + first, count, NULL};
        list->largest = MAX(list->largest, count);
    }
    return GGSD_OK;
}

static void clear_pieces(piece_list *list) {
    for (size_t i = 0; i < list->count; i++)
        ggsd_graph_free(list->pieces[i].form);
    ggsd_graph_free(list->sparser);
    free(list->pieces);
    components_clear(&list->parts);
    free(list->colours);
    free(list->scratch);
    free(list->adjacent);
}

static void colour_piece(const partition *cells, piece *part) {
    for (size_t i = 0; i < part->count; i++)
        part->colours[i] = cells->cell[part->nodes[i]];
}

static int compare_pieces(const void *first, const void *second) {
    const piece *a = first, *b = second;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    const int by_colour = memcmp(a->colours, b->colours, a->count * sizeof *a->colours);
    return by_colour || !a->form ? by_colour : graph_compare(a->form, b->form);
}

static void merge_pieces(const partition *cells, piece_list *list, uint32_t *order) {
    qsort(list->pieces, list->count, sizeof *list->pieces, compare_pieces);
    uint32_t *filled = memset(list->scratch, 0, cells->graph->nodes * sizeof *filled);
    for (const piece *part = list->pieces; part < list->pieces + list->count; part++)
        for (size_t i = 0; i < part->count; i++)
            order[part->colours[i] + filled[part->colours[i]]++] = part->nodes[i];
}

/* The depth of this recursion is logarithmic. A search hands over pieces of at most half its graph.
 * Without one, a piece falls apart only if it is dense where its parent was sparse, and so is at
 * most two thirds of the parent. NOLINTBEGIN(misc-no-recursion) */

/* `order` is scratch. */
static ggsd_status order_piece(const partition *cells, piece_list *list, piece *part,
                               uint32_t *order) {
    colour_piece(cells, part);
    if (part->count == 1)
        return GGSD_OK;
    ggsd_graph *alone = NULL;
    TRY(graph_select(list->sparser, part->nodes, part->count, list->scratch, &alone));
    const ggsd_status status = order_nodes(alone, part->colours, order);
    ggsd_graph_free(alone);
    TRY(status);
    for (size_t i = 0; i < part->count; i++)
        order[i] = part->nodes[order[i]];
    memcpy(part->nodes, order, part->count * sizeof *order);
    colour_piece(cells, part);
    return graph_select(list->sparser, part->nodes, part->count, list->scratch, &part->form);
}

static ggsd_status order_pieces(const partition *cells, piece_list *list, uint32_t *order) {
    for (size_t i = 0; i < list->count; i++)
        TRY(order_piece(cells, list, &list->pieces[i], order));
    merge_pieces(cells, list, order);
    return GGSD_OK;
}

/* Searching independent pieces together would multiply their costs instead of adding them. */
static ggsd_status order_if_scattered(const partition *cells, uint32_t *order, bool *done) {
    piece_list list;
    ggsd_status status = find_pieces(cells, &list);
    *done = status == GGSD_OK && 2 * list.largest <= cells->graph->nodes;
    if (*done)
        status = order_pieces(cells, &list, order);
    clear_pieces(&list);
    return status;
}

static ggsd_status order_within_cells(partition *cells, uint32_t *order) {
    piece_list list;
    ggsd_status status = find_pieces(cells, &list);
    if (status == GGSD_OK) {
        cells->graph = list.sparser; /* the partition is equitable for it too */
        status = list.count > 1 ? order_pieces(cells, &list, order)
                                : labelling_search(cells, order_if_scattered, order);
    }
    clear_pieces(&list);
    return status;
}

static ggsd_status order_nodes(const ggsd_graph *graph, const uint32_t *colours, uint32_t *order) {
    partition cells;
    TRY(partition_init(&cells, graph, colours));
    while (cells.waiting && cells.cells < graph->nodes)
        partition_refine_step(&cells);
    memcpy(order, cells.order, graph->nodes * sizeof *order);
    const ggsd_status status =
        cells.cells < graph->nodes ? order_within_cells(&cells, order) : GGSD_OK;
    partition_clear(&cells);
    return status;
}

/* NOLINTEND(misc-no-recursion) */

ggsd_status canonical_form(const ggsd_graph *graph, uint32_t *colours, ggsd_graph **form) {
    *form = NULL;
    uint32_t *order = NEW(uint32_t, 2 * graph->nodes);
    if (!order)
        return FAIL_MEMORY();
    ggsd_status status = order_nodes(graph, colours, order);
    if (status == GGSD_OK)
        status = graph_select(graph, order, graph->nodes, order + graph->nodes, form);
    if (status == GGSD_OK && colours) {
        for (size_t place = 0; place < graph->nodes; place++)
            order[place] = colours[order[place]];
        memcpy(colours, order, graph->nodes * sizeof *colours);
    }
    free(order);
    return status;
}
