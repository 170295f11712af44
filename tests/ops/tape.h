/* Doubles that record how they were computed, so that a reference is written forward only. */
#ifndef GGSD_TESTS_TAPE_H
#define GGSD_TESTS_TAPE_H

#include "core/memory.h"

#include <math.h>

typedef struct {
    double value;
    int entry; /* 0 for a constant */
} real;

typedef struct {
    int from[2];
    double slope[2], gradient;
    double *total; /* where an input's gradient is added up */
} tape_entry;

enum { TAPE_ENTRIES = 1 << 18 };
static tape_entry tape[TAPE_ENTRIES];
static int tape_length = 1;

static inline real record(double value, tape_entry entry) {
    if (!entry.from[0] && !entry.from[1] && !entry.total)
        return (real){value, 0};
    if (tape_length == TAPE_ENTRIES)
        abort();
    tape[tape_length] = entry;
    return (real){value, tape_length++};
}

static inline real constant(double value) { return (real){value, 0}; }

/* `total` may be NULL. */
static inline real variable(double value, double *total) {
    return record(value, (tape_entry){.total = total});
}

static inline real function_of(real a, double value, double slope) {
    return record(value, (tape_entry){.from = {a.entry}, .slope = {slope}});
}

static inline real plus(real a, real b) {
    return record(a.value + b.value, (tape_entry){.from = {a.entry, b.entry}, .slope = {1, 1}});
}

static inline real minus(real a, real b) {
    return record(a.value - b.value, (tape_entry){.from = {a.entry, b.entry}, .slope = {1, -1}});
}

static inline real times(real a, real b) {
    return record(a.value * b.value,
                  (tape_entry){.from = {a.entry, b.entry}, .slope = {b.value, a.value}});
}

static inline real scaled(real a, double factor) { return times(a, constant(factor)); }
static inline real shifted(real a, double term) { return plus(a, constant(term)); }
static inline real exponential(real a) { return function_of(a, exp(a.value), exp(a.value)); }
static inline real logarithm(real a) { return function_of(a, log(a.value), 1 / a.value); }

static inline real absolute(real a) {
    return function_of(a, fabs(a.value), (a.value > 0) - (a.value < 0));
}

static inline real power(real a, double exponent) {
    const double value = pow(a.value, exponent);
    return function_of(a, value, exponent * value / a.value);
}

static inline void add_gradient(real a, double gradient) { tape[a.entry].gradient += gradient; }

/* Carries the gradients back to the inputs. Every real so far becomes invalid. */
static inline void rewind_tape(void) {
    while (tape_length > 1) {
        const tape_entry *entry = &tape[--tape_length];
        for (int i = 0; i < 2; i++)
            tape[entry->from[i]].gradient += entry->slope[i] * entry->gradient;
        if (entry->total)
            *entry->total += entry->gradient;
    }
}

#endif
