#include "model/learner.h"

#include "core/memory.h"
#include "core/random.h"

enum { WARM_UP_STEPS = 30, ROUND_STEPS = 32, STALLED_PRICE = 6 };
enum { CHECK_ONE_IN = 12, SHORTEST_INTERVAL = 100, PATIENT_CHECKS = 4 };

/* The rate falls to zero over this last share of the run. */
#define COOL_DOWN 0.625

/* An adversarial loss starts at this share of the run. */
#define CONTEST_START 0.75

static void choose_batches(learner *l, const corpus_sizes *sizes, const nn_device *device) {
    const size_t usual = l->recipe.batch_nodes;
    /* A device that wants large batches gets up to eight times the usual one. */
    const size_t nodes = MIN(MAX(usual, device->batch_rows), 8 * usual);
    l->batch = batch_size(sizes, nodes, device->lanes);
    /* Graphs that overfill a step bring the checks closer. */
    const double overfill = fmax(2 * sizes->typical / (double)nodes, 1);
    l->check_interval =
        MAX((uint64_t)((double)l->recipe.check_interval / overfill), SHORTEST_INTERVAL);
    l->check_examples = batch_size(sizes, nodes, 1) * l->check_interval / CHECK_ONE_IN;
}

ggsd_status learner_init(learner *l, const objective *goal, learner_recipe recipe,
                         const corpus *train, nn_device *device, uint64_t key,
                         trained_network *result) {
    *l = (learner){.objective = goal, .recipe = recipe, .result = result, .key = key};
    choose_batches(l, &train->sizes, device);
    const size_t lanes = device->lanes, steps = train->sizes.equal ? 1 : ROUND_STEPS;
    const bool squared = goal->program.extras.cells;
    TRY(round_init(&l->lessons, steps, lanes, steps * l->batch, squared));
    TRY(round_init(&l->checks, 1, lanes, l->check_examples, squared));
    if (!(l->lanes = NEW(learner_lane, lanes)))
        return FAIL_MEMORY();
    l->lane_count = lanes;
    for (size_t lane = 0; lane < lanes; lane++)
        TRY(nn_runner_init(&l->lanes[lane].runner, &goal->program, device, lane));
    if (!result->total_steps) {
        result->loss = NAN;
        nn_layout_randomise(&goal->program.layout, key, result->weights);
    }
    return nn_optimiser_init(&l->optimiser, device, &goal->program.layout, result->weights);
}

ggsd_status learner_add_adversary(learner *l, const reverse_process *process,
                                  nn_weights *denoiser) {
    l->denoiser = denoiser;
    for (size_t lane = 0; lane < l->lane_count; lane++)
        TRY(forger_init(&l->lanes[lane].forger, process, denoiser->device, lane));
    return GGSD_OK;
}

void learner_clear(learner *l) {
    for (size_t lane = 0; lane < l->lane_count; lane++) {
        nn_runner_clear(&l->lanes[lane].runner);
        forger_clear(&l->lanes[lane].forger);
    }
    nn_optimiser_clear(&l->optimiser);
    free(l->lanes);
    round_clear(&l->lessons);
    round_clear(&l->checks);
    *l = (learner){0};
}

typedef enum { VALIDATING, LEARNING, CONTESTING } pass_kind;

typedef struct {
    learner *learner;
    pass_kind kind;
    learner_lane *lane;
} pass;

static ggsd_status add_example(void *context, nn_runner *runner, size_t item) {
    const pass *job = context;
    const objective *goal = job->learner->objective;
    return goal->add(goal, runner, &job->lane->examples[item]);
}

static ggsd_status run_batch(void *context, nn_runner *runner, size_t first) {
    (void)first;
    const pass *job = context;
    const nn_optimiser *optimiser = &job->learner->optimiser;
    if (job->kind != VALIDATING) {
        job->lane->work += nn_runner_work(runner);
        TRY(nn_runner_run(runner, NN_FORWARD, &optimiser->weights, NULL));
        return nn_runner_run(runner, NN_BACKWARD, &optimiser->weights,
                             nn_optimiser_gradient(optimiser, runner->lane));
    }
    TRY(nn_runner_run(runner, NN_FORWARD, &optimiser->average, NULL));
    const objective *goal = job->learner->objective;
    for (size_t i = 0; i < COUNT_OF(goal->losses) && goal->losses[i]; i++) {
        const float *losses = NULL;
        TRY(nn_runner_read(runner, goal->losses[i], &losses));
        for (int g = 0; g < runner->builder.rows[NN_GRAPHS]; g++)
            job->lane->loss += losses[g];
    }
    return GGSD_OK;
}

static ggsd_status run_lane(void *context, size_t lane, size_t thread) {
    (void)thread;
    pass job = *(const pass *)context;
    job.lane = &job.learner->lanes[lane];
    job.lane->loss = 0;
    job.lane->work = 0;
    if (job.kind == CONTESTING)
        TRY(forge_spectra(&job.lane->forger, job.learner->denoiser, job.lane->examples,
                          job.lane->count));
    return nn_runner_sweep(&job.lane->runner, job.lane->count, add_example, run_batch, &job);
}

