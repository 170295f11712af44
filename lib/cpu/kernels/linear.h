/* Linear layers. A block of rows is staged as words, which also joins the input's parts. */
#ifndef GGSD_CPU_LINEAR_H
#define GGSD_CPU_LINEAR_H

#include "cpu/kernels/gemm.h"
#include "cpu/table.h"

enum { LINEAR_BLOCK = 72 };

/* The floats between staged rows of `words`, with room for a vector that overshoots. */
INLINE size_t staged_stride(int words) { return (size_t)nn_stride(words + 1) + NN_ALIGN; }

static size_t linear_scratch(const nn_layer *layer) {
    return LINEAR_BLOCK * (staged_stride(layer->inputs) + 2 * staged_stride(layer->outputs));
}

/* A packed layer is its weights as [words of inputs, outputs], then as [words of outputs, inputs].
 * Rows of the second are padded only if there is room; reading past one is harmless. */
INLINE size_t packed_offset(const nn_layer *layer) { return CPU_PACKED_FLOATS * layer->offset; }

INLINE size_t layer_floats(const nn_layer *layer) {
    return (size_t)(layer->inputs + 1) * nn_stride(layer->outputs);
}

INLINE size_t transposed_stride(const nn_layer *layer) {
    const int padded = nn_stride(layer->inputs),
              room = (layer->inputs + 1) * nn_stride(layer->outputs);
    return (size_t)(padded * words_for(layer->outputs) <= room ? padded : layer->inputs);
}

/* It ends where the next layer begins, so each pass finds its next weights beside the current ones.
 */
INLINE size_t transposed_offset(const nn_layer *layer) {
    const size_t floats = transposed_stride(layer) * words_for(layer->outputs);
    return packed_offset(layer) + CPU_PACKED_FLOATS * layer_floats(layer) -
           (size_t)nn_stride((int)floats);
}

static void linear_pack(const nn_layer *layer, const float *values, void *packed) {
    const int inputs = layer->inputs, stride = nn_stride(layer->outputs);
    const float *weights = values + layer->offset;
    float *forward = (float *)packed + packed_offset(layer);
    for (int i = 0; i < inputs; i += PER_WORD, forward += stride)
        EACH_VECTOR (c, stride) {
            vec rows[PER_WORD];
            for (int w = 0; w < PER_WORD; w++)
                rows[w] = i + w < inputs ? load(weights + (size_t)(i + w) * stride + c) : (vec){0};
            store(forward + c, words_across(rows));
        }

    float *backward = (float *)packed + transposed_offset(layer);
    const size_t backward_stride = transposed_stride(layer);
    EACH_VECTOR (i, inputs)
        EACH_VECTOR (c, layer->outputs) {
            vec block[LANES], flipped[LANES];
            for (int r = 0; r < LANES; r++)
                block[r] = i + r < inputs ? load(weights + (size_t)(i + r) * stride + c) : (vec){0};
            transpose((float *)flipped, LANES, (const float *)block, LANES, LANES, LANES);
            for (int o = 0; o < LANES && c + o < layer->outputs; o += PER_WORD)
                store_part(backward + (size_t)(c + o) / PER_WORD * backward_stride + i,
                           words_across(flipped + o), inputs - i);
        }
}

INLINE vec load_columns(const float *row, int col, int cols) {
    return col + LANES <= cols ? load(row + col) : load_part(row + col, cols - col);
}

/* [rows, words of inputs] */
static void stage_rows(float *to, size_t stride, const nn_call *call, int first, int rows) {
    int index = 0;
    for (int part = 1; part < NN_MAX_INPUTS && call->in[part].cols; part++) {
        const nn_tensor x = call->in[part];
        for (int r = 0; r < rows; r++)
            EACH_VECTOR (c, x.cols)
                store_along(to + r * stride, index + c,
                            load_columns(row_of(&x, first + r), c, x.cols));
        index += x.cols;
    }
    for (int r = 0; index % PER_WORD && r < rows; r++)
        store_along(to + r * stride, index, (vec){0});
}

static void apply_silu(nn_tensor y, nn_tensor slope, int first, int rows) {
    float *values = row_of(&y, first);
    const int count = rows * y.stride;
    if (!slope.data) {
        EACH_VECTOR (i, count)
            store(values + i, load(values + i) * sigmoid(load(values + i)));
        return;
    }
    float *slopes = row_of(&slope, first);
    EACH_VECTOR (i, count) {
        const vec x = load(values + i), gate = sigmoid(x), out = x * gate;
        store(values + i, out);
        store(slopes + i, gate + out * (1.0F - gate));
    }
}

