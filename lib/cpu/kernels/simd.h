/* Vectors of LANES floats: all that the kernels know of the instruction set. */
#ifndef GGSD_CPU_SIMD_H
#define GGSD_CPU_SIMD_H

#include "core/memory.h"
#include "nn/ops.h"

#include <math.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

#if LANES > 4
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef float vec __attribute__((vector_size(LANES * 4)));
typedef int32_t ivec __attribute__((vector_size(LANES * 4)));
typedef float unaligned_vec __attribute__((vector_size(LANES * 4), aligned(4), may_alias));

INLINE vec load(const float *from) { return *(const unaligned_vec *)from; }
INLINE void store(float *to, vec x) { *(unaligned_vec *)to = x; }
INLINE vec splat(float x) { return x - (vec){0}; }
INLINE vec pick(ivec mask, vec yes, vec no) {
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}
INLINE vec magnitude(vec x) { return (vec)((ivec)x & INT32_MAX); }
/* x times the sign of `of`, which is 0 at 0. */
INLINE vec times_sign(vec x, vec of) {
    return (vec)(((ivec)x ^ ((ivec)of & INT32_MIN)) & (of != 0));
}

/* load_part and store_part touch the first `count` floats, or all if there are more; the lanes that
 * are not loaded are 0. */
#if LANES == 16

INLINE __mmask16 first_lanes(int count) { return (__mmask16)((1U << MIN(count, LANES)) - 1); }
INLINE vec load_part(const float *from, int count) {
    return _mm512_maskz_loadu_ps(first_lanes(count), from);
}
INLINE void store_part(float *to, vec x, int count) {
    _mm512_mask_storeu_ps(to, first_lanes(count), x);
}
INLINE vec larger(vec a, vec b) { return _mm512_max_ps(a, b); }
INLINE float sum_lanes(vec x) { return _mm512_reduce_add_ps(x); }
INLINE vec rough_inverse(vec x) { return _mm512_rcp14_ps(x); }
INLINE vec root(vec x) { return _mm512_sqrt_ps(x); }
#define ZIP_LOW 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23
#define ZIP_HIGH 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31

#elif LANES == 8

INLINE __m256i first_lanes(int count) { return (__m256i)((ivec){0, 1, 2, 3, 4, 5, 6, 7} < count); }
INLINE vec load_part(const float *from, int count) {
    return _mm256_maskload_ps(from, first_lanes(count));
}
/* A masked store takes dozens of cycles on AMD cores before Zen 5. */
INLINE void store_part(float *to, vec x, int count) {
    if (count >= LANES) {
        store(to, x);
        return;
    }
    for (int lane = 0; lane < LANES - 1; lane++)
        if (lane < count)
            to[lane] = x[lane];
}
INLINE vec larger(vec a, vec b) { return _mm256_max_ps(a, b); }
INLINE float sum_lanes(vec x) {
    const __m128 half = _mm256_castps256_ps128(x) + _mm256_extractf128_ps(x, 1);
    const __m128 quarter = half + _mm_movehl_ps(half, half);
    return quarter[0] + quarter[1];
}
INLINE vec rough_inverse(vec x) { return 1.0F / x; }
INLINE vec root(vec x) { return _mm256_sqrt_ps(x); }
#define ZIP_LOW 0, 8, 1, 9, 2, 10, 3, 11
#define ZIP_HIGH 4, 12, 5, 13, 6, 14, 7, 15

#else

INLINE vec load_part(const float *from, int count) {
    if (count >= LANES)
        return load(from);
    return (vec){from[0], count > 1 ? from[1] : 0.0F, count > 2 ? from[2] : 0.0F, 0.0F};
}
INLINE void store_part(float *to, vec x, int count) {
    for (int lane = 0; lane < LANES; lane++)
        if (lane < count)
            to[lane] = x[lane];
}
INLINE vec larger(vec a, vec b) { return pick(a > b, a, b); }
INLINE float sum_lanes(vec x) { return (x[0] + x[2]) + (x[1] + x[3]); }
INLINE vec rough_inverse(vec x) { return 1.0F / x; }
INLINE vec root(vec x) { return (vec){sqrtf(x[0]), sqrtf(x[1]), sqrtf(x[2]), sqrtf(x[3])}; }
#define ZIP_LOW 0, 4, 1, 5
#define ZIP_HIGH 2, 6, 3, 7

