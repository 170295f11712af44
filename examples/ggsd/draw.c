#include "graph_files.h"
#include "output.h"
#include "saving.h"

#include <stdio.h>

static struct {
    const char *data, *output, *beside, *title, *beside_title;
    uint32_t count, columns, size;
} given;

static const argument ARGUMENTS[] = {
    {"DATA", .help = "the graphs to draw", .required = true, .text = &given.data},
    OUTPUT_ARGUMENT(given.output, "OUT.svg", "where to save the sheet, or -"),
    {"--count", "-n", "COUNT", "draw the first COUNT graphs (default 24)", .count = &given.count},
    {"--columns", NULL, "N", "graphs in a row", .count = &given.columns},
    {"--size", NULL, "PIXELS", "the side of each graph", .count = &given.size},
    {"--title", NULL, "TEXT", "a heading", .text = &given.title},
    {"--beside", NULL, "DATA", "graphs for a second panel", .text = &given.beside},
    {"--beside-title", NULL, "TEXT", "its heading", .text = &given.beside_title},
    READ_ARGUMENTS,
    {0},
};

static ggsd_status draw(const ggsd_graph_set *graphs, const ggsd_graph_set *beside) {
    ggsd_draw_options options;
    ggsd_draw_options_init(&options, sizeof options);
    options.title = given.title;
    options.beside = beside;
    options.beside_title = given.beside_title;
    options.count = given.count;
    options.columns = given.columns;
    options.size = given.size;
    ggsd_picture *sheet = NULL;
    ggsd_status status = ggsd_picture_draw(graphs, &options, &sheet);
    saving_begin(given.output);
    if (status == GGSD_OK && is_standard_stream(given.output))
        fputs(ggsd_picture_text(sheet), stdout);
    else if (status == GGSD_OK)
        status = ggsd_picture_write(sheet, given.output);
    ggsd_picture_free(sheet);
    return saving_end(status);
}

static ggsd_status run_draw(void) {
    ggsd_graph_set *graphs = NULL, *beside = NULL;
    ggsd_status status = check_not_input(given.output, given.data, given.beside);
    if (status == GGSD_OK && !is_standard_stream(given.output))
        status = reported(ggsd_picture_check_output(given.output, GGSD_PICTURE_SHEET));
    if (status == GGSD_OK)
        status = read_graphs(given.data, &graphs);
    if (status == GGSD_OK)
        status = read_graphs(given.beside, &beside);
    if (status == GGSD_OK)
        status = draw(graphs, beside);
    ggsd_graph_set_free(beside);
    ggsd_graph_set_free(graphs);
    return status;
}

const command draw_command = {
    "draw", "Make an SVG sheet of graphs",
    "  ggsd draw new.g6 -o new.svg\n"
    "  ggsd draw real.g6 --title Real --beside new.g6 --beside-title New -n 6 -o both.svg\n"
    "  ggsd sample planar -n 6 -o - | ggsd draw - -o new.svg\n",
    ARGUMENTS, run_draw};
