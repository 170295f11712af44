/* What all kernels share.
 *
 * A kernel is a plain function of a row and a column, and each thread takes one such place, columns
 * first. There is no shared memory, barrier or atomic, so results don't depend on timing, and a
 * loop on the host can run a kernel. Where the threads of a warp pass numbers to one another, each
 * of the host's computes them itself.
 *
 * These headers are both C and CUDA C++. Whoever defines KERNEL_ENTRY first gets the kernels'
 * definitions; everyone else gets their declarations. */
#ifndef GGSD_CUDA_KERNEL_H
#define GGSD_CUDA_KERNEL_H

#include "nn/update.h"

#define BODY PORTABLE __attribute__((always_inline))

#ifdef __CUDA_ARCH__
#define UNROLLED _Pragma("unroll")
#define SOMEWHAT_UNROLLED _Pragma("unroll 4")
#else
#define UNROLLED
#define SOMEWHAT_UNROLLED
#endif

/* Wide blocks are for kernels whose nearby rows read the same data, which then stays in one cache.
 */
enum { WARP = 32, GPU_BLOCK = 128, GPU_WIDE_BLOCK = 1024 };

/* A call's tensors. */
typedef struct {
    nn_batch batch;
    nn_tensor in[NN_MAX_INPUTS], out[NN_MAX_OUTPUTS];
    uint32_t salt;
    int inputs;               /* LINEAR */
    nn_activation activation; /* LINEAR */
    const uint16_t *weights;  /* LINEAR, if narrow */
    const float *biases;
    int heads;            /* CROSS_ATTENTION */
    nn_blocking blocking; /* NEAR_ATTENTION */
    uint64_t *order;      /* of the nodes, if any graph has several blocks */
    int halvings;         /* that the order has had */
    uint64_t *keys;       /* scratch memory: two for each node */
    float *spare;         /* scratch memory for the op's own use */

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
    nn_layer layer; /* the one that is being packed */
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
    bool wide;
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
#define KERNEL_ENTRY(name, block) gpu_kernel name;
#endif

/* Begins a kernel, whose body sees `job`, `row` and `col`. */
#define KERNEL(kind, name) BLOCK_KERNEL(kind, name, GPU_BLOCK)
#define WIDE_KERNEL(kind, name) BLOCK_KERNEL(kind, name, GPU_WIDE_BLOCK)
#define BLOCK_KERNEL(kind, name, block)                                                            \
    BODY void name##_at(const kind##_job *job, int row, int col);                                  \
    BODY void name##_thread(const gpu_arguments *arguments, unsigned thread) {                     \
        const unsigned row = thread / arguments->grid.cols;                                        \
        if (is_live(&arguments->grid, row))                                                        \
            name##_at(&arguments->job.kind, (int)row, (int)(thread % arguments->grid.cols));       \
    }                                                                                              \
    KERNEL_ENTRY(name, block)                                                                      \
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

#ifdef __CUDA_ARCH__
BODY float quick_exp(float x) { return __expf(x); }
BODY float quick_inverse(float x) { return __fdividef(1.0F, x); }

/* Whether the threads of a row that has this many can pass numbers to one another. */
BODY bool is_team(int threads) { return threads <= WARP && !(threads & (threads - 1)); }

/* The x of the thread whose column differs from this one's in `bit`. */
BODY float from_partner(int threads, int bit, float x) {
    const unsigned team = ~0U >> (WARP - threads) << (threadIdx.x % WARP & -threads);
    return __shfl_xor_sync(team, x, bit);
}
#else
BODY float quick_exp(float x) { return expf(x); }
BODY float quick_inverse(float x) { return 1.0F / x; }
BODY bool is_team(int threads) { return threads < 0; }
BODY float from_partner(int threads, int bit, float x) { return (void)threads, (void)bit, x; }
#endif

BODY float team_sum(int threads, float x) {
    for (int bit = 1; bit < threads; bit *= 2)
        x += from_partner(threads, bit, x);
    return x;
}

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

/* The exact count, which a recorded launch doesn't have. */
BODY int live_rows(const op_job *job, const nn_tensor *x) {
    return job->batch.first[x->domain][job->batch.rows[NN_GRAPHS]];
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
