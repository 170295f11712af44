/* Whether a graph belongs to a benchmark family. */
#ifndef GGSD_METRICS_VALIDITY_H
#define GGSD_METRICS_VALIDITY_H

#include "core/pool.h"
#include "graph/graph.h"

typedef ggsd_status (*validity_test)(const ggsd_graph *graph, bool *valid);

ggsd_status validity_find(const char *name, validity_test *test);

/* `valid` gets a verdict for each graph. */
ggsd_status validity_mark(thread_pool *pool, validity_test test, const ggsd_graph_set *set,
                          bool *valid);

#endif
