#include "model/learner.h"

#include "core/memory.h"
#include "core/random.h"

enum { WARM_UP_STEPS = 30, ROUND_STEPS = 32, STALLED_PRICE = 6 };
enum { CHECK_ONE_IN = 12, SHORTEST_INTERVAL = 100, PATIENT_CHECKS = 4, MOST_ROLL_BACKS = 10 };

/* The rate falls to zero over this last share of the run. */
#define COOL_DOWN 0.625

/* An adversarial loss starts at this share of the run. */
#define CONTEST_START 0.75

/* Weights whose loss is this many times the best are not worth going back to. */
#define SPOILT_LOSS 2

static size_t weight_count(const learner *l) { return l->objective->program.layout.floats; }

static void choose_batches(learner *l) {
    const corpus_sizes *sizes = &l->in.train->sizes;
    const size_t usual = l->recipe.batch_nodes, given = l->in.batch, ranks = l->in.crew->ranks;
    /* A device that wants large batches gets up to eight times the usual one. */
    const size_t nodes = MIN(MAX(usual, l->in.device->batch_rows), 8 * usual);
    l->in.batch = given ? given : ranks * batch_size(sizes, nodes, l->in.device->lanes);
    /* Graphs that overfill a step bring the checks closer. */
    const double overfill = fmax(2 * sizes->typical / (double)nodes, 1);
    l->check_interval =
        MAX((uint64_t)((double)l->recipe.check_interval / overfill), SHORTEST_INTERVAL);
    l->check_examples =
        (given ? given : batch_size(sizes, nodes, 1)) * l->check_interval / CHECK_ONE_IN;
}

/* A device that lacks the memory says so now, not when a large graph first comes up. */
static ggsd_status rehearse(void *context, size_t worker, size_t thread) {
    (void)thread;
    const learner *l = context;
    nn_runner *runner = &l->workers[worker].runner;
    const example largest = corpus_largest_example(l->in.train);
    nn_runner_restart(runner);
    TRY(l->objective->add(l->objective, runner, &largest));
    return nn_runner_start(runner);
}

ggsd_status learner_init(learner *l, const objective *goal, learner_recipe recipe,
                         learner_setting setting, uint64_t key, trained_network *result) {
    *l = (learner){.objective = goal,
                   .recipe = recipe,
                   .in = setting,
                   .result = result,
                   .key = key,
                   .history.rate_share = 1};
    choose_batches(l);
    const size_t lanes = setting.device->lanes, workers = MIN(lanes, pool_threads(setting.pool));
    const size_t steps = setting.train->sizes.equal ? 1 : ROUND_STEPS;
    const bool squared = goal->program.extras.cells;
    TRY(round_init(&l->lessons, steps, lanes, steps * l->in.batch / setting.crew->ranks, squared));
    TRY(round_init(&l->checks, 1, lanes, l->check_examples, squared));
    l->lanes = NEW(learner_lane, lanes);
    l->workers = NEW(learner_worker, workers);
    l->good_weights = NEW(float, weight_count(l));
    if (!l->lanes || !l->workers || !l->good_weights)
        return FAIL_MEMORY();
    l->worker_count = workers;
    for (size_t w = 0; w < workers; w++)
        TRY(nn_runner_init(&l->workers[w].runner, &goal->program, setting.device, w));
    copy_floats(l->good_weights, result->weights, weight_count(l));
    TRY(nn_optimiser_init(&l->optimiser, setting.device, &goal->program.layout, result->weights));
    if (setting.crew->all_reduce)
        TRY(nn_optimiser_open_to_host(&l->optimiser));
    return pool_run(setting.pool, workers, rehearse, l);
}

ggsd_status learner_add_adversary(learner *l, const reverse_process *process,
                                  nn_weights *denoiser) {
    l->denoiser = denoiser;
    for (size_t w = 0; w < l->worker_count; w++)
        TRY(forger_init(&l->workers[w].forger, process, denoiser->device, w));
    return GGSD_OK;
}

void learner_clear(learner *l) {
    for (size_t w = 0; w < l->worker_count; w++) {
        nn_runner_clear(&l->workers[w].runner);
        forger_clear(&l->workers[w].forger);
    }
    nn_optimiser_clear(&l->optimiser);
    round_clear(&l->lessons);
    round_clear(&l->checks);
    free(l->good_weights);
    free(l->workers);
    free(l->lanes);
    *l = (learner){0};
}

typedef enum { VALIDATING, LEARNING, CONTESTING } pass_kind;

typedef struct {
    learner *learner;
    pass_kind kind;
    size_t lane;
} pass;

static ggsd_status add_example(void *context, nn_runner *runner, size_t item) {
    const pass *job = context;
    const objective *goal = job->learner->objective;
    return goal->add(goal, runner, &job->learner->lanes[job->lane].examples[item]);
}

