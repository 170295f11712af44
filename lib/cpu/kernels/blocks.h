/* The order of a graph's nodes that nn/blocks.h defines. */
#ifndef GGSD_CPU_BLOCKS_H
#define GGSD_CPU_BLOCKS_H

#include "core/select.h"
#include "nn/blocks.h"

static void cut_blocks(int cut, const nn_tensor *y, nn_blocks blocks, uint64_t *order) {
    if (blocks.high - blocks.low <= 1)
        return;
    const int start = nn_block_start(blocks, blocks.low);
    const int count = nn_block_start(blocks, blocks.high) - start;
    uint64_t *run = order + start;
    const int direction = nn_longest_direction(cut, y, run, count);
    for (int i = 0; i < count; i++)
        run[i] = nn_cut_key(cut, y, direction, (uint32_t)run[i]);
    select_rank(run, count, nn_block_start(blocks, nn_half_of(blocks, true).low) - start);
    cut_blocks(cut, y, nn_half_of(blocks, false), order);
    cut_blocks(cut, y, nn_half_of(blocks, true), order);
}

/* Each entry's low word is a node, counted from `first`. */
static void order_nodes(int cut, nn_tensor y, int first, nn_blocks blocks, uint64_t *order) {
    y.data += (size_t)first * y.stride;
    for (int node = 0; node < blocks.nodes; node++)
        order[node] = (uint64_t)node;
    cut_blocks(cut, &y, blocks, order);
}

#endif
