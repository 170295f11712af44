/* Finds the runs of calls that kernels/stack.h does in one launch. */
#include "kernels/stack.h"
#include "gpu.h"

#include <string.h>

bool is_narrow(const nn_call *call) {
    return call->op == NN_LINEAR && !call->backward && call->layer->inputs <= STACK_INPUTS &&
           call->layer->outputs <= STACK_HIDDEN;
}

/* Whether the call's result is needed only as the first part of the next call's input. */
static bool feeds_next(const nn_call *call, size_t count) {
    if (count < 2 || !call->fleeting || call[1].op != NN_LINEAR || call[1].backward)
        return false;
    bool feeds = true;
    for (int i = 0; i < NN_MAX_INPUTS; i++)
        feeds &= (call[1].in[i].data == call->out[0].data) == (i == 1);
    return feeds;
}

static bool has_feeder(const nn_call *calls, size_t count) {
    return feeds_next(calls, count) && is_narrow(&calls[1]) &&
           (calls->op == NN_ENDS || (calls->op == NN_NORM && !calls[1].in[2].cols));
}

static bool has_second_layer(const nn_call *calls, size_t count) {
    return feeds_next(calls, count) && !calls[1].in[2].cols && calls[1].activation == NN_IDENTITY &&
           calls[1].layer->outputs <= STACK_RESULTS;
}

static tiled_layer tiled(const nn_context *context, const nn_layer *layer) {
    const int stride = nn_stride(layer->outputs);
    return (tiled_layer){
        (const uint16_t *)context->packed + packed_start(layer) + layer_floats(layer),
        context->values + layer->offset + (size_t)layer->inputs * stride, layer->inputs, stride};
}

/* A tile that lies in one part, on its grid, is loaded straight from there. */
static void find_tiles(stack_job *job) {
    for (int tile = 0; tile * TILE < job->first.inputs; tile++) {
        int col = tile * TILE;
        const nn_tensor *part = part_at(&job->first, &col);
        const int cols = MIN(TILE, job->first.inputs - tile * TILE);
        if (col % TILE == 0 && col + cols <= part->cols)
            job->tiles[tile] = (tile_source){part->data + col, part->stride, cols};
    }
}

ggsd_status stack_run(gpu_lane *lane, const nn_context *context, const nn_call *calls, size_t count,
                      size_t *taken) {
    const bool fed = has_feeder(calls, count);
    const nn_call *first = calls + fed;
    *taken = 0;
    if (!is_narrow(first))
        return GGSD_OK;
    const bool twice = has_second_layer(first, count - fed);
    *taken = 1 + fed + twice;
    stack_job job = {.first = {.batch = context->batch,
                               .inputs = first->layer->inputs,
                               .activation = first->activation},
                     .feeder = fed ? calls->op : NN_COPY,
                     .layers = {tiled(context, first->layer)}};
    memcpy(job.first.in, first->in, sizeof first->in);
    memcpy(job.first.out, first->out, sizeof first->out);
    if (fed) {
        job.first.in[1] = calls->in[0];
        job.aside = calls->in[1];
    }
    if (twice) {
        job.layers[1] = tiled(context, first[1].layer);
        job.residual = first[1].in[0];
        job.result = first[1].out[0];
    }
    find_tiles(&job);
    const bool small =
        job.first.inputs <= SMALL_STACK_INPUTS && job.result.cols <= SMALL_STACK_RESULTS;
    const int tiles = (nn_span(context->batch.rows[first->out[0].domain]) + TILE - 1) / TILE;
    return lane_launch(lane, small ? small_stack : large_stack,
                       &(gpu_arguments){{(unsigned)tiles, WARP, NULL, false}, {.stack = job}});
}
