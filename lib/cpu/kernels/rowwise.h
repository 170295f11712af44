/* Ops that work along rows, or between a graph and its rows. Tensors are copied into locals so that
 * the compiler knows that stores don't change them. */
#ifndef GGSD_CPU_ROWWISE_H
#define GGSD_CPU_ROWWISE_H

#include "cpu/kernels/simd.h"

#define EACH_GRAPH(g, context) for (int g = 0; (g) < (context)->batch.rows[NN_GRAPHS]; (g)++)

#define EACH_ROW(r, context, domain, g)                                                            \
    for (int r = (context)->batch.first[domain][g],                                                \
             last = (context)->batch.first[domain][(g) + 1];                                       \
         (r) < last; (r)++)

INLINE int rows_in(const nn_context *context, nn_domain domain, int graph) {
    return context->batch.first[domain][graph + 1] - context->batch.first[domain][graph];
}

/* Calls an inline function whose last argument is a width, as a constant if it is a common one. */
#define WITH_WIDTH(width, function, ...)                                                           \
    ((width) == 16   ? function(__VA_ARGS__, 16)                                                   \
     : (width) == 32 ? function(__VA_ARGS__, 32)                                                   \
     : (width) == 64 ? function(__VA_ARGS__, 64)                                                   \
                     : function(__VA_ARGS__, width))

INLINE float inverse_norm(const float *x, int d) {
    vec square = {0};
    EACH_VECTOR (c, d)
        square += load(x + c) * load(x + c);
    return 1.0F / sqrtf(sum_lanes(square) * (1.0F / (float)d) + NN_NORM_EPSILON);
}

INLINE void norm_rows(const nn_context *context, nn_tensor x, nn_tensor film, nn_tensor y, int d) {
    EACH_GRAPH (g, context)
        EACH_ROW (r, context, x.domain, g) {
            const float scale = inverse_norm(row_of(&x, r), d);
            EACH_VECTOR (c, d) {
                vec unit = load(row_of(&x, r) + c) * scale;
                if (film.data)
                    unit += unit * load(row_of(&film, g) + c) + load(row_of(&film, g) + d + c);
                store(row_of(&y, r) + c, unit);
            }
        }
}

static void norm_forward(const nn_context *context, const nn_call *call) {
    WITH_WIDTH(call->in[0].cols, norm_rows, context, call->in[0], call->in[1], call->out[0]);
}

INLINE vec through_film(const nn_tensor *film, int graph, int col, vec gradient) {
    return film->data ? gradient + gradient * load(row_of(film, graph) + col) : gradient;
}

INLINE void norm_gradients(const nn_context *context, nn_tensor x, nn_tensor film, nn_tensor y,
                           int d) {
    EACH_GRAPH (g, context)
        EACH_ROW (r, context, x.domain, g) {
            const float *in = row_of(&x, r), *out = gradient_of(&y, r);
            const float scale = inverse_norm(in, d);
            vec along = {0};
            EACH_VECTOR (c, d)
                along += through_film(&film, g, c, load(out + c)) * load(in + c);
            const float radial = sum_lanes(along) * scale * (1.0F / (float)d);
            EACH_VECTOR (c, d) {
                const vec unit = load(in + c) * scale, gradient = load(out + c);
                give(&x, r, c, (through_film(&film, g, c, gradient) - unit * radial) * scale);
                give(&film, g, c, gradient * unit);
                give(&film, g, d + c, gradient);
            }
        }
}

static void norm_backward(const nn_context *context, const nn_call *call) {
    WITH_WIDTH(call->in[0].cols, norm_gradients, context, call->in[0],
               accumulating(call->in[1], &context->batch), call->out[0]);
}

static void copy_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor *x = &call->in[0];
    memcpy(call->out[0].data, x->data,
           (size_t)context->batch.rows[x->domain] * x->stride * sizeof(float));
}

static void copy_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    for (int r = 0; r < context->batch.rows[x.domain]; r++)
        EACH_VECTOR (c, x.cols)
            give(&x, r, c, load(gradient_of(&y, r) + c));
}

