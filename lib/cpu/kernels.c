/* Compiled once for each instruction set, with CPU_TABLE naming the result. */
#include "cpu/kernels/attention.h"
#include "cpu/kernels/cells.h"
#include "cpu/kernels/chance.h"
#include "cpu/kernels/embedding.h"
#include "cpu/kernels/gelu.h"
#include "cpu/kernels/pairs.h"
#include "cpu/kernels/rowwise.h"
#include "cpu/kernels/tokens.h"
#include "cpu/kernels/update.h"
#include "cpu/table.h"

static size_t scratch_floats(const nn_call *call, const nn_batch *batch) {
    switch (call->op) {
    case NN_LINEAR:
        return linear_scratch(call->layer);
    case NN_NEAR_ATTENTION:
        return attention_scratch(call, batch->most_nodes);
    case NN_SKEW:
        return skew_scratch(call);
    case NN_PATHS:
        return paths_scratch(call, batch);
    case NN_SHAPE:
        return shape_scratch(batch);
    case NN_CROSS_ATTENTION:
        return cross_scratch(call, batch);
    default:
        return 0;
    }
}

const cpu_table CPU_TABLE = {
    .ops =
        {
            [NN_LINEAR] = {linear_and_gelu_forward, linear_backward},
            [NN_NORM] = {norm_forward, norm_backward},
            [NN_COPY] = {copy_forward, copy_backward},
            [NN_BLEND] = {blend_forward, blend_backward},
            [NN_IMPOSE] = {impose_forward, NULL},
            [NN_POOL] = {pool_forward, pool_backward},
            [NN_SPREAD] = {spread_forward, spread_backward},
            [NN_CENTRE] = {centre_forward, centre_backward},
            [NN_NEAR_ATTENTION] = {attention_forward, attention_backward},
            [NN_SIGN_BLIND] = {sign_blind_forward, sign_blind_backward},
            [NN_SKEW] = {skew_forward, NULL},
            [NN_MOVE] = {move_forward, move_backward},
            [NN_GATHER] = {gather_forward, gather_backward},
            [NN_ENDS] = {ends_forward, ends_backward},
            [NN_PATHS] = {paths_forward, paths_backward},
            [NN_SHAPE] = {shape_forward, NULL},
            [NN_TURN] = {turn_forward, turn_backward},
            [NN_WINDOW] = {window_forward, window_backward},
            [NN_CROSS_ATTENTION] = {cross_forward, cross_backward},
            [NN_INSTANCE_NORM] = {instance_norm_forward, instance_norm_backward},
            [NN_MATRIX_PRODUCT] = {matrix_product_forward, matrix_product_backward},
            [NN_ADJACENCY] = {adjacency_forward, adjacency_backward},
            [NN_NOISE] = {noise_forward, NULL},
            [NN_EIGEN_NOISE] = {noise_forward, NULL},
            [NN_DRAW] = {draw_forward, NULL},
            [NN_SQUARED_ERROR] = {squared_error_forward, squared_error_backward},
            [NN_CROSS_ENTROPY] = {cross_entropy_forward, cross_entropy_backward},
        },
    .scratch_floats = scratch_floats,
    .pack = linear_pack,
    .sum_gradients = sum_gradients,
    .update_floats = update_scratch,
    .update = update_layer,
};
