/* Which kernels each op launches. */
#include "gpu.h"
#include "kernels/all.h"

#include <string.h>

/* A call's scratch memory is its keys, its spare bytes, and then the slices of a sum with `summed`
 * columns. */
typedef struct {
    size_t spare;
    int summed;
} scratch_plan;

static scratch_plan plan_scratch(const nn_call *call, const nn_batch *batch) {
    const nn_tensor *x = &call->in[0];
    const size_t graph_bytes = (size_t)batch->rows[NN_GRAPHS] * sizeof(float);
    const size_t rows = (size_t)nn_span(batch->rows[x->domain]);
    switch (call->op) {
    case NN_LINEAR:
        return (scratch_plan){linear_scratch_bytes(call, batch), 0};
    case NN_NORM:
        return (scratch_plan){rows * sizeof(float), call->in[1].cols};
    case NN_POOL:
    case NN_SPREAD:
        return (scratch_plan){0, call->out[0].cols};
    case NN_CENTRE:
        return (scratch_plan){graph_bytes * x->stride, x->cols};
    case NN_SKEW: {
        const int cols = gram_floats(x->cols);
        return (scratch_plan){graph_bytes * nn_stride(cols), cols};
    }
    case NN_NEAR_ATTENTION:
        return (scratch_plan){rows * sizeof(float) *
                                  attention_spare_stride(call->out[2].cols, call->in[1].cols),
                              call->in[2].cols};
    case NN_SHAPE:
        return (scratch_plan){nn_shape_bytes(nn_span(batch->rows[NN_NODES]), (int)rows), 0};
    case NN_CROSS_ATTENTION:
        return (scratch_plan){rows * sizeof(float) * call->heads, 0};
    case NN_INSTANCE_NORM:
        return (scratch_plan){graph_bytes * INSTANCE_MEANS * x->stride, x->cols};
    case NN_SQUARED_ERROR:
    case NN_CROSS_ENTROPY:
        return (scratch_plan){0, 1};
    default:
        return (scratch_plan){0, 0};
    }
}

static size_t key_bytes(const nn_batch *batch) {
    return gpu_aligned(2 * sizeof(uint64_t) * nn_span(batch->rows[NN_NODES]));
}

size_t ops_scratch_bytes(const nn_call *call, const nn_batch *batch) {
    const scratch_plan plan = plan_scratch(call, batch);
    return key_bytes(batch) + gpu_aligned(plan.spare) +
           (size_t)batch->rows[NN_GRAPHS] * SLICES * quads_in(plan.summed) * sizeof(quad);
}

static ggsd_status by_quads(gpu_lane *lane, gpu_kernel *kernel, const op_job *job,
                            const nn_tensor *x) {
    return launch_over(lane, kernel, job, x, quads_in(x->cols));
}

static ggsd_status by_numbers(gpu_lane *lane, gpu_kernel *kernel, const op_job *job,
                              const nn_tensor *x) {
    return launch_over(lane, kernel, job, x, x->cols);
}

/* These two let a kernel that writes a gradient write data, and one that reads data read a
 * gradient. */
static nn_tensor data_as_gradient(nn_tensor x) {
    x.gradient = x.data;
    x.accumulate = false;
    return x;
}

static nn_tensor gradient_as_data(nn_tensor x) {
    x.data = x.gradient;
    return x;
}

static nn_tensor in_spare(const op_job *job, nn_domain domain, int cols, int stride) {
    return (nn_tensor){job->spare, job->spare, cols, stride, domain, false};
}

static ggsd_status sum_rows(gpu_lane *lane, gpu_kernel *terms, op_job *job, nn_tensor source,
                            nn_tensor total) {
    if (!total.gradient)
        return GGSD_OK;
    job->source = source;
    job->total = total;
    const gpu_grid grid = {(unsigned)job->batch.rows[NN_GRAPHS] * SLICES,
                           (unsigned)quads_in(total.cols), NULL, false};
    TRY(lane_launch(lane, terms, &(gpu_arguments){grid, {.op = *job}}));
    return by_quads(lane, add_slices, job, &total);
}

