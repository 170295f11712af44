/* Counter-based random numbers: a value depends on its key and position, never on what was drawn
 * before, so results are the same for any thread count or batch size. */
#ifndef GGSD_CORE_RANDOM_H
#define GGSD_CORE_RANDOM_H

#include "core/portable.h"

#include <Random123/philox.h>
#include <math.h>
#include <stdint.h>

/* Stored models and seeds rely on these numbers: add new ones at the end. */
typedef enum {
    RANDOM_DATASET,
    RANDOM_SPECTRUM,
    RANDOM_SPLIT,
    RANDOM_WEIGHTS,
    RANDOM_TRAINING,
    RANDOM_VALIDATION,
    RANDOM_SAMPLE,
    RANDOM_SCORE,
    RANDOM_CANDIDATES,
    RANDOM_PLACEMENT,
    RANDOM_SUBGRAPH
} random_purpose;

PORTABLE philox4x32_ctr_t random_block(uint64_t key, uint64_t high, uint64_t low) {
    const philox4x32_key_t halves = {{(uint32_t)key, (uint32_t)(key >> 32)}};
    const philox4x32_ctr_t counter = {
        {(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)}};
    return philox4x32(counter, halves);
}

/* A key that is independent of `key`, and of every other (purpose, index). */
PORTABLE uint64_t random_key(uint64_t key, uint64_t purpose, uint64_t index) {
    const philox4x32_ctr_t block = random_block(key, ~purpose, index);
    return (uint64_t)block.v[1] << 32 | block.v[0];
}

/* Strictly between 0 and 1. */
PORTABLE float bits_to_uniform(uint32_t bits) { return ((float)(bits >> 9) + 0.5F) / 8388608.0F; }

/* Two independent standard normals, by Box and Muller. */
PORTABLE void bits_to_normals(uint32_t first, uint32_t second, float *normals) {
    const float radius = sqrtf(-2.0F * logf(bits_to_uniform(first)));
    const float angle = 6.28318531F * bits_to_uniform(second);
    normals[0] = radius * cosf(angle);
    normals[1] = radius * sinf(angle);
}

/* The values of one key, in order. */
typedef struct {
    uint64_t key, position;
    philox4x32_ctr_t block;
} random_stream;

static inline random_stream random_start(uint64_t seed, uint64_t purpose, uint64_t index) {
    const random_stream stream = {random_key(seed, purpose, index), 0, {{0, 0, 0, 0}}};
    return stream;
}

static inline uint32_t random_bits(random_stream *stream) {
    if (stream->position % 4 == 0)
        stream->block = random_block(stream->key, 0, stream->position / 4);
    return stream->block.v[stream->position++ % 4];
}

static inline uint64_t random_bits64(random_stream *stream) {
    const uint64_t high = random_bits(stream);
    return high << 32 | random_bits(stream);
}

/* In [0, 1). */
static inline double random_uniform(random_stream *stream) {
    return (double)(random_bits64(stream) >> 11) / 9007199254740992.0;
}

/* In [0, bound), with a bias below bound / 2^64. */
static inline uint64_t random_below(random_stream *stream, uint64_t bound) {
    return random_bits64(stream) % bound;
}

static inline float random_normal(random_stream *stream) {
    float normals[2];
    const uint32_t first = random_bits(stream);
    bits_to_normals(first, random_bits(stream), normals);
    return normals[0];
}

#endif
