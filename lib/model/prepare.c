/* From graphs to learners that are ready for their first step, within the memory at hand. */
#include "core/memory.h"
#include "model/device.h"
#include "model/footprint.h"
#include "model/subgraphs.h"
#include "model/trainer.h"

#include <string.h>

#define DEFAULT_SECONDS 600.0
/* Encoding may take this share of the budget, on one core and with steps of about this length. */
#define ENCODING_SHARE 0.04
#define STEP_SECONDS 0.02
/* Below this share of edges among the candidate pairs, samples have noticeably too few. */
#define LOW_RECALL 0.99F

/* As a share of the usual rate. Less suits graphs like the first ones, and more another family. */
#define FINE_TUNING_RATE 0.5F

enum { HELD_OUT_SHARE = 10 };

/* Calibration gives the predictor between about these counts of neighbours. */
enum { FEWEST_NEIGHBOURS = 16, MOST_NEIGHBOURS = 512 };

/* The host's copies of a network's parameters: published and last good ones, and two copies of a
 * checkpoint while it is written. */
enum { HOST_COPIES = 2 + 2 * (NN_STATE_PARTS + 2) };

static const objective *objective_of(const trainer *t, network_id network) {
    if (network == DENOISER)
        return &t->denoiser.base;
    return t->model->predictor.paper ? &t->contest.base : &t->predictor.base;
}

static void clear_objectives(trainer *t) {
    nn_program_clear(&t->denoiser.base.program);
    nn_program_clear(&t->predictor.base.program);
    nn_program_clear(&t->contest.base.program);
}

static ggsd_status build_objectives(trainer *t) {
    clear_objectives(t);
    TRY(denoiser_loss_init(&t->denoiser, &t->model->denoiser));
    return t->model->predictor.paper ? contest_loss_init(&t->contest, &t->model->predictor)
                                     : predictor_loss_init(&t->predictor, &t->model->predictor);
}

static size_t largest_graph(const trainer *t) {
    return MAX(t->train.sizes.largest, t->held_out.sizes.largest);
}

static double pairs_with(const trainer *t, uint32_t neighbours) {
    return expected_pairs(t->model->predictor,
                          t->options.resume ? t->model->predictor.neighbours : neighbours,
                          largest_graph(t));
}

static footprint training_footprint(const trainer *t, double pairs) {
    footprint need = {.encodes = true};
    const double lanes = (double)t->device->lanes;
    for (network_id n = 0; n < NETWORKS; n++) {
        const nn_program *program = &objective_of(t, n)->program;
        const double copies = HOST_COPIES + (device_is_host(t->device) ? 2 + lanes : 0) +
                              (t->crew.all_reduce ? 1 + lanes : 0);
        need.shared += copies * (double)(program->layout.floats * sizeof(float)) +
                       2 * weights_footprint(t->device, &program->layout);
        need.each_thread +=
            runner_footprint(program, t->device, largest_graph(t), n == PREDICTOR ? pairs : 0);
    }
    need.shared += (double)MAX(t->train.variants, 1) * corpus_variant_bytes(&t->train) +
                   (double)MAX(t->held_out.variants, 1) * corpus_variant_bytes(&t->held_out);
    return need;
}

static ggsd_status fit_threads(trainer *t, double pairs, size_t *threads) {
    return footprint_fit(training_footprint(t, pairs), t->room, "training on", largest_graph(t),
                         threads);
}

/* Around hubs, a graph has more pairs than expected. */
static ggsd_status measure_pairs(trainer *t, double *pairs) {
    *pairs = pairs_with(t, t->model->predictor.neighbours);
    if (t->model->predictor.paper)
        return GGSD_OK;
    const objective *goal = objective_of(t, PREDICTOR);
    const example largest = corpus_largest_example(&t->train);
    nn_runner runner;
    ggsd_status status = nn_runner_init(&runner, &goal->program, t->device, 0);
    if (status == GGSD_OK)
        status = goal->add(goal, &runner, &largest);
    *pairs = fmax(*pairs, runner.builder.rows[NN_PAIRS]);
    nn_runner_clear(&runner);
    return status;
}

static ggsd_status choose_variants(trainer *t) {
    const double spare =
        footprint_spare(training_footprint(t, pairs_with(t, FEWEST_NEIGHBOURS)), t->room, 1) / 4;
    const double seconds =
        ENCODING_SHARE * (t->options.seconds + STEP_SECONDS * (double)t->options.steps);
    team_counts chosen = {
        {corpus_affordable_variants(&t->train, TRAINING_VARIANTS, seconds, spare),
         corpus_affordable_variants(&t->held_out, HELD_OUT_VARIANTS, seconds / HELD_OUT_SHARE,
                                    spare / HELD_OUT_SHARE)}};
    TRY(team_follow(&t->crew, &chosen));
    t->train.variants = chosen.of[0];
    t->held_out.variants = chosen.of[1];
    return GGSD_OK;
}

