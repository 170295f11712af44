/* The node features or properties of a whole set as one matrix, in which NaN means none. */
#ifndef GGSD_IO_FORMATS_COLUMNS_H
#define GGSD_IO_FORMATS_COLUMNS_H

#include "core/dictionary.h"
#include "graph/graph.h"

typedef struct {
    dictionary names;
    double *values; /* a row for each node or graph */
    size_t rows;
} number_columns;

/* Takes the node features if `of_nodes`, or else the properties. Clear it even after a failure. */
ggsd_status columns_gather(number_columns *columns, const ggsd_graph_set *set, bool of_nodes);
void columns_clear(number_columns *columns);

#endif
