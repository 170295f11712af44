#include "model/learner.h"

#include "core/memory.h"
#include "core/random.h"

enum {
    WARM_UP_STEPS = 30,
    LARGEST_BATCH = 256,
    CHECK_ONE_IN = 12,
    PATIENT_CHECKS = 4,
    STALLED_PRICE = 6
};

/* The rate falls to zero over this last share of the run. */
#define COOL_DOWN 0.625

/* An adversarial loss starts at this share of the run. */
#define CONTEST_START 0.75

ggsd_status learner_init(learner *l, const objective *goal, learner_recipe recipe,
                         const corpus *train, nn_device *device, uint64_t key,
                         trained_network *result) {
    *l = (learner){.objective = goal, .recipe = recipe, .result = result, .key = key};
    const size_t lanes = device->lanes, typical = train->nodes / train->count;
    /* A device that wants large batches gets up to eight times the usual one. */
    const size_t nodes = MIN(MAX(recipe.batch_nodes, device->batch_rows), 8 * recipe.batch_nodes);
    const size_t graphs = MIN(MAX(nodes / typical, 2), LARGEST_BATCH);
    l->batch = (graphs + lanes - 1) / lanes * lanes;
    l->check_examples = graphs * recipe.check_interval / CHECK_ONE_IN;
    l->lanes = NEW(learner_lane, lanes);
    l->examples = NEW(example, MAX(l->batch, l->check_examples));
    l->sorted = NEW(example, MAX(l->batch, l->check_examples));
    if (!l->lanes || !l->examples || !l->sorted)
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
    free(l->examples);
    free(l->sorted);
    *l = (learner){0};
}

static int larger_first(const void *first, const void *second) {
    const example *a = first, *b = second;
    if (a->spectrum.nodes != b->spectrum.nodes)
        return b->spectrum.nodes - a->spectrum.nodes;
    return (a->key > b->key) - (a->key < b->key);
}

/* Deals the examples out back and forth by size. Lanes get even work in a way that timing plays no
 * part in, so gradients are always summed in the same order. */
static void deal(learner *l, size_t count) {
    const size_t lanes = l->lane_count;
    qsort(l->sorted, count, sizeof(example), larger_first);
    size_t dealt = 0;
    for (size_t lane = 0; lane < lanes; lane++) {
        l->lanes[lane].first = dealt;
        for (size_t round = 0; round * lanes < count; round++) {
            const size_t e = round * lanes + (round % 2 ? lanes - 1 - lane : lane);
            if (e < count)
                l->examples[dealt++] = l->sorted[e];
        }
        l->lanes[lane].count = dealt - l->lanes[lane].first;
    }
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
    return goal->add(goal, runner, &job->learner->examples[job->lane->first + item]);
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
        TRY(forge_spectra(&job.lane->forger, job.learner->denoiser,
                          job.learner->examples + job.lane->first, job.lane->count));
    return nn_runner_sweep(&job.lane->runner, job.lane->count, add_example, run_batch, &job);
}

/* Learning draws fresh examples at each step; validation always sees the same ones. */
static ggsd_status run_examples(learner *l, thread_pool *pool, const corpus *source,
                                pass_kind kind) {
    const bool learning = kind != VALIDATING;
    const size_t count = learning ? l->batch : l->check_examples;
    const uint64_t key = learning ? random_key(l->key, RANDOM_TRAINING, l->result->total_steps)
                                  : random_key(l->key, RANDOM_VALIDATION, 0);
    for (size_t e = 0; e < count; e++) {
        l->sorted[e] = corpus_example(source, key, e, !learning);
        l->sorted[e].weight = 1.0F / (float)count;
        l->sorted[e].contested = kind == CONTESTING;
        if (kind == CONTESTING && e % 2)
            l->sorted[e].graph = NULL;
    }
    deal(l, count);
    return pool_run(pool, l->lane_count, run_lane, &(pass){l, kind, NULL});
}

/* A network that has stopped improving pays more for its steps, which leaves the other one the
 * time. */
static uint64_t price_of_work(const learner *l) {
    const uint64_t stalled_for = l->result->total_steps - l->result->steps;
    return stalled_for > MAX(PATIENT_CHECKS * l->recipe.check_interval, l->result->total_steps / 5)
               ? STALLED_PRICE
               : 1;
}

ggsd_status learner_step(learner *l, thread_pool *pool, const corpus *train, double done) {
    const bool contesting = l->denoiser && done >= CONTEST_START;
    if (contesting)
        TRY(nn_weights_pack(l->denoiser));
    TRY(run_examples(l, pool, train, contesting ? CONTESTING : LEARNING));
    for (size_t lane = 0; lane < l->lane_count; lane++) {
        l->work += l->lanes[lane].work * (price_of_work(l) + l->recipe.surcharge);
        /* A multiplication and an addition, in one product forward and two backward. */
        l->result->operations += 6 * (double)l->lanes[lane].work;
    }
    l->result->total_examples += l->batch;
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
    TRY(run_examples(l, pool, held_out, VALIDATING));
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
