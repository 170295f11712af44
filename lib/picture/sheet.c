#include "picture/sheet.h"

#include "core/memory.h"
#include "core/options.h"
#include "core/utf8.h"
#include "graph/graph.h"
#include "picture/figure.h"
#include "picture/picture.h"

#include <math.h>

enum { USUAL_COUNT = 24, MOST_ITEMS = 2000000, MOST_PANELS = 2 };

/* In pixels. */
enum { LEAST_SIDE = 32, USUAL_SIDE = 170, GREATEST_SIDE = 8192, USUAL_WIDTH = 1160 };
enum { MARGIN = 14, LINE = 18, HEADING = 30, PANEL_GAP = 28, LEAST_WIDTH = 150 };

static const ggsd_draw_options defaults = {.struct_size = sizeof defaults};

typedef struct {
    const ggsd_graph_set *set;
    const char *title;
    size_t shown;
} panel;

typedef struct {
    panel panels[MOST_PANELS];
    size_t panel_count, most_shown, most_nodes, items, columns;
    bool titled, classed, partial;
    figure_style style;
    text_buffer body;
} sheet;

static ggsd_status add_panel(sheet *work, const ggsd_graph_set *set, const char *title,
                             size_t count) {
    if (!set->count)
        return FAIL(GGSD_ERROR_ARGUMENT, "there are no graphs to draw");
    if (title && utf8_prefix(title, strlen(title)) < strlen(title))
        return FAIL(GGSD_ERROR_ARGUMENT, "the title is not UTF-8");
    const size_t shown = MIN(set->count, count);
    work->panels[work->panel_count++] = (panel){set, title, shown};
    work->most_shown = MAX(work->most_shown, shown);
    work->titled |= title != NULL;
    work->partial |= shown < set->count;
    for (size_t i = 0; i < shown; i++) {
        const ggsd_graph *graph = set->graphs[i];
        if ((work->items += 1 + graph->nodes + graph->edges) > MOST_ITEMS)
            return FAIL(GGSD_ERROR_LIMIT, "a sheet holds %d graphs, nodes and edges: draw fewer",
                        MOST_ITEMS);
        work->most_nodes = MAX(work->most_nodes, graph->nodes);
        work->classed |= graph->attributes->class_name != NULL;
        TRY(legend_add(&work->style.nodes, &graph->attributes->node_labels));
        TRY(legend_add(&work->style.edges, &graph->attributes->edge_labels));
    }
    return GGSD_OK;
}

/* Larger graphs get larger frames, and so do a few graphs that have the page to themselves. */
static void choose_grid(sheet *work, const ggsd_draw_options *options) {
    const size_t page = USUAL_WIDTH / work->panel_count;
    const double per_node = work->most_shown <= 2 ? 40 : 16;
    const size_t wanted = (size_t)(per_node * sqrt((double)work->most_nodes));
    work->style.side = options->size ? options->size : MIN(MAX(wanted, USUAL_SIDE), page - MARGIN);
    const size_t fitting = MAX(page / (work->style.side + MARGIN), 1);
    const size_t rows = (work->most_shown - 1) / fitting + 1;
    work->columns = options->columns ? MIN(options->columns, work->most_shown)
                                     : (work->most_shown - 1) / rows + 1;
}

static size_t panel_width(const sheet *work) {
    return MAX(work->columns * (work->style.side + MARGIN) - MARGIN, LEAST_WIDTH);
}

static size_t row_height(const sheet *work) {
    return work->style.side + (work->classed ? 2 : 1) * LINE + MARGIN;
}

static void add_caption(sheet *work, const ggsd_graph *graph, size_t left, size_t top) {
    const size_t side = work->style.side, middle = left + side / 2;
    text_buffer *out = &work->body;
    text_add_format(out, "<g text-anchor='middle' font-size='11'><text x='%zu' y='%zu'>", middle,
                    top + LINE - 2);
    if (side >= LEAST_WIDTH - 2 * MARGIN)
        text_add_format(out, "%zu node%s, %zu edge%s", graph->nodes, graph->nodes == 1 ? "" : "s",
                        graph->edges, graph->edges == 1 ? "" : "s");
    if (graph->attributes->class_name) {
        text_add_format(out, "</text><text x='%zu' y='%zu'>class ", middle, top + 2 * LINE - 5);
        add_fitted_text(out, graph->attributes->class_name, side - LEAST_SIDE);
    }
    text_add(out, "</text></g>\n");
}

