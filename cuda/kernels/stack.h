/* The forward pass of a narrow linear layer, with a NORM or ENDS that feeds it and a layer that it
 * feeds. These are bound by memory, so what passes between them stays in registers. A warp takes
 * TILE rows, and reads all of their inputs before it writes. */
#ifndef GGSD_CUDA_STACK_H
#define GGSD_CUDA_STACK_H

#include "kernels/pairs.h"
#include "kernels/rowwise.h"
#include "kernels/tiles.h"

/* Quad q of a tile of the first layer's inputs, before any norm. */
BODY quad stack_input(const stack_job *job, int row, int tile, int q) {
    const tile_source *source = &job->tiles[tile];
    if (!source->data)
        return joined_inputs(&job->first, row, tile * TILE + 4 * q);
    quad x = ((const quad *)(source->data + (size_t)row * source->stride))[q];
    if (job->feeder == NN_ENDS && tile * TILE < job->first.in[1].cols)
        return with_ends(&job->aside, job->first.batch.ends[row], tile * TILE / 4 + q, x);
    if (source->cols < TILE)
        EACH_MEMBER (i)
            x.v[i] = 4 * q + i < source->cols ? x.v[i] : 0.0F;
    return x;
}

BODY quad stack_norm(const stack_job *job, int row, int q, float square, quad x) {
    const nn_tensor *input = &job->first.in[1];
    return normalised(&job->aside, job->aside.data ? graph_of(&job->first, input, row) : 0, q,
                      inverse_norm_of(square, input->cols), x);
}

/* What a quad of a layer's sums starts from. */
BODY quad stack_start(const tiled_layer *layer, const nn_tensor *residual, int row, int q) {
    const quad bias = ((const quad *)layer->biases)[q];
    return residual->data ? add(bias, load(residual, row, q)) : bias;
}

#ifdef __CUDA_ARCH__

#define EACH_TILE(t, most, cols)                                                                   \
    UNROLLED                                                                                       \
    for (int t = 0; (t) < (most); (t)++)                                                           \
        if ((t)*TILE < (cols))
#define EACH_HALF(half)                                                                            \
    UNROLLED                                                                                       \
    for (int half = 0; (half) < 2; (half)++)

template <int INPUT_TILES, int RESULT_TILES>
BODY void run_stack(const stack_job *job, int top, int thread) {
    const tiled_layer *first = &job->layers[0], *second = &job->layers[1];
    const int live = live_rows(&job->first, &job->first.out[0]), q = thread % 4;
    if (top >= live)
        return;
    /* The whole warp multiplies, so rows past the last repeat it. */
    const int own = top + thread / 4, rows[] = {min(own, live - 1), min(own + 8, live - 1)};
    tile_sums inputs[INPUT_TILES] = {}, results[RESULT_TILES] = {};
    EACH_TILE (t, INPUT_TILES, first->inputs)
        EACH_HALF (half)
            inputs[t].rows[half] = stack_input(job, rows[half], t, q);
    if (job->feeder == NN_NORM)
        EACH_HALF (half) {
            float square = 0;
            EACH_TILE (t, INPUT_TILES, first->inputs)
                square += dot_quads(inputs[t].rows[half], inputs[t].rows[half]);
            square = team_sum(4, square);
            EACH_TILE (t, INPUT_TILES, first->inputs)
                inputs[t].rows[half] =
                    stack_norm(job, rows[half], 4 * t + q, square, inputs[t].rows[half]);
        }
    tile_halves x[INPUT_TILES];
    EACH_TILE (t, INPUT_TILES, INPUT_TILES * TILE)
        x[t] = halves_of(inputs[t]);
    EACH_TILE (r, RESULT_TILES, second->stride)
        EACH_HALF (half)
            results[r].rows[half] = stack_start(second, &job->residual, rows[half], 4 * r + q);

    for (int across = 0; across * TILE < first->stride; across++) {
        tile_sums sums;
        EACH_HALF (half)
            sums.rows[half] = stack_start(first, &job->first.in[0], rows[half], 4 * across + q);
        EACH_TILE (t, INPUT_TILES, first->inputs)
            add_tile_product(&sums, x[t], load_weights(first, t, across, thread));
        EACH_HALF (half) {
            quad slope;
            if (second->stride)
                sums.rows[half] = activated(job->first.activation, sums.rows[half], &slope);
            else if (own + 8 * half < live)
                store_activated(&job->first, rows[half], 4 * across + q, sums.rows[half]);
        }
        EACH_TILE (r, RESULT_TILES, second->stride)
            add_tile_product(&results[r], halves_of(sums), load_weights(second, across, r, thread));
    }
    EACH_TILE (r, RESULT_TILES, second->stride)
        EACH_HALF (half)
            if (own + 8 * half < live)
                store(&job->result, rows[half], 4 * r + q, results[r].rows[half]);
}

#define RUN_STACK(inputs, results) run_stack<inputs, results>(job, row * TILE, col)

#else

BODY float from_half(uint16_t half) {
    const uint32_t bits = (uint32_t)half << 16;
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

BODY quad layer_sums(const tiled_layer *layer, const quad *x, int q, quad sums) {
    for (int at = 0; at < layer->inputs; at++) {
        const float input = from_half(to_half(x[at / 4].v[at % 4]));
        EACH_MEMBER (i)
            sums.v[i] +=
                input *
                from_half(layer->weights[tiled_place(layer->inputs, layer->stride, at, 4 * q + i)]);
    }
    return sums;
}

/* The same on the host, where a thread takes a whole row. */
BODY void run_stack(const stack_job *job, int row) {
    const tiled_layer *first = &job->layers[0], *second = &job->layers[1];
    quad x[STACK_INPUTS / 4] = {{{0}}}, hidden[STACK_HIDDEN / 4] = {{{0}}}, slope;
    float square = 0;
    for (int q = 0; q < quads_in(first->inputs); q++) {
        x[q] = stack_input(job, row, q / 4, q % 4);
        square += dot_quads(x[q], x[q]);
    }
    for (int q = 0; job->feeder == NN_NORM && q < quads_in(first->inputs); q++)
        x[q] = stack_norm(job, row, q, square, x[q]);
    for (int q = 0; q < first->stride / 4; q++) {
        const quad sums = layer_sums(first, x, q, stack_start(first, &job->first.in[0], row, q));
        if (second->stride)
            hidden[q] = activated(job->first.activation, sums, &slope);
        else
            store_activated(&job->first, row, q, sums);
    }
    for (int q = 0; q < second->stride / 4; q++)
        store(&job->result, row, q,
              layer_sums(second, hidden, q, stack_start(second, &job->residual, row, q)));
}

#define RUN_STACK(inputs, results)                                                                 \
    if (col < TILE && row * TILE + col < live_rows(&job->first, &job->first.out[0]))               \
    run_stack(job, row *TILE + col)

#endif

/* The first takes fewer registers, so more of its warps wait for memory at once. */
KERNEL(stack, small_stack) { RUN_STACK(SMALL_STACK_INPUTS / TILE, SMALL_STACK_RESULTS / TILE); }
KERNEL(stack, large_stack) { RUN_STACK(STACK_INPUTS / TILE, STACK_RESULTS / TILE); }

#endif