static ggsd_status encode(trainer *t, corpus *c) {
    TRY(corpus_allocate(c));
    for (size_t done = 0; done < c->count * c->variants;) {
        if (asked_to_stop(t, true))
            return FAIL(GGSD_CANCELLED, "training was stopped before its first step");
        TRY(corpus_encode_some(c, t->pool, &done));
    }
    return GGSD_OK;
}

static ggsd_status calibrate(trainer *t) {
    if (t->train.strata == 1)
        return calibrate_model(t, &t->train);
    corpus common = {0};
    ggsd_status status = corpus_gather(&t->train, &t->crew, &common);
    if (status == GGSD_OK)
        status = calibrate_model(t, &common);
    corpus_clear(&common);
    return status;
}

/* Ranks that differ in any of these would wait for each other, or drift apart. */
static ggsd_status check_ranks_agree(trainer *t) {
    const ggsd_model *model = t->model;
    uint64_t seconds = 0;
    memcpy(&seconds, &t->options.seconds, sizeof seconds);
    const uint64_t settings[] = {seconds,
                                 t->options.steps,
                                 t->options.resume != 0,
                                 t->options.fine_tune != NULL,
                                 t->options.batch,
                                 t->device->lanes,
                                 t->device->batch_rows,
                                 model->seed,
                                 model->preset,
                                 model->spectrum_end,
                                 model->denoiser.k,
                                 model->denoiser.width,
                                 model->denoiser.layers,
                                 model->predictor.width,
                                 model->predictor.layers,
                                 model->networks[DENOISER].total_steps,
                                 model->networks[PREDICTOR].total_steps};
    team_counts own = {{t->fingerprint}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        own.of[1] = random_key(own.of[1], i, settings[i]);
    team_counts first = own;
    TRY(team_follow(&t->crew, &first));
    team_counts faults = {{own.of[0] != first.of[0], own.of[1] != first.of[1], t->crew.rank}};
    TRY(team_sum(&t->crew, &faults, NULL, 0));
    if (faults.of[2] != t->crew.ranks * (t->crew.ranks - 1) / 2)
        return FAIL(GGSD_ERROR_ARGUMENT, "the ranks are not numbered from 0 to %zu",
                    t->crew.ranks - 1);
    return faults.of[0] || faults.of[1]
               ? FAIL(GGSD_ERROR_ARGUMENT, "the ranks were not all given the same %s",
                      faults.of[0] ? "graphs" : "options, threads, kind of device and checkpoint")
               : GGSD_OK;
}

/* The sizes of samples stay those of the networks, as far as the subgraphs reach. */
static void learn_subgraph_sizes(ggsd_model *model, const ggsd_graph_set *networks) {
    size_range *sizes = &model->denoiser.sizes;
    for (size_t g = 0; g < networks->count; g++)
        model->network_nodes = MAX(model->network_nodes, (uint32_t)networks->graphs[g]->nodes);
    sizes->smallest = MIN(sizes->smallest, SMALLEST_SUBGRAPH);
    for (; sizes->largest > LARGEST_SUBGRAPH; sizes->largest--)
        model->size_counts[LARGEST_SUBGRAPH] += model->size_counts[sizes->largest];
    model_link_configs(model);
}

static ggsd_status split_data(trainer *t, const ggsd_graph_set *graphs) {
    const ggsd_graph_set *validation = t->options.validation;
    ggsd_model *model = t->model;
    if (subgraphs_wanted(graphs)) {
        TRY(subgraphs_draw(graphs, model->seed, &t->subgraphs[0]));
        if (validation && subgraphs_wanted(validation)) {
            TRY(subgraphs_draw(validation, ~model->seed, &t->subgraphs[1]));
            validation = t->subgraphs[1];
        }
        learn_subgraph_sizes(model, graphs);
        model->subgraphs = (uint32_t)t->subgraphs[0]->count;
        tell(t->options.notice, t->options.user,
             "the data is %s, so training is on %zu subgraphs drawn from %s, of %u to %u nodes",
             graphs->count == 1 ? "one large network" : "a few large networks",
             t->subgraphs[0]->count, graphs->count == 1 ? "it" : "them",
             model->denoiser.sizes.smallest, model->denoiser.sizes.largest);
        graphs = t->subgraphs[0];
    }
    TRY(corpus_split(graphs, validation, model, &t->train, &t->held_out));
    t->mean_nodes = t->train.sizes.mean;
    corpus_share(&t->train, &t->crew);
    corpus_share(&t->held_out, &t->crew);
    return corpus_stratify(&t->train, t->options.batch);
}

static ggsd_status start_model(trainer *t, const ggsd_graph_set *graphs) {
    t->fingerprint = fingerprint_graphs(graphs, t->options.validation);
    t->model->seed = t->options.seed;
    TRY(t->options.resume ? checkpoint_open(t) : choose_model(t, graphs));
    if (t->options.fine_tune)
        TRY(inherit_settings(t->model, t->options.fine_tune, graphs));
    t->started -= t->model->seconds;
    if (!t->options.steps && !t->options.seconds)
        t->options.seconds = DEFAULT_SECONDS;
    if (t->options.batch % t->crew.ranks)
        return FAIL(GGSD_ERROR_ARGUMENT, "a batch of %u graphs can't be shared among %zu ranks",
                    t->options.batch, t->crew.ranks);
    return check_ranks_agree(t);
}

static ggsd_status start_learners(trainer *t) {
    ggsd_model *model = t->model;
    for (network_id n = 0; n < NETWORKS; n++) {
        const objective *goal = objective_of(t, n);
        const uint64_t key = random_key(model->seed, RANDOM_WEIGHTS, n);
        TRY(model_widen_weights(model, n, goal->program.layout.floats));
        if (!t->options.resume) {
            model->networks[n].loss = NAN;
            nn_layout_randomise(&goal->program.layout, key, model->networks[n].weights);
        }
        if (t->options.fine_tune)
            inherit_weights(&goal->program, model->networks[n].weights, t->options.fine_tune, n);
        const learner_setting setting = {t->device, t->pool,      &t->crew,
                                         &t->train, &t->held_out, t->options.batch};
        TRY(learner_init(&t->learners[n], goal, choose_recipe(model, n), setting, key,
                         &model->networks[n]));
        if (t->options.fine_tune)
            t->learners[n].history.rate_share = FINE_TUNING_RATE;
    }
    if (model->predictor.paper)
        TRY(learner_add_adversary(&t->learners[PREDICTOR], &model->process,
                                  &t->learners[DENOISER].optimiser.average));
    return t->options.resume ? checkpoint_restore(t) : GGSD_OK;
}

static ggsd_status open_machine(trainer *t, size_t *threads) {
    size_t local_ranks = 1;
    TRY(pool_resolve_threads(t->options.threads, threads));
    TRY(device_open(t->options.device, *threads, t->options.notice, t->options.user, &t->device));
    TRY(team_count_local(&t->crew, &local_ranks));
    t->room = headroom_now();
    t->room.memory /= (double)local_ranks;
    return GGSD_OK;
}

/* Refuses a job that can't fit however calibration turns out. Threads keep addresses after they
 * end, so it starts only those that fit at worst. */
static ggsd_status fit_encoding(trainer *t, size_t threads) {
    TRY(build_objectives(t));
    TRY(fit_threads(t, pairs_with(t, FEWEST_NEIGHBOURS), &(size_t){1}));
    if (!t->options.resume)
        TRY(choose_variants(t));
    const footprint worst = training_footprint(t, pairs_with(t, MOST_NEIGHBOURS));
    while (threads > 1 && footprint_spare(worst, t->room, threads) < 0)
        threads--;
    return pool_new((uint32_t)threads, &t->pool);
}

/* Fewer threads take turns at the same lanes, which changes no result. */
static ggsd_status fit_training(trainer *t, size_t wanted) {
    size_t threads = wanted;
    double pairs = 0;
    TRY(build_objectives(t));
    TRY(measure_pairs(t, &pairs));
    TRY(fit_threads(t, pairs, &threads));
    notice_fewer_threads(threads, wanted, t->options.notice, t->options.user);
    t->options.threads = (uint32_t)threads; /* for what follows training too */
    if (threads == pool_threads(t->pool))
        return GGSD_OK;
    pool_free(t->pool);
    return pool_new((uint32_t)threads, &t->pool);
}

ggsd_status trainer_prepare(trainer *t, const ggsd_graph_set *graphs) {
    size_t wanted = 0;
    TRY(open_machine(t, &wanted));
    TRY(start_model(t, graphs));
    TRY(split_data(t, graphs));
    TRY(fit_encoding(t, wanted));
    TRY(encode(t, &t->train));
    TRY(encode(t, &t->held_out));
    if (!t->options.resume)
        TRY(calibrate(t));
    TRY(fit_training(t, wanted));
    if (!t->model->predictor.paper && t->model->edge_recall < LOW_RECALL)
        tell(t->options.notice, t->options.user,
             "%.0f%% of the edges join nodes that are too far apart in the spectral embedding "
             "for graphs this large; samples get such edges by degree alone",
             100.0 * (1.0 - t->model->edge_recall));
    return start_learners(t);
}

void trainer_clear(trainer *t) {
    for (network_id n = 0; n < NETWORKS; n++)
        learner_clear(&t->learners[n]);
    clear_objectives(t);
    corpus_clear(&t->train);
    corpus_clear(&t->held_out);
    for (size_t i = 0; i < COUNT_OF(t->subgraphs); i++)
        ggsd_graph_set_free(t->subgraphs[i]);
    store_free(t->resumed);
    pool_free(t->pool);
    if (t->device)
        t->device->close(t->device);
}
