/* The matrix product under linear layers, attention and Muon, for operands that are in cache. */
#ifndef GGSD_CPU_GEMM_H
#define GGSD_CPU_GEMM_H

#include "cpu/kernels/simd.h"

/* c = bias + addend + a b. An element of a and b is a 32-bit word: a float, or two bf16 numbers
 * that are consecutive along `depth`. Each element of c is summed in one fixed order, wherever its
 * row falls, so a graph's results don't depend on its batch. */
typedef struct {
    int rows, cols, depth; /* cols is a multiple of LANES */
    const float *a;
    size_t a_row, a_step; /* a may be transposed */
    const float *b;
    size_t b_stride;
    float *c;
    size_t c_stride;
    const float *bias;   /* one row, or NULL */
    const float *addend; /* laid out like c, which it may be; or NULL */
} product;

/* Memory that is needed next. A training step's weights, gradients and activations don't fit the
 * second-level cache, so a product fetches a line of them with each step of its depth. It takes two
 * stretches, in turn. They may reach outside their arrays, hence the integers. */
typedef struct {
    uintptr_t next, end;
} stretch;

INLINE stretch stretch_of(const float *from, ptrdiff_t offset, size_t floats) {
    const uintptr_t start = (uintptr_t)from + (uintptr_t)offset * sizeof(float);
    return (stretch){start, start + floats * sizeof(float)};
}

/* One copy of each product is all that the instruction cache should have to hold. */
#ifdef __clang__
#define OUT_OF_LINE __attribute__((noinline))
#else
#define OUT_OF_LINE __attribute__((noinline, noclone))
#endif

/* The accumulators of a tile fill most of the registers. */
#if LANES == 16 || defined(__aarch64__)
enum { TILE_VECTORS = 4 };
#else
enum { TILE_VECTORS = 2 };
#endif
enum { TILE_ROWS = 8 };

INLINE vec multiply_add(bool bf16, vec sum, vec a, vec b) {
#ifdef __AVX512BF16__
    if (bf16)
        return _mm512_dpbf16_ps(sum, (__m512bh)a, (__m512bh)b);
#endif
    (void)bf16;
    return sum + a * b;
}

INLINE vec splat_word(const float *word) {
    int32_t bits;
    memcpy(&bits, word, sizeof bits);
    return (vec)(bits + (ivec){0});
}