static void linear_forward(const nn_context *context, const nn_call *call) {
    const nn_layer *layer = call->layer;
    const nn_tensor *residual = &call->in[0], *y = &call->out[0];
    const int total = context->batch.rows[y->domain];
    const bool staged = PER_WORD > 1 || call->in[2].cols;
    product p = {.cols = y->stride,
                 .depth = words_for(layer->inputs),
                 .a_row =
                     staged ? staged_stride(words_for(layer->inputs)) : (size_t)call->in[1].stride,
                 .a_step = 1,
                 .b = (const float *)context->packed + packed_offset(layer),
                 .b_stride = (size_t)y->stride,
                 .c_stride = (size_t)y->stride,
                 .bias = context->values + layer->offset + (size_t)layer->inputs * y->stride};
    const size_t floats = layer_floats(layer);
    stretch ahead[2] = {stretch_of(p.b, CPU_PACKED_FLOATS * (ptrdiff_t)floats, floats / PER_WORD)};
    for (int first = 0; first < total; first += LINEAR_BLOCK) {
        p.rows = MIN(LINEAR_BLOCK, total - first);
        p.a = staged ? context->scratch : row_of(&call->in[1], first);
        p.c = row_of(y, first);
        p.addend = residual->data ? row_of(residual, first) : NULL;
        if (staged)
            stage_rows(context->scratch, p.a_row, call, first, p.rows);
        /* The rows that come next, in this call or in the next band's. */
        const nn_tensor *next = residual->data ? residual : &call->in[1];
        ahead[1] = stretch_of(row_of(next, first), (ptrdiff_t)p.rows * next->stride,
                              (size_t)LINEAR_BLOCK * next->stride);
        multiply_fetching(&p, ahead);
        if (call->activation == NN_SILU)
            apply_silu(*y, call->out[1], first, p.rows);
    }
}

/* [words of rows, inputs + 1]. The last column is 1, which makes the biases one more row of
 * weights. */
static void stage_columns(float *to, size_t stride, const nn_call *call, int first, int rows) {
    for (int part = 1; part < NN_MAX_INPUTS && call->in[part].cols; part++) {
        const nn_tensor x = call->in[part];
        for (int r = 0; r < rows; r += PER_WORD)
            EACH_VECTOR (c, x.cols) {
                vec across[PER_WORD];
                for (int w = 0; w < PER_WORD; w++)
                    across[w] = r + w < rows ? load(row_of(&x, first + r + w) + c) : (vec){0};
                store(to + r / PER_WORD * stride + c, words_across(across));
            }
        to += x.cols;
    }
    vec ones[PER_WORD];
    for (int w = 0; w < PER_WORD; w++)
        ones[w] = splat(1.0F);
    for (int r = 0; r < words_for(rows); r++)
        store(to + r * stride, words_across(ones));
}

/* The gradient before the activation, as [words of rows, outputs] and [rows, words of outputs]. The
 * two are the same where a word is one number. */
static void stage_gradient(float *columns, float *along, size_t along_stride, nn_tensor y,
                           nn_tensor slope, int first, int rows) {
    for (int r = 0; r < rows; r += PER_WORD)
        EACH_VECTOR (c, whole_vectors(y.cols)) {
            vec across[PER_WORD] = {0};
            for (int w = 0; w < PER_WORD && r + w < rows; w++) {
                across[w] = load_columns(gradient_of(&y, first + r + w), c, y.cols);
                if (slope.data)
                    across[w] *= load_columns(row_of(&slope, first + r + w), c, y.cols);
                if (PER_WORD > 1)
                    store_along(along + (r + w) * along_stride, c, across[w]);
            }
            store(columns + (size_t)r / PER_WORD * y.stride + c, words_across(across));
        }
}

static void linear_backward(const nn_context *context, const nn_call *call) {
    const nn_layer *layer = call->layer;
    const nn_tensor *y = &call->out[0];
    const int total = context->batch.rows[y->domain];
    const size_t x_stride = staged_stride(layer->inputs), stride = (size_t)y->stride;
    const size_t along_stride = (size_t)nn_stride(words_for(y->stride));
    float *x_columns = context->scratch, *columns = x_columns + LINEAR_BLOCK / PER_WORD * x_stride;
    float *along = PER_WORD > 1 ? columns + LINEAR_BLOCK / PER_WORD * stride : columns;
    float *weight_gradient = context->gradient + layer->offset;
    const float *packed = context->packed;
    const size_t floats = layer_floats(layer);
    const nn_tensor *inputs = &call->in[1];
    stretch ahead[2] = {[1] = stretch_of(weight_gradient, 0, floats)};

    for (int first = 0; first < total; first += LINEAR_BLOCK) {
        const int rows = MIN(LINEAR_BLOCK, total - first);
        stage_gradient(columns, along, along_stride, *y, call->out[1], first, rows);
        ahead[0] = stretch_of(row_of(inputs, first), 0, (size_t)rows * inputs->stride);
        const float *transposed = packed + transposed_offset(layer);
        for (int part = 1; part < NN_MAX_INPUTS; transposed += call->in[part++].cols) {
            const nn_tensor *x = &call->in[part];
            if (!x->gradient)
                continue;
            float *to = gradient_of(x, first);
            multiply_fetching(&(product){rows, whole_vectors(x->cols), words_for(layer->outputs),
                                         along, along_stride, 1, transposed,
                                         transposed_stride(layer), to, (size_t)x->stride, NULL,
                                         x->accumulate ? to : NULL},
                              ahead);
        }
        stage_columns(x_columns, x_stride, call, first, rows);
        if (first + rows < total)
            ahead[0] = stretch_of(gradient_of(y, first + rows), 0, LINEAR_BLOCK * stride);
        else
            ahead[0] = stretch_of(packed + packed_offset(layer), -(ptrdiff_t)floats / PER_WORD,
                                  floats / PER_WORD);
        multiply_fetching(&(product){layer->inputs + 1, whole_vectors(y->cols), words_for(rows),
                                     x_columns, 1, x_stride, columns, stride, weight_gradient,
                                     stride, NULL, weight_gradient},
                          ahead);
    }
}

#endif
