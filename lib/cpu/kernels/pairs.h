/* Ops between pairs, their end nodes and their triangles. Each writes its own rows only. */
#ifndef GGSD_CPU_PAIRS_H
#define GGSD_CPU_PAIRS_H

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/rowwise.h"
#include "nn/shape.h"

#define EACH_LINK(link, first, links, row)                                                         \
    for (const nn_link *link = (links) + (first)[row], *stop = (links) + (first)[(row) + 1];       \
         (link) < stop; (link)++)

/* Sums over lists keep NN_ALIGN columns in registers at a time. */
enum { GROUP = NN_ALIGN / LANES };
#define EACH_GROUP(c, cols) for (int c = 0; (c) < (cols); (c) += NN_ALIGN)
#define EACH_MEMBER(v)                                                                             \
    UNROLLED                                                                                       \
    for (int v = 0; (v) < GROUP; (v)++)

INLINE float share_of_link(const nn_batch *batch, int node) {
    return 1.0F / (float)MAX(batch->first_link[node + 1] - batch->first_link[node], 1);
}

/* With more pairs than this a tensor lies in main memory, and rows that lists name are asked for
 * this many entries ahead. */
enum { CACHED_PAIRS = 1 << 15, LOOK_AHEAD = 32 };

INLINE void fetch_row(const float *row, int cols) {
    EACH_GROUP (c, cols)
        __builtin_prefetch(row + c);
}

static void gather_forward(const nn_context *context, const nn_call *call) {
    const nn_batch batch = context->batch;
    const nn_tensor x = call->in[0], edges = call->in[1], y = call->out[0];
    const int links = batch.rows[NN_PAIRS] > CACHED_PAIRS ? 2 * batch.rows[NN_PAIRS] : 0;
    for (int node = 0, ahead = 0; node < batch.rows[NN_NODES]; node++) {
        for (; ahead < MIN(links, batch.first_link[node + 1] + LOOK_AHEAD); ahead++) {
            fetch_row(row_of(&x, batch.links[ahead].b), x.cols);
            fetch_row(row_of(&edges, batch.links[ahead].b), 1);
        }
        EACH_GROUP (c, x.cols) {
            vec all[GROUP] = {0}, joined[GROUP] = {0};
            EACH_LINK (link, batch.first_link, batch.links, node)
                EACH_MEMBER (v) {
                    const vec pair = load(row_of(&x, link->b) + c + v * LANES);
                    all[v] += pair;
                    joined[v] += pair * *row_of(&edges, link->b);
                }
            EACH_MEMBER (v) {
                float *out = row_of(&y, node) + c + v * LANES;
                store(out, all[v] * share_of_link(&batch, node));
                store(out + x.cols, joined[v] * NN_GATHER_SCALE);
            }
        }
    }
}

INLINE void gather_gradients(nn_batch batch, nn_tensor x, nn_tensor edges, nn_tensor y, int d) {
    for (int p = 0; p < batch.rows[NN_PAIRS]; p++) {
        const nn_link ends = batch.ends[p];
        const float *a = gradient_of(&y, ends.a), *b = gradient_of(&y, ends.b);
        const float share_a = share_of_link(&batch, ends.a),
                    share_b = share_of_link(&batch, ends.b);
        const float joined = *row_of(&edges, p) * NN_GATHER_SCALE;
        EACH_VECTOR (c, d) {
            give(&x, p, c,
                 load(a + c) * share_a + load(b + c) * share_b +
                     (load(a + d + c) + load(b + d + c)) * joined);
        }
    }
}

static void gather_backward(const nn_context *context, const nn_call *call) {
    WITH_WIDTH(call->in[0].cols, gather_gradients, context->batch, call->in[0], call->in[1],
               call->out[0]);
}

INLINE void add_ends(nn_batch batch, nn_tensor x, nn_tensor node, nn_tensor y, int d) {
    for (int p = 0; p < batch.rows[NN_PAIRS]; p++) {
        const float *a = row_of(&node, batch.ends[p].a), *b = row_of(&node, batch.ends[p].b);
        EACH_VECTOR (c, d) {
            store(row_of(&y, p) + c, load(row_of(&x, p) + c) + (load(a + c) + load(b + c)) +
                                         load(a + d + c) * load(b + d + c));
        }
    }
}

