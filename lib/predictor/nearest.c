#include "predictor/nearest.h"

#include "core/memory.h"
#include "core/select.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { LEAF = 64 };

/* The cells form a heap, from number 1. */
typedef struct {
    int number, start, end;
} cell;

static cell half_of(cell c, int second) {
    const int middle = c.start + (c.end - c.start) / 2;
    return second ? (cell){2 * c.number + 1, middle, c.end} : (cell){2 * c.number, c.start, middle};
}

static bool is_leaf(cell c) { return c.end - c.start <= LEAF; }

static float *box_of(const point_tree *tree, cell c) {
    return tree->boxes + (size_t)c.number * 2 * tree->k;
}

size_t point_tree_bytes(int points, int k) {
    const size_t cells = 4 * ((size_t)points / LEAF + 1);
    return 2 * (size_t)points * sizeof(uint64_t) + (points + 2 * cells) * k * sizeof(float);
}

/* Keys sort as their numbers do, and then by point. */
static uint64_t key_of(float number, uint32_t point) {
    uint32_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return (uint64_t)bits << 32 | point;
}

static void split(const point_tree *tree, const float *places, cell c) {
    const size_t k = (size_t)tree->k;
    float *least = box_of(tree, c), *most = least + k;
    size_t longest = 0;
    for (size_t axis = 0; axis < k; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (int at = c.start; at < c.end; at++) {
            const float place = places[point_at(tree, at) * k + axis];
            low = MIN(low, place);
            high = MAX(high, place);
        }
        least[axis] = low;
        most[axis] = high;
        longest = high - low > most[longest] - least[longest] ? axis : longest;
    }
    if (is_leaf(c))
        return;
    for (int at = c.start; at < c.end; at++) {
        const int point = point_at(tree, at);
        tree->order[at] = key_of(places[point * k + longest] - least[longest], (uint32_t)point);
    }
    select_rank(tree->order + c.start, c.end - c.start, half_of(c, 1).start - c.start);
    split(tree, places, half_of(c, 0));
    split(tree, places, half_of(c, 1));
}

point_tree point_tree_build(const float *places, int points, int k, void *memory) {
    point_tree tree = {.points = points, .k = k, .order = memory};
    tree.found = tree.order + points;
    tree.columns = (float *)(tree.found + points);
    tree.boxes = tree.columns + (size_t)points * k;
    for (int point = 0; point < points; point++)
        tree.order[point] = (uint64_t)point;
    split(&tree, places, (cell){1, 0, points});
    for (int axis = 0; axis < k; axis++)
        for (int at = 0; at < points; at++)
            tree.columns[(size_t)axis * points + at] =
                places[(size_t)point_at(&tree, at) * k + axis];
    return tree;
}

typedef struct {
    const point_tree *tree;
    int position, wanted, count;
    uint64_t bound; /* no key above it can be among the nearest */
} search;

static void scan(search *s, cell c) {
    const point_tree *tree = s->tree;
    const int size = c.end - c.start;
    float squares[LEAF] = {0};
    for (int axis = 0; axis < tree->k; axis++) {
        const float *column = tree->columns + (size_t)axis * tree->points;
        const float own = column[s->position];
        for (int i = 0; i < size; i++)
            squares[i] += (column[c.start + i] - own) * (column[c.start + i] - own);
    }
    int count = s->count;
    for (int i = 0; i < size; i++) {
        const uint64_t key = key_of(squares[i], (uint32_t)tree->order[c.start + i]);
        tree->found[count] = key;
        count += (key <= s->bound) & (c.start + i != s->position);
    }
    s->count = count;
    if (count >= (s->bound == UINT64_MAX ? s->wanted : 2 * s->wanted)) {
        s->bound = select_rank(tree->found, count, s->wanted - 1);
        s->count = s->wanted;
    }
}

static float square_to_box(const search *s, cell c) {
    const point_tree *tree = s->tree;
    const float *least = box_of(tree, c), *most = least + tree->k;
    float square = 0;
    for (int axis = 0; axis < tree->k; axis++) {
        const float own = tree->columns[(size_t)axis * tree->points + s->position];
        const float gap = MAX(MAX(least[axis] - own, own - most[axis]), 0.0F);
        square += gap * gap;
    }
    return square;
}

static void visit(search *s, cell c) {
    if (is_leaf(c)) {
        scan(s, c);
        return;
    }
    const float squares[] = {square_to_box(s, half_of(c, 0)), square_to_box(s, half_of(c, 1))};
    for (int turn = 0, half = squares[1] < squares[0]; turn < 2; turn++, half = !half)
        if (key_of(squares[half], 0) <= s->bound)
            visit(s, half_of(c, half));
}

uint64_t *point_tree_nearest(const point_tree *tree, int position, int count) {
    search s = {tree, position, count, 0, UINT64_MAX};
    if (count)
        visit(&s, (cell){1, 0, tree->points});
    if (s.count > count)
        select_rank(tree->found, s.count, count - 1);
    return tree->found;
}
