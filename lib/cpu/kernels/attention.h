/* Attention between nodes that are near in the embedding.
 *
 * Expanding the square turns a logit into one dot product, less a term that is constant for a
 * query: query = (q / sqrt(width), 2 w y, 1)    key = (k, y, -sum w y^2)    value = (v, y) A block
 * of queries lies along the vector lanes, so a softmax needs no sums across lanes, and no n-by-n
 * array is kept: the backward pass computes the weights again. */
#ifndef GGSD_CPU_ATTENTION_H
#define GGSD_CPU_ATTENTION_H

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/rowwise.h"

enum { QUERIES = 64 };

/* One head of one graph. */
typedef struct {
    nn_tensor qkv, y;
    int d, k, heads, width; /* width = d / heads */
    int stride;             /* of the rows below, which hold width + k + 1 numbers */
    int head, first, nodes;
    float *reach, *reach_gradient;                        /* [k] */
    float *keys, *values, *key_gradient, *value_gradient; /* [nodes, stride] */
    float *queries, *results;                             /* [QUERIES, stride] */
    float *flipped;                                       /* [stride, QUERIES] */
    float *weights, *logit_gradient;                      /* [nodes, QUERIES] */
    float *peak, *total;                                  /* [QUERIES] */
} attention;

INLINE int attention_stride(const nn_call *call) {
    return nn_stride(call->out[0].cols / call->out[2].cols + call->in[1].cols + 1);
}

static size_t attention_scratch(const nn_call *call, int nodes) {
    const size_t stride = (size_t)attention_stride(call);
    return stride * (2 + 4 * nodes + 3 * QUERIES) + (size_t)QUERIES * (2 * nodes + 2);
}

INLINE float *carve(float **scratch, size_t floats) {
    float *part = *scratch;
    *scratch += floats;
    return part;
}

INLINE attention attention_of(const nn_context *context, const nn_call *call) {
    attention a = {.qkv = call->in[0],
                   .y = call->in[1],
                   .d = call->out[0].cols,
                   .k = call->in[1].cols,
                   .heads = call->out[2].cols,
                   .width = call->out[0].cols / call->out[2].cols,
                   .stride = attention_stride(call)};
    const size_t nodes = (size_t)context->batch.most_nodes, stride = (size_t)a.stride;
    float *scratch = context->scratch;
    a.reach = carve(&scratch, stride);
    a.reach_gradient = carve(&scratch, stride);
    a.peak = carve(&scratch, QUERIES);
    a.total = carve(&scratch, QUERIES);
    a.queries = carve(&scratch, QUERIES * stride);
    a.results = carve(&scratch, QUERIES * stride);
    a.flipped = carve(&scratch, QUERIES * stride);
    a.keys = carve(&scratch, nodes * stride);
    a.values = carve(&scratch, nodes * stride);
    a.weights = carve(&scratch, nodes * QUERIES);
    a.logit_gradient = carve(&scratch, nodes * QUERIES);
    a.key_gradient = carve(&scratch, nodes * stride);
    a.value_gradient = carve(&scratch, nodes * stride);
    return a;
}

INLINE void copy_scaled(float *to, const float *from, int count, float scale) {
    EACH_VECTOR (c, count)
        store_part(to + c, load_part(from + c, count - c) * scale, count - c);
}

INLINE void begin_head(attention *a, const nn_context *context, const nn_call *call, int graph,
                       int head) {
    a->head = head;
    a->first = context->batch.first[NN_NODES][graph];
    a->nodes = rows_in(context, NN_NODES, graph);
    for (int c = 0; c < a->k; c++)
        a->reach[c] = expf(row_of(&call->in[2], graph)[head * a->k + c] +
                           nn_base_reach(head, a->heads, c, a->k));
    for (int j = 0; j < a->nodes; j++) {
        const float *qkv = row_of(&a->qkv, a->first + j) + head * a->width;
        float *key = a->keys + j * a->stride, *value = a->values + j * a->stride;
        copy_scaled(key, qkv + a->d, a->width, 1.0F);
        copy_scaled(value, qkv + 2 * a->d, a->width, 1.0F);
        vec square = {0};
        EACH_VECTOR (c, a->k) {
            const vec y = load_part(row_of(&a->y, a->first + j) + c, a->k - c);
            store_part(key + a->width + c, y, a->k - c);
            store_part(value + a->width + c, y, a->k - c);
            square += load_part(a->reach + c, a->k - c) * y * y;
        }
        key[a->width + a->k] = -sum_lanes(square);
    }
}