INLINE float mix_at(const nn_call *call, int graph, int col) {
    return call->in[2].data ? row_of(&call->in[2], graph)[col] : 1.0F;
}

static void blend_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->in[1], out = call->out[0];
    EACH_GRAPH (g, context) {
        const float a = mix_at(call, g, 0), b = mix_at(call, g, 1);
        EACH_ROW (r, context, x.domain, g)
            EACH_VECTOR (c, x.cols) {
                store(row_of(&out, r) + c,
                      a * load(row_of(&x, r) + c) + b * load(row_of(&y, r) + c));
            }
    }
}

static void blend_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->in[1], out = call->out[0];
    EACH_GRAPH (g, context) {
        const float a = mix_at(call, g, 0), b = mix_at(call, g, 1);
        EACH_ROW (r, context, x.domain, g)
            EACH_VECTOR (c, x.cols) {
                const vec gradient = load(gradient_of(&out, r) + c);
                give(&x, r, c, a * gradient);
                give(&y, r, c, b * gradient);
            }
    }
}

static void impose_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], given = call->in[1], mask = call->in[2], out = call->out[0];
    for (int r = 0; r < context->batch.rows[x.domain]; r++)
        EACH_VECTOR (c, x.cols) {
            store(row_of(&out, r) + c, pick(load(row_of(&mask, r) + c) > 0.5F,
                                            load(row_of(&given, r) + c), load(row_of(&x, r) + c)));
        }
}

/* `values` is x's data or gradient. */
INLINE vec sum_rows(const nn_context *context, const nn_tensor *x, const float *values, int graph,
                    int col) {
    vec sum = {0};
    EACH_ROW (r, context, x->domain, graph)
        sum += load(values + (size_t)r * x->stride + col);
    return sum;
}

INLINE float share_of_row(const nn_context *context, nn_domain domain, int graph) {
    return 1.0F / (float)MAX(rows_in(context, domain, graph), 1);
}

static void pool_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    EACH_GRAPH (g, context)
        EACH_VECTOR (c, x.cols) {
            store(row_of(&y, g) + c,
                  sum_rows(context, &x, x.data, g, c) * share_of_row(context, x.domain, g));
        }
}

static void pool_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    EACH_GRAPH (g, context)
        EACH_VECTOR (c, x.cols) {
            const vec gradient = load(gradient_of(&y, g) + c) * share_of_row(context, x.domain, g);
            EACH_ROW (r, context, x.domain, g)
                give(&x, r, c, gradient);
        }
}

static void spread_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], shared = call->in[1], y = call->out[0];
    EACH_GRAPH (g, context)
        EACH_ROW (r, context, x.domain, g)
            EACH_VECTOR (c, x.cols) {
                store(row_of(&y, r) + c, load(row_of(&x, r) + c) + load(row_of(&shared, g) + c));
            }
}

static void spread_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor shared = call->in[1], y = call->out[0];
    EACH_GRAPH (g, context)
        EACH_VECTOR (c, y.cols) {
            give(&shared, g, c, sum_rows(context, &y, y.gradient, g, c));
        }
}

/* Centring is its own adjoint: the gradient of `to` gets `values`, centred. */
static void centre(const nn_context *context, const float *values, nn_tensor to) {
    EACH_GRAPH (g, context)
        EACH_VECTOR (c, to.cols) {
            const vec mean =
                sum_rows(context, &to, values, g, c) * share_of_row(context, to.domain, g);
            EACH_ROW (r, context, to.domain, g) {
                give(&to, r, c, load(values + (size_t)r * to.stride + c) - mean);
            }
        }
}

static void centre_forward(const nn_context *context, const nn_call *call) {
    nn_tensor y = call->out[0];
    y.gradient = y.data;
    centre(context, call->in[0].data, y);
}

static void centre_backward(const nn_context *context, const nn_call *call) {
    centre(context, call->out[0].gradient, call->in[0]);
}

#endif