INLINE void tile(const product *p, stretch *ahead, bool bf16, int row, int col, int rows,
                 int vectors) {
    vec sum[TILE_ROWS][TILE_VECTORS];
    const size_t corner = row * p->c_stride + col;
    UNROLLED
    for (int v = 0; v < vectors; v++) {
        const vec bias = p->bias ? load(p->bias + col + v * LANES) : (vec){0};
        UNROLLED
        for (int r = 0; r < rows; r++)
            sum[r][v] = bias;
    }
    const float *a = p->a + row * p->a_row, *b = p->b + col;
    uintptr_t wanted = (uintptr_t)b, line = 0;
    if (ahead) {
        UNROLLED
        for (int r = 0; r < rows; r++)
            UNROLLED
        for (int v = 0; v < vectors; v += NN_ALIGN / LANES)
            __builtin_prefetch(p->c + corner + r * p->c_stride + v * LANES, 1);
        ahead += ahead->next >= ahead->end;
        if (ahead->next < ahead->end) {
            wanted = ahead->next;
            line = NN_ALIGN * sizeof(float);
            ahead->next += line * p->depth;
        }
    }
    for (int k = p->depth; k > 0; k--, a += p->a_step, b += p->b_stride, wanted += line) {
        if (ahead)
            __builtin_prefetch((const void *)wanted, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
        vec right[TILE_VECTORS];
        UNROLLED
        for (int v = 0; v < vectors; v++)
            right[v] = load(b + v * LANES);
        UNROLLED
        for (int r = 0; r < rows; r++) {
            const vec left = splat_word(a + r * p->a_row);
            UNROLLED
            for (int v = 0; v < vectors; v++)
                sum[r][v] = multiply_add(bf16, sum[r][v], left, right[v]);
        }
    }
    UNROLLED
    for (int r = 0; r < rows; r++)
        UNROLLED
    for (int v = 0; v < vectors; v++) {
        const size_t at = corner + r * p->c_stride + v * LANES;
        store(p->c + at, p->addend ? sum[r][v] + load(p->addend + at) : sum[r][v]);
    }
}

INLINE void panel(const product *p, stretch *ahead, bool bf16, int col, int vectors) {
    const int tall = vectors == TILE_VECTORS ? 6 : TILE_ROWS;
    int row = 0;
    /* Two tiles of four rows beat one of six and one of two. */
    for (; p->rows - row >= tall && p->rows - row != tall + 2; row += tall)
        tile(p, ahead, bf16, row, col, tall, vectors);
    for (; p->rows - row >= 4; row += 4)
        tile(p, ahead, bf16, row, col, 4, vectors);
    if (p->rows - row == 3)
        tile(p, ahead, bf16, row, col, 3, vectors);
    else
        for (; row < p->rows; row++)
            tile(p, ahead, bf16, row, col, 1, vectors);
}

INLINE void multiply_as(product p, stretch *ahead, bool bf16) {
    int col = 0;
    for (; p.cols - col >= TILE_VECTORS * LANES; col += TILE_VECTORS * LANES)
        panel(&p, ahead, bf16, col, TILE_VECTORS);
    const int rest = (p.cols - col) / LANES;
    if (TILE_VECTORS > 3 && rest == 3)
        panel(&p, ahead, bf16, col, 3);
    if (TILE_VECTORS > 2 && rest == 2)
        panel(&p, ahead, bf16, col, 2);
    if (rest == 1)
        panel(&p, ahead, bf16, col, 1);
}

static OUT_OF_LINE void multiply(const product *p) { multiply_as(*p, NULL, false); }

/* Linear layers multiply words, which hold bf16 where the CPU has it. */
#ifdef __AVX512BF16__

enum { PER_WORD = 2 };

static OUT_OF_LINE void multiply_words(const product *p) { multiply_as(*p, NULL, true); }

/* Stores x as the numbers from `index` on in a row of words. */
INLINE void store_along(float *words, int index, vec x) {
    _mm256_storeu_si256((__m256i *)((char *)words + 2 * index), (__m256i)_mm512_cvtneps_pbh(x));
}

/* Words that each hold the same lane of PER_WORD vectors. */
INLINE vec words_across(const vec *x) {
    const __m512i zip = _mm512_set_epi16(31, 15, 30, 14, 29, 13, 28, 12, 27, 11, 26, 10, 25, 9, 24,
                                         8, 23, 7, 22, 6, 21, 5, 20, 4, 19, 3, 18, 2, 17, 1, 16, 0);
    return (vec)_mm512_permutexvar_epi16(zip, (__m512i)_mm512_cvtne2ps_pbh(x[1], x[0]));
}

#else

enum { PER_WORD = 1 };

INLINE void multiply_words(const product *p) { multiply(p); }
INLINE void store_along(float *words, int index, vec x) { store(words + index, x); }
INLINE vec words_across(const vec *x) { return x[0]; }

#endif

static OUT_OF_LINE void multiply_fetching(const product *p, stretch ahead[2]) {
    multiply_as(*p, ahead, PER_WORD > 1);
}

/* x as a product of words sees it. */
INLINE vec as_in_word(vec x) {
    vec across[PER_WORD] = {0};
    across[PER_WORD - 1] = x;
    return words_across(across);
}

typedef uint32_t word_bits __attribute__((vector_size(sizeof(vec))));

/* The first or the second of the numbers that words_across put together. */
INLINE vec number_in_word(vec words, int which) {
    return (vec)(which ? (word_bits)words & 0xffff0000 : (word_bits)words << 16);
}

INLINE vec swap_in_word(vec words) {
    return (vec)((word_bits)words << 16 | (word_bits)words >> 16);
}

INLINE int words_for(int numbers) { return (numbers + PER_WORD - 1) / PER_WORD; }

#endif