static ggsd_status run_batch(void *context, nn_runner *runner, size_t first) {
    const pass *job = context;
    learner_lane *lane = &job->learner->lanes[job->lane];
    const nn_optimiser *optimiser = &job->learner->optimiser;
    if (job->kind != VALIDATING) {
        lane->work += nn_runner_work(runner);
        TRY(nn_runner_run(runner, NN_FORWARD, &optimiser->weights, NULL));
        return nn_runner_run(runner, NN_BACKWARD, &optimiser->weights,
                             nn_optimiser_gradient(optimiser, job->lane));
    }
    TRY(nn_runner_run(runner, NN_FORWARD, &optimiser->average, NULL));
    const objective *goal = job->learner->objective;
    for (size_t i = 0; i < COUNT_OF(goal->losses) && goal->losses[i]; i++) {
        const float *losses = NULL;
        TRY(nn_runner_read(runner, goal->losses[i], &losses));
        for (int g = 0; g < runner->builder.rows[NN_GRAPHS]; g++)
            lane->losses[lane->examples[first + g].key % CHECK_PARTS] += losses[g];
    }
    return GGSD_OK;
}

static ggsd_status run_lane(void *context, size_t index, size_t thread) {
    pass job = *(const pass *)context;
    job.lane = index;
    learner *l = job.learner;
    const learner_lane *lane = &l->lanes[index];
    learner_worker *worker = &l->workers[l->worker_count < l->in.device->lanes ? thread : index];
    if (job.kind == CONTESTING)
        TRY(forge_spectra(&worker->forger, l->denoiser, lane->examples, lane->count));
    TRY(nn_runner_sweep(&worker->runner, lane->count, add_example, run_batch, &job));
    return job.kind != VALIDATING && l->in.crew->all_reduce
               ? nn_optimiser_take_gradient(&l->optimiser, index, worker->runner.lane)
               : GGSD_OK;
}

/* `total` gets the sums of the lanes. */
static ggsd_status run_step(learner *l, const batch_round *round, size_t step, pass_kind kind,
                            learner_lane *total) {
    for (size_t lane = 0; lane < round->lanes; lane++) {
        const lane_load load = round->loads[step * round->lanes + lane];
        l->lanes[lane] =
            (learner_lane){.examples = round->examples + load.first, .count = load.count};
    }
    TRY(pool_run(l->in.pool, round->lanes, run_lane, &(pass){l, kind, 0}));
    for (const learner_lane *lane = l->lanes; lane < l->lanes + round->lanes; lane++) {
        total->count += lane->count;
        for (int part = 0; part < CHECK_PARTS; part++)
            total->losses[part] += lane->losses[part];
        total->work += lane->work;
    }
    return GGSD_OK;
}

static void draw_lessons(learner *l, uint64_t round, bool contesting) {
    const uint64_t key = random_key(l->key, RANDOM_TRAINING, round);
    example *drawn = l->lessons.drawn;
    for (size_t e = l->in.crew->rank; e < l->lessons.steps * l->in.batch;
         e += l->in.crew->ranks, drawn++) {
        *drawn = corpus_example(l->in.train, key, e, false);
        drawn->weight /= (float)l->in.batch;
        drawn->contested = contesting;
        if (contesting && (e / l->in.train->strata + round) % 2)
            drawn->graph = NULL;
    }
    round_pack(&l->lessons, (size_t)(drawn - l->lessons.drawn), key);
}

static ggsd_status run_lessons(learner *l, bool contesting, learner_lane *total) {
    const uint64_t step = l->result->total_steps, round = step / l->lessons.steps;
    if (l->rounds_drawn != round + 1 || contesting)
        draw_lessons(l, round, contesting);
    l->rounds_drawn = round + 1;
    TRY(run_step(l, &l->lessons, step % l->lessons.steps, contesting ? CONTESTING : LEARNING,
                 total));
    if (!l->in.crew->all_reduce)
        return GGSD_OK;
    float *gradient = NULL;
    team_counts counts = {{total->count, total->work}};
    TRY(nn_optimiser_sum_taken(&l->optimiser, l->in.pool, &gradient));
    TRY(team_sum(l->in.crew, &counts, gradient, weight_count(l)));
    total->count = counts.of[0];
    total->work = counts.of[1];
    return nn_optimiser_return_gradient(&l->optimiser);
}

/* Every check sees the same examples. A run too short to have had one gets a part of them, in
 * proportion to its steps. */
