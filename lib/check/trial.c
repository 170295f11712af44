#include "check/trial.h"

#include "core/memory.h"
#include "core/random.h"
#include "nn/program.h"

#include <stdio.h>
#include <string.h>

enum { LINE = NN_ALIGN * sizeof(float), NAN_BYTE = 0xff, SALT = 5 };
enum { TENSORS = NN_MAX_INPUTS + NN_MAX_OUTPUTS };

/* Follows every buffer, so that a write past its end shows. */
static const float GUARD = 1e30F;

static size_t whole_lines(size_t bytes) { return (bytes + LINE - 1) / LINE * LINE; }

/* With no image yet, this only measures. */
static float *take(check_trial *trial, size_t floats) {
    float *buffer = trial->image ? (float *)(trial->image + trial->bytes) : NULL;
    trial->bytes += floats * sizeof(float) + LINE;
    for (int i = 0; buffer && i < NN_ALIGN; i++)
        buffer[floats + i] = GUARD;
    return buffer;
}

static nn_tensor take_tensor(check_trial *trial, check_shape shape, bool gradient) {
    nn_tensor x = {.cols = shape.cols, .stride = nn_stride(shape.cols), .domain = shape.domain};
    const size_t floats = (size_t)nn_span(trial->builder->rows[x.domain]) * x.stride;
    x.data = x.cols ? take(trial, floats) : NULL;
    x.gradient = x.cols && gradient ? take(trial, floats) : NULL;
    return x;
}

static void lay_out(check_trial *trial, const check_case *shapes, check_gradients gradients) {
    const nn_op_traits *traits = &nn_traits[shapes->op];
    const unsigned written = traits->differentiable & ~(unsigned)traits->residual;
    /* The planner leaves out a call that has no gradient to write. */
    unsigned wanted = 0;
    for (int i = 0; i < NN_MAX_INPUTS; i++)
        wanted |= shapes->in[i].cols ? written & ~gradients.left_out & 1U << i : 0;
    trial->has_backward =
        shapes->op == NN_LINEAR ? !shapes->activation || shapes->out[1].cols : wanted;
    trial->bytes = 0;
    for (int a = 0; a < NN_ARRAYS; a++) {
        const nn_array *array = &trial->builder->arrays[a];
        const size_t bytes = array->count * nn_batch_element_bytes(a);
        trial->array_offsets[a] = trial->bytes;
        if (trial->image && bytes)
            memcpy(trial->image + trial->bytes, array->data, bytes);
        trial->bytes += whole_lines(bytes);
    }
    for (int i = 0; i < NN_MAX_INPUTS; i++) {
        trial->call.in[i] = take_tensor(trial, shapes->in[i], trial->has_backward & wanted >> i);
        trial->call.in[i].accumulate = gradients.accumulated >> i & 1;
    }
    for (int o = 0; o < NN_MAX_OUTPUTS; o++) {
        const bool slope = shapes->op == NN_LINEAR && o == 1;
        trial->call.out[o] =
            take_tensor(trial, shapes->out[o], trial->has_backward && !traits->loss && !slope);
    }
    trial->values = take(trial, trial->layout.floats);
    trial->gradient = take(trial, trial->layout.floats);
}

/* Below 2 in size, the result is exact in bf16. So a back end that multiplies in bf16 is still held
 * to f32's errors. */
static float exact_in_bf16(float x) { return truncf(128 * x) / 128; }

static float draw(random_stream *random, check_fill fill, uint64_t key) {
    const float uniform = bits_to_uniform(random_bits(random));
    switch (fill) {
    case CHECK_BITS: /* sparse graphs have bridges and components, dense ones cycles */
        return uniform < (key % 2 ? 0.5F : 0.17F) ? 1.0F : 0.0F;
    case CHECK_ROUNDS:
        return floorf(100 * uniform);
    case CHECK_SHARES:
        return uniform / 2;
    default:
        return 2 * (uniform + bits_to_uniform(random_bits(random)) - 1);
    }
}

