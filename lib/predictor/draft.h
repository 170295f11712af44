/* A decoded graph, before any rules are applied to it. */
#ifndef GGSD_PREDICTOR_DRAFT_H
#define GGSD_PREDICTOR_DRAFT_H

#include "core/memory.h"
#include "graph/graph.h"

#include <math.h>

typedef struct {
    uint32_t a, b; /* a < b */
    float score;   /* higher for a likelier edge, and infinite for one that must stay */
    uint8_t label;
    bool drawn; /* as an edge; the other pairs may serve to repair the graph */
} draft_pair;

/* Start from zeros, and free() `pairs`. */
typedef struct {
    draft_pair *pairs;
    size_t count, capacity;
    size_t settled; /* the edges among this many first nodes are given */
} draft;

static inline ggsd_status draft_add(draft *d, draft_pair pair) {
    if (d->count == d->capacity)
        TRY(RESERVE(d->pairs, d->capacity, d->count + 1));
    d->pairs[d->count++] = pair;
    return GGSD_OK;
}

/* The drawn ones first, and the likeliest first among each kind. */
void draft_sort(draft_pair *pairs, size_t count);

/* Begins again with the edges of `graph`, unless it is NULL. `labels` is as in an example. */
static inline ggsd_status draft_restart(draft *d, const ggsd_graph *graph, const uint8_t *labels,
                                        float score) {
    d->count = 0;
    d->settled = graph && isinf(score) ? graph->nodes : 0;
    for (uint32_t a = 0; graph && a < graph->nodes; a++)
        for (uint32_t at = graph->start[a]; at < graph->start[a + 1]; at++)
            if (a < graph->neighbours[at])
                TRY(draft_add(d, (draft_pair){a, graph->neighbours[at], score,
                                              labels ? labels[at] : 0, true}));
    return GGSD_OK;
}

/* The label that a row of edges has, or that a row of logits favours. */
static inline uint8_t draft_label(const float *row, int labels) {
    int best = 0;
    for (int c = 1; c < labels; c++)
        best = row[c] > (best ? row[best] : 0.0F) ? c : best;
    return (uint8_t)best;
}

#endif