#endif

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (ivec){__VA_ARGS__})
#endif

/* Within 4e-6 of e^x, relatively, for |x| < 80. A NaN stays NaN. */
INLINE vec exponential(vec x) {
    const vec power = larger(splat(-120.0F), x * 1.44269504F);
#if LANES == 16
    const vec part = _mm512_reduce_ps(power, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#else
    const vec bounded = -larger(splat(-120.0F), -power), rounder = splat(12582912.0F);
    const vec shifted = bounded + rounder, part = bounded - (shifted - rounder);
#endif
    const vec fraction =
        1.0F +
        part * (0.69312420F + part * (0.24022349F + part * (0.05590643F + part * 0.00966637F)));
#if LANES == 16
    return _mm512_scalef_ps(fraction, power - part);
#else
    return fraction * (vec)(((ivec)shifted - (ivec)rounder + 127) << 23);
#endif
}

INLINE vec sigmoid(vec x) { return rough_inverse(1.0F + exponential(-x)); }

INLINE int whole_vectors(int count) { return (count + LANES - 1) / LANES * LANES; }

/* Within 2e-7 of log x, for a normal positive x. */
INLINE vec logarithm(vec x) {
    const ivec power = ((ivec)x - 0x3f3504f3) >> 23; /* leaves a fraction from 1/sqrt 2 to sqrt 2 */
    const vec fraction = (vec)((ivec)x - power * (1 << 23));
    const vec t = (fraction - 1.0F) / (fraction + 1.0F), square = t * t;
    return __builtin_convertvector(power, vec) * 0.69314718F +
           t * (2.0F + square * (2.0F / 3 + square * (2.0F / 5 + square * (2.0F / 7))));
}

INLINE void transpose_block(vec *block) {
    UNROLLED
    for (int pass = 1; pass < LANES; pass *= 2) {
        vec zipped[LANES];
        UNROLLED
        for (int i = 0; i < LANES / 2; i++) {
            zipped[2 * i] = SHUFFLE(block[i], block[i + LANES / 2], ZIP_LOW);
            zipped[2 * i + 1] = SHUFFLE(block[i], block[i + LANES / 2], ZIP_HIGH);
        }
        UNROLLED
        for (int i = 0; i < LANES; i++)
            block[i] = zipped[i];
    }
}

/* `rows` and `cols` describe `from`, and are multiples of LANES. */
static void transpose(float *to, size_t to_stride, const float *from, size_t from_stride, int rows,
                      int cols) {
    for (int r = 0; r < rows; r += LANES)
        for (int c = 0; c < cols; c += LANES) {
            vec block[LANES];
            UNROLLED
            for (int i = 0; i < LANES; i++)
                block[i] = load(from + (r + i) * from_stride + c);
            transpose_block(block);
            UNROLLED
            for (int i = 0; i < LANES; i++)
                store(to + (c + i) * to_stride + r, block[i]);
        }
}

#define EACH_VECTOR(c, cols) for (int c = 0; (c) < (cols); (c) += LANES)

INLINE float *row_of(const nn_tensor *x, int row) { return x->data + (size_t)row * x->stride; }

INLINE float *gradient_of(const nn_tensor *x, int row) {
    return x->gradient + (size_t)row * x->stride;
}

/* Writes an input's gradient, if it has one, as the call asks. */
INLINE void give(const nn_tensor *x, int row, int col, vec gradient) {
    if (x->gradient) {
        float *to = gradient_of(x, row) + col;
        store(to, x->accumulate ? load(to) + gradient : gradient);
    }
}

INLINE void give_part(const nn_tensor *x, int row, int col, vec gradient, int count) {
    if (x->gradient) {
        float *to = gradient_of(x, row) + col;
        store_part(to, x->accumulate ? load_part(to, count) + gradient : gradient, count);
    }
}

/* For a gradient that is built up from several terms: from here on it is added to. */
INLINE nn_tensor accumulating(nn_tensor x, const nn_batch *batch) {
    if (x.gradient && !x.accumulate)
        memset(x.gradient, 0, (size_t)batch->rows[x.domain] * x.stride * sizeof(float));
    x.accumulate = true;
    return x;
}

#endif