static ggsd_status run_step(learner *l, thread_pool *pool, const batch_round *round, size_t step,
                            pass_kind kind) {
    for (size_t lane = 0; lane < l->lane_count; lane++) {
        const lane_load load = round->loads[step * l->lane_count + lane];
        l->lanes[lane].examples = round->examples + load.first;
        l->lanes[lane].count = load.count;
        l->result->total_examples += kind == VALIDATING ? 0 : load.count;
    }
    return pool_run(pool, l->lane_count, run_lane, &(pass){l, kind, NULL});
}

static void draw_lessons(learner *l, const corpus *train, uint64_t round, bool contesting) {
    const uint64_t key = random_key(l->key, RANDOM_TRAINING, round);
    const size_t count = l->lessons.steps * l->batch;
    for (size_t e = 0; e < count; e++) {
        example *drawn = &l->lessons.drawn[e];
        *drawn = corpus_example(train, key, e, false);
        drawn->weight = 1.0F / (float)l->batch;
        drawn->contested = contesting;
        if (contesting && e % 2)
            drawn->graph = NULL;
    }
    round_pack(&l->lessons, count, key);
}

static ggsd_status run_lessons(learner *l, thread_pool *pool, const corpus *train,
                               bool contesting) {
    const uint64_t step = l->result->total_steps, round = step / l->lessons.steps;
    if (l->rounds_drawn != round + 1 || contesting)
        draw_lessons(l, train, round, contesting);
    l->rounds_drawn = round + 1;
    return run_step(l, pool, &l->lessons, step % l->lessons.steps,
                    contesting ? CONTESTING : LEARNING);
}

/* Every check sees the same examples. A run too short to have had one gets a part of them, in
 * proportion to its steps. */
static ggsd_status run_checks(learner *l, thread_pool *pool, const corpus *held_out) {
    const uint64_t key = random_key(l->key, RANDOM_VALIDATION, 0);
    const uint64_t steps = MIN(l->result->total_steps, l->check_interval);
    const size_t count = MAX(l->check_examples * steps / l->check_interval, 1);
    for (size_t e = 0; e < count; e++) {
        l->checks.drawn[e] = corpus_example(held_out, key, e, true);
        l->checks.drawn[e].weight = 1.0F / (float)count;
    }
    round_pack(&l->checks, count, key);
    return run_step(l, pool, &l->checks, 0, VALIDATING);
}

/* A network that has stopped improving pays more for its steps, which leaves the other one the
 * time. */
static uint64_t price_of_work(const learner *l) {
    const uint64_t stalled_for = l->result->total_steps - l->result->steps;
    return stalled_for > MAX(PATIENT_CHECKS * l->check_interval, l->result->total_steps / 5)
               ? STALLED_PRICE
               : 1;
}

ggsd_status learner_step(learner *l, thread_pool *pool, const corpus *train, double done) {
    const bool contesting = l->denoiser && done >= CONTEST_START;
    if (contesting)
        TRY(nn_weights_pack(l->denoiser));
    TRY(run_lessons(l, pool, train, contesting));
    for (size_t lane = 0; lane < l->lane_count; lane++) {
        l->work += l->lanes[lane].work * (price_of_work(l) + l->recipe.surcharge);
        /* A multiplication and an addition, in one product forward and two backward. */
        l->result->operations += 6 * (double)l->lanes[lane].work;
    }
    const uint64_t step = ++l->result->total_steps;
    const double pace = fmin(fmin((double)step / WARM_UP_STEPS, 1), (1 - done) / COOL_DOWN);
    /* The average spans the last ninth of the steps, or the last 500. */
    const double averaging = fmax(9 / ((double)step + 8), 0.002);
    float norm = 0;
    return nn_optimiser_step(&l->optimiser, pool, step, l->recipe.rate * (float)pace,
                             l->recipe.decay, (float)averaging, &norm);
}

static ggsd_status publish(learner *l) {
    l->result->steps = l->result->total_steps;
    return nn_optimiser_read(&l->optimiser, NN_AVERAGE, l->result->weights);
}

ggsd_status learner_validate(learner *l, thread_pool *pool, const corpus *held_out) {
    TRY(nn_weights_pack(&l->optimiser.average));
    TRY(run_checks(l, pool, held_out));
    double loss = 0;
    for (size_t lane = 0; lane < l->lane_count; lane++)
        loss += l->lanes[lane].loss;
    if (!isfinite(loss))
        return FAIL(GGSD_ERROR_NUMERIC, "training diverged: the validation loss is not finite");
    if (loss >= l->result->loss && !l->denoiser)
        return GGSD_OK;
    l->result->loss = loss;
    return publish(l);
}

ggsd_status learner_publish_unvalidated(learner *l) {
    return isnan(l->result->loss) ? publish(l) : GGSD_OK;
}
