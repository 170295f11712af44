/* Each component is drawn by itself, and then they are put on shelves, tallest first. */
#include "picture/layout.h"

#include "core/memory.h"
#include "graph/components.h"
#include "picture/stress.h"
#include "picture/untangle.h"

static const double GAP = 0.8;           /* between components */
static const double LEAST_SPACING = 0.7; /* of a component's nodes, on average */
static const double LEAST_SIDE = 2;      /* of a drawing, so that a tiny graph isn't blown up */

typedef struct {
    size_t first, count; /* in the list of nodes */
    point size;
} component;

typedef struct {
    const ggsd_graph *graph;
    component_list found;
    uint32_t *place; /* scratch */
    point *at;       /* follows the nodes of `found` */
    component *components;
} layout;

/* Moves the corner of the points' box to the origin, and gives its size. */
static point move_to_origin(point *at, size_t count) {
    point low = at[0], high = at[0];
    for (size_t i = 1; i < count; i++) {
        low = (point){MIN(low.x, at[i].x), MIN(low.y, at[i].y)};
        high = (point){MAX(high.x, at[i].x), MAX(high.y, at[i].y)};
    }
    for (size_t i = 0; i < count; i++)
        at[i] = point_minus(at[i], low);
    return point_minus(high, low);
}

/* Turns the direction of greatest spread to the horizontal. */
static void lay_flat(point *at, size_t count) {
    point mean = {0, 0}, doubled = {0, 0};
    for (size_t i = 0; i < count; i++)
        mean = point_along(mean, at[i], 1 / (double)count);
    for (size_t i = 0; i < count; i++) {
        const point p = point_minus(at[i], mean);
        doubled = point_along(doubled, (point){p.x * p.x - p.y * p.y, 2 * p.x * p.y}, 1);
    }
    const double angle = atan2(doubled.y, doubled.x) / 2;
    const point axis = {cos(angle), sin(angle)};
    for (size_t i = 0; i < count; i++)
        at[i] = (point){point_dot(axis, at[i]), point_cross(axis, at[i])};
}

static ggsd_status draw_component(const layout *work, component *part) {
    point *at = work->at + part->first;
    ggsd_graph *piece = NULL;
    TRY(graph_select(work->graph, work->found.nodes + part->first, part->count, work->place,
                     &piece));
    random_stream random = random_start(0, 0, 0);
    ggsd_status status = stress_place(piece, &random, at);
    if (status == GGSD_OK)
        status = untangle(piece, &random, at);
    ggsd_graph_free(piece);
    TRY(status);
    lay_flat(at, part->count);
    /* A crowded component gets room for its nodes, or small ones beside it would fill the frame. */
    const double growth =
        MAX(LEAST_SPACING * sqrt((double)part->count) / move_to_origin(at, part->count).x, 1);
    for (size_t i = 0; i < part->count; i++)
        at[i] = point_along(at[i], at[i], growth - 1);
    part->size = move_to_origin(at, part->count);
    return GGSD_OK;
}

static int tallest_first(const void *first, const void *second) {
    const component *a = first, *b = second;
    if (a->size.y != b->size.y)
        return a->size.y > b->size.y ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->first < b->first ? -1 : 1;
}

static void shelve(const layout *work) {
    qsort(work->components, work->found.count, sizeof(component), tallest_first);
    const component *const end = work->components + work->found.count;
    double area = 0, width = 0, shelf_height = 0;
    for (const component *part = work->components; part < end; part++) {
        area += (part->size.x + GAP) * (part->size.y + GAP);
        width = MAX(width, part->size.x);
    }
    width = MAX(width, sqrt(area) - GAP / 2);
    point corner = {0, 0};
    for (const component *part = work->components; part < end; part++) {
        if (corner.x + part->size.x > width) {
            corner = (point){0, corner.y + shelf_height + GAP};
            shelf_height = 0;
        }
        for (size_t i = part->first; i < part->first + part->count; i++)
            work->at[i] = point_along(work->at[i], corner, 1);
        corner.x += part->size.x + GAP;
        shelf_height = MAX(shelf_height, part->size.y);
    }
}

static ggsd_status arrange(layout *work, point *at, double *edge_length) {
    const size_t nodes = work->graph->nodes;
    TRY(components_find(work->graph, &work->found));
    for (size_t c = 0; c < work->found.count; c++) {
        component *part = &work->components[c];
        part->first = work->found.start[c];
        part->count = component_size(&work->found, c);
        if (part->count > 1)
            TRY(draw_component(work, part));
    }
    shelve(work);
    const point size = move_to_origin(work->at, nodes);
    const double scale = *edge_length = 1 / MAX(MAX(size.x, size.y), LEAST_SIDE);
    const point corner = point_along((point){0.5, 0.5}, size, -scale / 2);
    for (size_t i = 0; i < nodes; i++)
        at[work->found.nodes[i]] = point_along(corner, work->at[i], scale);
    return GGSD_OK;
}

ggsd_status layout_graph(const ggsd_graph *graph, point *at, double *edge_length) {
    const size_t nodes = graph->nodes;
    *edge_length = 1;
    if (!nodes)
        return GGSD_OK;
    layout work = {.graph = graph,
                   .place = NEW(uint32_t, nodes),
                   .at = NEW(point, nodes),
                   .components = NEW(component, nodes)};
    const ggsd_status status =
        work.place && work.at && work.components ? arrange(&work, at, edge_length) : FAIL_MEMORY();
    components_clear(&work.found);
    free(work.place);
    free(work.at);
    free(work.components);
    return status;
}

ggsd_status ggsd_graph_layout(const ggsd_graph *graph, double *positions) {
    REQUIRE(graph);
    if (graph->nodes)
        REQUIRE(positions);
    double edge_length = 0;
    return layout_graph(graph, (point *)positions, &edge_length);
}
