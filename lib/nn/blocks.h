/* How NEAR_ATTENTION cuts a large graph into blocks. Shared by all back ends.
 *
 * The nodes are put in an order in which each block is a run. A run of several blocks is halved
 * along the direction in which it is longest, as in a k-d tree. Every decision is an exact
 * comparison, so all back ends find the same blocks. */
#ifndef GGSD_NN_BLOCKS_H
#define GGSD_NN_BLOCKS_H

#include "nn/ops.h"

#include <math.h>
#include <string.h>

/* Cuts follow the first few columns of the embedding. */
enum { NN_CUT_COLUMNS = 4 };

/* The blocks from `low` to before `high`, out of a graph's `count`. */
typedef struct {
    int nodes, count, low, high;
} nn_blocks;

PORTABLE nn_blocks nn_all_blocks(nn_blocking blocking, int nodes) {
    const int count = blocking.most ? (nodes + blocking.most - 1) / blocking.most : 1;
    const nn_blocks all = {nodes, count, 0, count};
    return all;
}

/* Blocks are nearly equal, and all but the last are whole vectors long. */
PORTABLE int nn_block_start(nn_blocks blocks, int block) {
    const int64_t vectors = nn_stride(blocks.nodes) / NN_ALIGN;
    return block == blocks.count ? blocks.nodes : (int)(block * vectors / blocks.count) * NN_ALIGN;
}

PORTABLE nn_blocks nn_half_of(nn_blocks blocks, bool second) {
    const int middle = (blocks.low + blocks.high) / 2;
    blocks.low = second ? middle : blocks.low;
    blocks.high = second ? blocks.high : middle;
    return blocks;
}

/* The run that holds `position` after so many halvings, or its block if that takes fewer. */
PORTABLE nn_blocks nn_run_at(nn_blocks blocks, int position, int halvings) {
    for (; halvings && blocks.high - blocks.low > 1; halvings--)
        blocks =
            nn_half_of(blocks, position >= nn_block_start(blocks, nn_half_of(blocks, true).low));
    return blocks;
}

PORTABLE int nn_halvings(nn_blocking blocking, int nodes) {
    int halvings = 0;
    while (1 << halvings < nn_all_blocks(blocking, nodes).count)
        halvings++;
    return halvings;
}

/* `y` is a node's row of the embedding. */
PORTABLE float nn_cut_place(int cut, const float *y, int k, int direction) {
    const int columns = k < NN_CUT_COLUMNS ? k : NN_CUT_COLUMNS;
    if (direction >= columns)
        return 0.0F;
    const float next = y[direction + 1 < columns ? direction + 1 : 0];
    if (cut == NN_CUT_AXES || columns == 1)
        return y[direction];
    return cut == NN_CUT_SUMS ? y[direction] + next : y[direction] - next;
}

/* The first direction in which the nodes of `run` reach farthest. `y` is at the graph's first row.
 */
PORTABLE int nn_longest_direction(int cut, const nn_tensor *y, const uint64_t *run, int count) {
    float least[NN_CUT_COLUMNS], most[NN_CUT_COLUMNS];
    for (int c = 0; c < NN_CUT_COLUMNS; c++) {
        least[c] = INFINITY;
        most[c] = -INFINITY;
    }
    for (int i = 0; cut < NN_CUT_RANDOM && i < count; i++)
        for (int c = 0; c < NN_CUT_COLUMNS; c++) {
            const float place =
                nn_cut_place(cut, y->data + (size_t)(uint32_t)run[i] * y->stride, y->cols, c);
            least[c] = place < least[c] ? place : least[c];
            most[c] = place > most[c] ? place : most[c];
        }
    int longest = 0;
    float length = 0;
    for (int c = 0; c < NN_CUT_COLUMNS; c++)
        if (most[c] - least[c] > length) {
            length = most[c] - least[c];
            longest = c;
        }
    return longest;
}

/* The nodes with the smaller keys go to the first half. A key's low word is its node, so no two are
 * equal. */
PORTABLE uint64_t nn_cut_key(int cut, const nn_tensor *y, int direction, uint32_t node) {
    uint32_t bits = (node + 0x9e3779b9U * (uint32_t)cut) * 0x85ebca6bU;
    if (cut >= NN_CUT_RANDOM) {
        bits = (bits ^ bits >> 15) * 0xc2b2ae35U;
    } else {
        const float place =
            nn_cut_place(cut, y->data + (size_t)node * y->stride, y->cols, direction);
        memcpy(&bits, &place, sizeof bits);
        bits = bits >> 31 ? ~bits : bits | 1U << 31;
    }
    return (uint64_t)bits << 32 | node;
}

#endif
