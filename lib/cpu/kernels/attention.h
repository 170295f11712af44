/* Attention between nodes that are near in the embedding.
 *
 * A block's tensors are transposed first, so that nodes lie along the vector lanes and nothing
 * needs a mask or a sum across lanes. Expanding the square makes a logit a dot product, less a term
 * that is the same for all keys: q . k / sqrt(width) + 2 w y_i . y_j - sum w y_j^2. The terms in y
 * are large and cancel, so they are always f32; all other products multiply words. Queries go in
 * bands and no n-by-n array is kept: the backward pass computes the weights again. */
#ifndef GGSD_CPU_ATTENTION_H
#define GGSD_CPU_ATTENTION_H

#include "cpu/kernels/blocks.h"
#include "cpu/kernels/gemm.h"
#include "cpu/kernels/rowwise.h"

enum { QUERIES = 64 };

/* One block of a graph. Unless another shape is given, an array has a row of `stride` for each
 * column of its tensor. In the backward pass the outputs hold their gradients. */
typedef struct {
    int d, k, heads, width;  /* width = d / heads */
    int first, nodes;        /* the graph's first, and the block's count */
    const uint64_t *members; /* as from order_nodes */
    size_t stride;
    float *qkv, *y, *message, *pull, *crowd, *qkv_gradient, *y_gradient;

    /* The current head. A joined array has the rows of q, k or v, then those of y, then ones. */
    float *reach, *reach_gradient;     /* [k] and [k, LANES] */
    float *key_places, *query_places;  /* (y, -sum w y^2) and (2 w y, 1) */
    float *key_words, *query_words;    /* words across channels */
    float *joined;                     /* words along nodes */
    float *value_words, *result_words; /* words across the channels of (v, y), and its mean's */
    float *joined_queries, *joined_results; /* words along nodes */
    float *key_sums, *value_sums;           /* laid out like a joined array */

    /* The current band of queries. */
    float *weights, *slopes, *slope_words; /* [nodes, QUERIES] */
    float *flipped;                        /* [QUERIES] rows */
    float *sums;                           /* [width + k + 1, QUERIES] */
    float *peak;                           /* [QUERIES] */
} attention;

/* An odd count of cache lines keeps rows out of each other's cache sets. */
INLINE size_t attention_stride(int nodes) { return (size_t)nn_stride(nodes) | NN_ALIGN; }

enum { HEAD_ARRAYS = 11, BAND_ARRAYS = 4 };

/* The order of a graph's nodes comes first. */
INLINE size_t order_floats(int nodes) { return 2 * (size_t)nn_stride(nodes); }

static size_t attention_scratch(const nn_call *call, int graph_nodes) {
    const int nodes = call->blocking.most ? MIN(graph_nodes, call->blocking.most) : graph_nodes;
    const nn_tensor *in = call->in, *out = call->out;
    const size_t joined = (size_t)out[0].cols / out[2].cols + in[1].cols + 1;
    const size_t tensors =
        2 * (in[0].stride + in[1].stride) + out[0].stride + out[1].stride + out[2].stride;
    return order_floats(graph_nodes) +
           attention_stride(nodes) *
               (tensors + HEAD_ARRAYS * joined + (size_t)BAND_ARRAYS * QUERIES) +
           3 * joined * QUERIES;
}

INLINE float *carve(float **scratch, size_t floats) {
    float *part = *scratch;
    *scratch += floats;
    return part;
}