static void fill(const check_trial *trial, const nn_tensor *x, float *to, check_fill kind,
                 int stream) {
    const nn_batch batch = nn_batch_view(trial->builder, NULL);
    const bool in_words = trial->call.layer || trial->call.op == NN_PATHS;
    for (int g = 0; to && g < batch.rows[NN_GRAPHS]; g++) {
        random_stream random = random_start(batch.key[g], RANDOM_VALIDATION, (uint64_t)stream);
        for (int r = batch.first[x->domain][g]; r < batch.first[x->domain][g + 1]; r++)
            for (int c = 0; c < x->cols; c++) {
                const float value = draw(&random, kind, batch.key[g]);
                to[(size_t)r * x->stride + c] = in_words ? exact_in_bf16(value) : value;
            }
    }
}

static void fill_all(check_trial *trial, const check_case *shapes) {
    for (int i = 0; i < NN_MAX_INPUTS; i++) {
        const nn_tensor *x = &trial->call.in[i];
        fill(trial, x, x->data, shapes->in[i].fill, i);
        fill(trial, x, x->accumulate ? x->gradient : NULL, CHECK_REALS, TENSORS + i);
    }
    for (int o = 0; o < NN_MAX_OUTPUTS; o++)
        fill(trial, &trial->call.out[o], trial->call.out[o].gradient, CHECK_REALS,
             NN_MAX_INPUTS + o);
    memset(trial->values, 0, trial->layout.floats * sizeof(float));
    nn_layout_randomise(&trial->layout, 1, trial->values);
    for (size_t i = 0; i < trial->layout.floats; i++)
        trial->gradient[i] = trial->values[i] = exact_in_bf16(trial->values[i]);
}

ggsd_status check_trial_init(check_trial *trial, const check_case *shapes,
                             const nn_batch_builder *builder, check_gradients gradients) {
    *trial = (check_trial){.builder = builder,
                           .call = {.op = shapes->op,
                                    .activation = shapes->activation,
                                    .heads = shapes->heads,
                                    .blocking = shapes->blocking,
                                    .salt = SALT}};
    if (shapes->op == NN_LINEAR) {
        nn_layer *layer = &trial->layer;
        *layer = (nn_layer){.outputs = shapes->out[0].cols, .offset = NN_ALIGN};
        for (int i = 1; i < NN_MAX_INPUTS; i++)
            layer->inputs += shapes->in[i].cols;
        trial->layout = (nn_layout){
            layer, 1, layer->offset + (size_t)(layer->inputs + 1) * nn_stride(layer->outputs)};
        trial->call.layer = layer;
    }
    lay_out(trial, shapes, gradients);
    trial->image = memory_new_aligned(trial->bytes, 1);
    if (!trial->image)
        return FAIL_MEMORY();
    memset(trial->image, NAN_BYTE, trial->bytes);
    lay_out(trial, shapes, gradients);
    fill_all(trial, shapes);
    return GGSD_OK;
}

void check_trial_clear(check_trial *trial) {
    if (trial->arena)
        trial->weights.device->release(trial->weights.device, trial->arena);
    nn_weights_clear(&trial->weights);
    free(trial->image);
    *trial = (check_trial){0};
}

static float *on_device(const check_trial *trial, const float *host) {
    return host ? (float *)(trial->arena + ((const char *)host - trial->image)) : NULL;
}

static nn_tensor *tensor_of(nn_call *call, int t) {
    return t < NN_MAX_INPUTS ? &call->in[t] : &call->out[t - NN_MAX_INPUTS];
}

static void bind(check_trial *trial) {
    for (int backward = 0; backward < 2; backward++) {
        trial->calls[backward] = trial->call;
        trial->calls[backward].backward = backward;
        for (int t = 0; t < TENSORS; t++) {
            nn_tensor *x = tensor_of(&trial->calls[backward], t);
            x->data = on_device(trial, x->data);
            x->gradient = backward ? on_device(trial, x->gradient) : NULL;
            x->accumulate = backward && x->accumulate;
        }
    }
    void *arrays[NN_ARRAYS];
    for (int a = 0; a < NN_ARRAYS; a++)
        arrays[a] = trial->arena + trial->array_offsets[a];
    trial->context = (nn_context){.batch = nn_batch_view(trial->builder, arrays),
                                  .values = trial->weights.values,
                                  .packed = trial->weights.packed,
                                  .gradient = on_device(trial, trial->gradient),
                                  .scratch = trial->arena + trial->bytes};
}

