#include "train.h"

#include "graph_files.h"
#include "output.h"
#include "progress.h"
#include "values.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct {
    const char *data, *output, *validation, *device, *parent;
    double seconds, checkpoint_seconds;
    uint64_t seed;
    uint32_t steps, batch, threads, k, end, width, depth, predictor_width, predictor_depth, preset;
    bool resume;
} given = {.end = GGSD_SPECTRUM_AUTO};

static const argument ARGUMENTS[] = {
    {"DATA", .help = "the graphs to learn from", .required = true, .text = &given.data},
    OUTPUT_ARGUMENT(given.output, "MODEL.h5", "where to save the model"),
    {"--val", NULL, "DATA", "picks weights and settings (default: part of DATA)",
     .text = &given.validation},
    {"--time", NULL, "DURATION", "train for 90s, 10m (the default), 1h30m, ...",
     .seconds = &given.seconds},
    {"--steps", NULL, "N", "train for N steps instead, repeatably", .count = &given.steps},
    {"--preset", NULL, "default|paper", "our method, or the published one",
     .choice = &given.preset},
    K_ARGUMENT(given.k, "eigenpairs to generate (default: by the data)"),
    {"--spectrum", NULL, "smallest|largest|auto", "which eigenpairs (default: by the data)",
     .choice = &given.end},
    {"--width", NULL, "N", "the denoiser's channels, a multiple of 16", .count = &given.width},
    {"--depth", NULL, "N", "the denoiser's layers", .count = &given.depth},
    {"--predictor-width", NULL, "N", "the predictor's channels, a multiple of 32",
     .count = &given.predictor_width},
    {"--predictor-depth", NULL, "N", "the predictor's layers", .count = &given.predictor_depth},
    {"--batch", NULL, "N", "graphs in a step (default: by their sizes)", .count = &given.batch},
    {"--from", NULL, "MODEL", "fine-tune this model file or ready model", .text = &given.parent},
    {"--resume", .help = "continue from MODEL.h5.checkpoint", .flag = &given.resume},
    {"--checkpoint-every", NULL, "DURATION", "the time between checkpoints (default 1m)",
     .seconds = &given.checkpoint_seconds},
    SEED_ARGUMENT(given.seed),
    THREADS_ARGUMENT(given.threads),
    DEVICE_ARGUMENT(given.device),
    READ_ARGUMENTS,
    {0},
};

static struct {
    uint32_t rank, ranks;
    ggsd_all_reduce_fn all_reduce;
} team;

typedef struct {
    progress_display display;
    uint64_t step;
    double seconds;
    bool finished;
} training_run;

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal_number) {
    (void)signal_number;
    stop_requested = 1;
}

/* A repeated signal is no more urgent: `timeout` and terminals often deliver one twice. */
static void catch_signals(void) {
    const struct sigaction action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Ctrl-C also ends whatever reads our messages, and that must not cost the model. */
    (void)signal(SIGPIPE, SIG_IGN);
}

static int on_progress(const ggsd_progress *progress, void *user) {
    training_run *run = user;
    if (!team.rank)
        progress_show(&run->display, progress);
    run->step = progress->step;
    run->seconds = progress->seconds;
    run->finished = progress->done >= 1 && !stop_requested; /* or tuning may be cut short */
    return stop_requested;
}

static void on_notice(const char *message, void *user) {
    training_run *run = user;
    progress_clear(&run->display);
    say("%s", message);
}

static bool exists(const char *path) { return access(path, F_OK) == 0; }

static ggsd_status check_request(const char *checkpoint) {
    if (given.seconds > 0 && given.steps)
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "give --time or --steps, not both");
    ggsd_status status = check_output(given.output, GGSD_FILE_MODEL, given.data, given.validation);
    if (status == GGSD_OK)
        status = check_output(checkpoint, GGSD_FILE_MODEL, given.data, given.validation);
    if (status == GGSD_OK)
        status = check_not_input(given.output, given.parent, NULL);
    if (status != GGSD_OK || given.resume == exists(checkpoint))
        return status;
    if (given.resume)
        return COMPLAIN(GGSD_ERROR_IO, "there is nothing to resume: %s does not exist", checkpoint);
    return COMPLAIN(GGSD_ERROR_IO,
                    "%s holds an unfinished run: add --resume to continue it, or remove it to "
                    "start again",
                    checkpoint);
}

static void report_trial(const ggsd_model *model) {
    json_t *facts = json_loads(ggsd_model_describe(model), 0, NULL);
    json_int_t samples = 0, copies = 0;
    if (json_unpack(facts, "{s:{s:I s:I}}", "trial", "samples", &samples, "copies", &copies) == 0 &&
        samples)
        say("%.3g%% of a trial sample copies a training graph (%lld of %lld)",
            100 * (double)copies / (double)samples, copies, samples);
    else
        say("no trial sample was drawn, so the model may copy its training graphs");
    json_decref(facts);
}

