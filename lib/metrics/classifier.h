/* PolyGraph Discrepancy (Krimmel et al.), with logistic regression as the classifier. */
#ifndef GGSD_METRICS_CLASSIFIER_H
#define GGSD_METRICS_CLASSIFIER_H

#include "metrics/descriptors.h"

/* Each set must have a graph for every fold, in both of its halves. */
enum { CLASSIFIER_FOLDS = 4, CLASSIFIER_LEAST_GRAPHS = 2 * CLASSIFIER_FOLDS };

/* From 0, where the sets can't be told apart, to 1. */
ggsd_status classifier_score(thread_pool *pool, const set_descriptors *generated,
                             const set_descriptors *real, double *score);

#endif
