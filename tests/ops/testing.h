/* What the parts of the op checker share. */
#ifndef GGSD_TESTS_OPS_TESTING_H
#define GGSD_TESTS_OPS_TESTING_H

#include "core/memory.h"
#include "reference.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    nn_device *at[8];
    size_t count;
} device_list;

/* Counts a check, and prints it if it failed. */
void report(ggsd_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define EXPECT(condition, ...)                                                                     \
    report((condition) ? GGSD_OK : FAIL(GGSD_ERROR_NUMERIC, "not %s", #condition), __VA_ARGS__)

/* For failures after which nothing more can be checked. */
static inline void must(ggsd_status status) {
    if (status != GGSD_OK) {
        (void)fprintf(stderr, "%s\n", ggsd_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline void *must_have(void *memory) {
    must(memory ? GGSD_OK : FAIL_MEMORY());
    return memory;
}

static inline float *row_of(const nn_tensor *x, int row) {
    return x->data + (size_t)row * x->stride;
}

/* An input or the weights, padding included. */
typedef struct {
    float *data, *gradient;
    size_t floats;
    bool accumulate;
} input_view;

static inline input_view view_input(const check_trial *trial, int input) {
    if (input == WEIGHTS)
        return (input_view){trial->values, trial->call.layer ? trial->gradient : NULL,
                            trial->layout.floats, true};
    const nn_tensor *x = &trial->call.in[input];
    return (input_view){x->data, x->gradient, (size_t)trial->builder->rows[x->domain] * x->stride,
                        x->accumulate};
}

void test_ops(const device_list *devices);
void test_steps(nn_device *device);
void test_chance(nn_device *device);
void test_planner(nn_device *device);
void bench(const device_list *devices);

#endif
