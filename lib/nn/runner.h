/* One lane's working memory for a program. Fill a batch, start it, then run stages and read
 * results:
 *
 *     nn_runner_restart; for each graph: nn_runner_add, nn_runner_rows; nn_runner_start; ...
 *
 * Memory only grows, so steady work allocates nothing. */
#ifndef GGSD_NN_RUNNER_H
#define GGSD_NN_RUNNER_H

#include "nn/batch.h"
#include "nn/program.h"
#include "nn/weights.h"

typedef struct {
    const nn_program *program;
    nn_device *device;
    size_t lane;
    nn_batch_builder builder;
    nn_array *host_rows; /* for each tensor: what is written to it or was read from it */
    nn_array workspace;
    size_t most_rows, most_graphs; /* of a batch that nn_runner_sweep makes */

    /* The arena holds any batch up to these sizes. */
    nn_batch capacity;
    size_t array_capacity[NN_ARRAYS];
    char *arena;
    float *tensors[NN_DOMAINS];
    void *arrays[NN_ARRAYS];
    nn_call *calls;
    nn_context context;
} nn_runner;

/* nn_runner_clear is safe after a failure, and on a zeroed struct. */
ggsd_status nn_runner_init(nn_runner *runner, const nn_program *program, nn_device *device,
                           size_t lane);
void nn_runner_clear(nn_runner *runner);

void nn_runner_restart(nn_runner *runner);
ggsd_status nn_runner_add(nn_runner *runner, int nodes, uint64_t key, nn_pair_list pairs);

/* The newest graph's rows of an input, zeroed and without padding, for the caller to fill. */
float *nn_runner_rows(const nn_runner *runner, nn_id input);

/* Host memory for preparing a graph. It lasts until the next call of this function. */
ggsd_status nn_runner_workspace(nn_runner *runner, size_t bytes, void **workspace);

/* Hands the batch and its inputs to the device. */
ggsd_status nn_runner_start(nn_runner *runner);

/* After the start: sets every row of an input to `row`. */
ggsd_status nn_runner_fill(nn_runner *runner, nn_id input, const float *row);

/* `gradient` is only needed by a backward stage. */
ggsd_status nn_runner_run(nn_runner *runner, size_t stage, const nn_weights *weights,
                          float *gradient);

/* All rows of a kept tensor, without padding. They last until it is next read or filled. */
ggsd_status nn_runner_read(nn_runner *runner, nn_id x, const float **rows);

/* Takes `count` items through the runner, in batches that suit the device and its memory. `add`
 * adds one item's graph, and `run` is given each batch once it has started. */
ggsd_status nn_runner_sweep(nn_runner *runner, size_t count,
                            ggsd_status (*add)(void *context, nn_runner *runner, size_t item),
                            ggsd_status (*run)(void *context, nn_runner *runner, size_t first_item),
                            void *context);

/* The multiply-adds of the matrix products, dense or sparse, in a forward pass over the current
 * batch. */
uint64_t nn_runner_work(const nn_runner *runner);

#endif