static attention attention_in(float *scratch, const nn_call *call, int nodes) {
    attention a = {.d = call->out[0].cols,
                   .k = call->in[1].cols,
                   .heads = call->out[2].cols,
                   .nodes = nodes,
                   .stride = attention_stride(nodes)};
    a.width = a.d / a.heads;
    const size_t joined = (size_t)a.width + a.k + 1;
    float **const like_inputs[] = {&a.qkv, &a.y, &a.qkv_gradient, &a.y_gradient};
    for (size_t i = 0; i < COUNT_OF(like_inputs); i++)
        *like_inputs[i] = carve(&scratch, call->in[i % 2].stride * a.stride);
    float **const like_outputs[] = {&a.message, &a.pull, &a.crowd};
    for (size_t o = 0; o < COUNT_OF(like_outputs); o++)
        *like_outputs[o] = carve(&scratch, call->out[o].stride * a.stride);
    float **const of_head[HEAD_ARRAYS] = {&a.key_places,   &a.query_places,   &a.key_words,
                                          &a.query_words,  &a.joined,         &a.value_words,
                                          &a.result_words, &a.joined_queries, &a.joined_results,
                                          &a.key_sums,     &a.value_sums};
    for (size_t i = 0; i < HEAD_ARRAYS; i++)
        *of_head[i] = carve(&scratch, joined * a.stride);
    float **const of_band[BAND_ARRAYS] = {&a.weights, &a.slopes, &a.slope_words, &a.flipped};
    for (size_t i = 0; i < BAND_ARRAYS; i++)
        *of_band[i] = carve(&scratch, QUERIES * a.stride);
    a.sums = carve(&scratch, joined * QUERIES);
    a.peak = carve(&scratch, QUERIES);
    a.reach = carve(&scratch, (size_t)nn_stride(a.k));
    a.reach_gradient = carve(&scratch, (size_t)a.k * NN_ALIGN);
    return a;
}

INLINE size_t member_row(const attention *a, int node) {
    return (size_t)a->first + (uint32_t)a->members[node];
}

/* Transposes the block's rows of x's data or gradient, with zeros for the nodes past the last. */
static void flip_in(const attention *a, float *to, const nn_tensor *x, const float *values) {
    const size_t stride = a->stride, from_stride = (size_t)x->stride;
    for (int node = 0, cols = x->cols; node < a->nodes; node += LANES) {
        const int count = a->nodes - node;
        EACH_VECTOR (c, cols) {
            vec block[LANES];
            UNROLLED
            for (int i = 0; i < LANES; i++)
                block[i] =
                    i < count ? load(values + member_row(a, node + i) * from_stride + c) : (vec){0};
            transpose_block(block);
            UNROLLED
            for (int i = 0; i < LANES; i++)
                store(to + (c + i) * stride + node, block[i]);
        }
    }
}

static void flip_out(const attention *a, const float *from, const nn_tensor *x, float *values,
                     bool accumulate) {
    const size_t stride = a->stride, to_stride = (size_t)x->stride;
    for (int node = 0, cols = x->cols; values && node < a->nodes; node += LANES) {
        const int count = a->nodes - node;
        EACH_VECTOR (c, cols) {
            vec block[LANES];
            UNROLLED
            for (int i = 0; i < LANES; i++)
                block[i] = load(from + (c + i) * stride + node);
            transpose_block(block);
            UNROLLED
            for (int i = 0; i < LANES; i++)
                if (i < count) {
                    float *to = values + member_row(a, node + i) * to_stride + c;
                    store(to, accumulate ? block[i] + load(to) : block[i]);
                }
        }
    }
}

typedef void block_work(const attention *a, const nn_call *call, int graph);

static void each_node_block(const nn_context *context, const nn_call *call, block_work *work) {
    uint64_t *order = context->scratch;
    EACH_GRAPH (g, context) {
        const nn_blocks blocks = nn_all_blocks(call->blocking, rows_in(context, NN_NODES, g));
        const int first = context->batch.first[NN_NODES][g];
        order_nodes(call->blocking.cut, call->in[1], first, blocks, order);
        for (int b = 0; b < blocks.count; b++) {
            const int start = nn_block_start(blocks, b);
            attention a = attention_in((float *)context->scratch + order_floats(blocks.nodes), call,
                                       nn_block_start(blocks, b + 1) - start);
            a.first = first;
            a.members = order + start;
            flip_in(&a, a.qkv, &call->in[0], call->in[0].data);
            flip_in(&a, a.y, &call->in[1], call->in[1].data);
            work(&a, call, g);
        }
    }
}

enum { QUERY, KEY, VALUE };

INLINE size_t rows_of_head(const attention *a, int part, int head) {
    return (size_t)(part * a->d + head * a->width) * a->stride;
}

/* Rows of `width` channels, then of `extra` more. */
typedef struct {
    const float *channels, *more;
    int extra;
} row_source;

INLINE const float *source_row(const attention *a, row_source from, int row) {
    return row < a->width ? from.channels + row * a->stride
                          : from.more + (row - a->width) * a->stride;
}

