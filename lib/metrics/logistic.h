/* Logistic regression that tells real graphs' descriptors from generated ones. */
#ifndef GGSD_METRICS_LOGISTIC_H
#define GGSD_METRICS_LOGISTIC_H

#include "metrics/descriptors.h"

enum { GENERATED, REAL, CLASSES };

/* Standardises `fitted`, fits it with a unit ridge penalty and equal weight for the two classes,
 * and gives 1 + (mean log2 D(real) + mean log2(1 - D(generated))) / 2 on `held_out`. That is a
 * lower bound on the Jensen-Shannon divergence. No list is empty. */
ggsd_status logistic_divergence(const descriptor_list fitted[CLASSES],
                                const descriptor_list held_out[CLASSES], double *bound);

#endif
