/* Attention between nodes that are near in the embedding.
 *
 * A thread takes one head of one node and walks over its block's nodes, as the rest of its warp
 * does, so loads are broadcasts and no n-by-n array exists. The backward pass has the weights again
 * from `crowd`, and walks twice: with the node as the query, and then as the key.
 *
 * Each kernel comes in three sizes. The usual two keep their vectors in registers, and the other on
 * the stack, which the driver reserves for every thread that the GPU can hold. */
#ifndef GGSD_CUDA_ATTENTION_H
#define GGSD_CUDA_ATTENTION_H

#include "kernels/blocks.h"

enum { USUAL_WIDTH = 16, SMALL_K = 4, USUAL_K = 8, MOST_WIDTH = 32, MOST_K = 32 };

typedef struct {
    int width, k; /* the lengths of loops: constants if `usual` */
    int real_k;   /* columns from here to k are 0 */
    bool usual;
    int index, heads;
    node_run block;
    float scale;
    const float *reach;
} head_view;

BODY int head_width(const op_job *job) { return job->out[0].cols / job->out[2].cols; }

/* Which size of kernel it takes: 0, 1 or 2. */
BODY int attention_size(const op_job *job) {
    const int k = job->in[1].cols;
    return head_width(job) != USUAL_WIDTH || k > USUAL_K ? 2 : k > SMALL_K;
}

#define EACH_COLUMN(c, count)                                                                      \
    UNROLLED                                                                                       \
    for (int c = 0; (c) < (count); (c)++)

/* `reach` is room for the head's weights. */
BODY head_view head_of(const op_job *job, int row, int index, int usual_k, float *reach) {
    const int g = job->batch.owner[NN_NODES][row], k = job->in[1].cols;
    const bool usual = usual_k < MOST_K;
    head_view h;
    h.width = usual ? USUAL_WIDTH : head_width(job);
    h.k = usual ? usual_k : k;
    h.real_k = k;
    h.usual = usual;
    h.index = index;
    h.heads = job->out[2].cols;
    h.block = run_of(job, row, INT32_MAX);
    h.scale = 1.0F / sqrtf((float)h.width);
    h.reach = reach;
    const float *learned = row_of(&job->in[2], g) + index * k;
    EACH_COLUMN (c, h.k)
        reach[c] = c < k ? expf(learned[c] + nn_base_reach(index, h.heads, c, k)) : 0.0F;
    return h;
}

/* The node at a place in the order. */
BODY int node_at(const op_job *job, const head_view *h, int row) {
    return job->order ? h->block.first + (int)(uint32_t)job->order[row] : row;
}

BODY void load_floats(const head_view *h, float *to, const float *from, int count) {
    if (!h->usual) {
        for (int c = 0; c < count; c++)
            to[c] = from[c];
        return;
    }
    EACH_COLUMN (q, count / 4) {
        const quad x = ((const quad *)from)[q];
        EACH_MEMBER (i)
            to[4 * q + i] = x.v[i];
    }
}

/* A head's width of them. */
BODY void store_floats(const head_view *h, float *to, const float *from, bool accumulate) {
    if (!h->usual) {
        for (int c = 0; c < h->width; c++)
            to[c] = accumulate ? to[c] + from[c] : from[c];
        return;
    }
    EACH_COLUMN (q, h->width / 4) {
        const quad x = {{from[4 * q], from[4 * q + 1], from[4 * q + 2], from[4 * q + 3]}};
        ((quad *)to)[q] = accumulate ? add(((quad *)to)[q], x) : x;
    }
}

enum { QUERY, KEY, VALUE };

BODY int qkv_column(const head_view *h, int part) {
    return (part * h->heads + h->index) * h->width;
}

BODY void load_qkv(const op_job *job, const head_view *h, int node, int part, float *to) {
    load_floats(h, to, row_of(&job->in[0], node) + qkv_column(h, part), h->width);
}

BODY void load_place(const op_job *job, const head_view *h, int node, float *to) {
    load_floats(h, to, row_of(&job->in[1], node), h->k);
    EACH_COLUMN (c, h->k)
        to[c] = c < h->real_k ? to[c] : 0.0F;
}

/* The gradients of a node's message and pull. */
BODY void load_wishes(const op_job *job, const head_view *h, int node, float *message,
                      float *pull) {
    load_floats(h, message, gradient_of(&job->out[0], node) + h->index * h->width, h->width);
    const float *from = gradient_of(&job->out[1], node) + h->index * h->real_k;
    EACH_COLUMN (c, h->k)
        pull[c] = c < h->real_k ? from[c] : 0.0F;
}

