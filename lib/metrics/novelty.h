#ifndef GGSD_METRICS_NOVELTY_H
#define GGSD_METRICS_NOVELTY_H

#include "core/pool.h"
#include "graph/graph.h"

/* A generated graph is unique if it is isomorphic to no earlier one, and novel if it is isomorphic
 * to no graph of `train`, which may be NULL. Labels count, if both sides have them. */
ggsd_status novelty_mark(thread_pool *pool, const ggsd_graph_set *generated,
                         const ggsd_graph_set *train, bool *unique, bool *novel);

#endif