static ggsd_status mean_rows(gpu_lane *lane, gpu_kernel *terms, op_job *job, nn_tensor source,
                             nn_tensor total) {
    job->mean = true;
    return sum_rows(lane, terms, job, source, total);
}

static ggsd_status norm(gpu_lane *lane, op_job *job, bool backward) {
    const nn_tensor *x = &job->in[0], *film = &job->in[1];
    if (backward) {
        TRY(by_quads(lane, norm_backward, job, x));
        return sum_rows(lane, sum_film_gradient, job, *x, *film);
    }
    bool done = false;
    if (!film->data)
        TRY(normalise(lane, x->data, job->out[0].data, nn_span(job->batch.rows[x->domain]), x->cols,
                      &done));
    return done ? GGSD_OK : by_quads(lane, norm_forward, job, x);
}

/* For an op that is its own adjoint: both passes write the first input's gradient from the result.
 */
static nn_tensor adjoint_source(op_job *job, bool backward) {
    const nn_tensor source = backward ? gradient_as_data(job->out[0]) : job->in[0];
    if (!backward)
        job->in[0] = data_as_gradient(job->out[0]);
    return source;
}

static ggsd_status turn(gpu_lane *lane, op_job *job, bool backward) {
    job->source = adjoint_source(job, backward);
    return by_numbers(lane, turn_source, job, &job->in[0]);
}

static ggsd_status centre(gpu_lane *lane, op_job *job, bool backward) {
    const nn_tensor source = adjoint_source(job, backward);
    TRY(mean_rows(lane, sum_source, job, source,
                  in_spare(job, NN_GRAPHS, source.cols, source.stride)));
    return by_quads(lane, subtract_mean, job, &source);
}

static ggsd_status order_nodes(gpu_lane *lane, op_job *job) {
    const nn_tensor *y = &job->in[1];
    const int halvings = nn_halvings(job->blocking, job->batch.most_nodes);
    if (!halvings)
        return GGSD_OK;
    job->order = job->keys + nn_span(job->batch.rows[NN_NODES]);
    TRY(launch_over(lane, begin_order, job, y, 1));
    for (job->halvings = 0; job->halvings < halvings; job->halvings++) {
        TRY(launch_over(lane, cut_keys, job, y, 1));
        TRY(launch_over(lane, sort_keys, job, y, 1));
    }
    return GGSD_OK;
}

static ggsd_status attention(gpu_lane *lane, op_job *job, bool backward) {
    const nn_tensor *y = &job->in[1], *reach = &job->in[2], *crowd = &job->out[2];
    if (head_width(job) > MOST_WIDTH || y->cols > MOST_K)
        return FAIL(GGSD_ERROR_LIMIT,
                    "the GPU's attention takes heads up to %d wide and up to %d eigenvectors",
                    MOST_WIDTH, MOST_K);
    gpu_kernel *const kernels[][3] = {{attend_small, queries_small, keys_small},
                                      {attend_usual, queries_usual, keys_usual},
                                      {attend_any, queries_any, keys_any}};
    TRY(order_nodes(lane, job));
    for (int pass = backward; pass <= 2 * backward; pass++)
        TRY(launch_tiles(lane, kernels[attention_size(job)][pass], job, y, WARP, WARP * crowd->cols,
                         false));
    if (!backward)
        return GGSD_OK;
    if (y->gradient)
        TRY(by_numbers(lane, add_heads, job, y));
    const int stride = attention_spare_stride(crowd->cols, y->cols);
    return sum_rows(lane, sum_source, job, in_spare(job, NN_NODES, reach->cols, stride), *reach);
}

static ggsd_status cross_attention(gpu_lane *lane, const op_job *job, bool backward) {
    const nn_tensor *queries = &job->in[0];
    TRY(launch_over(lane, cross_totals, job, queries, job->heads));
    TRY(by_quads(lane, backward ? cross_queries : cross_forward, job, queries));
    return backward ? by_quads(lane, cross_keys, job, &job->in[1]) : GGSD_OK;
}

