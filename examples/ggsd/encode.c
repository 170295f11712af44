#include "command.h"
#include "graph_files.h"
#include "output.h"
#include "saving.h"

static struct {
    const char *data, *output;
    uint32_t k, end, threads;
} given = {.k = 6};

static const argument ARGUMENTS[] = {
    {"DATA", .help = "the graphs to encode", .required = true, .text = &given.data},
    OUTPUT_ARGUMENT(given.output, "SPECTRA.h5", "where to save the eigenpairs"),
    K_ARGUMENT(given.k, "eigenpairs for each graph (default 6)"),
    {"--spectrum", NULL, "smallest|largest", "which eigenpairs (default smallest)",
     .choice = &given.end},
    THREADS_ARGUMENT(given.threads),
    READ_ARGUMENTS,
    {0},
};

static ggsd_status run_encode(void) {
    ggsd_status status = check_output(given.output, GGSD_FILE_SPECTRA, given.data, NULL);
    if (status != GGSD_OK)
        return status;
    ggsd_graph_set *graphs = NULL;
    ggsd_spectra *spectra = NULL;
    status = read_graphs(given.data, &graphs);
    if (status == GGSD_OK)
        status = reported(ggsd_spectra_encode(graphs, given.end, given.k, given.threads, &spectra));
    if (status == GGSD_OK) {
        saving_begin(given.output);
        status = saving_end(ggsd_spectra_write(spectra, given.output));
    }
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(graphs);
    return status;
}

const command encode_command = {"encode", "Write each graph's Laplacian eigenpairs to HDF5",
                                "  ggsd encode graphs.g6 -o spectra.h5 -k 16 --spectrum largest\n"
                                "  ggsd encode graphs.g6 -o spectra.h5 -k full\n",
                                ARGUMENTS, run_encode};
