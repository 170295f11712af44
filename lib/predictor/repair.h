/* Constrained decoding: the likeliest edges of a draft that keep the rules. */
#ifndef GGSD_PREDICTOR_REPAIR_H
#define GGSD_PREDICTOR_REPAIR_H

#include "graph/spectrum.h"
#include "predictor/draft.h"

typedef struct {
    uint32_t rules;
    size_t nodes, k;
    spectrum layout;
    ggsd_labels atoms,
        bonds; /* for valences: each node's label, and the names of a draft's labels */
} repair_task;

/* Drops or weakens the least likely edges that break a rule, and joins components by the likeliest
 * pairs. A rule may stay broken: when no atom has a bond to spare, say. */
ggsd_status repair_draft(const repair_task *task, draft *d);

#endif
