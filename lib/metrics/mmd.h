/* Maximum mean discrepancy, with a Gaussian kernel over total variation distance. */
#ifndef GGSD_METRICS_MMD_H
#define GGSD_METRICS_MMD_H

#include "metrics/descriptors.h"

/* The side of a comparison that is used many times. */
typedef struct mmd_reference mmd_reference;

/* The pool must outlive it. */
ggsd_status mmd_reference_new(thread_pool *pool, descriptor_list list, double sigma,
                              mmd_reference **reference);
void mmd_reference_free(mmd_reference *reference);

/* The biased estimate of MMD squared. It depends on neither the threads nor the graphs' order. */
ggsd_status mmd_measure(const mmd_reference *reference, descriptor_list list, double *mmd);

#endif
