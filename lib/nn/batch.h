/* Building a batch's structure on the host, one graph at a time. */
#ifndef GGSD_NN_BATCH_H
#define GGSD_NN_BATCH_H

#include "core/status.h"
#include "nn/ops.h"

/* The pairs of a graph that the networks keep state for. */
typedef struct {
    const nn_link *ends; /* a < b, ascending */
    const uint8_t *near; /* 1 or 0. A triangle is used if at least two of its pairs are near. */
    size_t count;
} nn_pair_list;

typedef struct {
    void *data;
    size_t count, capacity;
} nn_array;

/* The arrays of nn_batch. */
enum {
    NN_ARRAY_KEY,
    NN_ARRAY_FIRST,
    NN_ARRAY_OWNER = NN_ARRAY_FIRST + NN_DOMAINS,
    NN_ARRAY_ENDS = NN_ARRAY_OWNER + NN_DOMAINS,
    NN_ARRAY_FIRST_LINK,
    NN_ARRAY_LINKS,
    NN_ARRAY_FIRST_PATH,
    NN_ARRAY_PATHS,
    NN_ARRAYS
};

/* The domains that only some networks use. */
typedef struct {
    int tokens; /* of each graph */
    bool cells;
} nn_extras;

/* All zeros is an empty batch. */
typedef struct {
    nn_extras extras;
    int rows[NN_DOMAINS];
    int most_nodes;
    nn_array arrays[NN_ARRAYS];
    nn_array marks;
} nn_batch_builder;

/* Empties the batch and keeps its memory. */
void nn_batch_restart(nn_batch_builder *builder);
void nn_batch_clear(nn_batch_builder *builder);

/* After a failure the batch must be restarted. */
ggsd_status nn_batch_add(nn_batch_builder *builder, int nodes, uint64_t key, nn_pair_list pairs);

/* How many rows the newest graph has. */
int nn_batch_newest_rows(const nn_batch_builder *builder, nn_domain domain);

size_t nn_batch_element_bytes(int array);

/* The batch, with its arrays at the given addresses, or at the builder's own if that is NULL. */
nn_batch nn_batch_view(const nn_batch_builder *builder, void *const *addresses);

#endif
