/* nn/ops.h and nn/update.h in double precision, as plainly as possible. */
#ifndef GGSD_TESTS_REFERENCE_H
#define GGSD_TESTS_REFERENCE_H

#include "check/step.h"
#include "check/trial.h"

/* Inputs are numbered as in a call, with the layer's weights last. */
enum { WEIGHTS = NN_MAX_INPUTS, REFERENCE_INPUTS };

/* Leaves in a trial what a device should. */
void reference_run(check_trial *trial);

/* The sum of the outputs, each times its gradient, with `step` times `direction` added to one
 * input. The direction is laid out like that input. */
double reference_objective(const check_trial *trial, int input, const float *direction,
                           double step);

void reference_step(check_step *step);

/* SHAPE for one graph, by brute force. */
void reference_shape(const nn_call *call, const nn_batch *batch, int graph);

/* The block of each of a graph's nodes in NEAR_ATTENTION. */
void reference_blocks(const nn_call *call, const nn_batch *batch, int graph, int *block_of);

#endif
