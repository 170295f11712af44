/* Stand-ins for the CUDA driver and runtime, cuBLASLt and cuDNN, which let the back end run on the
 * host. They are as strict as the documentation allows, and a broken rule ends the process:
 *  - queued work runs only when its own stream is waited for;
 *  - GPU memory starts as NaN, ends at a guard, and can't be touched by host code;
 *  - a launch's threads run forward and backward in turn. */
#ifndef GGSD_TESTS_STAND_IN_H
#define GGSD_TESTS_STAND_IN_H

#include <stdbool.h>
#include <stddef.h>

/* What tests may set and read, while no device is working. */
typedef struct {
    int gpus, major, multiprocessors;
    bool old_driver, no_engines, refuse_graphs;
    size_t memory; /* of the GPU */
    long fail_in;  /* the call that counts this down to 0 fails */
    bool wrong_products, wrong_norms, wrong_replays;
    int skipped_kernel; /* from 1 to stand_in_kernels(), or 0 for none */

    size_t used, most_used;
    long objects; /* made and not yet destroyed */
    long launches, captures, replays, norms, failed_calls;
} stand_in_state;

#define STAND_IN_DEFAULTS                                                                          \
    (stand_in_state) { .gpus = 1, .major = 9, .multiprocessors = 8, .memory = (size_t)4 << 30 }

extern stand_in_state stand_in;

int stand_in_kernels(void);

/* The contexts that this thread has pushed and not popped. */
int stand_in_contexts(void);

#endif