BODY float dot(const float *a, const float *b, int count) {
    float sum = 0;
    EACH_COLUMN (c, count)
        sum += a[c] * b[c];
    return sum;
}

/* to = keep to + factor x */
BODY void blend_into(float *to, float keep, float factor, const float *x, int count) {
    EACH_COLUMN (c, count)
        to[c] = keep * to[c] + factor * x[c];
}

/* `gap` gets the key's place less the query's. */
BODY float logit_of(const head_view *h, const float *query, const float *key, const float *from,
                    const float *to, bool same, float *gap) {
    float logit = h->scale * dot(query, key, h->width);
    EACH_COLUMN (c, h->k) {
        gap[c] = to[c] - from[c];
        logit -= h->reach[c] * gap[c] * gap[c];
    }
    return same ? logit + NN_SELF_LOGIT : logit;
}

/* A thread's vectors. They live apart from all else, so that constant indices make them registers.
 */
typedef struct {
    float *query, *key, *value, *message, *first_sum, *second_sum; /* [width] */
    float *reach, *from, *to, *gap, *pull, *place_sum, *reach_sum; /* [k] */
} vectors;

BODY void attend(const op_job *job, const head_view *h, vectors v, int i) {
    load_qkv(job, h, i, QUERY, v.query);
    load_place(job, h, i, v.from);
    float peak = -INFINITY, total = 0;
    SOMEWHAT_UNROLLED
    for (int at = h->block.start; at < h->block.end; at++) {
        const int j = node_at(job, h, at);
        load_qkv(job, h, j, KEY, v.key);
        load_qkv(job, h, j, VALUE, v.value);
        load_place(job, h, j, v.to);
        const float logit = logit_of(h, v.query, v.key, v.from, v.to, i == j, v.gap);
        const float smaller = quick_exp(-fabsf(logit - peak));
        const float keep = logit > peak ? smaller : 1.0F, weight = logit > peak ? 1.0F : smaller;
        peak = logit > peak ? logit : peak;
        total = keep * total + weight;
        blend_into(v.first_sum, keep, weight, v.value, h->width);
        blend_into(v.place_sum, keep, weight, v.gap, h->k);
    }
    const float share = 1.0F / total;
    blend_into(v.first_sum, share, 0, v.first_sum, h->width);
    store_floats(h, row_of(&job->out[0], i) + h->index * h->width, v.first_sum, false);
    EACH_COLUMN (c, h->k)
        if (c < h->real_k)
            row_of(&job->out[1], i)[h->index * h->real_k + c] = share * v.place_sum[c];
    row_of(&job->out[2], i)[h->index] = peak + logf(total);
}

/* A node's row of `spare` holds each head's share of the gradient of reach, then each one's of y,
 * then what each subtracts from the gradients of its weights. */
BODY int attention_spare_stride(int heads, int k) { return nn_stride(heads * (2 * k + 1)); }

BODY float *spare_of(const op_job *job, int node) {
    return job->spare + (size_t)node * attention_spare_stride(job->out[2].cols, job->in[1].cols);
}

BODY float *baseline_of(const op_job *job, const head_view *h, int node) {
    return spare_of(job, node) + 2 * h->heads * h->real_k + h->index;
}

/* Returns the gradient of query i's logit for the key in `v`, and gives its weight. */
BODY float logit_gradient(const op_job *job, const head_view *h, vectors v, int i, bool same,
                          float baseline, float *weight) {
    *weight = quick_exp(logit_of(h, v.query, v.key, v.from, v.to, same, v.gap) -
                        row_of(&job->out[2], i)[h->index]);
    return *weight * (dot(v.message, v.value, h->width) + dot(v.pull, v.gap, h->k) - baseline);
}

BODY void give_qkv(const op_job *job, const head_view *h, int node, int part,
                   const float *gradient) {
    const nn_tensor *qkv = &job->in[0];
    if (qkv->gradient)
        store_floats(h, gradient_of(qkv, node) + qkv_column(h, part), gradient, qkv->accumulate);
}

