#ifndef GGSD_METRICS_LABELLING_H
#define GGSD_METRICS_LABELLING_H

#include "metrics/partition.h"

/* Orders the nodes within the cells of an equitable partition, which must not all be single, so
 * that isomorphic coloured graphs come out the same. */
ggsd_status labelling_search(partition *cells, uint32_t *order);

#endif
