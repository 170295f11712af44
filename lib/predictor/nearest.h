/* The nearest neighbours of points, by a k-d tree whose leaves are scanned with vectors. */
#ifndef GGSD_PREDICTOR_NEAREST_H
#define GGSD_PREDICTOR_NEAREST_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    int points, k;
    uint64_t *order; /* the low words are the points, leaf by leaf */
    uint64_t *found;
    float *columns; /* [k, points], in that order */
    float *boxes;   /* [cells, 2, k]: the least and most of each */
} point_tree;

size_t point_tree_bytes(int points, int k);

/* `places` is [points, k]. The tree lives in `memory`, of point_tree_bytes. O(points log points).
 */
point_tree point_tree_build(const float *places, int points, int k, void *memory);

static inline int point_at(const point_tree *tree, int position) {
    return (int)(uint32_t)tree->order[position];
}

/* The `count` points nearest to the one at `position` in the tree's order, without itself, and in
 * no order. They last until the next call, and sort by distance. */
uint64_t *point_tree_nearest(const point_tree *tree, int position, int count);

static inline int found_point(uint64_t found) { return (int)(uint32_t)found; }

static inline float found_square(uint64_t found) {
    const uint32_t bits = (uint32_t)(found >> 32);
    float square = 0;
    memcpy(&square, &bits, sizeof square);
    return square;
}

#endif
