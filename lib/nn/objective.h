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
    const uint8_t
        *edge_labels; /* the model's code beside each of the graph's neighbours, or NULL */
} example;

/* The first member of a struct that holds the rest. */
typedef struct objective {
    nn_program program;
    nn_id losses[3]; /* their sum is minimised; the last may be NN_NONE */
    ggsd_status (*add)(const struct objective *self, nn_runner *runner, const example *example);
} objective;

#endif
