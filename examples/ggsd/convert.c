#include "graph_files.h"

static struct { const char *input, *output; } given;

static const argument ARGUMENTS[] = {
    {"IN", .help = "a graph file, a folder of them, or -", .required = true, .text = &given.input},
    {"OUT", .help = "the extension picks the format", .required = true, .text = &given.output},
    WRITE_ARGUMENT,
    READ_ARGUMENTS,
    {0},
};

static ggsd_status run_convert(void) {
    ggsd_graph_set *graphs = NULL;
    ggsd_status status = check_graph_output(given.output, 0, given.input, NULL);
    if (status == GGSD_OK)
        status = read_graphs(given.input, &graphs);
    if (status == GGSD_OK)
        status = write_graphs(graphs, given.output);
    ggsd_graph_set_free(graphs);
    return status;
}

const command convert_command = {
    "convert", "Write graphs in another format",
    "  ggsd convert new.g6 new.graphml\n"
    "  ggsd convert MUTAG.zip shapes.g6 --drop all\n"
    "  ggsd convert club.gml - --output-format dot --node-labels faction\n",
    ARGUMENTS, run_convert};
