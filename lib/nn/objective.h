/* What a trainer needs to know of a network. */
#ifndef GGSD_NN_OBJECTIVE_H
#define GGSD_NN_OBJECTIVE_H

#include "graph/spectrum.h"
#include "nn/runner.h"

typedef struct {
    const ggsd_graph *graph; /* NULL for a generated spectrum */
    spectrum spectrum;
    uint64_t key;   /* decides all that is random about this example */
    float weight;   /* of its loss */
    bool contested; /* an adversarial loss applies too */
} example;

/* The first member of a struct that holds the rest. */
typedef struct objective {
    nn_program program;
    nn_id losses[2]; /* their sum is minimised */
    ggsd_status (*add)(const struct objective *self, nn_runner *runner, const example *example);
} objective;

#endif