ggsd_status check_trial_load(check_trial *trial, nn_device *device) {
    if (!trial->arena) {
        const nn_batch batch = nn_batch_view(trial->builder, NULL);
        nn_call back = trial->call;
        back.backward = true;
        const size_t forward = device->scratch_bytes(device, &trial->call, &batch);
        const size_t backward = device->scratch_bytes(device, &back, &batch);
        TRY(nn_weights_init(&trial->weights, device, &trial->layout, trial->values));
        TRY(device->allocate(device, trial->bytes + MAX(forward, backward),
                             (void **)&trial->arena));
        bind(trial);
    }
    return device->write(device, 0, nn_flat_transfer(trial->arena, trial->image, trial->bytes));
}

static bool is_guarded(const float *buffer, size_t floats) {
    bool guarded = true;
    for (int i = 0; buffer && i < NN_ALIGN; i++)
        guarded &= buffer[floats + i] == GUARD;
    return guarded;
}

ggsd_status check_trial_run(check_trial *trial) {
    nn_device *device = trial->weights.device;
    TRY(device->run(device, 0, &trial->context, trial->calls, trial->has_backward ? 2 : 1));
    TRY(device->read(device, 0, nn_flat_transfer(trial->image, trial->arena, trial->bytes)));
    bool guarded = is_guarded(trial->gradient, trial->layout.floats);
    for (int t = 0; t < TENSORS; t++) {
        const nn_tensor *x = tensor_of(&trial->call, t);
        const size_t floats = (size_t)nn_span(trial->builder->rows[x->domain]) * x->stride;
        guarded &= is_guarded(x->data, floats) && is_guarded(x->gradient, floats);
    }
    return guarded ? GGSD_OK
                   : FAIL(GGSD_ERROR_NUMERIC, "%s wrote past the end of a tensor",
                          nn_traits[trial->call.op].name);
}

ggsd_status check_close(const char *what, const float *got, const float *wanted, int rows, int cols,
                        int stride, float tolerance) {
    /* A mean of square roots, so that a few huge entries don't excuse the rest. */
    double roots = 0;
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++)
            roots += sqrtf(fabsf(wanted[(size_t)r * stride + c]));
    const float root = (float)(roots / MAX(rows * cols, 1)), typical = MAX(root * root, 1e-6F);
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++) {
            const float a = got[(size_t)r * stride + c], b = wanted[(size_t)r * stride + c];
            if (!(fabsf(a - b) <= tolerance * (fabsf(b) + typical)))
                return FAIL(GGSD_ERROR_NUMERIC, "%s is %g instead of %g in row %d, column %d", what,
                            a, b, r, c);
        }
    return GGSD_OK;
}

/* A slope is not exact in bf16, so the gradients that pass through one are rounded. */
static float gradient_tolerance(const nn_call *call, float coarse) {
    return call->activation ? 4e-2F : MAX(2e-3F, coarse);
}

static ggsd_status compare_tensor(const check_trial *got, const char *role, int index,
                                  const nn_tensor *a, const nn_tensor *b, float coarse) {
    const char *op = nn_traits[got->call.op].name;
    const int rows = got->builder->rows[a->domain];
    char what[80];
    (void)snprintf(what, sizeof what, "%s's %s %d", op, role, index);
    if (a->data)
        TRY(check_close(what, a->data, b->data, rows, a->cols, a->stride, MAX(4e-4F, coarse)));
    (void)snprintf(what, sizeof what, "the gradient of %s's %s %d", op, role, index);
    return a->gradient ? check_close(what, a->gradient, b->gradient, rows, a->cols, a->stride,
                                     gradient_tolerance(&got->call, coarse))
                       : GGSD_OK;
}

ggsd_status check_trial_compare(const check_trial *got, const check_trial *wanted, float coarse) {
    for (int o = 0; o < NN_MAX_OUTPUTS; o++)
        TRY(compare_tensor(got, "output", o, &got->call.out[o], &wanted->call.out[o], coarse));
    for (int i = 0; i < NN_MAX_INPUTS; i++)
        TRY(compare_tensor(got, "input", i, &got->call.in[i], &wanted->call.in[i], coarse));
    return check_close("the gradient of linear's weights", got->gradient, wanted->gradient, 1,
                       (int)got->layout.floats, 0, gradient_tolerance(&got->call, coarse));
}