static ggsd_status find_mean(gpu_lane *lane, gpu_kernel *terms, op_job *job, nn_tensor source,
                             int which) {
    nn_tensor mean = in_spare(job, NN_GRAPHS, source.cols, INSTANCE_MEANS * source.stride);
    mean.gradient += which * source.stride;
    return mean_rows(lane, terms, job, source, mean);
}

static ggsd_status instance_norm(gpu_lane *lane, op_job *job, bool backward) {
    const nn_tensor x = job->in[0];
    TRY(find_mean(lane, sum_source, job, x, MEAN_INPUT));
    TRY(find_mean(lane, sum_centred_squares, job, x, MEAN_SQUARE));
    if (!backward)
        return by_quads(lane, instance_norm_forward, job, &x);
    TRY(find_mean(lane, sum_source, job, gradient_as_data(job->out[0]), MEAN_GRADIENT));
    TRY(find_mean(lane, sum_along_output, job, x, MEAN_ALONG));
    return by_quads(lane, instance_norm_backward, job, &x);
}

static ggsd_status skew(gpu_lane *lane, op_job *job, int cols) {
    const nn_tensor *y = &job->in[0];
    TRY(mean_rows(lane, sum_grams, job, *y, in_spare(job, NN_GRAPHS, cols, nn_stride(cols))));
    return by_numbers(lane, skew_forward, job, y);
}

static ggsd_status shape(gpu_lane *lane, const op_job *job) {
    TRY(launch_over(lane, shape_links, job, &job->out[1], 1));
    TRY(launch_over(lane, shape_graphs, job, &job->out[2], WARP));
    TRY(launch_over(lane, shape_nodes, job, &job->out[1], 1));
    return launch_over(lane, shape_pairs, job, &job->out[0], 1);
}

static ggsd_status run_call(gpu_lane *lane, const nn_context *context, const nn_call *call) {
    const scratch_plan plan = plan_scratch(call, &context->batch);
    char *spare = (char *)context->scratch + key_bytes(&context->batch);
    op_job job = {.batch = context->batch,
                  .salt = call->salt,
                  .activation = call->activation,
                  .heads = call->heads,
                  .blocking = call->blocking,
                  .keys = context->scratch,
                  .spare = (float *)spare,
                  .slices = (float *)(spare + gpu_aligned(plan.spare))};
    memcpy(job.in, call->in, sizeof job.in);
    memcpy(job.out, call->out, sizeof job.out);
    const nn_tensor *x = &call->in[0], *y = &call->out[0];
    const bool back = call->backward;
    switch (call->op) {
    case NN_LINEAR:
        return linear_run(lane, context, call, job);
    case NN_NORM:
        return norm(lane, &job, back);
    case NN_COPY:
        return by_quads(lane, back ? copy_backward : copy_forward, &job, x);
    case NN_BLEND:
        return by_quads(lane, back ? blend_backward : blend_forward, &job, x);
    case NN_IMPOSE:
        return by_numbers(lane, impose_forward, &job, x);
    case NN_POOL:
        return back ? by_quads(lane, pool_backward, &job, x)
                    : mean_rows(lane, sum_source, &job, *x, data_as_gradient(*y));
    case NN_SPREAD:
        return back ? sum_rows(lane, sum_source, &job, gradient_as_data(*y), call->in[1])
                    : by_quads(lane, spread_forward, &job, x);
    case NN_CENTRE:
        return centre(lane, &job, back);
    case NN_NEAR_ATTENTION:
        return attention(lane, &job, back);
    case NN_SIGN_BLIND:
        return by_numbers(lane, back ? sign_blind_backward : sign_blind_forward, &job, x);
    case NN_SKEW:
        return skew(lane, &job, plan.summed);
    case NN_MOVE:
        return by_numbers(lane, back ? move_backward : move_forward, &job, y);
    case NN_GATHER:
        return back ? by_quads(lane, gather_backward, &job, x)
                    : launch_over(lane, gather_forward, &job, y, quads_in(x->cols));
    case NN_ENDS:
        return back ? launch_over(lane, ends_backward, &job, &call->in[1], quads_in(y->cols))
                    : by_quads(lane, ends_forward, &job, y);
    case NN_PATHS:
        return launch_tiles(lane, back ? paths_backward : paths_forward, &job, x, PATH_RUN,
                            GPU_WIDE_BLOCK, true);
    case NN_SHAPE:
        return shape(lane, &job);
    case NN_TURN:
        return turn(lane, &job, back);
    case NN_WINDOW:
        return back ? by_numbers(lane, window_backward, &job, x)
                    : by_numbers(lane, window_forward, &job, y);
    case NN_CROSS_ATTENTION:
        return cross_attention(lane, &job, back);
    case NN_INSTANCE_NORM:
        return instance_norm(lane, &job, back);
    case NN_MATRIX_PRODUCT:
        return by_quads(lane, back ? matrix_product_backward : matrix_product_forward, &job, x);
    case NN_ADJACENCY:
        return by_numbers(lane, back ? adjacency_backward : adjacency_forward, &job, x);
    case NN_NOISE:
        return launch_over(lane, noise_forward, &job, y, 1);
    case NN_EIGEN_NOISE:
        return launch_over(lane, eigen_noise_forward, &job, y, 1);
    case NN_DRAW:
        return launch_over(lane, draw_forward, &job, y, 1);
    case NN_SQUARED_ERROR:
        return back ? by_numbers(lane, squared_error_backward, &job, x)
                    : sum_rows(lane, sum_squared_error, &job, *x, data_as_gradient(*y));
    case NN_CROSS_ENTROPY:
        return back ? by_numbers(lane, cross_entropy_backward, &job, x)
                    : sum_rows(lane, sum_cross_entropy, &job, *x, data_as_gradient(*y));
    case NN_OPS:
        break;
    }
    return FAIL(GGSD_ERROR_DEVICE, "the GPU has no op number %d", call->op);
}

