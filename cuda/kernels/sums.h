/* Sums over a graph's rows take two kernels, so that there are threads enough: the first adds up
 * interleaved slices of the rows, and add_slices adds up those. */
#ifndef GGSD_CUDA_SUMS_H
#define GGSD_CUDA_SUMS_H

#include "kernels/kernel.h"

enum { SLICES = 32 };

BODY quad *slice_of(const op_job *job, int slice, int q) {
    return (quad *)job->slices + (size_t)slice * quads_in(job->total.cols) + q;
}

/* Begins a first kernel, whose body returns quad `q` of the term of `row`, in graph `g`. */
#define SUM_KERNEL(name)                                                                           \
    BODY quad name##_term(const op_job *job, int g, int row, int q);                               \
    KERNEL(op, name) {                                                                             \
        const int g = row / SLICES;                                                                \
        const int32_t *first = job->batch.first[job->source.domain];                               \
        quad sum = quad_of(0);                                                                     \
        for (int r = first[g] + row % SLICES, end = first[g + 1]; r < end; r += SLICES)            \
            sum = add(sum, name##_term(job, g, r, col));                                           \
        *slice_of(job, row, col) = sum;                                                            \
    }                                                                                              \
    BODY quad name##_term(const op_job *job, __attribute__((unused)) int g, int row,               \
                          __attribute__((unused)) int q)

SUM_KERNEL(sum_source) { return load(&job->source, row, q); }

KERNEL(op, add_slices) {
    quad sum = quad_of(0);
    UNROLLED
    for (int slice = 0; slice < SLICES; slice++)
        sum = add(sum, *slice_of(job, row * SLICES + slice, col));
    const float share = job->mean ? share_at(job->batch.first[job->source.domain], row) : 1.0F;
    give(&job->total, row, col, scaled(share, sum));
}

#endif
