/* Picks a trained model's sampler settings, by how its samples compare with real graphs. */
#ifndef GGSD_MODEL_TUNER_H
#define GGSD_MODEL_TUNER_H

#include "metrics/signature.h"
#include "model/sampler.h"
#include "model/trainer.h"
#include "predictor/steer.h"

/* The standard errors that make a difference clear. */
#define TUNING_CONFIDENCE 1.5

typedef struct {
    reverse_schedule reverse;
    decode_schedule decode;
    steering steering;
} setting;

/* On a setting's samples. */
typedef struct {
    double faults, error; /* how unlike real graphs they are, and the standard error */
    double gap;           /* the part of that which their signatures show */
    double operations;    /* for one */
    signature mean;
    signature_spread spread;
    texture_response textures;
} verdict;

typedef struct {
    trainer *trainer;
    ggsd_sampler *sampler;
    thread_pool *pool;
    signature_list real;
    texture_table real_textures;
    usual_edge usual;
    float *steered;    /* room for the predictor's weights */
    size_t samples;    /* in a usual try */
    double operations; /* that are left */
    setting best;
    verdict held; /* on `best` */
} tuner;

/* tuning.c. Every try has the same seed, so they differ less by chance. If the networks' numbers
 * overflow, the faults are infinite. */
ggsd_status tuner_try(tuner *t, setting s, size_t count, verdict *found);

/* tuning_knobs.c. It stops once only `reserve` operations are left. */
ggsd_status tune_knobs(tuner *t, double reserve);

/* tuning_steer.c. It takes up to about as many samples as this many usual tries. */
enum { STEERING_TRIES = 7 };
ggsd_status tune_steering(tuner *t);

#endif