static ggsd_status run_checks(learner *l, check_loss *loss) {
    const corpus *held_out = l->in.held_out;
    const uint64_t key = random_key(l->key, RANDOM_VALIDATION, 0);
    const uint64_t steps = MIN(l->result->total_steps, l->check_interval);
    const size_t count = MAX(l->check_examples * steps / l->check_interval, 1);
    size_t own = 0;
    for (size_t e = 0; e < count; e++)
        if ((held_out->parts > 1 ? e % held_out->count : e) % l->in.crew->ranks ==
            l->in.crew->rank) {
            l->checks.drawn[own] = corpus_example(held_out, key, e, true);
            l->checks.drawn[own++].weight = 1.0F / (float)count;
        }
    round_pack(&l->checks, own, key);
    learner_lane total = {0};
    TRY(run_step(l, &l->checks, 0, VALIDATING, &total));
    for (int part = 0; part < CHECK_PARTS; part++)
        loss->parts[part] = (float)total.losses[part];
    return team_sum(l->in.crew, NULL, loss->parts, CHECK_PARTS);
}

/* The steps go on being counted, so the examples that follow are new ones. */
static ggsd_status roll_back(learner *l) {
    if (l->history.fruitless_roll_backs++ >= MOST_ROLL_BACKS)
        return FAIL(GGSD_ERROR_NUMERIC,
                    "training diverged, and halving the rate %d times didn't help",
                    MOST_ROLL_BACKS);
    l->history.roll_backs++;
    l->history.rate_share /= 2;
    l->history.restarted = l->result->total_steps;
    return nn_optimiser_restart(&l->optimiser, l->good_weights);
}

/* A network that has begun to get worse pays more for its steps, which leaves the other one the
 * time. */
static uint64_t price_of_work(const learner *l) {
    const uint64_t stalled_for = l->result->total_steps - l->result->steps;
    return stalled_for > MAX(PATIENT_CHECKS * l->check_interval, l->result->total_steps / 5)
               ? STALLED_PRICE
               : 1;
}

ggsd_status learner_step(learner *l, double done) {
    const bool contesting = l->denoiser && done >= CONTEST_START;
    if (contesting)
        TRY(nn_weights_pack(l->denoiser));
    learner_lane total = {0};
    TRY(run_lessons(l, contesting, &total));
    l->history.work += total.work * (price_of_work(l) + l->recipe.surcharge);
    /* A multiplication and an addition, in one product forward and two backward. */
    l->result->operations += 6 * (double)total.work;
    l->result->total_examples += total.count;
    const uint64_t step = ++l->result->total_steps - l->history.restarted;
    const double pace = fmin(fmin((double)step / WARM_UP_STEPS, 1), (1 - done) / COOL_DOWN);
    /* The average spans the last ninth of the steps, or the last 500. */
    const double averaging = fmax(9 / ((double)step + 8), 0.002);
    float norm = 0;
    TRY(nn_optimiser_step(&l->optimiser, l->in.pool, step,
                          l->recipe.rate * l->history.rate_share * (float)pace, l->recipe.decay,
                          (float)averaging, &norm));
    return isfinite(norm) ? GGSD_OK : roll_back(l);
}

static ggsd_status publish(learner *l) {
    l->result->steps = l->result->total_steps;
    return nn_optimiser_read(&l->optimiser, NN_AVERAGE, l->result->weights);
}

static double sum_of(check_loss loss) {
    double sum = 0;
    for (int part = 0; part < CHECK_PARTS; part++)
        sum += loss.parts[part];
    return sum;
}

bool loss_is_clearly_worse(check_loss loss, check_loss than) {
    const double mean = (sum_of(loss) - sum_of(than)) / CHECK_PARTS;
    double squares = 0;
    for (int part = 0; part < CHECK_PARTS; part++)
        squares += pow(loss.parts[part] - than.parts[part] - mean, 2);
    return mean > 2 * sqrt(squares / (CHECK_PARTS * (CHECK_PARTS - 1)));
}

ggsd_status learner_validate(learner *l) {
    check_loss found;
    TRY(nn_weights_pack(&l->optimiser.average));
    TRY(run_checks(l, &found));
    const double loss = sum_of(found);
    if (!isfinite(loss))
        return roll_back(l);
    if (loss > SPOILT_LOSS * l->result->loss && !l->denoiser)
        return GGSD_OK;
    if (l->history.restarted < l->result->total_steps)
        l->history.fruitless_roll_backs = 0;
    TRY(nn_optimiser_read(&l->optimiser, NN_AVERAGE, l->good_weights));
    if (isnan(l->result->loss) || loss < sum_of(l->history.lowest))
        l->history.lowest = found;
    if (loss_is_clearly_worse(found, l->history.lowest) && !l->denoiser)
        return GGSD_OK;
    l->result->loss = loss;
    return publish(l);
}

ggsd_status learner_publish_unvalidated(learner *l) {
    return isnan(l->result->loss) ? publish(l) : GGSD_OK;
}