INLINE void stage_across(const attention *a, float *to, row_source from, float scale) {
    const int rows = a->width + from.extra;
    for (int row = 0; row < rows; row += PER_WORD, to += a->stride) {
        const float *sources[PER_WORD];
        for (int w = 0; w < PER_WORD; w++)
            sources[w] = source_row(a, from, MIN(row + w, rows - 1));
        EACH_VECTOR (node, a->nodes) {
            vec across[PER_WORD];
            for (int w = 0; w < PER_WORD; w++)
                across[w] = load(sources[w] + node) * (row + w < rows ? scale : 0.0F);
            store(to + node, words_across(across));
        }
    }
}

/* Makes a joined array. */
INLINE void stage_along(const attention *a, float *to, row_source from) {
    const int rows = a->width + from.extra;
    for (int row = 0; row <= rows; row++, to += a->stride) {
        const float *source = source_row(a, from, MIN(row, rows - 1));
        EACH_VECTOR (node, a->nodes)
            store_along(to, node, row < rows ? load(source + node) : splat(1.0F));
    }
}

INLINE row_source part_of(const attention *a, int part, int head, int extra) {
    return (row_source){a->qkv + rows_of_head(a, part, head), a->y, extra};
}

INLINE void begin_head(const attention *a, const float *reach, int head) {
    for (int c = 0; c < a->k; c++)
        a->reach[c] = expf(reach[head * a->k + c] + nn_base_reach(head, a->heads, c, a->k));
    stage_across(a, a->key_words, part_of(a, KEY, head, 0), 1.0F);
    stage_across(a, a->query_words, part_of(a, QUERY, head, 0), 1.0F / sqrtf((float)a->width));
    EACH_VECTOR (node, a->nodes) {
        vec square = {0};
        size_t at = (size_t)node;
        for (int c = 0; c < a->k; c++, at += a->stride) {
            const vec y = load(a->y + at), weighted = y * a->reach[c];
            store(a->key_places + at, y);
            store(a->query_places + at, weighted + weighted);
            square += weighted * y;
        }
        store(a->key_places + at, -square);
        store(a->query_places + at, splat(1.0F));
    }
}

/* to [nodes, QUERIES] = keys' . queries, for arrays with a row for each step of `depth`. */
INLINE product keys_by_queries(const attention *a, float *to, const float *keys,
                               const float *queries, int depth, int count) {
    return (product){a->nodes, whole_vectors(count),
                     depth,    keys,
                     1,        a->stride,
                     queries,  a->stride,
                     to,       QUERIES,
                     NULL,     NULL};
}

/* Leaves the logits in `weights`, and each query's largest in `peak`. */
INLINE void score_band(const attention *a, int start, int count) {
    product p = keys_by_queries(a, a->weights, a->key_words, a->query_words + start,
                                words_for(a->width), count);
    multiply_words(&p);
    p = keys_by_queries(a, a->weights, a->key_places, a->query_places + start, a->k + 1, count);
    p.addend = a->weights;
    multiply(&p);
    for (int i = 0; i < count; i++)
        a->weights[(start + i) * QUERIES + i] += NN_SELF_LOGIT;
    EACH_VECTOR (i, count) {
        const float *column = a->weights + i;
        vec even = load(column), odd = load(column + (a->nodes - 1) * QUERIES);
        for (int j = 1; j + 1 < a->nodes; j += 2) {
            odd = larger(odd, load(column + j * QUERIES));
            even = larger(even, load(column + (j + 1) * QUERIES));
        }
        store(a->peak + i, larger(even, odd));
    }
}

/* sums = joined . words, where `words` has words across the nodes. */
INLINE void sum_over_keys(const attention *a, const float *words, int count) {
    multiply_words(&(product){a->width + a->k + 1, whole_vectors(count), words_for(a->nodes),
                              a->joined, a->stride, 1, words, QUERIES, a->sums, QUERIES, NULL,
                              NULL});
}