/* Leaves exp(logit - peak) in `weights`, and their sums in `total`. */
INLINE void weigh_block(const attention *a, int start, int count) {
    const int cols = whole_vectors(count), depth = a->width + a->k + 1;
    memset(a->queries, 0, (size_t)cols * a->stride * sizeof(float));
    for (int i = 0; i < count; i++) {
        float *query = a->queries + i * a->stride;
        const int node = a->first + start + i;
        copy_scaled(query, row_of(&a->qkv, node) + a->head * a->width, a->width,
                    1.0F / sqrtf((float)a->width));
        EACH_VECTOR (c, a->k) {
            const vec y = load_part(row_of(&a->y, node) + c, a->k - c);
            store_part(query + a->width + c, 2.0F * y * load_part(a->reach + c, a->k - c),
                       a->k - c);
        }
        query[depth - 1] = 1.0F;
    }
    transpose(a->flipped, QUERIES, a->queries, (size_t)a->stride, cols, a->stride);
    multiply(&(product){a->nodes, cols, depth, a->keys, (size_t)a->stride, 1, a->flipped, QUERIES,
                        a->weights, QUERIES, NULL, NULL});
    for (int i = 0; i < count; i++)
        a->weights[(start + i) * QUERIES + i] += NN_SELF_LOGIT;

    EACH_VECTOR (i, cols) {
        float *column = a->weights + i;
        vec peak = load(column), total = {0};
        for (int j = 1; j < a->nodes; j++)
            peak = larger(peak, load(column + j * QUERIES));
        for (int j = 0; j < a->nodes; j++) {
            const vec weight = exponential(load(column + j * QUERIES) - peak);
            store(column + j * QUERIES, weight);
            total += weight;
        }
        store(a->peak + i, peak);
        store(a->total + i, total);
    }
}

/* results = weights' . rows, for weights [nodes, QUERIES] and rows [nodes, stride]. */
INLINE void combine_rows(const attention *a, const float *weights, const float *rows, int count) {
    const int cols = whole_vectors(count);
    multiply(&(product){a->width + a->k, cols, a->nodes, rows, 1, (size_t)a->stride, weights,
                        QUERIES, a->flipped, QUERIES, NULL, NULL});
    transpose(a->results, (size_t)a->stride, a->flipped, QUERIES, a->stride, cols);
}

static void attention_forward(const nn_context *context, const nn_call *call) {
    attention a = attention_of(context, call);
    const nn_tensor message = call->out[0], pull = call->out[1], crowd = call->out[2];
    EACH_GRAPH (g, context)
        for (int head = 0; head < a.heads; head++) {
            begin_head(&a, context, call, g, head);
            for (int start = 0; start < a.nodes; start += QUERIES) {
                const int count = MIN(QUERIES, a.nodes - start);
                weigh_block(&a, start, count);
                combine_rows(&a, a.weights, a.values, count);
                for (int i = 0; i < count; i++) {
                    const int node = a.first + start + i;
                    const float *result = a.results + i * a.stride, share = 1.0F / a.total[i];
                    copy_scaled(row_of(&message, node) + head * a.width, result, a.width, share);
                    EACH_VECTOR (c, a.k) {
                        const vec mean = load_part(result + a.width + c, a.k - c) * share;
                        store_part(row_of(&pull, node) + head * a.k + c,
                                   mean - load_part(row_of(&a.y, node) + c, a.k - c), a.k - c);
                    }
                }
                for (int i = 0; i < count; i++)
                    row_of(&crowd, a.first + start + i)[head] =
                        a.peak[i] + logf(a.total[i]) +
                        a.keys[(start + i) * a.stride + a.width + a.k];
            }
        }
}

/* Adds a block of queries' part to the keys' and values' gradients, and leaves the queries' own in
 * `results`. */
