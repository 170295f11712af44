/* TU Dortmund's data sets: files NAME_PART.txt, in which nodes and graphs are numbered from 1. */
#ifndef GGSD_IO_FORMATS_TU_H
#define GGSD_IO_FORMATS_TU_H

#include "io/formats/bundle.h"
#include "io/formats/spool.h"

/* The parts. The format has only whole numbers for labels and no names for its columns, so we add
 * a part such as node_labels_names where that loses something. Its rows are like 0,"C". */
#define TU_EDGES "A"
#define TU_GRAPHS "graph_indicator"
#define TU_NODE_LABELS "node_labels"
#define TU_EDGE_LABELS "edge_labels"
#define TU_CLASSES "graph_labels"
#define TU_FEATURES "node_attributes"
#define TU_PROPERTIES "graph_attributes"
#define TU_NAMES "_names"

/* With a number from 1, it names a column that has no other name. */
#define TU_COLUMN "attribute_%zu"

/* Whether `name` is the edges of a data set. If so, `prefix` is its start, "MUTAG/MUTAG_". */
bool tu_find(const bundle *files, const char *name, span *prefix);

ggsd_status tu_read(const bundle *files, span prefix);
ggsd_status tu_write(graph_spool *graphs, span prefix, bundle_output into);

#endif
