#include "command.h"
#include "conditions.h"
#include "graph_files.h"
#include "output.h"
#include "progress.h"
#include "saving.h"

#include <inttypes.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *model, *output, *spectra, *device;
    uint64_t seed, first;
    uint32_t count, nodes, threads, batch, denoiser_steps, predictor_steps, decoding, candidates,
        ancestral, quality;
    bool unconstrained, orthonormalise;
    condition_arguments conditions;
} given;

static const argument ARGUMENTS[] = {
    {"MODEL.h5", .help = "a model, a checkpoint, or a ready model such as planar", .required = true,
     .text = &given.model},
    COUNT_ARGUMENT(given.count),
    OUTPUT_ARGUMENT(given.output, "OUT", "the extension picks the format"),
    {"--quality", NULL, "default|fast|best", "fast takes half the time, and best twice",
     .choice = &given.quality},
    {"--first", NULL, "I", "start at graph I of the seed's run (default 0)", .whole = &given.first},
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
    {"--denoiser-steps", NULL, "N", "steps for a spectrum (default: by --quality)",
     .count = &given.denoiser_steps},
    {"--predictor-steps", NULL, "N", "steps for its edges (default: by --quality)",
     .count = &given.predictor_steps},
    {"--batch", NULL, "N", "the most graphs that a thread holds at once", .count = &given.batch},
    SEED_ARGUMENT(given.seed),
    THREADS_ARGUMENT(given.threads),
    DEVICE_ARGUMENT(given.device),
    WRITE_ARGUMENT,
    DROP_ARGUMENT,
    {0},
};

static ggsd_status start_sampler(const ggsd_model *model, ggsd_sampler **sampler) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.seed = given.seed;
    options.first = given.first;
    options.device = given.device;
    options.notice = say_notice;
    options.threads = given.threads;
    options.batch = given.batch;
    options.nodes = given.nodes;
    options.quality = given.quality;
    options.denoiser_steps = given.denoiser_steps;
    options.predictor_steps = given.predictor_steps;
    options.unconstrained = given.unconstrained;
    options.candidates = given.candidates;
    options.ancestral = given.ancestral;
    options.decoding = given.decoding;
    options.orthonormalise = given.orthonormalise;

    conditions held = {0};
    ggsd_status status = conditions_read(&given.conditions, &held, &options);
    if (status == GGSD_OK)
        status = reported(ggsd_sampler_new(model, &options, sampler));
    conditions_clear(&held);
    return status;
}

typedef struct {
    ggsd_sampler *sampler;
    ggsd_graph_writer *graphs;
    ggsd_spectra_writer *spectra; /* NULL unless they are wanted */
} sampling_run;

static ggsd_status write_chunk(const sampling_run *run, size_t count) {
    ggsd_graph_set *graphs = NULL;
    ggsd_spectra *spectra = NULL;
    ggsd_status status = ggsd_graph_set_new(&graphs);
    if (status == GGSD_OK)
        status = run->spectra
                     ? ggsd_sampler_draw_with_spectra(run->sampler, count, graphs, &spectra)
                     : ggsd_sampler_draw(run->sampler, count, graphs);
    if (status == GGSD_OK)
        status = ggsd_graph_writer_add(run->graphs, graphs);
    if (status == GGSD_OK && spectra)
        status = ggsd_spectra_writer_add(run->spectra, spectra);
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(graphs);
    return status;
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static ggsd_status write_chunks(const sampling_run *run) {
    /* Graphs that appear on the terminal show the progress themselves. */
    const bool on_show = is_standard_stream(given.output) && isatty(STDOUT_FILENO);
    progress_display display = progress_start();
    const double start = seconds_now();
    ggsd_status status = GGSD_OK;
    for (size_t done = 0, count = 0; status == GGSD_OK && done < given.count; done += count) {
        if (done && !on_show)
            progress_show_count(&display, done, given.count, seconds_now() - start);
        count = ggsd_sampler_chunk(run->sampler);
        count = count < given.count - done ? count : given.count - done;
        status = write_chunk(run, count);
    }
    progress_clear(&display);
    return reported(status);
}

static ggsd_status finish(const sampling_run *run) {
    const uint64_t repairs = ggsd_sampler_repairs(run->sampler),
                   redraws = ggsd_sampler_redraws(run->sampler);
    if (repairs || redraws)
        say("kept the model's rules with %" PRIu64 " of %u samples repaired and %" PRIu64
            " drawn again",
            repairs, given.count, redraws);
    saving_begin(given.output);
    ggsd_status status = ggsd_graph_writer_finish(run->graphs);
    if (status != GGSD_OK || !run->spectra)
        return saving_end(status);
    saving_begin(given.spectra);
    if ((status = saving_end(ggsd_spectra_writer_finish(run->spectra))) != GGSD_OK)
        say("the graphs were saved, but not their spectra");
    return status;
}

static ggsd_status open_outputs(const ggsd_model *model, sampling_run *run) {
    const condition_arguments *inputs = &given.conditions;
    const uint32_t contents = given.count > 1 ? GGSD_CONTENT_SEVERAL_GRAPHS : 0;
    ggsd_status status = check_not_input(given.output, inputs->like, inputs->keep);
    if (status == GGSD_OK)
        status = check_not_input(given.output, given.model, NULL);
    if (status == GGSD_OK)
        status =
            open_graph_writer(given.output, contents | ggsd_model_contents(model), &run->graphs);
    if (status != GGSD_OK || !given.spectra)
        return status;
    status = check_not_input(given.spectra, inputs->like, inputs->keep);
    if (status == GGSD_OK)
        status = check_output(given.spectra, GGSD_FILE_SPECTRA, given.model, NULL);
    if (status == GGSD_OK)
        status = check_apart(given.spectra, given.output);
    return status == GGSD_OK ? reported(ggsd_spectra_writer_new(given.spectra, &run->spectra))
                             : status;
}

static ggsd_status run_sample(void) {
    ggsd_model *model = NULL;
    sampling_run run = {0};
    ggsd_status status = reported(ggsd_model_find(given.model, &given.model));
    if (status == GGSD_OK)
        status = reported(ggsd_model_load(given.model, &model));
    if (status == GGSD_OK)
        status = open_outputs(model, &run);
    if (status == GGSD_OK)
        status = start_sampler(model, &run.sampler);
    if (status == GGSD_OK)
        status = write_chunks(&run);
    if (status == GGSD_OK)
        status = finish(&run);
    ggsd_spectra_writer_free(run.spectra);
    ggsd_graph_writer_free(run.graphs);
    ggsd_sampler_free(run.sampler);
    ggsd_model_free(model);
    return status;
}

const command sample_command = {
    "sample", "Draw new graphs from a model",
    "  ggsd sample model.h5 -n 100 -o new.g6\n"
    "  ggsd sample model.h5 -n 10 -o large.s6 --nodes 96 --seed 7\n"
    "  ggsd sample model.h5 -n 1000 --first 3000 -o shard-3.g6\n"
    "  ggsd sample model.h5 -n 10 -o alike.g6 --like donor.g6 --eigenvalues\n",
    ARGUMENTS, run_sample};