static void ends_forward(const nn_context *context, const nn_call *call) {
    WITH_WIDTH(call->in[0].cols, add_ends, context->batch, call->in[0], call->in[1], call->out[0]);
}

static void ends_backward(const nn_context *context, const nn_call *call) {
    const nn_batch batch = context->batch;
    const nn_tensor nodes = call->in[1], y = call->out[0];
    for (int node = 0; node < batch.rows[NN_NODES]; node++)
        EACH_GROUP (c, y.cols) {
            vec added[GROUP] = {0}, multiplied[GROUP] = {0};
            EACH_LINK (link, batch.first_link, batch.links, node)
                EACH_MEMBER (v) {
                    const vec gradient = load(gradient_of(&y, link->b) + c + v * LANES);
                    added[v] += gradient;
                    multiplied[v] +=
                        gradient * load(row_of(&nodes, link->a) + y.cols + c + v * LANES);
                }
            EACH_MEMBER (v) {
                give(&nodes, node, c + v * LANES, added[v]);
                give(&nodes, node, y.cols + c + v * LANES, multiplied[v]);
            }
        }
}

/* Paths are bound by fetching the sides of pairs. Where a word holds two numbers, a pair's left and
 * right are first put in one, which halves that. */
typedef struct {
    vec left, right;
} two_sides;

static size_t paths_scratch(const nn_call *call, const nn_batch *batch) {
    return PER_WORD > 1 ? (size_t)batch->rows[NN_PAIRS] * call->out[0].cols : 0;
}

INLINE const float *stage_sides(const nn_context *context, const float *sides, int half) {
    if (PER_WORD == 1)
        return sides;
    float *words = context->scratch;
    for (size_t p = 0, pairs = (size_t)context->batch.rows[NN_PAIRS]; p < pairs; p++)
        EACH_VECTOR (c, half) {
            const float *left = sides + 2 * p * half + c;
            store(words + p * half + c, words_across((vec[]){load(left), load(left + half)}));
        }
    return words;
}

INLINE const float *staged_row(const float *staged, int pair, int half) {
    return staged + (size_t)pair * (2 / PER_WORD) * half;
}

INLINE two_sides sides_at(const float *staged, int pair, int col, int half) {
    const float *at = staged_row(staged, pair, half) + col;
    return PER_WORD == 1 ? (two_sides){load(at), load(at + half)}
                         : (two_sides){number_in_word(load(at), 0), number_in_word(load(at), 1)};
}

INLINE vec add_path(vec sum, const float *staged, nn_link path, int col, int half) {
    const float *a = staged_row(staged, path.a, half) + col,
                *b = staged_row(staged, path.b, half) + col;
    return PER_WORD == 1 ? sum + (load(a) * load(b + half) + load(a + half) * load(b))
                         : multiply_add(true, sum, load(a), swap_in_word(load(b)));
}

INLINE void sum_paths(const nn_context *context, const float *sides, float *out, int half) {
    const nn_batch batch = context->batch;
    const float *staged = stage_sides(context, sides, half);
    const int paths =
        batch.rows[NN_PAIRS] > CACHED_PAIRS ? batch.first_path[batch.rows[NN_PAIRS]] : 0;
    for (int p = 0, ahead = 0; p < batch.rows[NN_PAIRS]; p++) {
        for (; ahead < MIN(paths, batch.first_path[p + 1] + LOOK_AHEAD); ahead++)
            fetch_row(staged_row(staged, batch.paths[ahead].b, half), 2 / PER_WORD * half);
        EACH_GROUP (c, half) {
            /* Two sums, so that a product doesn't wait for the one before. */
            vec even[GROUP] = {0}, odd[GROUP] = {0};
            const nn_link *path = batch.paths + batch.first_path[p],
                          *stop = batch.paths + batch.first_path[p + 1];
            for (; stop - path >= 2; path += 2)
                EACH_MEMBER (v) {
                    even[v] = add_path(even[v], staged, path[0], c + v * LANES, half);
                    odd[v] = add_path(odd[v], staged, path[1], c + v * LANES, half);
                }
            EACH_MEMBER (v) {
                if (path < stop)
                    even[v] = add_path(even[v], staged, *path, c + v * LANES, half);
                store(out + (size_t)p * half + c + v * LANES, (even[v] + odd[v]) * NN_PATH_SCALE);
            }
        }
    }
}

