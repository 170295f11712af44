/* The order of nodes that nn/blocks.h defines. A halving takes two kernels: the first gives each
 * node its key, and the second its place, by counting the smaller keys in its run. */
#ifndef GGSD_CUDA_BLOCKS_H
#define GGSD_CUDA_BLOCKS_H

#include "kernels/kernel.h"
#include "nn/blocks.h"

/* Rows of the batch. */
typedef struct {
    int first, start, end; /* `first` is the graph's */
    bool one_block;
} node_run;

BODY node_run run_of(const op_job *job, int row, int halvings) {
    const int32_t *first = job->batch.first[NN_NODES] + job->batch.owner[NN_NODES][row];
    const nn_blocks blocks =
        nn_run_at(nn_all_blocks(job->blocking, first[1] - first[0]), row - first[0], halvings);
    const node_run run = {first[0], first[0] + nn_block_start(blocks, blocks.low),
                          first[0] + nn_block_start(blocks, blocks.high),
                          blocks.high - blocks.low <= 1};
    return run;
}

KERNEL(op, begin_order) { job->order[row] = (uint64_t)(row - run_of(job, row, 0).first); }

KERNEL(op, cut_keys) {
    const node_run run = run_of(job, row, job->halvings);
    const int cut = job->blocking.cut;
    nn_tensor y = job->in[1];
    y.data = row_of(&y, run.first);
    const int direction =
        nn_longest_direction(cut, &y, job->order + run.start, run.end - run.start);
    job->keys[row] = nn_cut_key(cut, &y, direction, (uint32_t)job->order[row]);
}

/* A finished block keeps its order, however many halvings the batch's other graphs take. */
KERNEL(op, sort_keys) {
    const node_run run = run_of(job, row, job->halvings);
    const uint64_t key = job->keys[row];
    int place = run.start;
    if (run.one_block)
        return;
    SOMEWHAT_UNROLLED
    for (int other = run.start; other < run.end; other++)
        place += job->keys[other] < key;
    job->order[place] = key;
}

#endif