INLINE void block_gradients(const attention *a, const nn_call *call, int start, int count) {
    const int cols = whole_vectors(count);
    const size_t stride = (size_t)a->stride;
    float *crowd_gradient = a->peak;
    memset(a->results, 0, cols * stride * sizeof(float));
    for (int i = 0; i < count; i++) {
        const int node = a->first + start + i;
        float *result = a->results + i * stride;
        copy_scaled(result, gradient_of(&call->out[0], node) + a->head * a->width, a->width, 1.0F);
        copy_scaled(result + a->width, gradient_of(&call->out[1], node) + a->head * a->k, a->k,
                    1.0F);
        crowd_gradient[i] = gradient_of(&call->out[2], node)[a->head];
    }
    transpose(a->flipped, QUERIES, a->results, stride, cols, a->stride);
    multiply(&(product){a->nodes, cols, a->width + a->k, a->values, stride, 1, a->flipped, QUERIES,
                        a->logit_gradient, QUERIES, NULL, NULL});
    EACH_VECTOR (i, cols) {
        float *weights = a->weights + i, *gradient = a->logit_gradient + i;
        const vec share = 1.0F / load(a->total + i);
        vec mean = {0};
        for (int j = 0; j < a->nodes * QUERIES; j += QUERIES)
            mean += load(weights + j) * load(gradient + j);
        const vec shift = load(crowd_gradient + i) - mean * share;
        for (int j = 0; j < a->nodes * QUERIES; j += QUERIES) {
            const vec weight = load(weights + j) * share;
            store(weights + j, weight);
            store(gradient + j, weight * (load(gradient + j) + shift));
        }
    }
    const int used = whole_vectors(a->width + a->k + 1);
    multiply(&(product){a->nodes, used, count, a->weights, QUERIES, 1, a->results, stride,
                        a->value_gradient, stride, NULL, start ? a->value_gradient : NULL});
    multiply(&(product){a->nodes, used, count, a->logit_gradient, QUERIES, 1, a->queries, stride,
                        a->key_gradient, stride, NULL, start ? a->key_gradient : NULL});
    combine_rows(a, a->logit_gradient, a->keys, count);
}

INLINE void give_scaled(const nn_tensor *x, int row, int col, const float *from, int count,
                        float scale) {
    EACH_VECTOR (c, count)
        give_part(x, row, col + c, load_part(from + c, count - c) * scale, count - c);
}

INLINE void give_queries(const attention *a, const nn_call *call, int start, int count) {
    for (int i = 0; i < count; i++)
        give_scaled(&a->qkv, a->first + start + i, a->head * a->width, a->results + i * a->stride,
                    a->width, 1.0F / sqrtf((float)a->width));
    EACH_VECTOR (c, a->k) {
        const vec reach = load_part(a->reach + c, a->k - c);
        vec reach_gradient = load(a->reach_gradient + c);
        for (int i = 0; i < count; i++) {
            const int node = a->first + start + i;
            const vec y = load(row_of(&a->y, node) + c);
            const vec query = load_part(a->results + i * a->stride + a->width + c, a->k - c);
            const vec own = y * gradient_of(&call->out[2], node)[a->head];
            const vec pull =
                load_part(gradient_of(&call->out[1], node) + a->head * a->k + c, a->k - c);
            give(&a->y, node, c, 2.0F * reach * (query - own) - pull);
            reach_gradient += y * (2.0F * query - own);
        }
        store(a->reach_gradient + c, reach_gradient);
    }
}

INLINE void give_keys(const attention *a, const nn_tensor *reach_input, int graph) {
    for (int j = 0; j < a->nodes; j++) {
        const int col = a->head * a->width;
        give_scaled(&a->qkv, a->first + j, a->d + col, a->key_gradient + j * a->stride, a->width,
                    1.0F);
        give_scaled(&a->qkv, a->first + j, 2 * a->d + col, a->value_gradient + j * a->stride,
                    a->width, 1.0F);
    }
    EACH_VECTOR (c, a->k) {
        const vec reach = load_part(a->reach + c, a->k - c);
        vec reach_gradient = load(a->reach_gradient + c);
        for (int j = 0; j < a->nodes; j++) {
            const float *key = a->key_gradient + j * a->stride + a->width;
            const float *value = a->value_gradient + j * a->stride + a->width;
            const vec y = load(row_of(&a->y, a->first + j) + c), own = y * key[a->k];
            give(&a->y, a->first + j, c,
                 load_part(key + c, a->k - c) + load_part(value + c, a->k - c) -
                     2.0F * reach * own);
            reach_gradient -= y * own;
        }
        give_part(reach_input, graph, a->head * a->k + c, reach_gradient * reach, a->k - c);
    }
}

static void attention_backward(const nn_context *context, const nn_call *call) {
    attention a = attention_of(context, call);
    a.y = accumulating(a.y, &context->batch);
    EACH_GRAPH (g, context)
        for (int head = 0; head < a.heads; head++) {
            begin_head(&a, context, call, g, head);
            memset(a.reach_gradient, 0, (size_t)a.stride * sizeof(float));
            for (int start = 0; start < a.nodes; start += QUERIES) {
                const int count = MIN(QUERIES, a.nodes - start);
                weigh_block(&a, start, count);
                block_gradients(&a, call, start, count);
                give_queries(&a, call, start, count);
            }
            give_keys(&a, &call->in[2], g);
        }
}

#endif