static ggsd_status conclude(const training_run *run, const ggsd_model *model,
                            const char *checkpoint) {
    const duration_text spent = format_duration(run->seconds);
    say("%s %s; saved %s", run->finished ? "trained for" : "stopped after", spent.text,
        given.output);
    report_trial(model);
    if (!run->finished)
        return GGSD_CANCELLED;
    if (exists(checkpoint) && unlink(checkpoint) != 0)
        say("cannot remove %s: %m", checkpoint);
    return GGSD_OK;
}

static ggsd_status train_and_save(const ggsd_graph_set *graphs, const ggsd_graph_set *validation,
                                  const ggsd_model *parent, const char *checkpoint) {
    training_run run = {.display = progress_start()};
    ggsd_train_options options;
    ggsd_train_options_init(&options, sizeof options);
    options.seconds = given.seconds;
    options.steps = given.steps;
    options.seed = given.seed;
    options.validation = validation;
    options.device = given.device;
    options.checkpoint = checkpoint;
    if (given.checkpoint_seconds > 0)
        options.checkpoint_seconds = given.checkpoint_seconds;
    options.progress = on_progress;
    options.notice = on_notice;
    options.user = &run;
    options.threads = given.threads;
    options.resume = given.resume;
    options.k = given.k;
    options.spectrum_end = given.end;
    options.width = given.width;
    options.depth = given.depth;
    options.predictor_width = given.predictor_width;
    options.predictor_depth = given.predictor_depth;
    options.preset = given.preset;
    options.fine_tune = parent;
    options.batch = given.batch;
    options.all_reduce = team.all_reduce;
    options.rank = team.rank;
    options.ranks = team.ranks;

    catch_signals();
    ggsd_model *model = NULL;
    ggsd_status status = ggsd_model_train(graphs, &options, &model);
    progress_clear(&run.display);
    if (team.rank) {
        ggsd_model_free(model);
        return reported(status);
    }
    if (status == GGSD_OK)
        status = ggsd_model_save(model, given.output);
    if (reported(status) == GGSD_OK)
        status = conclude(&run, model, checkpoint);
    ggsd_model_free(model);
    if (status != GGSD_OK && run.step && exists(checkpoint))
        say("to continue from %s, run the same command with --resume", checkpoint);
    return status;
}

/* Training starts on all ranks or on none. */
static ggsd_status agree(ggsd_status status) {
    float failures = status != GGSD_OK;
    const bool broken = team.all_reduce && team.all_reduce(&failures, 1, NULL);
    return status == GGSD_OK && (broken || failures > 0) ? GGSD_ERROR_IO : status;
}

/* A checkpoint has all that it needs of the parent, which may be gone. */
static ggsd_status load_parent(ggsd_model **parent) {
    if (!given.parent || given.resume)
        return GGSD_OK;
    const char *path = NULL;
    const ggsd_status status = ggsd_model_find(given.parent, &path);
    return reported(status == GGSD_OK ? ggsd_model_load(path, parent) : status);
}

static ggsd_status run_train(void) {
    char *checkpoint = NULL;
    if (asprintf(&checkpoint, "%s.checkpoint", given.output) < 0)
        return COMPLAIN_OF_MEMORY();
    ggsd_graph_set *graphs = NULL, *validation = NULL;
    ggsd_model *parent = NULL;
    ggsd_status status = agree(team.rank ? GGSD_OK : check_request(checkpoint));
    if (status == GGSD_OK)
        status = load_parent(&parent);
    if (status == GGSD_OK)
        status = read_graphs(given.data, &graphs);
    if (status == GGSD_OK)
        status = read_graphs(given.validation, &validation);
    status = agree(status);
    if (status == GGSD_OK)
        status = train_and_save(graphs, validation, parent, checkpoint);
    ggsd_model_free(parent);
    ggsd_graph_set_free(validation);
    ggsd_graph_set_free(graphs);
    free(checkpoint);
    return status;
}

ggsd_status train_as_rank(uint32_t rank, uint32_t ranks, ggsd_all_reduce_fn all_reduce) {
    team.rank = rank;
    team.ranks = ranks;
    team.all_reduce = all_reduce;
    return run_train();
}

const command train_command = {
    "train", "Learn a model from example graphs",
    "  ggsd train graphs.g6 -o model.h5 --time 10m\n"
    "  ggsd train graphs.g6 -o model.h5 --val held-out.g6 --steps 5000 --seed 1\n"
    "  ggsd train few.g6 -o tuned.h5 --from model.h5 --time 2m\n"
    "  ggsd train graphs.g6 -o model.h5 --resume    # after Ctrl-C or a crash\n",
    ARGUMENTS, run_train};
