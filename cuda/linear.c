/* Linear layers. Products cover a tensor's whole span of rows, and sizes are rounded up for the
 * tensor cores: what that adds is either multiplied by staged zeros or lands in padding. */
#include "gpu.h"
#include "kernels/layer.h"

static size_t staged_bytes(int rows, int cols) {
    return gpu_aligned((size_t)rows * cols * sizeof(uint16_t));
}

size_t linear_scratch_bytes(const nn_call *call, const nn_batch *batch) {
    if (!call->backward && is_narrow(call->layer))
        return 0;
    const int rows = nn_span(batch->rows[call->out[0].domain]);
    return staged_bytes(rows, staged_inputs(call->layer->inputs)) +
           (call->backward ? staged_bytes(rows, call->out[0].stride) : 0);
}

static ggsd_status stage_rows(gpu_lane *lane, gpu_kernel *kernel, const op_job *job, int rows,
                              int cols) {
    const gpu_grid grid = {(unsigned)rows, (unsigned)cols / 4, NULL, false};
    return lane_launch(lane, kernel, &(gpu_arguments){grid, {.op = *job}});
}

static gpu_product product_into(float *to, const float *addend, int stride, int rows, int cols) {
    return (gpu_product){.rows = rows,
                         .cols = cols,
                         .type = CUDA_R_16BF,
                         .alpha = 1,
                         .beta = 1,
                         .addend = addend,
                         .to = to,
                         .stride = stride};
}

static gpu_product product_of(gpu_operand a, gpu_operand b, int depth, gpu_product product) {
    product.a = a;
    product.b = b;
    product.depth = depth;
    return product;
}

ggsd_status linear_run(gpu_lane *lane, const nn_context *context, const nn_call *call, op_job job) {
    const nn_layer *layer = call->layer;
    const nn_tensor *y = &call->out[0];
    const int rows = nn_span(context->batch.rows[y->domain]), wide = staged_inputs(layer->inputs);
    const int stride = y->stride;
    const uint16_t *weights = (const uint16_t *)context->packed + packed_start(layer);
    const void *inputs = job.spare;
    if (!rows)
        return GGSD_OK;
    job.inputs = layer->inputs;
    if (!call->backward && is_narrow(layer)) {
        const int warps = (stride / TILE + WARP_TILES - 1) / WARP_TILES;
        job.weights = weights + layer_floats(layer);
        job.biases = context->values + layer->offset + (size_t)layer->inputs * stride;
        return launch_tiles(lane, narrow_layer, &job, y, TILE, warps * WARP, false);
    }
    TRY(stage_rows(lane, stage_inputs, &job, rows, wide));
    if (!call->backward) {
        const gpu_product forward =
            product_of((gpu_operand){inputs, wide, false}, (gpu_operand){weights, stride, false},
                       wide, product_into(y->data, call->in[0].data, stride, rows, stride));
        TRY(multiply(lane, &forward));
        return call->activation != NN_IDENTITY
                   ? launch_over(lane, activate, &job, y, quads_in(y->cols))
                   : GGSD_OK;
    }

    job.spare += staged_bytes(rows, wide) / sizeof(float);
    TRY(stage_rows(lane, stage_gradient, &job, rows, stride));
    const gpu_operand gradient = {job.spare, stride, false};
    for (int part = 1; part < NN_MAX_INPUTS; weights += call->in[part++].cols * stride) {
        const nn_tensor *x = &call->in[part];
        const gpu_product to_input =
            product_of(gradient, (gpu_operand){weights, stride, true}, stride,
                       product_into(x->gradient, x->accumulate ? x->gradient : NULL, x->stride,
                                    rows, whole_halves(x->cols)));
        if (x->gradient)
            TRY(multiply(lane, &to_input));
    }
    float *sum = context->gradient + layer->offset;
    const gpu_product to_weights =
        product_of((gpu_operand){inputs, wide, true}, gradient, rows,
                   product_into(sum, sum, stride, layer->inputs + 1, stride));
    return multiply(lane, &to_weights);
}
