/* Colour refinement with undo. A partition is a row of cells, and a cell is named by the place
 * where it begins. Which cell lands where depends on the graph's structure, never on its numbering.
 */
#ifndef GGSD_METRICS_PARTITION_H
#define GGSD_METRICS_PARTITION_H

#include "graph/graph.h"

typedef struct {
    const ggsd_graph *graph;
    size_t cells;
    uint32_t *order; /* the node at each place */
    uint32_t *place; /* of each node */
    uint32_t *cell;  /* of each node */
    uint32_t *size;  /* of each cell */

    uint32_t *created; /* the cells, oldest first */
    uint32_t *queue,
        *queued; /* the cells whose neighbours have yet to be counted; flags for them */
    size_t waiting;
    uint32_t *hits; /* each node's neighbours in the cell being counted */
    uint64_t *keys;
} partition;

/* One cell for each colour, in ascending order. NULL gives all nodes one colour. */
ggsd_status partition_init(partition *cells, const ggsd_graph *graph, const uint32_t *colours);
void partition_clear(partition *cells);

/* While some cell is `waiting`: splits every cell by its nodes' numbers of neighbours in that one.
 * Gives a hash of what it saw. When none is left, the partition is equitable. */
uint64_t partition_refine_step(partition *cells);

/* Moves a node from a larger cell into one of its own, which then waits. */
void partition_single_out(partition *cells, uint32_t node);

/* Goes back to when there were `count` cells and none was waiting. */
void partition_undo(partition *cells, size_t count);

#endif
