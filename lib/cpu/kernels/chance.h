/* Random draws and losses. */
#ifndef GGSD_CPU_CHANCE_H
#define GGSD_CPU_CHANCE_H

#include "cpu/kernels/rowwise.h"
#include "nn/rows.h"

static void noise_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor *y = &call->out[0];
    EACH_GRAPH (g, context) {
        const int live = call->op == NN_EIGEN_NOISE ? rows_in(context, NN_NODES, g) - 1 : y->cols;
        EACH_ROW (r, context, y->domain, g) {
            nn_noise_row(context->batch.key[g], call->salt, *row_of(&call->in[0], g), live,
                         r - context->batch.first[y->domain][g], y->cols, row_of(y, r));
        }
    }
}

INLINE const float *row_if_any(const nn_tensor *x, int row) {
    return x->data ? row_of(x, row) : NULL;
}

static void draw_forward(const nn_context *context, const nn_call *call) {
    EACH_GRAPH (g, context) {
        philox4x32_ctr_t bits = {{0}};
        EACH_ROW (p, context, NN_PAIRS, g) {
            const int index = p - context->batch.first[NN_PAIRS][g];
            if (index % 4 == 0)
                bits = nn_random(context->batch.key[g], call->salt, *row_of(&call->in[0], g),
                                 (uint64_t)index / 4);
            nn_draw_pair(bits.v[index % 4], row_of(&call->in[1], g), row_of(&call->in[2], p),
                         row_if_any(&call->in[3], p), row_if_any(&call->in[4], p),
                         call->out[0].cols, row_of(&call->out[0], p));
        }
    }
}

INLINE vec error_at(const nn_call *call, int row, int col) {
    const int count = call->in[0].cols - col;
    return load_part(row_of(&call->in[0], row) + col, count) -
           load_part(row_of(&call->in[1], row) + col, count);
}

static void squared_error_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor *x = &call->in[0];
    EACH_GRAPH (g, context) {
        vec sum = {0};
        EACH_ROW (r, context, x->domain, g)
            EACH_VECTOR (c, x->cols) {
                sum += error_at(call, r, c) * error_at(call, r, c);
            }
        *row_of(&call->out[0], g) = *row_of(&call->in[2], g) * sum_lanes(sum);
    }
}

static void squared_error_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor *x = &call->in[0];
    EACH_GRAPH (g, context)
        EACH_ROW (r, context, x->domain, g)
            EACH_VECTOR (c, x->cols) {
                give(x, r, c, 2.0F * *row_of(&call->in[2], g) * error_at(call, r, c));
            }
}

static void cross_entropy_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor *x = &call->in[0];
    EACH_GRAPH (g, context) {
        double sum = 0;
        EACH_ROW (r, context, x->domain, g) {
            sum += nn_cross_entropy(row_of(x, r), row_of(&call->in[1], r), x->cols);
        }
        *row_of(&call->out[0], g) = *row_of(&call->in[2], g) * (float)sum;
    }
}

static void cross_entropy_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor *x = &call->in[0];
    EACH_GRAPH (g, context)
        EACH_ROW (r, context, x->domain, g) {
            const float *logits = row_of(x, r), total = nn_label_total(logits, x->cols);
            float *gradient = x->gradient + (size_t)r * x->stride;
            for (int c = 0; c < x->cols; c++)
                gradient[c] = (x->accumulate ? gradient[c] : 0.0F) +
                              *row_of(&call->in[2], g) *
                                  nn_cross_entropy_slope(logits, row_of(&call->in[1], r), total, c);
        }
}

#endif
