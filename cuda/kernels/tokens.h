/* Ops on a graph's sequence of tokens, and attention between that and its nodes. */
#ifndef GGSD_CUDA_TOKENS_H
#define GGSD_CUDA_TOKENS_H

#include "kernels/kernel.h"

/* The gradient of the first input gets `source`, turned. */
KERNEL(op, turn_source) {
    const int tokens = job->batch.tokens;
    give_one(&job->in[0], row, col,
             job->source.domain == NN_TOKENS ? *row_of(&job->source, row * tokens + col)
                                             : row_of(&job->source, row / tokens)[row % tokens]);
}

BODY bool has_neighbour(const op_job *job, int row, int offset) {
    return (unsigned)(row % job->batch.tokens + offset) < (unsigned)job->batch.tokens;
}

KERNEL(op, window_forward) {
    const nn_tensor *x = &job->in[0];
    const int offset = col / x->cols - 1;
    row_of(&job->out[0], row)[col] =
        has_neighbour(job, row, offset) ? row_of(x, row + offset)[col % x->cols] : 0.0F;
}

KERNEL(op, window_backward) {
    const nn_tensor *x = &job->in[0];
    float sum = 0;
    for (int offset = -1; offset <= 1; offset++)
        if (has_neighbour(job, row, offset))
            sum += gradient_of(&job->out[0], row + offset)[(1 - offset) * x->cols + col];
    give_one(x, row, col, sum);
}

BODY int head_quads(const op_job *job) { return job->in[0].cols / job->heads / 4; }
BODY float head_scale(const op_job *job) { return 0.5F / sqrtf((float)head_quads(job)); }

BODY float head_dot(const op_job *job, const float *a, const float *b, int head) {
    quad sum = quad_of(0);
    for (int q = head * head_quads(job); q < (head + 1) * head_quads(job); q++)
        sum = add_product(sum, ((const quad *)a)[q], ((const quad *)b)[q]);
    return sum_members(sum);
}

BODY float cross_logit(const op_job *job, int query, int key, int head) {
    return head_scale(job) *
           head_dot(job, row_of(&job->in[0], query), row_of(&job->in[1], key), head);
}

/* The bounds of the rows of input `other` in the graph of a row of the other input. */
BODY const int32_t *facing_rows(const op_job *job, int other, int row) {
    return job->batch.first[job->in[other].domain] + graph_of(job, &job->in[!other], row);
}

/* Leaves the log-sum-exp of each query and head in `spare`. */
KERNEL(op, cross_totals) {
    const int32_t *keys = facing_rows(job, 1, row);
    float peak = -INFINITY, total = 0;
    for (int key = keys[0]; key < keys[1]; key++) {
        const float logit = cross_logit(job, row, key, col), higher = fmaxf(peak, logit);
        total = total * expf(peak - higher) + expf(logit - higher);
        peak = higher;
    }
    job->spare[(size_t)row * job->heads + col] = peak + logf(total);
}

BODY float cross_weight(const op_job *job, int query, int key, int head) {
    return expf(cross_logit(job, query, key, head) - job->spare[(size_t)query * job->heads + head]);
}

/* The gradient of a query's dot product with a key. */
BODY float cross_slope(const op_job *job, int query, int key, int head) {
    const nn_tensor *y = &job->out[0];
    const float own =
        head_dot(job, gradient_of(y, query), row_of(&job->in[1], key) + y->cols, head);
    const float mean = head_dot(job, gradient_of(y, query), row_of(y, query), head);
    return head_scale(job) * cross_weight(job, query, key, head) * (own - mean);
}

KERNEL(op, cross_forward) {
    const int32_t *keys = facing_rows(job, 1, row);
    quad sum = quad_of(0);
    for (int key = keys[0]; key < keys[1]; key++)
        sum = add_scaled(sum, cross_weight(job, row, key, col / head_quads(job)),
                         load(&job->in[1], key, job->in[0].cols / 4 + col));
    store(&job->out[0], row, col, sum);
}

KERNEL(op, cross_queries) {
    const int32_t *keys = facing_rows(job, 1, row);
    quad sum = quad_of(0);
    for (int key = keys[0]; key < keys[1]; key++)
        sum = add_scaled(sum, cross_slope(job, row, key, col / head_quads(job)),
                         load(&job->in[1], key, col));
    give(&job->in[0], row, col, sum);
}

KERNEL(op, cross_keys) {
    const int32_t *queries = facing_rows(job, 0, row);
    const int quads = job->in[0].cols / 4, q = col % quads, head = q / head_quads(job);
    quad sum = quad_of(0);
    for (int query = queries[0]; query < queries[1]; query++)
        sum = col < quads
                  ? add_scaled(sum, cross_slope(job, query, row, head), load(&job->in[0], query, q))
                  : add_scaled(sum, cross_weight(job, query, row, head),
                               load_gradient(&job->out[0], query, q));
    give(&job->in[1], row, col, sum);
}

#endif