static void paths_forward(const nn_context *context, const nn_call *call) {
    WITH_WIDTH(call->out[0].cols, sum_paths, context, call->in[0].data, call->out[0].data);
}

/* A pair's path (a, b) means that it lies on a path of a, with b, and on one of b, with a. */
INLINE void path_gradients(const nn_context *context, nn_tensor sides, const float *out, int half) {
    const nn_batch batch = context->batch;
    const float *staged = stage_sides(context, sides.data, half);
    for (int p = 0; p < batch.rows[NN_PAIRS]; p++)
        EACH_GROUP (c, half) {
            vec left[GROUP] = {0}, right[GROUP] = {0};
            EACH_LINK (path, batch.first_path, batch.paths, p)
                EACH_MEMBER (v) {
                    const int col = c + v * LANES;
                    const two_sides a = sides_at(staged, path->a, col, half),
                                    b = sides_at(staged, path->b, col, half);
                    const vec out_a = load(out + (size_t)path->a * half + col),
                              out_b = load(out + (size_t)path->b * half + col);
                    left[v] += out_a * b.right + out_b * a.right;
                    right[v] += out_a * b.left + out_b * a.left;
                }
            EACH_MEMBER (v) {
                give(&sides, p, c + v * LANES, left[v] * NN_PATH_SCALE);
                give(&sides, p, half + c + v * LANES, right[v] * NN_PATH_SCALE);
            }
        }
}

static void paths_backward(const nn_context *context, const nn_call *call) {
    WITH_WIDTH(call->out[0].cols, path_gradients, context, call->in[0], call->out[0].gradient);
}

static size_t shape_scratch(const nn_batch *batch) {
    const int nodes = batch->rows[NN_NODES];
    return nodes + nn_shape_bytes(nodes, batch->rows[NN_PAIRS]) / sizeof(float);
}

/* Adds `sign` to the count of each node, once for each walk of two edges from `node` to it. */
INLINE void count_walks(nn_shape shape, int node, int sign, int32_t *counts) {
    NN_EACH_NEIGHBOUR (via, shape, node)
        NN_EACH_NEIGHBOUR (end, shape, *via)
            counts[*end] += sign;
}

static void shape_forward(const nn_context *context, const nn_call *call) {
    const nn_batch batch = context->batch;
    const nn_tensor edges = call->in[0], pairs = call->out[0];
    int32_t *counts = context->scratch;
    const nn_shape shape = nn_shape_in(counts + batch.rows[NN_NODES], batch.rows[NN_NODES]);
    for (int node = 0; node < batch.rows[NN_NODES]; node++) {
        nn_shape_link(shape, &batch, &edges, node);
        counts[node] = 0;
    }
    EACH_GRAPH (g, context) {
        const int nodes = rows_in(context, NN_NODES, g), end = batch.first[NN_PAIRS][g + 1];
        nn_shape_graph(shape, batch.first[NN_NODES][g], nodes, row_of(&call->out[2], g));
        int p = batch.first[NN_PAIRS][g];
        EACH_ROW (node, context, NN_NODES, g) {
            nn_shape_node(shape, nodes, node, row_of(&call->out[1], node));
            count_walks(shape, node, 1, counts);
            for (; p < end && batch.ends[p].a == node; p++) {
                nn_walks walks = {*row_of(&edges, p) > 0.5F, counts[batch.ends[p].b], 0};
                NN_EACH_NEIGHBOUR (via, shape, batch.ends[p].b)
                    walks.three += counts[*via];
                nn_shape_pair(shape, nodes, batch.ends[p], walks, row_of(&pairs, p));
            }
            count_walks(shape, node, -1, counts);
        }
    }
}

#endif
