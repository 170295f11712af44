/* The course of a training run: its budget, turns, progress and checkpoints. */
#include "core/memory.h"
#include "core/options.h"
#include "core/random.h"
#include "graph/graph.h"
#include "model/device.h"
#include "model/trainer.h"
#include "predictor/ppgn.h"
#include "spectral/spectral.h"

#include <stdio.h>
#include <time.h>

#define DEFAULT_SECONDS 600.0
#define MOST_SECONDS 1e9
/* Encoding may take this share of the budget, on one core and with steps of about this length. */
#define ENCODING_SHARE 0.04
#define STEP_SECONDS 0.02
/* Below this share of edges among the candidate pairs, samples have noticeably too few. */
#define LOW_RECALL 0.99F

static const ggsd_train_options defaults = {.struct_size = sizeof defaults,
                                            .checkpoint_seconds = 60};

void ggsd_train_options_init(ggsd_train_options *options, size_t struct_size) {
    options_init(options, struct_size, &defaults);
}

static ggsd_status check_options(const ggsd_graph_set *graphs, const ggsd_train_options *options) {
    if (!(options->seconds >= 0 && options->seconds <= MOST_SECONDS))
        return FAIL(GGSD_ERROR_ARGUMENT, "the time budget must be between 0 and 1e9 seconds");
    if (options->seconds > 0 && options->steps)
        return FAIL(GGSD_ERROR_ARGUMENT, "give a time budget or a step count, not both");
    if (!(options->checkpoint_seconds > 0))
        return FAIL(GGSD_ERROR_ARGUMENT, "the time between checkpoints must be above 0");
    if (options->resume && !options->checkpoint)
        return FAIL(GGSD_ERROR_ARGUMENT, "resuming needs a checkpoint");
    TRY(graph_set_check_spectral(graphs, "training"));
    if (options->validation)
        TRY(graph_set_check_spectral(options->validation, "validation"));
    return GGSD_OK;
}

static ggsd_status check_network(const char *which, uint32_t width, uint32_t unit, uint32_t depth) {
    if (width % unit || width > MODEL_MOST_WIDTH)
        return FAIL(GGSD_ERROR_ARGUMENT, "the %swidth is %u; it must be a multiple of %u, up to %d",
                    which, width, unit, MODEL_MOST_WIDTH);
    if (depth > MODEL_MOST_LAYERS)
        return FAIL(GGSD_ERROR_ARGUMENT, "the %sdepth is %u; the most is %d", which, depth,
                    MODEL_MOST_LAYERS);
    return GGSD_OK;
}

static ggsd_status check_preset(const ggsd_graph_set *graphs, const ggsd_train_options *options) {
    if (options->preset > GGSD_PRESET_PAPER)
        return FAIL(GGSD_ERROR_ARGUMENT, "%u is not a preset", options->preset);
    if (options->preset != GGSD_PRESET_PAPER)
        return GGSD_OK;
    for (size_t g = 0; g < graphs->count; g++)
        TRY(ppgn_check_size(graphs->graphs[g]->nodes, "a training graph has"));
    for (size_t g = 0; options->validation && g < options->validation->count; g++)
        TRY(ppgn_check_size(options->validation->graphs[g]->nodes, "a validation graph has"));
    return GGSD_OK;
}

