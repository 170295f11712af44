/* Ops on a graph's sequence of tokens, and attention between that and its nodes. */
#ifndef GGSD_CPU_TOKENS_H
#define GGSD_CPU_TOKENS_H

#include "cpu/kernels/attention.h"

/* Where a tensor of TURN keeps a graph's token. */
INLINE size_t token_at(const nn_batch *batch, const nn_tensor *x, int graph, int token) {
    return x->domain == NN_TOKENS ? ((size_t)graph * batch->tokens + token) * x->stride
                                  : (size_t)graph * x->stride + token;
}

static void turn_forward(const nn_context *context, const nn_call *call) {
    const nn_batch *batch = &context->batch;
    const nn_tensor x = call->in[0], y = call->out[0];
    EACH_GRAPH (g, context)
        for (int t = 0; t < batch->tokens; t++)
            y.data[token_at(batch, &y, g, t)] = x.data[token_at(batch, &x, g, t)];
}

static void turn_backward(const nn_context *context, const nn_call *call) {
    const nn_batch *batch = &context->batch;
    const nn_tensor x = accumulating(call->in[0], batch), y = call->out[0];
    EACH_GRAPH (g, context)
        for (int t = 0; t < batch->tokens; t++)
            x.gradient[token_at(batch, &x, g, t)] += y.gradient[token_at(batch, &y, g, t)];
}

INLINE bool has_neighbour(const nn_batch *batch, int row, int offset) {
    return (unsigned)(row % batch->tokens + offset) < (unsigned)batch->tokens;
}

static void window_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    const size_t bytes = (size_t)x.cols * sizeof(float);
    for (int r = 0; r < context->batch.rows[NN_TOKENS]; r++)
        for (int offset = -1; offset <= 1; offset++) {
            float *to = row_of(&y, r) + (offset + 1) * x.cols;
            if (has_neighbour(&context->batch, r, offset))
                memcpy(to, row_of(&x, r + offset), bytes);
            else
                memset(to, 0, bytes);
        }
}

static void window_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    for (int r = 0; r < context->batch.rows[NN_TOKENS]; r++)
        EACH_VECTOR (c, x.cols) {
            vec sum = {0};
            for (int offset = -1; offset <= 1; offset++)
                if (has_neighbour(&context->batch, r, offset))
                    sum += load_part(gradient_of(&y, r + offset) + (1 - offset) * x.cols + c,
                                     x.cols - c);
            give(&x, r, c, sum);
        }
}

/* A block of one graph's queries, which lie along the vector lanes so that a softmax needs no sums
 * across lanes. The backward pass computes the weights again. */
typedef struct {
    nn_tensor q, kv, y;
    int width; /* of a head */
    float scale;
    int first_query, queries, first_key, keys;
    float *padded;                     /* [QUERIES, d] */
    float *flipped, *flipped_gradient; /* [d, QUERIES] */
    float *weights, *logit_gradient;   /* [keys, QUERIES] */
} crossing;

INLINE size_t most_keys(const nn_call *call, const nn_batch *batch) {
    return (size_t)(call->in[1].domain == NN_TOKENS ? batch->tokens : batch->most_nodes);
}

static size_t cross_scratch(const nn_call *call, const nn_batch *batch) {
    return QUERIES * (3 * (size_t)call->in[0].cols + 2 * most_keys(call, batch));
}

INLINE crossing crossing_of(const nn_context *context, const nn_call *call) {
    crossing a = {.q = call->in[0],
                  .kv = call->in[1],
                  .y = call->out[0],
                  .width = call->in[0].cols / call->heads};
    const size_t block = (size_t)QUERIES * a.q.cols;
    float *scratch = context->scratch;
    a.scale = 1.0F / sqrtf((float)a.width);
    a.padded = carve(&scratch, block);
    a.flipped = carve(&scratch, block);
    a.flipped_gradient = carve(&scratch, block);
    a.weights = carve(&scratch, QUERIES * most_keys(call, &context->batch));
    a.logit_gradient = scratch;
    return a;
}

INLINE void flip_block(const crossing *a, float *to, const float *rows) {
    const size_t d = (size_t)a->q.cols;
    const int padded = whole_vectors(a->queries);
    memcpy(a->padded, rows, a->queries * d * sizeof(float));
    memset(a->padded + a->queries * d, 0, (padded - a->queries) * d * sizeof(float));
    transpose(to, QUERIES, a->padded, d, padded, a->q.cols);
}

