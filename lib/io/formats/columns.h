/* The node features or properties of a whole set as one matrix, in which NaN means none. */
#ifndef GGSD_IO_FORMATS_COLUMNS_H
#define GGSD_IO_FORMATS_COLUMNS_H

#include "core/dictionary.h"
#include "io/formats/spool.h"

typedef struct {
    dictionary names;
    bool of_nodes;
    double *values; /* one graph's part of the matrix */
    size_t rows, capacity;
} number_columns;

/* Names the node features if `of_nodes`, or else the properties. Clear it even after a failure. */
ggsd_status columns_find(number_columns *columns, graph_spool *graphs, bool of_nodes);

/* Sets `values` and `rows` to those of one of the graphs. */
ggsd_status columns_fill(number_columns *columns, const ggsd_graph *graph);
void columns_clear(number_columns *columns);

#endif
