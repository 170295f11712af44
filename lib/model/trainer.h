/* A training run, as the files that carry it out share it. */
#ifndef GGSD_MODEL_TRAINER_H
#define GGSD_MODEL_TRAINER_H

#include "core/headroom.h"
#include "diffusion/loss.h"
#include "model/learner.h"
#include "predictor/contest.h"
#include "predictor/loss.h"

enum { TRAINING_VARIANTS = 64, HELD_OUT_VARIANTS = 8, TRAINING_MOST_BATCH = 1 << 16 };
enum { USUAL_PATIENCE = 4 };

typedef struct {
    ggsd_train_options options;
    uint64_t fingerprint; /* of the training and validation graphs */
    ggsd_model *model;
    team crew;
    headroom room; /* this rank's, at the start */
    nn_device *device;
    thread_pool *pool;
    ggsd_graph_set *subgraphs[2]; /* if not NULL, they stand for the training and validation sets */
    corpus train, held_out;
    double mean_nodes; /* of a training example */
    denoiser_loss denoiser;
    predictor_loss predictor;
    contest_loss contest; /* the paper preset's, in place of `predictor` */
    learner learners[NETWORKS];
    store *resumed; /* the checkpoint, until the learners have read it */
    bool clumped;   /* as the survey found */
    bool stopped;   /* by the caller */
    double started; /* on the monotonic clock, as if the run had never been broken */
} trainer;

/* train_options.c */

/* Reads and checks `given`, and turns the full spectrum into a number. */
ggsd_status read_train_options(trainer *t, const ggsd_graph_set *graphs,
                               const ggsd_train_options *given);
/* Refuses a shape other than that of the model which the run continues, called `name`. */
ggsd_status check_same_shape(const ggsd_train_options *asked, const ggsd_model *model,
                             const char *name);

/* prepare.c */

/* All that comes before the first step. trainer_clear, which leaves the model, follows always. */
ggsd_status trainer_prepare(trainer *t, const ggsd_graph_set *graphs);
void trainer_clear(trainer *t);

/* train.c */

/* Tells the caller of this rank's progress. */
bool asked_to_stop(const trainer *t, bool encoding);

/* preview.c */

/* The floating-point ones that each rank has spent. */
double training_operations(const trainer *t);
/* Those for a sample with so many steps, as training measured them. */
double sample_operations(const ggsd_model *model, double denoiser_steps, double predictor_steps);
ggsd_status preview_sampler(const trainer *t, bool unconstrained, ggsd_sampler **sampler);
/* If the caller asks to stop, it sets `stopped` and may give fewer. Free the set even after a
 * failure. */
ggsd_status preview_draw(trainer *t, ggsd_sampler *sampler, size_t count, ggsd_graph_set **samples);

/* trial.c */

/* Once the trainer is cleared. A failure is only a notice, as it must not cost the model. */
void trial_run(trainer *t, const ggsd_graph_set *graphs);

/* tuning.c */

/* Of a time budget. */
#define TUNING_SHARE 0.05

bool tuning_follows(const trainer *t);
/* Borrows the graphs to compare samples with, or none if this rank is not to tune. */
void tuning_choose_graphs(const trainer *t, ggsd_graph_set *real);
/* As trial_run. A failure leaves the best settings so far. */
void tuning_run(trainer *run, const ggsd_graph_set *real);
/* Only the first rank tunes, as another CPU's rounding could lead to other settings. This gives the
 * others its results. */
ggsd_status tuning_share(trainer *t);

/* defaults.c: all that is chosen from the data. */

/* Fills in the zeroed model. The options' k is resolved. */
ggsd_status choose_model(trainer *t, const ggsd_graph_set *graphs);
/* The choices that need the spectra. It then builds the model. */
ggsd_status calibrate_model(const trainer *t, const corpus *train);
learner_recipe choose_recipe(const ggsd_model *model, network_id network);

/* inherit.c */

/* After choose_model, with the parent's preset. Refuses graphs with other attributes. */
ggsd_status inherit_settings(ggsd_model *model, const ggsd_model *parent,
                             const ggsd_graph_set *graphs);
/* Copies the layers that the parent has too. */
void inherit_weights(const nn_program *program, float *weights, const ggsd_model *parent,
                     network_id network);

/* checkpoint.c */

uint64_t fingerprint_graphs(const ggsd_graph_set *graphs, const ggsd_graph_set *validation);
ggsd_status checkpoint_write(trainer *t);
/* Reads the model, the counts of variants, and the budget and batch unless the options have them.
 * Refuses other graphs or another shape. */
ggsd_status checkpoint_open(trainer *t);
/* Once the learners exist. */
ggsd_status checkpoint_restore(trainer *t);

#endif