BODY void as_query(const op_job *job, const head_view *h, vectors v, int i) {
    load_qkv(job, h, i, QUERY, v.query);
    load_place(job, h, i, v.from);
    load_wishes(job, h, i, v.message, v.pull);
    load_floats(h, v.value, row_of(&job->out[0], i) + h->index * h->width, h->width);
    float baseline = dot(v.message, v.value, h->width) - gradient_of(&job->out[2], i)[h->index];
    EACH_COLUMN (c, h->k)
        if (c < h->real_k)
            baseline += v.pull[c] * row_of(&job->out[1], i)[h->index * h->real_k + c];
    for (int at = h->block.start; at < h->block.end; at++) {
        const int j = node_at(job, h, at);
        load_qkv(job, h, j, KEY, v.key);
        load_qkv(job, h, j, VALUE, v.value);
        load_place(job, h, j, v.to);
        float weight = 0;
        const float gradient = logit_gradient(job, h, v, i, i == j, baseline, &weight);
        blend_into(v.first_sum, 1, gradient * h->scale, v.key, h->width);
        EACH_COLUMN (c, h->k) {
            v.place_sum[c] += gradient * v.gap[c];
            v.reach_sum[c] -= gradient * v.gap[c] * v.gap[c];
        }
    }
    give_qkv(job, h, i, QUERY, v.first_sum);
    *baseline_of(job, h, i) = baseline;
    float *shares = spare_of(job, i) + h->index * h->real_k;
    EACH_COLUMN (c, h->k)
        if (c < h->real_k) {
            shares[c] = h->reach[c] * v.reach_sum[c];
            shares[h->heads * h->real_k + c] = 2.0F * h->reach[c] * v.place_sum[c] - v.pull[c];
        }
}

BODY void as_key(const op_job *job, const head_view *h, vectors v, int j) {
    load_qkv(job, h, j, KEY, v.key);
    load_qkv(job, h, j, VALUE, v.value);
    load_place(job, h, j, v.to);
    for (int at = h->block.start; at < h->block.end; at++) {
        const int i = node_at(job, h, at);
        load_qkv(job, h, i, QUERY, v.query);
        load_place(job, h, i, v.from);
        load_wishes(job, h, i, v.message, v.pull);
        float weight = 0;
        const float gradient =
            logit_gradient(job, h, v, i, i == j, *baseline_of(job, h, i), &weight);
        blend_into(v.first_sum, 1, gradient * h->scale, v.query, h->width);
        blend_into(v.second_sum, 1, weight, v.message, h->width);
        EACH_COLUMN (c, h->k)
            v.place_sum[c] += weight * v.pull[c] - 2.0F * gradient * h->reach[c] * v.gap[c];
    }
    give_qkv(job, h, j, KEY, v.first_sum);
    give_qkv(job, h, j, VALUE, v.second_sum);
    EACH_COLUMN (c, h->k)
        if (c < h->real_k)
            spare_of(job, j)[(h->heads + h->index) * h->real_k + c] += v.place_sum[c];
}

/* A warp takes one head of WARP nodes. */
#define ATTENTION_KERNEL(name, walk, width, k)                                                     \
    KERNEL(op, name) {                                                                             \
        const int place = row * WARP + col % WARP;                                                 \
        if (place >= live_rows(job, &job->in[1]))                                                  \
            return;                                                                                \
        float a[6][width] = {{0}}, b[7][k] = {{0}};                                                \
        const vectors v = {a[0], a[1], a[2], a[3], a[4], a[5], b[0],                               \
                           b[1], b[2], b[3], b[4], b[5], b[6]};                                    \
        const head_view h = head_of(job, place, col / WARP, k, v.reach);                           \
        walk(job, &h, v, node_at(job, &h, place));                                                 \
    }

#define ATTENTION_KERNELS(size, width, k)                                                          \
    ATTENTION_KERNEL(attend_##size, attend, width, k)                                              \
    ATTENTION_KERNEL(queries_##size, as_query, width, k)                                           \
    ATTENTION_KERNEL(keys_##size, as_key, width, k)

ATTENTION_KERNELS(small, USUAL_WIDTH, SMALL_K)
ATTENTION_KERNELS(usual, USUAL_WIDTH, USUAL_K)
ATTENTION_KERNELS(any, MOST_WIDTH, MOST_K)

KERNEL(op, add_heads) {
    const int heads = job->out[2].cols, k = job->in[1].cols;
    float sum = 0;
    for (int index = 0; index < heads; index++)
        sum += spare_of(job, row)[(heads + index) * k + col];
    give_one(&job->in[1], row, col, sum);
}

#endif
