/* Ops on a graph's dense matrices. Their channels lie along the vector lanes. */
#ifndef GGSD_CPU_CELLS_H
#define GGSD_CPU_CELLS_H

#include "cpu/kernels/rowwise.h"
#include "nn/rows.h"

typedef struct {
    vec mean, scale;
} instance_moments;

INLINE instance_moments moments_of(const nn_context *context, const nn_tensor *x, int graph,
                                   int col) {
    const float share = share_of_row(context, x->domain, graph);
    const vec mean = sum_rows(context, x, x->data, graph, col) * share;
    vec square = {0};
    EACH_ROW (r, context, x->domain, graph) {
        const vec centred = load(row_of(x, r) + col) - mean;
        square += centred * centred;
    }
    return (instance_moments){mean, 1.0F / root(square * share + NN_INSTANCE_EPSILON)};
}

static void instance_norm_forward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    EACH_GRAPH (g, context)
        EACH_VECTOR (c, x.cols) {
            const instance_moments moments = moments_of(context, &x, g, c);
            EACH_ROW (r, context, x.domain, g)
                store(row_of(&y, r) + c, (load(row_of(&x, r) + c) - moments.mean) * moments.scale);
        }
}

static void instance_norm_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor x = call->in[0], y = call->out[0];
    EACH_GRAPH (g, context)
        EACH_VECTOR (c, x.cols) {
            const vec scale = moments_of(context, &x, g, c).scale;
            const float share = share_of_row(context, x.domain, g);
            vec sum = {0}, along = {0};
            EACH_ROW (r, context, x.domain, g) {
                sum += load(gradient_of(&y, r) + c);
                along += load(gradient_of(&y, r) + c) * load(row_of(&y, r) + c);
            }
            EACH_ROW (r, context, x.domain, g) {
                const vec shared = (sum + along * load(row_of(&y, r) + c)) * share;
                give(&x, r, c, (load(gradient_of(&y, r) + c) - shared) * scale);
            }
        }
}

/* One graph's matrix, with the floats between its rows and between its columns. */
typedef struct {
    const float *cells;
    size_t down, across;
} matrix_view;

INLINE matrix_view transposed(matrix_view m) { return (matrix_view){m.cells, m.across, m.down}; }

enum { CELL_ROWS = 4, CELL_COLS = LANES == 16 ? 4 : 2 };

/* A tile that overhangs the matrix repeats its last row or column, and doesn't store the repeats.
 */
INLINE void multiply_tile(nn_tensor to, int first, int n, matrix_view a, matrix_view b, int i,
                          int j, int c) {
    vec sum[CELL_ROWS][CELL_COLS] = {0};
    for (int m = 0; m < n; m++) {
        vec right[CELL_COLS];
        UNROLLED
        for (int v = 0; v < CELL_COLS; v++)
            right[v] = load(b.cells + m * b.down + MIN(j + v, n - 1) * b.across + c);
        UNROLLED
        for (int r = 0; r < CELL_ROWS; r++) {
            const vec left = load(a.cells + MIN(i + r, n - 1) * a.down + m * a.across + c);
            UNROLLED
            for (int v = 0; v < CELL_COLS; v++)
                sum[r][v] += left * right[v];
        }
    }
    const float scale = 1.0F / sqrtf((float)n);
    UNROLLED
    for (int r = 0; r < CELL_ROWS; r++) {
        UNROLLED
        for (int v = 0; v < CELL_COLS; v++)
            if (i + r < n && j + v < n)
                give(&to, first + (i + r) * n + j + v, c, sum[r][v] * scale);
    }
}

/* The gradient of `to` gets a b / sqrt(n) in this graph. */
static void multiply_cells(const nn_context *context, int graph, nn_tensor to, matrix_view a,
                           matrix_view b) {
    const int n = rows_in(context, NN_NODES, graph), first = context->batch.first[NN_CELLS][graph];
    EACH_VECTOR (c, to.gradient ? to.cols : 0)
        for (int j = 0; j < n; j += CELL_COLS)
            for (int i = 0; i < n; i += CELL_ROWS)
                multiply_tile(to, first, n, a, b, i, j, c);
}

INLINE matrix_view view_of(const nn_context *context, int graph, const float *values, int stride) {
    return (matrix_view){values + (size_t)context->batch.first[NN_CELLS][graph] * stride,
                         (size_t)rows_in(context, NN_NODES, graph) * stride, (size_t)stride};
}

static void matrix_product_forward(const nn_context *context, const nn_call *call) {
    nn_tensor y = call->out[0];
    y.gradient = y.data;
    EACH_GRAPH (g, context)
        multiply_cells(context, g, y, view_of(context, g, call->in[0].data, y.stride),
                       view_of(context, g, call->in[1].data, y.stride));
}

static void matrix_product_backward(const nn_context *context, const nn_call *call) {
    const nn_tensor left = call->in[0], right = call->in[1], y = call->out[0];
    EACH_GRAPH (g, context) {
        const matrix_view out = view_of(context, g, y.gradient, y.stride);
        multiply_cells(context, g, left, out,
                       transposed(view_of(context, g, right.data, y.stride)));
        multiply_cells(context, g, right, transposed(view_of(context, g, left.data, y.stride)),
                       out);
    }
}

static void adjacency_forward(const nn_context *context, const nn_call *call) {
    EACH_GRAPH (g, context) {
        const int n = rows_in(context, NN_NODES, g), first = context->batch.first[NN_CELLS][g];
        for (int i = 0, cell = first; i < n; i++)
            for (int j = 0; j < n; j++, cell++) {
                const float logit = nn_adjacency_logit(row_of(&call->in[0], first), n, i, j);
                *row_of(&call->out[0], cell) = logit;
                *row_of(&call->out[1], cell) = nn_sigmoid(logit);
            }
    }
}

static void adjacency_backward(const nn_context *context, const nn_call *call) {
    EACH_GRAPH (g, context) {
        const int n = rows_in(context, NN_NODES, g), first = context->batch.first[NN_CELLS][g];
        for (int i = 0, cell = first; i < n; i++)
            for (int j = 0; j < n; j++, cell++)
                give(&call->in[0], cell, 0,
                     splat(nn_adjacency_gradient(call->out, first, n, i, j)));
    }
}

#endif