static ggsd_status draw_panel(sheet *work, const panel *part, size_t left, size_t top) {
    if (part->title) {
        text_add_format(&work->body, "<text x='%zu' y='%d' font-size='15' fill='#1c2430'>", left,
                        MARGIN + LINE - 4);
        add_fitted_text(&work->body, part->title, panel_width(work) * 4 / 5);
        text_add(&work->body, "</text>\n");
    }
    for (size_t i = 0; i < part->shown; i++) {
        const size_t x = left + i % work->columns * (work->style.side + MARGIN);
        const size_t y = top + i / work->columns * row_height(work);
        TRY(figure_draw(part->set->graphs[i], &work->style, x, y, &work->body));
        add_caption(work, part->set->graphs[i], x, y + work->style.side);
    }
    return GGSD_OK;
}

static ggsd_status draw_panels(sheet *work, text_buffer *out) {
    const size_t top = MARGIN + (work->titled ? HEADING : 0), step = panel_width(work) + PANEL_GAP;
    const size_t right = MARGIN + work->panel_count * step - PANEL_GAP;
    size_t bottom = top + ((work->most_shown - 1) / work->columns + 1) * row_height(work);
    for (size_t i = 0; i < work->panel_count; i++) {
        const panel *part = &work->panels[i];
        const size_t left = MARGIN + i * step;
        TRY(draw_panel(work, part, left, top));
        if (i)
            text_add_format(&work->body, "<path d='M%zu %dV%zu' stroke='#d5dae0'/>\n",
                            left - PANEL_GAP / 2, MARGIN, bottom - MARGIN);
        if (part->shown < part->set->count)
            text_add_format(&work->body, "<text x='%zu' y='%zu'>the first %zu of %zu</text>\n",
                            left, bottom + LINE - 8, part->shown, part->set->count);
    }
    bottom += work->partial ? LINE : 0;
    bottom = legend_draw(&work->style.nodes, MARGIN, right, bottom, &work->body);
    bottom = legend_draw(&work->style.edges, MARGIN, right, bottom, &work->body) + MARGIN / 2;
    TRY(work->body.status);
    text_add_format(out,
                    "<svg xmlns='http://www.w3.org/2000/svg' width='%zu' height='%zu' "
                    "viewBox='0 0 %zu %zu' font-family='sans-serif' font-size='12' fill='#566170'>"
                    "\n<rect width='100%%' height='100%%' fill='#fff'/>\n",
                    right + MARGIN, bottom, right + MARGIN, bottom);
    text_add_span(out, text_span(&work->body));
    text_add(out, "</svg>\n");
    return GGSD_OK;
}

static ggsd_status compose(sheet *work, const ggsd_graph_set *set, const ggsd_draw_options *options,
                           text_buffer *out) {
    if (options->size && (options->size < LEAST_SIDE || options->size > GREATEST_SIDE))
        return FAIL(GGSD_ERROR_ARGUMENT, "a graph's size is from %d to %d pixels, not %u",
                    LEAST_SIDE, GREATEST_SIDE, options->size);
    const size_t count = options->count ? options->count : USUAL_COUNT;
    TRY(add_panel(work, set, options->title, count));
    if (options->beside)
        TRY(add_panel(work, options->beside, options->beside_title, count));
    TRY(legend_finish(&work->style.nodes));
    TRY(legend_finish(&work->style.edges));
    choose_grid(work, options);
    return draw_panels(work, out);
}

ggsd_status sheet_draw(const ggsd_graph_set *set, const ggsd_draw_options *options,
                       text_buffer *out) {
    sheet work = {.style.edges.of_edges = true};
    const ggsd_status status = compose(&work, set, options, out);
    legend_clear(&work.style.nodes);
    legend_clear(&work.style.edges);
    free(work.body.bytes);
    return status;
}

void ggsd_draw_options_init(ggsd_draw_options *options, size_t struct_size) {
    options_init(options, struct_size, &defaults);
}

ggsd_status ggsd_picture_draw(const ggsd_graph_set *set, const ggsd_draw_options *given,
                              ggsd_picture **picture) {
    REQUIRE(picture);
    *picture = NULL;
    REQUIRE(set);
    ggsd_draw_options options = defaults;
    TRY(options_read(&options, given));
    text_buffer out = {0};
    return picture_finish(sheet_draw(set, &options, &out), &out, GGSD_PICTURE_SHEET, picture);
}