INLINE void attend_queries(const attention *a, int head, int start, int count) {
    score_band(a, start, count);
    EACH_VECTOR (i, count) {
        float *column = a->weights + i;
        const vec peak = load(a->peak + i);
        for (int j = 0; j < a->nodes; j += PER_WORD) {
            vec weight[PER_WORD] = {0};
            UNROLLED
            for (int w = 0; w < PER_WORD; w++)
                if (j + w < a->nodes)
                    weight[w] = exponential(load(column + (j + w) * QUERIES) - peak);
            store(column + j / PER_WORD * QUERIES, words_across(weight));
        }
    }
    sum_over_keys(a, a->weights, count);

    const float *places = a->sums + a->width * QUERIES;
    EACH_VECTOR (i, count) {
        const vec total = load(places + a->k * QUERIES + i), share = 1.0F / total;
        const size_t node = (size_t)start + i;
        for (int c = 0; c < a->width; c++)
            store(a->message + (head * a->width + c) * a->stride + node,
                  load(a->sums + c * QUERIES + i) * share);
        for (int c = 0; c < a->k; c++)
            store(a->pull + (head * a->k + c) * a->stride + node,
                  load(places + c * QUERIES + i) * share - load(a->y + c * a->stride + node));
        store(a->crowd + head * a->stride + node,
              load(a->peak + i) + logarithm(total) + load(a->key_places + a->k * a->stride + node));
    }
}

static void attend_within(const attention *block, const nn_call *call, int graph) {
    const attention a = *block;
    for (int head = 0; head < a.heads; head++) {
        begin_head(&a, row_of(&call->in[2], graph), head);
        stage_along(&a, a.joined, part_of(&a, VALUE, head, a.k));
        for (int start = 0; start < a.nodes; start += QUERIES)
            attend_queries(&a, head, start, MIN(QUERIES, a.nodes - start));
    }
    const float *results[] = {a.message, a.pull, a.crowd};
    for (size_t o = 0; o < COUNT_OF(results); o++)
        flip_out(&a, results[o], &call->out[o], call->out[o].data, false);
}

static void attention_forward(const nn_context *context, const nn_call *call) {
    each_node_block(context, call, attend_within);
}

/* From logits in `weights` and the weights' gradients in `slopes` to the weights, as words along
 * the queries, and the logits' gradients, as words both ways. */
INLINE void softmax_gradients(const attention *a, const float *crowd, int count) {
    EACH_VECTOR (i, count) {
        float *weights = a->weights + i, *slopes = a->slopes + i;
        const vec peak = load(a->peak + i);
        vec total = {0}, mean = {0};
        for (int at = 0; at < a->nodes * QUERIES; at += QUERIES) {
            const vec weight = exponential(load(weights + at) - peak);
            store(weights + at, weight);
            total += weight;
            mean += weight * load(slopes + at);
        }
        const vec share = 1.0F / total, shift = load(crowd + i) - mean * share;
        for (int j = 0; j < a->nodes; j += PER_WORD) {
            vec slope[PER_WORD] = {0};
            UNROLLED
            for (int w = 0; w < PER_WORD; w++)
                if (j + w < a->nodes) {
                    const int at = (j + w) * QUERIES;
                    const vec weight = load(weights + at) * share;
                    slope[w] = weight * (load(slopes + at) + shift);
                    store_along(a->weights + at, i, weight);
                    if (PER_WORD > 1)
                        store_along(a->slope_words + at, i, slope[w]);
                }
            store(slopes + j / PER_WORD * QUERIES, words_across(slope));
        }
    }
}

/* sums += joined . words', where `words` has words along a band's queries. */
INLINE void sum_over_queries(const attention *a, float *sums, const float *joined, int rows,
                             const float *words, int start, int count) {
    const int depth = words_for(count), cols = whole_vectors(a->nodes);
    transpose(a->flipped, a->stride, words, QUERIES, cols, whole_vectors(depth));
    multiply_words(&(product){rows, cols, depth, joined + start / PER_WORD, a->stride, 1,
                              a->flipped, a->stride, sums, a->stride, NULL, start ? sums : NULL});
}

/* The distance's part of the gradients of y and of the reach, for a vector of nodes on one side of
 * the logits: `sums` has their gradients' products with the other side's y, and with 1. */
INLINE void give_places(const attention *a, const float *sums, size_t sums_stride, int node,
                        int count) {
    const vec total = load_part(sums + a->k * sums_stride, count);
    for (int c = 0; c < a->k; c++) {
        float *gradient = a->y_gradient + c * a->stride + node,
              *reach = a->reach_gradient + c * LANES;
        /* Rounded like the other side, or their difference would be mostly error. */
        const vec y = as_in_word(load(a->y + c * a->stride + node)),
                  other = load_part(sums + c * sums_stride, count);
        const vec gap = other - y * total;
        store(gradient, load(gradient) + 2.0F * a->reach[c] * gap);
        store(reach, load(reach) + y * gap);
    }
}

