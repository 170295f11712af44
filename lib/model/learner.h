/* The training of one network. */
#ifndef GGSD_MODEL_LEARNER_H
#define GGSD_MODEL_LEARNER_H

#include "model/batches.h"
#include "model/forger.h"
#include "model/model.h"
#include "nn/optimiser.h"

typedef struct {
    size_t batch_nodes;      /* about how many nodes a step sees */
    uint64_t check_interval; /* the steps between validations */
    float rate, decay;
    uint32_t surcharge; /* its work counts this many times more, which leaves the other the time */
} learner_recipe;

typedef struct {
    nn_runner runner;
    forger forger;
    example *examples;
    size_t count;
    double loss;
    uint64_t work;
} learner_lane;

typedef struct {
    const objective *objective;
    learner_recipe recipe;
    trained_network *result;
    uint64_t key;
    uint64_t work; /* what its steps have been charged: a clock that is the same in every run */
    nn_optimiser optimiser;
    size_t lane_count, batch, check_examples;
    learner_lane *lanes;
    batch_round lessons, checks;
    uint64_t check_interval, rounds_drawn;
    nn_weights *denoiser; /* NULL unless the objective is adversarial */
} learner;

/* Starts from the weights of `result`, which become random if it has had no step. learner_clear is
 * safe after a failure, and on a zeroed struct. */
ggsd_status learner_init(learner *l, const objective *goal, learner_recipe recipe,
                         const corpus *train, nn_device *device, uint64_t key,
                         trained_network *result);
void learner_clear(learner *l);

/* After a warm-up, half of the learner's examples will be spectra drawn with these weights. */
ggsd_status learner_add_adversary(learner *l, const reverse_process *process, nn_weights *denoiser);

/* `done` is the share of the run that is over. */
ggsd_status learner_step(learner *l, thread_pool *pool, const corpus *train, double done);

/* Gives `result` the averaged weights if they are the best so far on `held_out`. An adversarial
 * objective has no loss that could rank them, so its latest are taken. */
ggsd_status learner_validate(learner *l, thread_pool *pool, const corpus *held_out);

/* Gives `result` the averaged weights if none have been validated yet. */
ggsd_status learner_publish_unvalidated(learner *l);

#endif
