#include "command.h"
#include "graph_files.h"
#include "output.h"

static struct {
    const char *family, *output;
    uint64_t seed;
    uint32_t count;
} given;

static const argument ARGUMENTS[] = {
    {"FAMILY", .help = "planar, sbm, tree or community", .required = true, .text = &given.family},
    COUNT_ARGUMENT(given.count),
    OUTPUT_ARGUMENT(given.output, "OUT", "the extension picks the format"),
    SEED_ARGUMENT(given.seed),
    WRITE_ARGUMENT,
    {0},
};

static ggsd_status run_dataset(void) {
    ggsd_graph_set *graphs = NULL;
    const uint32_t contents = given.count > 1 ? GGSD_CONTENT_SEVERAL_GRAPHS : 0;
    ggsd_status status = check_graph_output(given.output, contents, NULL, NULL);
    if (status == GGSD_OK)
        status = reported(ggsd_graph_set_generate(given.family, given.count, given.seed, &graphs));
    if (status == GGSD_OK)
        status = write_graphs(graphs, given.output);
    ggsd_graph_set_free(graphs);
    return status;
}

const command dataset_command = {"dataset", "Generate graphs of a benchmark family",
                                 "  ggsd dataset planar -n 128 -o train.g6\n"
                                 "  ggsd dataset planar -n 40 -o test.g6 --seed 1\n",
                                 ARGUMENTS, run_dataset};
