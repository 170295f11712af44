#include "nn/blocks.h"
#include "reference.h"
#include "testing.h"

enum { MOST_NODES = 256 };

static int ascending(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void sort_run(const nn_call *call, const nn_tensor *y, uint64_t *run, int count) {
    const int cut = call->blocking.cut, direction = nn_longest_direction(cut, y, run, count);
    for (int i = 0; i < count; i++)
        run[i] = nn_cut_key(cut, y, direction, (uint32_t)run[i]);
    qsort(run, (size_t)count, sizeof *run, ascending);
    bool rising = true;
    for (int i = 1; cut < NN_CUT_RANDOM && i < count; i++)
        rising &= nn_cut_place(cut, row_of(y, (int)(uint32_t)run[i - 1]), y->cols, direction) <=
                  nn_cut_place(cut, row_of(y, (int)(uint32_t)run[i]), y->cols, direction);
    EXPECT(rising, "keys of cut %d follow places", cut);
}

void reference_blocks(const nn_call *call, const nn_batch *batch, int graph, int *block_of) {
    const int32_t *first = batch->first[NN_NODES] + graph;
    const nn_blocks all = nn_all_blocks(call->blocking, first[1] - first[0]);
    nn_tensor y = call->in[1];
    y.data = row_of(&y, first[0]);
    uint64_t order[MOST_NODES] = {0};
    for (int node = 0; node < all.nodes; node++)
        order[node] = (uint64_t)node;
    for (int halvings = 0; halvings < nn_halvings(call->blocking, all.nodes); halvings++)
        for (int start = 0, end = 0; start < all.nodes; start = end) {
            end = nn_block_start(all, nn_run_at(all, start, halvings).high);
            sort_run(call, &y, order + start, end - start);
        }
    for (int block = 0; block < all.count; block++) {
        const int start = nn_block_start(all, block), end = nn_block_start(all, block + 1);
        EXPECT(start < end && (!call->blocking.most || end - start <= call->blocking.most),
               "block %d of %d nodes has %d", block, all.nodes, end - start);
        for (int at = start; at < end; at++)
            block_of[(uint32_t)order[at]] = block;
    }
}
