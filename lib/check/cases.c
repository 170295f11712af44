#include "check/cases.h"

#include "core/memory.h"
#include "nn/rows.h"
#include "nn/shape.h"

#include <string.h>

static check_shape graphs(int cols) { return (check_shape){NN_GRAPHS, cols, CHECK_REALS}; }
static check_shape nodes(int cols) { return (check_shape){NN_NODES, cols, CHECK_REALS}; }
static check_shape pairs(int cols) { return (check_shape){NN_PAIRS, cols, CHECK_REALS}; }
static check_shape tokens(int cols) { return (check_shape){NN_TOKENS, cols, CHECK_REALS}; }
static check_shape cells(int cols) { return (check_shape){NN_CELLS, cols, CHECK_REALS}; }

size_t check_cases(check_sizes sizes, check_case *cases) {
    const int k = sizes.k, heads = sizes.heads, d = sizes.d, cols = sizes.cols;
    const check_shape none = {0}, y = nodes(k), pull = nodes(heads * k), crowd = nodes(heads);
    const check_shape gates = nodes((heads + 3) * k), edges = {NN_PAIRS, 1, CHECK_BITS};
    const check_shape labelled = {NN_PAIRS, k, CHECK_BITS};
    const check_shape round = {NN_GRAPHS, 1, CHECK_ROUNDS};
    const check_shape odds = {NN_GRAPHS, NN_ODDS, CHECK_SHARES};
    const check_case all[] = {
        {NN_LINEAR, {none, nodes(d)}, .out = {nodes(3 * d)}},
        {NN_LINEAR, {none, pairs(cols)}, .out = {pairs(1)}},
        {NN_LINEAR, {nodes(cols), y, nodes(d), crowd, nodes(1), nodes(cols)}, .out = {nodes(cols)}},
        {NN_LINEAR, {none, pairs(k), pairs(cols)}, {pairs(d), pairs(d)}, .activation = NN_SILU},
        {NN_LINEAR, {none, graphs(d)}, {graphs(cols), graphs(cols)}, .activation = NN_SILU},
        {NN_LINEAR, {none, y}, {nodes(cols)}, .activation = NN_SILU},
        {NN_LINEAR, {none, cells(cols)}, {cells(d), cells(d)}, .activation = NN_GELU},
        {NN_LINEAR, {none, graphs(5 * d)}, {graphs(cols)}, .activation = NN_SILU},
        {NN_NORM, {nodes(d)}, .out = {nodes(d)}},
        {NN_NORM, {pairs(d), graphs(2 * d)}, .out = {pairs(d)}},
        {NN_COPY, {pairs(cols)}, .out = {pairs(cols)}},
        {NN_BLEND, {y, y, graphs(2)}, .out = {y}},
        {NN_BLEND, {tokens(d), tokens(d)}, .out = {tokens(d)}},
        {NN_IMPOSE, {y, y, {NN_NODES, k, CHECK_BITS}}, .out = {y}},
        {NN_POOL, {pairs(cols)}, .out = {graphs(cols)}},
        {NN_POOL, {nodes(d)}, .out = {graphs(d)}},
        {NN_SPREAD, {pairs(cols), graphs(cols)}, .out = {pairs(cols)}},
        {NN_CENTRE, {y}, .out = {y}},
        {NN_NEAR_ATTENTION, {nodes(3 * d), y, graphs(heads * k)}, .out = {nodes(d), pull, crowd}},
        {NN_NEAR_ATTENTION,
         {nodes(3 * d), y, graphs(heads * k)},
         .out = {nodes(d), pull, crowd},
         .blocking = {32, k % NN_CUT_RANDOM}},
        {NN_NEAR_ATTENTION,
         {nodes(3 * d), y, graphs(heads * k)},
         .out = {nodes(d), pull, crowd},
         .blocking = {48, NN_CUT_RANDOM + k}},
        {NN_SIGN_BLIND, {y, y, pull, crowd}, .out = {nodes(2 * k + 2 * heads * k + heads)}},
        {NN_SIGN_BLIND, {y, y}, .out = {nodes(2 * k)}},
        {NN_SKEW, {y}, .out = {y}},
        {NN_MOVE, {y, gates, pull, y, y, y}, .out = {y}},
        {NN_MOVE, {none, gates, pull, y, y, y}, .out = {y}},
        {NN_GATHER, {pairs(d), labelled}, .out = {nodes(2 * d)}},
        {NN_ENDS, {pairs(d), nodes(2 * d)}, .out = {pairs(d)}},
        {NN_PATHS, {pairs(2 * d)}, .out = {pairs(d)}},
        {NN_SHAPE,
         {labelled},
         .out = {pairs(NN_SHAPE_PAIR), nodes(NN_SHAPE_NODE), graphs(NN_SHAPE_GRAPH)}},
        {NN_TURN, {graphs(k)}, .out = {tokens(1)}},
        {NN_TURN, {tokens(1)}, .out = {graphs(k)}},
        {NN_WINDOW, {tokens(cols)}, .out = {tokens(3 * cols)}},
        {NN_CROSS_ATTENTION, {nodes(d), tokens(2 * d)}, .out = {nodes(d)}, .heads = d / NN_ALIGN},
        {NN_CROSS_ATTENTION, {tokens(d), nodes(2 * d)}, .out = {tokens(d)}, .heads = 1},
        {NN_INSTANCE_NORM, {nodes(cols)}, .out = {nodes(cols)}},
        {NN_MATRIX_PRODUCT, {cells(cols), cells(cols)}, .out = {cells(cols)}},
        {NN_ADJACENCY, {cells(1)}, .out = {cells(1), cells(1)}},
        {NN_NOISE, {round}, .out = {nodes(cols)}},
        {NN_EIGEN_NOISE, {round}, .out = {y}},
        {NN_EIGEN_NOISE, {round}, .out = {graphs(k)}},
        {NN_DRAW, {round, odds, pairs(k), labelled, pairs(k)}, .out = {pairs(k)}},
        {NN_DRAW, {round, odds, pairs(1)}, .out = {pairs(1)}},
        {NN_SQUARED_ERROR, {y, y, graphs(1)}, .out = {graphs(1)}},
        {NN_SQUARED_ERROR, {graphs(cols), graphs(cols), graphs(1)}, .out = {graphs(1)}},
        {NN_CROSS_ENTROPY, {pairs(1), edges, graphs(1)}, .out = {graphs(1)}},
        {NN_CROSS_ENTROPY, {pairs(k), labelled, graphs(1)}, .out = {graphs(1)}},
    };
    _Static_assert(COUNT_OF(all) <= CHECK_MAX_CASES, "too many cases");
    memcpy(cases, all, sizeof all);
    return COUNT_OF(all);
}

bool check_has_cells(const check_case *shapes) { return shapes->out[0].domain == NN_CELLS; }

bool check_is_near(uint64_t key, int a, int b) {
    return random_block(key, (uint64_t)a, (uint64_t)b).v[1] % 4 != 0;
}

ggsd_status check_add_graph(nn_batch_builder *builder, int nodes, int degree, uint64_t key) {
    nn_link *ends = NEW(nn_link, (size_t)nodes * nodes / 2);
    uint8_t *near = NEW(uint8_t, (size_t)nodes * nodes / 2);
    ggsd_status status = ends && near ? GGSD_OK : FAIL_MEMORY();
    size_t count = 0;
    for (int a = 0; status == GGSD_OK && a < nodes; a++)
        for (int b = a + 1; b < nodes; b++)
            if ((int)(random_block(key, (uint64_t)a, (uint64_t)b).v[0] % nodes) < degree) {
                near[count] = check_is_near(key, a, b);
                ends[count++] = (nn_link){a, b};
            }
    if (status == GGSD_OK)
        status = nn_batch_add(builder, nodes, key, (nn_pair_list){ends, near, count});
    free(ends);
    free(near);
    return status;
}
