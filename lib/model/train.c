/* The course of a training run: its budget, turns, progress and checkpoints. */
#include "core/memory.h"
#include "model/trainer.h"

#include <string.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static uint64_t steps_taken(const trainer *t) {
    return t->model->networks[DENOISER].total_steps + t->model->networks[PREDICTOR].total_steps;
}

/* The share of the networks' budget that is spent after so long. */
static double budget_spent(const trainer *t, double seconds) {
    return fmin(t->options.steps ? (double)steps_taken(t) / (double)t->options.steps
                                 : seconds / ((1 - TUNING_SHARE) * t->options.seconds),
                1);
}

static bool report(const trainer *t, double seconds, bool encoding) {
    const double done = budget_spent(t, seconds);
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

bool asked_to_stop(const trainer *t, bool encoding) {
    return report(t, now() - t->started, encoding);
}

/* All ranks go by the first one's clock, and stop if any is asked to. */
static ggsd_status keep_time(trainer *t, double seconds, bool *stopping) {
    team_counts counts = {{0, *stopping}};
    if (!t->crew.rank)
        memcpy(&counts.of[0], &seconds, sizeof seconds);
    TRY(team_sum(&t->crew, &counts, NULL, 0));
    memcpy(&t->model->seconds, &counts.of[0], sizeof seconds);
    *stopping = counts.of[1];
    return GGSD_OK;
}

static void notice_roll_back(const trainer *t, network_id network, uint32_t earlier) {
    const learner *l = &t->learners[network];
    if (l->history.roll_backs != earlier)
        tell(t->options.notice, t->options.user,
             "the %s's loss was not finite at step %llu, so it goes back to its last good weights "
             "at half the rate",
             network_names[network], (unsigned long long)steps_taken(t));
}

/* The networks share the work equally. */
static ggsd_status take_turn(trainer *t) {
    const network_id network =
        t->learners[DENOISER].history.work <= t->learners[PREDICTOR].history.work ? DENOISER
                                                                                  : PREDICTOR;
    learner *l = &t->learners[network];
    const uint32_t roll_backs = l->history.roll_backs;
    const double start = now();
    TRY(learner_step(l, budget_spent(t, t->model->seconds)));
    if (l->result->total_steps % l->check_interval == 0)
        TRY(learner_validate(l));
    l->result->seconds += now() - start;
    notice_roll_back(t, network, roll_backs);
    return GGSD_OK;
}

/* Weights that are not finite leave the earlier checkpoint in place. A roll-back follows them. */
static ggsd_status save(trainer *t) {
    const ggsd_status status =
        t->options.checkpoint && !t->crew.rank ? checkpoint_write(t) : GGSD_OK;
    return status == GGSD_ERROR_NUMERIC ? GGSD_OK : status;
}

static ggsd_status conclude(trainer *t) {
    for (network_id n = 0; n < NETWORKS; n++) {
        learner *l = &t->learners[n];
        const uint32_t roll_backs = l->history.roll_backs;
        if (l->result->total_steps)
            TRY(learner_validate(l));
        TRY(learner_publish_unvalidated(l));
        notice_roll_back(t, n, roll_backs);
    }
    return keep_time(t, now() - t->started, &(bool){false});
}

static ggsd_status run(trainer *t) {
    double saved = now();
    bool stopping = false;
    TRY(keep_time(t, now() - t->started, &stopping));
    while (!stopping && (!steps_taken(t) || budget_spent(t, t->model->seconds) < 1)) {
        TRY(take_turn(t));
        const double seconds = now() - t->started;
        stopping = report(t, seconds, false);
        TRY(keep_time(t, seconds, &stopping));
        if (stopping || now() - saved >= t->options.checkpoint_seconds) {
            TRY(save(t));
            saved = now();
        }
    }
    t->stopped = stopping;
    if (!stopping)
        (void)report(t, t->model->seconds, false); /* a resumed run may have had no step left */
    if (tuning_follows(t))
        TRY(save(t)); /* for a stop in tuning */
    return conclude(t);
}

static ggsd_status train(trainer *t, const ggsd_graph_set *graphs,
                         const ggsd_train_options *options) {
    TRY(read_train_options(t, graphs, options));
    if (!(t->model = NEW(ggsd_model, 1)))
        return FAIL_MEMORY();
    TRY(trainer_prepare(t, graphs));
    return run(t);
}

ggsd_status ggsd_model_train(const ggsd_graph_set *graphs, const ggsd_train_options *options,
                             ggsd_model **model) {
    REQUIRE(model);
    *model = NULL;
    REQUIRE(graphs);
    trainer t = {.started = now()};
    ggsd_status status = train(&t, graphs, options);
    ggsd_graph_set real = {0};
    if (status == GGSD_OK)
        tuning_choose_graphs(&t, &real);
    trainer_clear(&t);
    if (real.count)
        tuning_run(&t, &real);
    free((void *)real.graphs);
    status = team_leave(&t.crew, status == GGSD_OK ? tuning_share(&t) : status);
    if (status == GGSD_OK)
        trial_run(&t, graphs);
    if (status == GGSD_OK)
        status = model_describe(t.model);
    if (status == GGSD_OK)
        *model = t.model;
    else
        ggsd_model_free(t.model);
    return status;
}
