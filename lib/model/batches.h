/* Which examples each step learns from, and in which lane. A round of steps is drawn at once and
 * packed so that lanes and steps get even work. Timing plays no part, so gradients are always
 * summed in the same order. */
#ifndef GGSD_MODEL_BATCHES_H
#define GGSD_MODEL_BATCHES_H

#include "model/corpus.h"

/* One lane's examples in one step. */
typedef struct {
    size_t first, count;
    uint64_t work;
} lane_load;

typedef struct {
    size_t steps, lanes;
    bool squared;      /* an example's work is its nodes squared, not its nodes */
    example *drawn;    /* for the caller to fill */
    example *examples; /* the same, lane by lane */
    lane_load *loads;  /* [steps, lanes] */
    size_t *places, *heap;
} batch_round;

/* For up to `examples` in all. round_clear is safe after a failure, and on a zeroed struct. */
ggsd_status round_init(batch_round *r, size_t steps, size_t lanes, size_t examples, bool squared);
void round_clear(batch_round *r);

/* Packs the first `count` that were drawn. Where some are more than a lane's share of the work,
 * those of like size share a step. `key` decides the order of the steps. */
void round_pack(batch_round *r, size_t count, uint64_t key);

/* How many examples a step takes on average, for about `nodes` nodes: at least enough to keep all
 * lanes as busy as one that has a large graph. */
size_t batch_size(const corpus_sizes *sizes, size_t nodes, size_t lanes);

#endif
