#ifndef GGSD_METRICS_LABELLING_H
#define GGSD_METRICS_LABELLING_H

#include "metrics/partition.h"

/* Does labelling_search's job by other means where it can, and says whether it did. Whether it can
 * must not depend on how the nodes are numbered. */
typedef ggsd_status (*labelling_shortcut)(const partition *cells, uint32_t *order, bool *done);

/* Orders the nodes within the cells of an equitable partition, which are not all single, so that
 * isomorphic coloured graphs come out the same. `shortcut` is tried at each node of the search. */
ggsd_status labelling_search(partition *cells, labelling_shortcut shortcut, uint32_t *order);

#endif