/* to [keys, QUERIES] = the head at column `col` of kv, times that head of a flipped block. */
INLINE void dot_block(const crossing *a, float *to, int col, const float *flipped) {
    multiply(&(product){a->keys, whole_vectors(a->queries), a->width,
                        row_of(&a->kv, a->first_key) + col, (size_t)a->kv.stride, 1,
                        flipped + (size_t)(col % a->q.cols) * QUERIES, QUERIES, to, QUERIES, NULL,
                        NULL});
}

INLINE void weigh_keys(const crossing *a, int col) {
    dot_block(a, a->weights, col, a->flipped);
    EACH_VECTOR (i, a->queries) {
        float *column = a->weights + i;
        vec peak = load(column), total = {0};
        for (int j = 1; j < a->keys; j++)
            peak = larger(peak, load(column + j * QUERIES));
        for (int j = 0; j < a->keys; j++) {
            const vec weight = exponential((load(column + j * QUERIES) - peak) * a->scale);
            store(column + j * QUERIES, weight);
            total += weight;
        }
        const vec share = 1.0F / total;
        for (int j = 0; j < a->keys; j++)
            store(column + j * QUERIES, load(column + j * QUERIES) * share);
    }
}

/* A head of the block's rows = addend + weights' times the head at column `col` of kv. */
INLINE void mix_keys(const crossing *a, float *to, const float *addend, const float *weights,
                     int col) {
    multiply(&(product){a->queries, a->width, a->keys, weights, 1, QUERIES,
                        row_of(&a->kv, a->first_key) + col, (size_t)a->kv.stride, to,
                        (size_t)a->q.stride, NULL, addend});
}

/* The gradient of the head at column `col` of kv gains weights times a head of the block's rows. */
INLINE void give_to_keys(const crossing *a, int col, const float *weights, const float *rows) {
    float *to = gradient_of(&a->kv, a->first_key) + col;
    multiply(&(product){a->keys, a->width, a->queries, weights, QUERIES, 1, rows,
                        (size_t)a->q.stride, to, (size_t)a->kv.stride, NULL, to});
}

static void attend_block(const crossing *a) {
    for (int col = 0; col < a->q.cols; col += a->width) {
        weigh_keys(a, col);
        mix_keys(a, row_of(&a->y, a->first_query) + col, NULL, a->weights, a->q.cols + col);
    }
}

static void attend_block_backward(const crossing *a) {
    const float *out = gradient_of(&a->y, a->first_query);
    flip_block(a, a->flipped_gradient, out);
    for (int col = 0; col < a->q.cols; col += a->width) {
        weigh_keys(a, col);
        dot_block(a, a->logit_gradient, a->q.cols + col, a->flipped_gradient);
        EACH_VECTOR (i, a->queries) {
            float *weights = a->weights + i, *gradient = a->logit_gradient + i;
            vec mean = {0};
            for (int j = 0; j < a->keys * QUERIES; j += QUERIES)
                mean += load(weights + j) * load(gradient + j);
            for (int j = 0; j < a->keys * QUERIES; j += QUERIES)
                store(gradient + j, load(weights + j) * (load(gradient + j) - mean) * a->scale);
        }
        if (a->q.gradient) {
            float *to = gradient_of(&a->q, a->first_query) + col;
            mix_keys(a, to, a->q.accumulate ? to : NULL, a->logit_gradient, col);
        }
        if (a->kv.gradient) {
            give_to_keys(a, col, a->logit_gradient, row_of(&a->q, a->first_query) + col);
            give_to_keys(a, a->q.cols + col, a->weights, out + col);
        }
    }
}

INLINE void each_block(const nn_context *context, crossing a, void (*work)(const crossing *a)) {
    EACH_GRAPH (g, context) {
        const int32_t *first = context->batch.first[a.q.domain] + g;
        a.first_key = context->batch.first[a.kv.domain][g];
        a.keys = rows_in(context, a.kv.domain, g);
        for (a.first_query = first[0]; a.first_query < first[1]; a.first_query += QUERIES) {
            a.queries = MIN(QUERIES, first[1] - a.first_query);
            flip_block(&a, a.flipped, row_of(&a.q, a.first_query));
            work(&a);
        }
    }
}

static void cross_forward(const nn_context *context, const nn_call *call) {
    each_block(context, crossing_of(context, call), attend_block);
}

static void cross_backward(const nn_context *context, const nn_call *call) {
    crossing a = crossing_of(context, call);
    a.kv = accumulating(a.kv, &context->batch);
    each_block(context, a, attend_block_backward);
}

#endif