typedef struct {
    const nn_context *context;
    const nn_call *calls;
    size_t count;
} call_list;

static ggsd_status run_calls(gpu_lane *lane, const void *subject) {
    const call_list *list = subject;
    for (size_t c = 0; c < list->count; c++)
        TRY(run_call(lane, list->context, &list->calls[c]));
    return GGSD_OK;
}

static void add_tensors(gpu_key *key, const nn_tensor *x, int count) {
    for (; count--; x++)
        KEY_ADD(key, (uintptr_t)x->data, (uintptr_t)x->gradient,
                (uint64_t)x->cols << 8 | x->domain << 1 | x->accumulate);
}

/* Kernels read the exact counts of nodes and pairs on the GPU, so the key leaves those out. */
static void add_context(gpu_key *key, const nn_context *c) {
    const nn_batch *b = &c->batch;
    KEY_ADD(key, (uintptr_t)c->packed, (uintptr_t)c->gradient, (uintptr_t)c->scratch,
            b->rows[NN_GRAPHS], b->tokens, (uintptr_t)c->values, (uintptr_t)b->key,
            (uintptr_t)b->ends, (uintptr_t)b->first_link, (uintptr_t)b->links,
            (uintptr_t)b->first_path, (uintptr_t)b->paths);
    for (int d = 0; d < NN_DOMAINS; d++)
        KEY_ADD(key, nn_span(b->rows[d]), (uintptr_t)b->first[d], (uintptr_t)b->owner[d]);
}

ggsd_status ops_run(gpu_lane *lane, const nn_context *context, const nn_call *calls, size_t count) {
    if (!context->batch.rows[NN_GRAPHS])
        return GGSD_OK;
    gpu_key *key = replay_key(lane);
    KEY_ADD(key, (uintptr_t)run_calls);
    add_context(key, context);
    for (const nn_call *call = calls; call < calls + count; call++) {
        KEY_ADD(key, call->op, call->backward, call->activation, call->heads, call->salt,
                call->blocking.most, call->blocking.cut,
                nn_halvings(call->blocking, context->batch.most_nodes),
                call->op == NN_LINEAR ? call->layer->offset : 0);
        add_tensors(key, call->in, NN_MAX_INPUTS);
        add_tensors(key, call->out, NN_MAX_OUTPUTS);
    }
    return replay(lane, run_calls, &(call_list){context, calls, count});
}
