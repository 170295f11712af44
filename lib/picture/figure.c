#include "picture/figure.h"

#include "core/memory.h"
#include "picture/layout.h"

/* Coordinates are whole numbers of this part of a pixel, which keeps the file short. */
enum { UNITS = 4, LEAST_LETTERED_RADIUS = 6 * UNITS, LARGEST_RADIUS = 9 * UNITS };

typedef struct {
    const ggsd_graph *graph;
    const figure_style *style;
    point *at;
    double radius;
    text_buffer *out;
} figure;

/* Edges of one colour share a path until another colour comes. */
static void draw_edges(const figure *work) {
    const ggsd_graph *graph = work->graph;
    const ggsd_labels *labels = &graph->attributes->edge_labels;
    const double width = labels->codes ? MIN(work->radius / 2.5, 2.5 * UNITS)
                                       : MIN(work->radius / 3.2, 1.25 * UNITS);
    text_add_format(work->out, "<g fill='none' stroke-width='%.1f'>", MAX(width, 0.3 * UNITS));
    uint32_t open_colour = 0;
    size_t edge = 0;
    for (uint32_t node = 0; node < graph->nodes; node++)
        for (uint32_t link = graph->start[node]; link < graph->start[node + 1]; link++) {
            if (graph->neighbours[link] < node)
                continue;
            const uint32_t colour = legend_colour(&work->style->edges, labels, edge++);
            if (colour != open_colour)
                text_add_format(work->out, "%s<path stroke='#%06x' d='", open_colour ? "'/>" : "",
                                colour);
            open_colour = colour;
            const point from = work->at[node], to = work->at[graph->neighbours[link]];
            text_add_format(work->out, "M%ld %ld %ld %ld", lround(from.x), lround(from.y),
                            lround(to.x), lround(to.y));
        }
    text_add(work->out, open_colour ? "'/></g>\n" : "</g>\n");
}

static void draw_node(const figure *work, size_t node) {
    const ggsd_attributes *attributes = work->graph->attributes;
    const char *name = node_name_of(work->graph, node);
    const char *label = node_label_of(work->graph, node);
    text_buffer *out = work->out;
    text_add_format(out, "<circle cx='%ld' cy='%ld' r='%ld'", lround(work->at[node].x),
                    lround(work->at[node].y), lround(work->radius));
    if (label)
        text_add_format(out, " fill='#%06x'",
                        legend_colour(&work->style->nodes, &attributes->node_labels, node));
    if (!name && !label) {
        text_add(out, "/>");
        return;
    }
    text_add(out, "><title>");
    text_add_xml(out, name ? name : "");
    text_add(out, name && label ? ": " : "");
    text_add_xml(out, label ? label : "");
    text_add(out, "</title></circle>");
}

static void letter_nodes(const figure *work) {
    text_add_format(work->out,
                    "<g fill='#fff' font-size='%ld' text-anchor='middle' pointer-events='none'>",
                    lround(1.25 * work->radius));
    for (size_t node = 0; node < work->graph->nodes; node++) {
        const char *label = node_label_of(work->graph, node);
        if (!label || strlen(label) > 2)
            continue;
        text_add_format(work->out, "<text x='%ld' y='%ld'>", lround(work->at[node].x),
                        lround(work->at[node].y + 0.44 * work->radius));
        text_add_xml(work->out, label);
        text_add(work->out, "</text>");
    }
    text_add(work->out, "</g>\n");
}

/* Scales the unit square to the frame, with room for the nodes at its rim. */
static void fit_frame(figure *work, double edge_length) {
    const size_t nodes = work->graph->nodes;
    const double side = (double)(work->style->side * UNITS);
    const double room = side * MIN(1.3 * edge_length, 1 / sqrt((double)nodes + 1));
    const double share = work->graph->attributes->node_labels.codes ? 0.22 : 0.125;
    work->radius = MIN(MAX(share * room, UNITS), LARGEST_RADIUS);
    for (size_t node = 0; node < nodes; node++)
        work->at[node] = point_along((point){work->radius, work->radius}, work->at[node],
                                     side - 2 * work->radius);
}

ggsd_status figure_draw(const ggsd_graph *graph, const figure_style *style, size_t left, size_t top,
                        text_buffer *out) {
    figure work = {graph, style, NEW(point, graph->nodes), 0, out};
    double edge_length = 0;
    const ggsd_status status = work.at ? layout_graph(graph, work.at, &edge_length) : FAIL_MEMORY();
    if (status == GGSD_OK) {
        fit_frame(&work, edge_length);
        text_add_format(out, "<g transform='translate(%zu %zu) scale(%g)' fill='#%06x'>", left, top,
                        1.0 / UNITS, legend_colour(&style->nodes, &(ggsd_labels){0}, 0));
        draw_edges(&work);
        for (size_t node = 0; node < graph->nodes; node++)
            draw_node(&work, node);
        if (graph->attributes->node_labels.codes && work.radius >= LEAST_LETTERED_RADIUS)
            letter_nodes(&work);
        text_add(out, "</g>\n");
    }
    free(work.at);
    return status;
}
