/* A training run, as the files that carry it out share it. */
#ifndef GGSD_MODEL_TRAINER_H
#define GGSD_MODEL_TRAINER_H

#include "diffusion/loss.h"
#include "model/learner.h"
#include "predictor/contest.h"
#include "predictor/loss.h"

typedef struct {
    ggsd_train_options options;
    uint64_t fingerprint; /* of the training and validation graphs */
    ggsd_model *model;
    nn_device *device;
    thread_pool *pool;
    corpus train, held_out;
    double encoding_seconds; /* that they may take; a resumed run keeps the first one's */
    denoiser_loss denoiser;
    predictor_loss predictor;
    contest_loss contest; /* the paper preset's, in place of `predictor` */
    learner learners[NETWORKS];
    store *resumed; /* the checkpoint, until the learners have read it */
    double started; /* on the monotonic clock, as if the run had never been broken */
} trainer;

/* defaults.c: all that is chosen from the data. */

/* Fills in a zeroed model. The options' k is resolved. */
ggsd_status choose_model(ggsd_model *model, const ggsd_graph_set *graphs,
                         const ggsd_train_options *options);
/* The choices that need the spectra. It then builds the model. */
ggsd_status calibrate_model(ggsd_model *model, const corpus *train);
learner_recipe choose_recipe(const ggsd_model *model, network_id network);

/* checkpoint.c */

uint64_t fingerprint_graphs(const ggsd_graph_set *graphs, const ggsd_graph_set *validation);
ggsd_status checkpoint_write(trainer *t);
/* Reads the model, and the budget unless the options have one. Refuses other graphs or another
 * shape. */
ggsd_status checkpoint_open(trainer *t);
/* Once the learners exist. */
ggsd_status checkpoint_restore(trainer *t);

#endif
