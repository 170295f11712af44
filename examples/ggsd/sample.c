#include "command.h"
#include "conditions.h"
#include "graph_files.h"
#include "output.h"

#include <inttypes.h>

static struct {
    const char *model, *output, *spectra, *device;
    uint64_t seed;
    uint32_t count, nodes, threads, batch, denoiser_steps, predictor_steps, decoding, candidates,
        ancestral;
    bool unconstrained, orthonormalise;
    condition_arguments conditions;
} given;

static const argument ARGUMENTS[] = {
    {"MODEL.h5", .help = "a model, a checkpoint, or a ready model such as planar", .required = true,
     .text = &given.model},
    COUNT_ARGUMENT(given.count),
    OUTPUT_ARGUMENT(given.output, "OUT", "the extension picks the format"),
    {"--spectra", NULL, "OUT.h5", "also save the generated spectra", .text = &given.spectra},
    {"--nodes", NULL, "N", "nodes in each graph (default: as in training)", .count = &given.nodes},
    {"--class", NULL, "NAME", "ask for graphs of this class", .text = &given.conditions.class_name},
    {"--property", NULL, "NAME=VALUE,...", "aim for these values of the graphs' properties",
     .text = &given.conditions.properties},
    {"--like", NULL, "DONOR",
     "graphs to take after, in turn, in their:", .text = &given.conditions.like},
    {"--eigenvalues", .help = "eigenvalues", .flag = &given.conditions.eigenvalues},
    {"--eigenvectors", NULL, "K", "first K eigenvectors, or those like 1,3 or 2-4",
     .text = &given.conditions.eigenvectors},
    {"--eigenvalue-list", NULL, "A,B,...", "ask for these eigenvalues",
     .text = &given.conditions.eigenvalue_list},
    {"--keep", NULL, "SUBGRAPH", "generate the rest of a graph around these",
     .text = &given.conditions.keep},
    {"--scaffold", NULL, "SMILES", "the same, around a part of a molecule",
     .text = &given.conditions.scaffold},
    {"--decode", NULL, "predictor|threshold|noise", "how edges are found (default predictor)",
     .choice = &given.decoding},
    {"--qr", .help = "make the eigenvectors orthonormal first", .flag = &given.orthonormalise},
    {"--unconstrained", .help = "ignore the rules: never repair or redraw a sample",
     .flag = &given.unconstrained},
    {"--best-of", NULL, "N", "keep the most nearly orthonormal of N spectra",
     .count = &given.candidates},
    {"--sampler", NULL, "ddim|ddpm", "for the paper preset (default ddim)",
     .choice = &given.ancestral},
    {"--denoiser-steps", NULL, "N", "steps for a spectrum (default: the model's)",
     .count = &given.denoiser_steps},
    {"--predictor-steps", NULL, "N", "steps for its edges (default: the model's)",
     .count = &given.predictor_steps},
    {"--batch", NULL, "N", "the most graphs that a thread holds at once", .count = &given.batch},
    SEED_ARGUMENT(given.seed),
    THREADS_ARGUMENT(given.threads),
    DEVICE_ARGUMENT(given.device),
    WRITE_ARGUMENT,
    DROP_ARGUMENT,
    {0},
};

static ggsd_status draw(const ggsd_model *model, ggsd_graph_set *graphs, ggsd_spectra **spectra) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.seed = given.seed;
    options.device = given.device;
    options.notice = say_notice;
    options.threads = given.threads;
    options.batch = given.batch;
    options.nodes = given.nodes;
    options.denoiser_steps = given.denoiser_steps;
    options.predictor_steps = given.predictor_steps;
    options.unconstrained = given.unconstrained;
    options.candidates = given.candidates;
    options.ancestral = given.ancestral;
    options.decoding = given.decoding;
    options.orthonormalise = given.orthonormalise;

    conditions held = {0};
    ggsd_sampler *sampler = NULL;
    ggsd_status status = conditions_read(&given.conditions, &held, &options);
    if (status == GGSD_OK)
        status = reported(ggsd_sampler_new(model, &options, &sampler));
    conditions_clear(&held);
    if (status == GGSD_OK)
        status = reported(
            given.spectra ? ggsd_sampler_draw_with_spectra(sampler, given.count, graphs, spectra)
                          : ggsd_sampler_draw(sampler, given.count, graphs));
    const uint64_t repairs = ggsd_sampler_repairs(sampler), redraws = ggsd_sampler_redraws(sampler);
    if (repairs || redraws)
        say("kept the model's rules with %" PRIu64 " of %u samples repaired and %" PRIu64
            " drawn again",
            repairs, given.count, redraws);
    ggsd_sampler_free(sampler);
    return status;
}

static ggsd_status check_outputs(const ggsd_model *model) {
    const condition_arguments *inputs = &given.conditions;
    const uint32_t contents = given.count > 1 ? GGSD_CONTENT_SEVERAL_GRAPHS : 0;
    ggsd_status status = check_not_input(given.output, inputs->like, inputs->keep);
    if (status == GGSD_OK)
        status = check_graph_output(given.output, contents | ggsd_model_contents(model),
                                    given.model, NULL);
    if (status == GGSD_OK && given.spectra)
        status = check_not_input(given.spectra, inputs->like, inputs->keep);
    if (status == GGSD_OK && given.spectra)
        status = check_output(given.spectra, GGSD_FILE_SPECTRA, given.model, given.output);
    return status;
}

static ggsd_status run_sample(void) {
    ggsd_model *model = NULL;
    ggsd_graph_set *graphs = NULL;
    ggsd_spectra *spectra = NULL;
    ggsd_status status = reported(ggsd_model_find(given.model, &given.model));
    if (status == GGSD_OK)
        status = reported(ggsd_model_load(given.model, &model));
    if (status == GGSD_OK)
        status = check_outputs(model);
    if (status == GGSD_OK)
        status = reported(ggsd_graph_set_new(&graphs));
    if (status == GGSD_OK)
        status = draw(model, graphs, &spectra);
    if (status == GGSD_OK)
        status = write_graphs(graphs, given.output);
    if (status == GGSD_OK && spectra)
        status = reported(ggsd_spectra_write(spectra, given.spectra));
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(graphs);
    ggsd_model_free(model);
    return status;
}

const command sample_command = {
    "sample", "Draw new graphs from a model",
    "  ggsd sample model.h5 -n 100 -o new.g6\n"
    "  ggsd sample model.h5 -n 10 -o large.s6 --nodes 96 --seed 7\n"
    "  ggsd sample model.h5 -n 10 -o alike.g6 --like donor.g6 --eigenvalues\n",
    ARGUMENTS, run_sample};