INLINE void band_gradients(const attention *a, int head, int start, int count) {
    const int rows = a->width + a->k;
    score_band(a, start, count);
    const product p = keys_by_queries(a, a->slopes, a->value_words, a->result_words + start,
                                      words_for(rows), count);
    multiply_words(&p);
    softmax_gradients(a, a->crowd + head * a->stride + start, count);
    sum_over_queries(a, a->value_sums, a->joined_results, rows, a->weights, start, count);
    sum_over_queries(a, a->key_sums, a->joined_queries, rows + 1,
                     PER_WORD > 1 ? a->slope_words : a->slopes, start, count);
    sum_over_keys(a, a->slopes, count);

    float *gradient = a->qkv_gradient + rows_of_head(a, QUERY, head) + start;
    const float scale = 1.0F / sqrtf((float)a->width);
    EACH_VECTOR (i, count) {
        for (int c = 0; c < a->width; c++)
            store(gradient + c * a->stride + i, load(a->sums + c * QUERIES + i) * scale);
        give_places(a, a->sums + a->width * QUERIES + i, QUERIES, start + i, count - i);
    }
}

INLINE void head_gradients(const attention *a, int head) {
    const float *pull = a->pull + head * a->k * a->stride;
    const row_source results = {a->message + rows_of_head(a, 0, head), pull, a->k};
    stage_across(a, a->value_words, part_of(a, VALUE, head, a->k), 1.0F);
    stage_across(a, a->result_words, results, 1.0F);
    stage_along(a, a->joined_results, results);
    stage_along(a, a->joined_queries, part_of(a, QUERY, head, a->k));
    stage_along(a, a->joined, part_of(a, KEY, head, a->k));
    memset(a->reach_gradient, 0, (size_t)a->k * sizeof(vec));
    for (int start = 0; start < a->nodes; start += QUERIES)
        band_gradients(a, head, start, MIN(QUERIES, a->nodes - start));

    float *keys = a->qkv_gradient + rows_of_head(a, KEY, head),
          *values = a->qkv_gradient + rows_of_head(a, VALUE, head);
    const size_t places = a->width * a->stride;
    const float scale = 1.0F / sqrtf((float)a->width);
    EACH_VECTOR (node, a->nodes) {
        for (size_t at = (size_t)node; at < places; at += a->stride) {
            store(keys + at, load(a->key_sums + at) * scale);
            store(values + at, load(a->value_sums + at));
        }
        for (size_t at = (size_t)node; at < a->k * a->stride; at += a->stride)
            store(a->y_gradient + at,
                  load(a->y_gradient + at) + load(a->value_sums + places + at) - load(pull + at));
        give_places(a, a->key_sums + places + node, a->stride, node, a->nodes - node);
    }
}

static void block_gradients(const attention *block, const nn_call *call, int graph) {
    const attention a = *block;
    const nn_tensor *reach = &call->in[2];
    float *results[] = {a.message, a.pull, a.crowd};
    for (size_t o = 0; o < COUNT_OF(results); o++)
        flip_in(&a, results[o], &call->out[o], call->out[o].gradient);
    memset(a.y_gradient, 0, a.k * a.stride * sizeof(float));
    for (int head = 0; head < a.heads; head++) {
        begin_head(&a, row_of(reach, graph), head);
        head_gradients(&a, head);
        for (int c = 0; reach->gradient && c < a.k; c++)
            gradient_of(reach, graph)[head * a.k + c] +=
                a.reach[c] * sum_lanes(load(a.reach_gradient + c * LANES));
    }
    flip_out(&a, a.qkv_gradient, &call->in[0], call->in[0].gradient, call->in[0].accumulate);
    flip_out(&a, a.y_gradient, &call->in[1], call->in[1].gradient, call->in[1].accumulate);
}

static void attention_backward(const nn_context *context, const nn_call *call) {
    accumulating(call->in[2], &context->batch);
    each_node_block(context, call, block_gradients);
}

#endif
