/* A layer's weights in the order in which tensor cores take them.
 *
 * In a tile of inputs or results, thread 4 g + q of a warp has quad q of rows g and g + 8. Tensor
 * cores expect other columns there, and the weights are permuted to make up for that. */
#ifndef GGSD_CUDA_TILES_H
#define GGSD_CUDA_TILES_H

#include "kernels/linear.h"

/* A thread's part of a tile of weights is rows 4 q to 4 q + 3 of column 2 g, and then of 2 g + 1.
 * The rows after the last whole tile lie as in `values`. */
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

#ifdef __CUDACC__
#include <cuda_bf16.h>
#endif

#ifdef __CUDA_ARCH__

/* A thread's parts of a tile: of results, and of inputs or weights. */
typedef struct {
    quad rows[2];
} tile_sums;

typedef struct __attribute__((aligned(16), may_alias)) {
    uint32_t words[4];
} tile_halves;

BODY uint32_t two_halves(float low, float high) {
    const __nv_bfloat162 both = __floats2bfloat162_rn(low, high);
    return *(const uint32_t *)&both;
}

BODY tile_halves halves_of(tile_sums x) {
    const float *upper = x.rows[0].v, *lower = x.rows[1].v;
    return {{two_halves(upper[0], upper[1]), two_halves(lower[0], lower[1]),
             two_halves(upper[2], upper[3]), two_halves(lower[2], lower[3])}};
}

/* Tile `down` of the inputs and `across` of the outputs. */
BODY tile_halves load_weights(const tiled_layer *layer, int down, int across, int thread) {
    const uint16_t *band = layer->weights + down * TILE * layer->stride;
    if ((down + 1) * TILE <= layer->inputs)
        return ((const tile_halves *)band)[across * WARP + thread];
    uint32_t rows[4];
    EACH_MEMBER (i) {
        const int row = thread % 4 * 4 + i;
        rows[i] = down * TILE + row < layer->inputs
                      ? ((const uint32_t *)(band + row * layer->stride + across * TILE))[thread / 4]
                      : 0;
    }
    return {{__byte_perm(rows[0], rows[1], 0x5410), __byte_perm(rows[2], rows[3], 0x5410),
             __byte_perm(rows[0], rows[1], 0x7632), __byte_perm(rows[2], rows[3], 0x7632)}};
}

/* The whole warp must call this. */
BODY void add_tile_product(tile_sums *sums, tile_halves x, tile_halves w) {
    float *upper = sums->rows[0].v, *lower = sums->rows[1].v;
    UNROLLED
    for (int odd = 0; odd < 2; odd++)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(upper[odd]), "+f"(upper[2 + odd]), "+f"(lower[odd]),
                       "+f"(lower[2 + odd])
                     : "r"(x.words[0]), "r"(x.words[1]), "r"(x.words[2]), "r"(x.words[3]),
                       "r"(w.words[2 * odd]), "r"(w.words[2 * odd + 1]));
}

#endif

#endif
