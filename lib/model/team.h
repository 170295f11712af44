/* The processes that train one model together. All that passes between them is sums. */
#ifndef GGSD_MODEL_TEAM_H
#define GGSD_MODEL_TEAM_H

#include "core/status.h"

#include <stdbool.h>

enum { TEAM_MOST_RANKS = 1 << 16 };

typedef struct {
    size_t rank, ranks;
    ggsd_all_reduce_fn all_reduce; /* NULL for a process alone */
    void *user;
    bool parted; /* the others know of a failure, and expect no more */
} team;

/* Exact, modulo 2^64. */
typedef struct {
    uint64_t of[4];
} team_counts;

/* Sums both over the ranks, in place. Either may be NULL. It fails if a rank has left. */
ggsd_status team_sum(team *crew, team_counts *counts, float *values, size_t count);

/* Every rank's last call, whenever it comes. Gives `status`, or else another rank's failure. */
ggsd_status team_leave(team *crew, ggsd_status status);

/* These give every rank the first one's. */
ggsd_status team_follow(team *crew, team_counts *counts);
ggsd_status team_follow_floats(team *crew, float *values, size_t count);

/* How many ranks share this one's machine, itself included. */
ggsd_status team_count_local(team *crew, size_t *local);

#endif