/* Also turns the full spectrum into a number. */
static ggsd_status check_shape(const ggsd_graph_set *graphs, ggsd_train_options *options) {
    const size_t k = spectral_resolve_k(options->k, graphs);
    if (k > SPECTRUM_MAX_K)
        return FAIL(GGSD_ERROR_LIMIT, "%s %zu eigenpairs; the most for a model is %d",
                    k == options->k ? "k asks for" : "the full spectrum of these graphs has", k,
                    SPECTRUM_MAX_K);
    options->k = (uint32_t)k;
    TRY(check_network("", options->width, NN_ALIGN, options->depth));
    TRY(check_network("predictor's ", options->predictor_width, 2 * NN_ALIGN,
                      options->predictor_depth));
    return spectral_check(options->spectrum_end, MAX(k, 1));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static uint64_t steps_taken(const trainer *t) {
    return t->model->networks[DENOISER].total_steps + t->model->networks[PREDICTOR].total_steps;
}

/* Reads the clock, and gives the share of the budget that is spent. */
static double budget_spent(trainer *t) {
    t->model->seconds = now() - t->started;
    return fmin(t->options.steps ? (double)steps_taken(t) / (double)t->options.steps
                                 : t->model->seconds / t->options.seconds,
                1);
}

static bool asked_to_stop(trainer *t, bool encoding) {
    const double done = budget_spent(t), seconds = t->model->seconds;
    const ggsd_progress progress = {
        .struct_size = sizeof progress,
        .step = encoding ? 0 : steps_taken(t),
        .done = done,
        .seconds = seconds,
        .seconds_left = done > 0 ? seconds * (1 - done) / done : -1,
        .denoiser_loss = encoding ? NAN : t->model->networks[DENOISER].loss,
        .predictor_loss = encoding ? NAN : t->model->networks[PREDICTOR].loss};
    return t->options.progress && t->options.progress(&progress, t->options.user);
}

static ggsd_status encode(trainer *t, corpus *c) {
    for (size_t done = 0; done < c->count * c->variants;) {
        if (asked_to_stop(t, true))
            return FAIL(GGSD_CANCELLED, "training was stopped before its first step");
        TRY(corpus_encode_some(c, t->pool, &done));
    }
    return GGSD_OK;
}

static void notice_low_recall(const trainer *t) {
    if (t->model->predictor.paper || t->model->edge_recall >= LOW_RECALL || !t->options.notice)
        return;
    char message[MESSAGE_BYTES];
    (void)snprintf(
        message, sizeof message,
        "%.0f%% of the edges join nodes that are too far apart in the spectral embedding "
        "for graphs this large; samples will lack such edges",
        100.0 * (1.0 - t->model->edge_recall));
    t->options.notice(message, t->options.user);
}

static ggsd_status prepare_data(trainer *t, const ggsd_graph_set *graphs) {
    ggsd_model *model = t->model;
    t->fingerprint = fingerprint_graphs(graphs, t->options.validation);
    model->seed = t->options.seed;
    TRY(t->options.resume ? checkpoint_open(t) : choose_model(model, graphs, &t->options));
    t->started -= model->seconds;
    if (!t->options.steps && !t->options.seconds)
        t->options.seconds = DEFAULT_SECONDS;
    if (!t->options.resume)
        t->encoding_seconds =
            ENCODING_SHARE * (t->options.seconds + STEP_SECONDS * (double)t->options.steps);
    TRY(corpus_split(graphs, t->options.validation, model, t->encoding_seconds, &t->train,
                     &t->held_out));
    TRY(encode(t, &t->train));
    TRY(encode(t, &t->held_out));
    if (!t->options.resume)
        TRY(calibrate_model(model, &t->train));
    notice_low_recall(t);
    return GGSD_OK;
}

static ggsd_status prepare_learners(trainer *t) {
    ggsd_model *model = t->model;
    const bool paper = model->preset == GGSD_PRESET_PAPER;
    TRY(denoiser_loss_init(&t->denoiser, &model->denoiser));
    TRY(paper ? contest_loss_init(&t->contest, &model->predictor)
              : predictor_loss_init(&t->predictor, &model->predictor));
    const objective *objectives[NETWORKS] = {&t->denoiser.base,
                                             paper ? &t->contest.base : &t->predictor.base};
    for (network_id n = 0; n < NETWORKS; n++) {
        TRY(model_widen_weights(model, n, objectives[n]->program.layout.floats));
        TRY(learner_init(&t->learners[n], objectives[n], choose_recipe(model, n), &t->train,
                         t->device, random_key(model->seed, RANDOM_WEIGHTS, n),
                         &model->networks[n]));
    }
    return paper ? learner_add_adversary(&t->learners[PREDICTOR], &model->process,
                                         &t->learners[DENOISER].optimiser.average)
                 : GGSD_OK;
}

static ggsd_status prepare(trainer *t, const ggsd_graph_set *graphs) {
    const ggsd_train_options *options = &t->options;
    size_t threads = 0;
    TRY(pool_resolve_threads(options->threads, &threads));
    TRY(device_open(options->device, threads, options->notice, options->user, &t->device));
    TRY(pool_new((uint32_t)threads, &t->pool));
    TRY(prepare_data(t, graphs));
    TRY(prepare_learners(t));
    return options->resume ? checkpoint_restore(t) : GGSD_OK;
}

/* The networks share the work equally. */
static ggsd_status take_turn(trainer *t) {
    learner *l =
        &t->learners[t->learners[DENOISER].work <= t->learners[PREDICTOR].work ? DENOISER
                                                                               : PREDICTOR];
    const double start = now();
    TRY(learner_step(l, t->pool, &t->train, budget_spent(t)));
    if (l->result->total_steps % l->check_interval == 0)
        TRY(learner_validate(l, t->pool, &t->held_out));
    l->result->seconds += now() - start;
    return GGSD_OK;
}

static ggsd_status run(trainer *t) {
    const ggsd_train_options *options = &t->options;
    double saved = now();
    do {
        if (steps_taken(t) && budget_spent(t) >= 1)
            break;
        TRY(take_turn(t));
        const bool stopping = asked_to_stop(t, false);
        if (options->checkpoint && (stopping || now() - saved >= options->checkpoint_seconds)) {
            TRY(checkpoint_write(t));
            saved = now();
        }
        if (stopping)
            break;
    } while (true);

    for (learner *l = t->learners; l < t->learners + NETWORKS; l++)
        TRY(l->result->total_steps ? learner_validate(l, t->pool, &t->held_out)
                                   : learner_publish_unvalidated(l));
    budget_spent(t);
    return model_describe(t->model);
}

static void trainer_clear(trainer *t) {
    for (network_id n = 0; n < NETWORKS; n++)
        learner_clear(&t->learners[n]);
    nn_program_clear(&t->denoiser.base.program);
    nn_program_clear(&t->predictor.base.program);
    nn_program_clear(&t->contest.base.program);
    corpus_clear(&t->train);
    corpus_clear(&t->held_out);
    store_free(t->resumed);
    pool_free(t->pool);
    if (t->device)
        t->device->close(t->device);
}

ggsd_status ggsd_model_train(const ggsd_graph_set *graphs, const ggsd_train_options *options,
                             ggsd_model **model) {
    REQUIRE(model);
    *model = NULL;
    REQUIRE(graphs);
    trainer t = {.options = defaults, .started = now()};
    TRY(options_read(&t.options, options));
    TRY(check_options(graphs, &t.options));
    TRY(check_preset(graphs, &t.options));
    TRY(check_shape(graphs, &t.options));
    t.model = NEW(ggsd_model, 1);
    ggsd_status status = t.model ? prepare(&t, graphs) : FAIL_MEMORY();
    if (status == GGSD_OK)
        status = run(&t);
    trainer_clear(&t);
    if (status == GGSD_OK)
        *model = t.model;
    else
        ggsd_model_free(t.model);
    return status;
}
