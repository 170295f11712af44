/* Plain rows of floats. */
#ifndef GGSD_CUDA_ROWS_H
#define GGSD_CUDA_ROWS_H

#include "kernels/kernel.h"

KERNEL(rows, copy_rows) {
    job->to[row * job->to_pitch + col] = job->from[row * job->from_pitch + col];
}

KERNEL(rows, sum_along_rows) {
    float sum = 0;
    for (int c = 0; c < job->cols; c++)
        sum += job->from[row * job->from_pitch + c];
    job->to[row] = sum;
}

#endif
