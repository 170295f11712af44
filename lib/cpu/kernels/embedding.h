/* Ops on the spectral embedding, whose rows are made of blocks of k numbers. */
#ifndef GGSD_CPU_EMBEDDING_H
#define GGSD_CPU_EMBEDDING_H

#include "cpu/kernels/gemm.h"
#include "cpu/kernels/rowwise.h"

/* squash(x) is x times this, and its derivative is this cubed. */
INLINE vec squash_factor(vec x) { return rough_inverse(root(1.0F + x * x * 0.0625F)); }

static void sign_blind_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor y = call->in[0], z = call->in[1], pull = call->in[2], crowd = call->in[3];
    const nn_tensor features = call->out[0];
    const int k = y.cols, wide = pull.cols, heads = crowd.cols;
    for (int r = 0; r < context->batch.rows[NN_NODES]; r++) {
        float *out = row_of(&features, r);
        EACH_VECTOR (c, k) {
            const vec place = load_part(row_of(&y, r) + c, k - c);
            store_part(out + c, magnitude(place), k - c);
            store_part(out + k + c, (place - load(row_of(&z, r) + c)) * place, k - c);
            for (int at = c; at < wide; at += k) {
                const vec towards = load_part(row_of(&pull, r) + at, k - c), both = towards * place;
                store_part(out + 2 * k + at, magnitude(towards), k - c);
                store_part(out + 2 * k + wide + at, both * squash_factor(both), k - c);
            }
        }
        EACH_VECTOR (h, heads) {
            const vec x = load_part(row_of(&crowd, r) + h, heads - h) - 2.0F;
            store_part(out + 2 * (k + wide) + h, x * squash_factor(x), heads - h);
        }
    }
}

static void sign_blind_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor y = call->in[0], z = call->in[1], pull = call->in[2], crowd = call->in[3];
    const nn_tensor features = call->out[0];
    const int k = y.cols, wide = pull.cols, heads = crowd.cols;
    for (int r = 0; r < context->batch.rows[NN_NODES]; r++) {
        const float *out = gradient_of(&features, r);
        EACH_VECTOR (c, k) {
            const vec place = load_part(row_of(&y, r) + c, k - c);
            vec gradient = times_sign(load_part(out + c, k - c), place) +
                           load_part(out + k + c, k - c) * (2.0F * place - load(row_of(&z, r) + c));
            for (int at = c; at < wide; at += k) {
                const vec towards = load_part(row_of(&pull, r) + at, k - c);
                const vec factor = squash_factor(towards * place);
                const vec both =
                    load_part(out + 2 * k + wide + at, k - c) * factor * factor * factor;
                give_part(&pull, r, at,
                          times_sign(load_part(out + 2 * k + at, k - c), towards) + both * place,
                          k - c);
                gradient += both * towards;
            }
            give(&y, r, c, gradient);
        }
        EACH_VECTOR (h, heads) {
            const vec factor = squash_factor(load_part(row_of(&crowd, r) + h, heads - h) - 2.0F);
            give(&crowd, r, h,
                 load_part(out + 2 * (k + wide) + h, heads - h) * factor * factor * factor);
        }
    }
}

static size_t skew_scratch(const nn_call *call) {
    return (size_t)call->in[0].stride * call->in[0].stride;
}

static void skew_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor *y = &call->in[0];
    const size_t stride = (size_t)y->stride;
    const int k = y->cols;
    float *gram = context->scratch;
    EACH_GRAPH (g, context) {
        const int first = context->batch.first[NN_NODES][g], nodes = rows_in(context, NN_NODES, g);
        const float *rows = row_of(y, first);
        multiply(&(product){k, whole_vectors(k), nodes, rows, 1, stride, rows, stride, gram, stride,
                            NULL, NULL});
        for (int i = 0; i < k; i++)
            for (int j = 0; j < k; j++)
                gram[i * stride + j] = i == j ? 0.0F : gram[i * stride + j] / (float)nodes;
        multiply(&(product){nodes, whole_vectors(k), k, rows, stride, 1, gram, stride,
                            row_of(&call->out[0], first), stride, NULL, NULL});
    }
}

static void move_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor v = call->in[0], gates = call->in[1], pull = call->in[2], out = call->out[0];
    const nn_tensor own[] = {call->in[3], call->in[4], call->in[5]};
    const int k = out.cols;
    for (int r = 0; r < context->batch.rows[NN_NODES]; r++)
        EACH_VECTOR (c, k) {
            const float *gate = row_of(&gates, r);
            vec sum = v.data ? load(row_of(&v, r) + c) : (vec){0};
            for (int at = c; at < pull.cols; at += k)
                sum += load_part(gate + at, k - c) * load_part(row_of(&pull, r) + at, k - c);
            UNROLLED
            for (int i = 0; i < 3; i++)
                sum +=
                    load_part(gate + pull.cols + i * k + c, k - c) * load(row_of(&own[i], r) + c);
            store(row_of(&out, r) + c, sum);
        }
}

static void move_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor gates = call->in[1], pull = call->in[2], out = call->out[0];
    const nn_tensor own[] = {call->in[3], call->in[4], call->in[5]};
    const int k = out.cols;
    for (int r = 0; r < context->batch.rows[NN_NODES]; r++)
        EACH_VECTOR (c, k) {
            const float *gate = row_of(&gates, r);
            const vec gradient = load(gradient_of(&out, r) + c);
            for (int at = c; at < pull.cols; at += k) {
                give_part(&gates, r, at, gradient * load_part(row_of(&pull, r) + at, k - c), k - c);
                give_part(&pull, r, at, gradient * load_part(gate + at, k - c), k - c);
            }
            UNROLLED
            for (int i = 0; i < 3; i++) {
                const int at = pull.cols + i * k + c;
                give_part(&gates, r, at, gradient * load(row_of(&own[i], r) + c), k - c);
                give(&own[i], r, c, gradient * load_part(gate + at, k - c));
            }
        }
}

#endif
