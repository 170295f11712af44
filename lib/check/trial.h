/* One op on seeded numbers, which can be run on any device and compared with another's results.
 * A graph's numbers depend on its key and not on the rest of the batch. Whatever an op must not
 * read is NaN. */
#ifndef GGSD_CHECK_TRIAL_H
#define GGSD_CHECK_TRIAL_H

#include "check/cases.h"
#include "nn/weights.h"

/* A bit for each input. */
typedef struct {
    unsigned accumulated, left_out;
} check_gradients;

/* A trial points into itself, so it can't be moved. */
typedef struct {
    const nn_batch_builder *builder;
    nn_layer layer;
    nn_layout layout;
    bool has_backward;

    /* On the host, all within `image`. */
    char *image;
    size_t bytes, array_offsets[NN_ARRAYS];
    nn_call call;
    float *values, *gradient;

    /* On the device, once loaded. */
    char *arena;
    nn_weights weights;
    nn_context context;
    nn_call calls[2]; /* forward, backward */
} check_trial;

/* `builder` must outlive the trial. check_trial_clear is safe after a failure of any of these, and
 * on a zeroed struct. */
ggsd_status check_trial_init(check_trial *trial, const check_case *shapes,
                             const nn_batch_builder *builder, check_gradients gradients);
void check_trial_clear(check_trial *trial);

/* Copies the numbers to the device. A trial only ever meets one device. */
ggsd_status check_trial_load(check_trial *trial, nn_device *device);

/* Runs a loaded trial forward and backward, and copies the results to the host. */
ggsd_status check_trial_run(check_trial *trial);

/* GGSD_ERROR_NUMERIC names the first number that differs by more than rounding explains.
 * `coarse` is 0, or a wider tolerance for a device that rounds its own results to bf16 on the way.
 */
ggsd_status check_trial_compare(const check_trial *got, const check_trial *wanted, float coarse);

/* The same for two matrices. The tolerance is relative to an entry plus a typical entry. */
ggsd_status check_close(const char *what, const float *got, const float *wanted, int rows, int cols,
                        int stride, float tolerance);

#endif
