/* A narrow linear layer's whole forward pass. It is bound by memory, and cuBLAS would take three
 * passes over it: staging, the product and the activation.
 *
 * A warp takes TILE rows and up to WARP_TILES * TILE columns. In each tile of inputs or results,
 * thread 4 g + q has quad q of rows g and g + 8. The tensor cores expect other columns there, and
 * the weights are permuted to make up for that. */
#ifndef GGSD_CUDA_LAYER_H
#define GGSD_CUDA_LAYER_H

#include "kernels/linear.h"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#endif

enum { TILE = 16, WARP_TILES = 4, NARROW = 256 };

BODY bool is_narrow(const nn_layer *layer) {
    return layer->inputs <= NARROW && layer->outputs <= NARROW;
}

/* A thread's part of a tile of weights: rows 4 q to 4 q + 3 of column 2 g, and then of 2 g + 1. */
typedef struct __attribute__((aligned(16), may_alias)) {
    uint32_t words[4];
} weight_part;

/* Whole tiles of weights are kept in that form. The rows after them lie as in `values`. */
BODY size_t tiled_place(int inputs, int stride, int row, int col) {
    if (row >= inputs / TILE * TILE)
        return (size_t)row * stride + col;
    const int thread = col % TILE / 2 * 4 + row % TILE / 4;
    return (size_t)(row - row % TILE) * stride + (col - col % TILE) * TILE + thread * 8 +
           col % 2 * 4 + row % 4;
}

/* A layer's packed weights are in bf16: first as they lie in `values`, and then in tiles. */
BODY size_t packed_start(const nn_layer *layer) { return 2 * layer->offset; }

BODY size_t layer_floats(const nn_layer *layer) {
    return (size_t)(layer->inputs + 1) * nn_stride(layer->outputs);
}

BODY void pack_value(uint16_t *packed, const nn_layer *layer, int within, float value) {
    const int stride = nn_stride(layer->outputs);
    uint16_t *plain = packed + packed_start(layer), *tiled = plain + layer_floats(layer);
    if ((size_t)within < layer_floats(layer))
        plain[within] =
            tiled[tiled_place(layer->inputs, stride, within / stride, within % stride)] =
                to_half(value);
}

typedef struct {
    quad tiles[WARP_TILES][2];
} layer_sums;

#define EACH_RESULT(t, half, tiles)                                                                \
    UNROLLED                                                                                       \
    for (int t = 0; (t) < WARP_TILES; (t)++)                                                       \
        UNROLLED                                                                                   \
    for (int half = 0; (half) < 2; (half)++)                                                       \
        if ((t) < (tiles))

#ifdef __CUDA_ARCH__

BODY uint32_t two_halves(float low, float high) {
    const __nv_bfloat162 both = __floats2bfloat162_rn(low, high);
    return *(const uint32_t *)&both;
}

BODY weight_part load_weights(const op_job *job, int first, int col, int thread) {
    const int stride = job->out[0].stride;
    if (first + TILE <= job->inputs)
        return ((const weight_part *)(job->weights + first * stride + col * TILE))[thread];
    uint32_t rows[4];
    EACH_MEMBER (i) {
        const int row = first + thread % 4 * 4 + i;
        rows[i] = row < job->inputs
                      ? ((const uint32_t *)(job->weights + row * stride + col))[thread / 4]
                      : 0;
    }
    return {{__byte_perm(rows[0], rows[1], 0x5410), __byte_perm(rows[2], rows[3], 0x5410),
             __byte_perm(rows[0], rows[1], 0x7632), __byte_perm(rows[2], rows[3], 0x7632)}};
}

BODY void add_products(const op_job *job, const quad *x, const int *, int first, int col, int tiles,
                       int thread, layer_sums *sums) {
    const uint32_t a[] = {two_halves(x[0].v[0], x[0].v[1]), two_halves(x[1].v[0], x[1].v[1]),
                          two_halves(x[0].v[2], x[0].v[3]), two_halves(x[1].v[2], x[1].v[3])};
    UNROLLED
    for (int t = 0; t < WARP_TILES; t++)
        if (t < tiles) {
            const weight_part w = load_weights(job, first, col + t * TILE, thread);
            float *upper = sums->tiles[t][0].v, *lower = sums->tiles[t][1].v;
            UNROLLED
            for (int odd = 0; odd < 2; odd++)
                asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                    "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+f"(upper[odd]), "+f"(upper[2 + odd]), "+f"(lower[odd]), "+f"(lower[2 + odd])
                    : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(w.words[2 * odd]),
                      "r"(w.words[2 * odd + 1]));
        }
}

#else

BODY float from_half(uint16_t half) {
    const uint32_t bits = (uint32_t)half << 16;
    float x = 0;
    memcpy(&x, &bits, sizeof x);
    return x;
}

/* The same sums, by a thread that can't see the inputs of the others. */
BODY void add_products(const op_job *job, const quad *x, const int *rows, int first, int col,
                       int tiles, int thread, layer_sums *sums) {
    (void)x;
    for (int half = 0; half < 2; half++)
        for (int at = first; at < first + TILE && at < job->inputs; at++) {
            const float input =
                from_half(to_half(joined_inputs(job, rows[half], at - at % 4).v[at % 4]));
            for (int t = 0; t < tiles; t++)
                EACH_MEMBER (i)
                    sums->tiles[t][half].v[i] +=
                        input *
                        from_half(job->weights[tiled_place(job->inputs, job->out[0].stride, at,
                                                           col + t * TILE + thread % 4 * 4 + i)]);
        }
}

#endif

KERNEL(op, narrow_layer) {
    const nn_tensor *y = &job->out[0], *residual = &job->in[0];
    const int live = live_rows(job, y), thread = col % WARP, top = row * TILE + thread / 4;
    if (row * TILE >= live)
        return;
    /* The whole warp multiplies, so rows past the last repeat it. */
    const int rows[] = {top < live ? top : live - 1, top + 8 < live ? top + 8 : live - 1};
    const int first_col = col / WARP * WARP_TILES * TILE, tiles = (y->stride - first_col) / TILE;
    const int q = first_col / 4 + thread % 4;
    layer_sums sums = {{{{{0}}}}};
    EACH_RESULT (t, half, tiles) {
        const quad bias = ((const quad *)job->biases)[q + 4 * t];
        sums.tiles[t][half] =
            residual->data ? add(bias, load(residual, rows[half], q + 4 * t)) : bias;
    }
    quad next[2];
    for (int half = 0; half < 2; half++)
        next[half] = joined_inputs(job, rows[half], thread % 4 * 4);
    for (int first = 0; first < job->inputs; first += TILE) {
        const quad x[] = {next[0], next[1]};
        for (int half = 0; half < 2 && first + TILE < job->inputs; half++)
            next[half] = joined_inputs(job, rows[half], first + TILE + thread % 4 * 4);
        add_products(job, x, rows, first, first_col, tiles < WARP_TILES ? tiles : WARP_TILES,
                     thread, &sums);
    }
    EACH_RESULT (t, half, tiles)
        if (top + 8 * half < live)
            store_activated(job, rows[half], q + 4 * t, sums.tiles[t][half]);
}

#endif
