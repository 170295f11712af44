/* What all kernels share.
 *
 * A kernel is a plain function of a row and a column, and each thread takes one such place, columns
 * first. Threads never cooperate: there is no shared memory, barrier or atomic. So results don't
 * depend on timing, and a loop on the host computes just what the GPU does.
 *
 * These headers are both C and CUDA C++. Whoever defines KERNEL_ENTRY first gets the kernels'
 * definitions; everyone else gets their declarations. */
#ifndef GGSD_CUDA_KERNEL_H
#define GGSD_CUDA_KERNEL_H

#include "nn/update.h"

#define BODY PORTABLE __attribute__((always_inline))

#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED
#endif

enum { GPU_BLOCK = 128 };

/* A call's tensors. */
typedef struct {
    nn_batch batch;
    nn_tensor in[NN_MAX_INPUTS], out[NN_MAX_OUTPUTS];
    uint32_t salt;
    int inputs;               /* LINEAR */
    nn_activation activation; /* LINEAR */
    int heads;                /* CROSS_ATTENTION */
    float *spare;             /* scratch memory for the op's own use */

    /* A sum over each graph's rows of `source`, which ends in the gradient of `total`. */
    nn_tensor source, total;
    bool mean;
    float *slices;
} op_job;

/* A hidden layer's matrix is number `slot` of those that Muon works on. */
typedef struct {
    nn_layer layer;
    int slot;
} step_layer;

typedef struct {
    float *values, *average, *first_moment, *second_moment, *gradients;
    uint16_t *packed;
    size_t floats;
    int lanes, layer_count;
    const nn_rates *rates;
    const step_layer *layers;
    float *square;   /* of the gradient's norm */
    float *partial;  /* sums that are still to be added up */
    float *matrices; /* [slots, tall, narrow] */
    float *squares;  /* [slots] */
    int tall, narrow;
} step_job;

/* Rows of floats, a pitch apart. */
typedef struct {
    float *to;
    const float *from;
    size_t to_pitch, from_pitch;
    int cols;
} rows_job;

typedef struct {
    unsigned rows, cols;
    const int32_t *live; /* if not NULL, the rows from this one on are skipped */
} gpu_grid;

typedef struct {
    gpu_grid grid;
    union {
        op_job op;
        step_job step;
        rows_job rows;
    } job;
} gpu_arguments;

typedef void gpu_kernel(gpu_arguments arguments);

BODY bool is_live(const gpu_grid *grid, unsigned row) {
    return row < grid->rows && (!grid->live || (int32_t)row < *grid->live);
}

#ifndef KERNEL_ENTRY
#define KERNEL_ENTRY(name) gpu_kernel name;
#endif

/* Begins a kernel, whose body sees `job`, `row` and `col`. */
#define KERNEL(kind, name)                                                                         \
    BODY void name##_at(const kind##_job *job, int row, int col);                                  \
    BODY void name##_thread(const gpu_arguments *arguments, unsigned thread) {                     \
        const unsigned row = thread / arguments->grid.cols;                                        \
        if (is_live(&arguments->grid, row))                                                        \
            name##_at(&arguments->job.kind, (int)row, (int)(thread % arguments->grid.cols));       \
    }                                                                                              \
    KERNEL_ENTRY(name)                                                                             \
    BODY void name##_at(const kind##_job *job, int row, __attribute__((unused)) int col)

/* Four floats, which are loaded and stored by one instruction. */
typedef struct __attribute__((aligned(16), may_alias)) {
    float v[4];
} quad;

#define EACH_MEMBER(i)                                                                             \
    UNROLLED                                                                                       \
    for (int i = 0; (i) < 4; (i)++)

BODY int quads_in(int cols) { return (cols + 3) / 4; }

BODY quad quad_of(float first) {
    const quad x = {{first, 0, 0, 0}};
    return x;
}

/* sum + factor x */
BODY quad add_scaled(quad sum, float factor, quad x) {
    EACH_MEMBER (i)
        sum.v[i] += factor * x.v[i];
    return sum;
}

/* sum + a b */
BODY quad add_product(quad sum, quad a, quad b) {
    EACH_MEMBER (i)
        sum.v[i] += a.v[i] * b.v[i];
    return sum;
}

BODY quad add(quad a, quad b) { return add_scaled(a, 1, b); }
BODY quad scaled(float factor, quad x) { return add_scaled(quad_of(0), factor, x); }
BODY float sum_members(quad x) { return (x.v[0] + x.v[1]) + (x.v[2] + x.v[3]); }

BODY float *row_of(const nn_tensor *x, int row) { return x->data + (size_t)row * x->stride; }

BODY float *gradient_of(const nn_tensor *x, int row) {
    return x->gradient + (size_t)row * x->stride;
}

/* `q` counts quads. */
BODY quad load(const nn_tensor *x, int row, int q) { return ((const quad *)row_of(x, row))[q]; }

BODY quad load_gradient(const nn_tensor *x, int row, int q) {
    return ((const quad *)gradient_of(x, row))[q];
}

BODY void store(const nn_tensor *y, int row, int q, quad value) {
    ((quad *)row_of(y, row))[q] = value;
}

/* These two write an input's gradient, if it has one, as the call asks. */
BODY void give(const nn_tensor *x, int row, int q, quad gradient) {
    if (x->gradient) {
        quad *to = (quad *)gradient_of(x, row) + q;
        *to = x->accumulate ? add(*to, gradient) : gradient;
    }
}

BODY void give_one(const nn_tensor *x, int row, int col, float gradient) {
    if (x->gradient) {
        float *to = gradient_of(x, row) + col;
        *to = x->accumulate ? *to + gradient : gradient;
    }
}

BODY int graph_of(const op_job *job, const nn_tensor *x, int row) {
    return job->batch.owner[x->domain][row];
}

/* For a list of starts, such as a batch's `first`. */
BODY int length_at(const int32_t *first, int index) { return first[index + 1] - first[index]; }

BODY float share_at(const int32_t *first, int index) {
    const int length = length_at(first, index);
    return 1.0F / (float)(length > 1 ? length : 1);
}

#endif
