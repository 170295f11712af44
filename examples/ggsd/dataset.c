#include "command.h"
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
    {0},
};

static ggsd_status run_dataset(void) {
    ggsd_graph_set *graphs = NULL;
    ggsd_status status = ggsd_file_check_output(given.output, GGSD_FILE_GRAPHS);
    if (status == GGSD_OK)
        status = ggsd_graph_set_generate(given.family, given.count, given.seed, &graphs);
    if (status == GGSD_OK)
        status = ggsd_graph_set_write(graphs, given.output);
    ggsd_graph_set_free(graphs);
    return reported(status);
}

const command dataset_command = {"dataset", "Generate graphs of a benchmark family",
                                 "  ggsd dataset planar -n 128 -o train.g6\n"
                                 "  ggsd dataset planar -n 40 -o test.g6 --seed 1\n",
                                 ARGUMENTS, run_dataset};
