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

/* What the learners of a run share. The pool may have fewer threads than the device has lanes. */
typedef struct {
    nn_device *device;
    thread_pool *pool;
    team *crew;
    const corpus *train, *held_out;
    size_t batch; /* the examples in a step, over all ranks; 0 to choose */
} learner_setting;

/* A thread's working memory. */
typedef struct {
    nn_runner runner;
    forger forger;
} learner_worker;

/* A validation loss is summed in parts, whose spread tells how much of a change in it is chance. */
enum { CHECK_PARTS = 8 };

typedef struct {
    float parts[CHECK_PARTS];
} check_loss;

/* By two standard errors. */
bool loss_is_clearly_worse(check_loss loss, check_loss than);

typedef struct {
    example *examples;
    size_t count;
    double losses[CHECK_PARTS];
    uint64_t work;
} learner_lane;

/* What a checkpoint keeps of a learner, beside its buffers. */
typedef struct {
    uint64_t work; /* what its steps have been charged: a clock that is the same in every run */
    uint64_t restarted;                        /* the step of the latest roll-back */
    uint32_t roll_backs, fruitless_roll_backs; /* in all, and since the last good validation */
    float rate_share;                          /* of the recipe's rate */
    check_loss lowest;
} learner_history;

typedef struct {
    const objective *objective;
    learner_recipe recipe;
    learner_setting in;
    trained_network *result;
    uint64_t key;
    learner_history history;
    nn_optimiser optimiser;
    float *good_weights; /* at the last good validation, or at the start */
    size_t worker_count, check_examples;
    learner_worker *workers;
    learner_lane *lanes;
    batch_round lessons, checks;
    uint64_t check_interval, rounds_drawn;
    nn_weights *denoiser; /* NULL unless the objective is adversarial */
} learner;

/* Starts from the weights of `result`, and takes the memory for the largest graph. learner_clear is
 * safe after a failure, and on a zeroed struct. */
ggsd_status learner_init(learner *l, const objective *goal, learner_recipe recipe,
                         learner_setting setting, uint64_t key, trained_network *result);
void learner_clear(learner *l);

/* After a warm-up, half of the learner's examples will be spectra drawn with these weights. */
ggsd_status learner_add_adversary(learner *l, const reverse_process *process, nn_weights *denoiser);

/* All ranks make these two calls together. After a gradient or a loss that is not finite, the
 * learner rolls back to its good weights and halves its rate, and fails if that never helps. */

/* `done` is the share of the run that is over. */
ggsd_status learner_step(learner *l, double done);

/* Gives `result` the averaged weights unless earlier ones did clearly better on the held-out
 * graphs. Keeping the lowest loss would often keep a lucky one from before the rate fell. An
 * adversarial objective has no loss that could rank them, so its latest are taken. */
ggsd_status learner_validate(learner *l);

/* Gives `result` the averaged weights if none have been validated yet. */
ggsd_status learner_publish_unvalidated(learner *l);

#endif
