#include "nn/runner.h"

#include "core/memory.h"
#include "nn/blocks.h"

#include <string.h>

ggsd_status nn_runner_init(nn_runner *runner, const nn_program *program, nn_device *device,
                           size_t lane) {
    *runner = (nn_runner){.program = program,
                          .device = device,
                          .lane = lane,
                          .builder.extras = program->extras,
                          .most_rows = device->batch_rows,
                          .most_graphs = SIZE_MAX,
                          .host_rows = NEW(nn_array, program->value_count),
                          .calls = NEW(nn_call, program->step_count)};
    return runner->host_rows && runner->calls ? GGSD_OK : FAIL_MEMORY();
}

void nn_runner_clear(nn_runner *runner) {
    for (size_t x = 0; runner->host_rows && x < runner->program->value_count; x++)
        free(runner->host_rows[x].data);
    if (runner->arena)
        runner->device->release(runner->device, runner->arena);
    nn_batch_clear(&runner->builder);
    free(runner->host_rows);
    free(runner->workspace.data);
    free(runner->calls);
    *runner = (nn_runner){0};
}

void nn_runner_restart(nn_runner *runner) { nn_batch_restart(&runner->builder); }

static ggsd_status reserve_host_rows(nn_runner *runner, nn_id x) {
    const nn_value *value = &runner->program->values[x];
    nn_array *rows = &runner->host_rows[x];
    rows->count = (size_t)runner->builder.rows[value->domain] * value->cols;
    return memory_reserve(&rows->data, &rows->capacity, rows->count, sizeof(float));
}

float *nn_runner_rows(const nn_runner *runner, nn_id input) {
    const nn_value *value = &runner->program->values[input];
    const nn_batch_builder *builder = &runner->builder;
    const int first = builder->rows[value->domain] - nn_batch_newest_rows(builder, value->domain);
    return (float *)runner->host_rows[input].data + (size_t)first * value->cols;
}

ggsd_status nn_runner_add(nn_runner *runner, int nodes, uint64_t key, nn_pair_list pairs) {
    TRY(nn_batch_add(&runner->builder, nodes, key, pairs));
    for (nn_id x = 1; x < (nn_id)runner->program->value_count; x++) {
        const nn_value *value = &runner->program->values[x];
        if (!value->input)
            continue;
        TRY(reserve_host_rows(runner, x));
        const size_t rows = (size_t)nn_batch_newest_rows(&runner->builder, value->domain);
        memset(nn_runner_rows(runner, x), 0, rows * value->cols * sizeof(float));
    }
    return GGSD_OK;
}

ggsd_status nn_runner_workspace(nn_runner *runner, size_t bytes, void **workspace) {
    TRY(memory_reserve(&runner->workspace.data, &runner->workspace.capacity, bytes, 1));
    *workspace = runner->workspace.data;
    return GGSD_OK;
}

static float *address_of(const nn_runner *runner, nn_id x) {
    const nn_value *value = &runner->program->values[x];
    return x && runner->arena ? runner->tensors[value->domain] +
                                    value->column * (size_t)runner->capacity.rows[value->domain]
                              : NULL;
}

static nn_tensor tensor_of(const nn_runner *runner, nn_id x, nn_id gradient, bool accumulate) {
    const nn_value *value = &runner->program->values[x];
    return (nn_tensor){address_of(runner, x), address_of(runner, gradient),
                       value->cols,           nn_stride(value->cols),
                       value->domain,         accumulate};
}

static void bind_calls(nn_runner *runner) {
    const nn_program *program = runner->program;
    for (size_t s = 0; s < program->step_count; s++) {
        const nn_step *step = &program->steps[s];
        nn_call *call = &runner->calls[s];
        *call =
            (nn_call){.op = step->op,
                      .backward = step->backward,
                      .fleeting = step->fleeting,
                      .layer = step->op == NN_LINEAR ? &program->layout.layers[step->layer] : NULL,
                      .activation = step->activation,
                      .heads = step->heads,
                      .blocking = step->blocking,
                      .salt = (uint32_t)s + 1};
        for (int i = 0; i < NN_MAX_INPUTS; i++)
            call->in[i] = tensor_of(runner, step->in[i], step->in_gradient[i], step->accumulate[i]);
        for (int o = 0; o < NN_MAX_OUTPUTS; o++)
            call->out[o] = tensor_of(runner, step->out[o], step->out_gradient[o], false);
    }
}

/* Leaves room for the next batch to be a little larger. An odd count of rows also keeps tensors
 * from lying a power of two apart, where they would compete for cache sets. */
static bool grow(size_t *capacity, size_t needed) {
    if (needed <= *capacity)
        return false;
    *capacity = (needed + needed / 8) | 1;
    return true;
}

static bool grow_capacity(nn_runner *runner) {
    const nn_batch_builder *builder = &runner->builder;
    bool grown = builder->most_nodes > runner->capacity.most_nodes;
    runner->capacity.most_nodes = MAX(runner->capacity.most_nodes, builder->most_nodes);
    runner->capacity.tokens = builder->extras.tokens;
    for (int a = 0; a < NN_ARRAYS; a++)
        grown |= grow(&runner->array_capacity[a], builder->arrays[a].count);
    for (int d = 0; d < NN_DOMAINS; d++) {
        size_t *rows = &runner->array_capacity[NN_ARRAY_OWNER + d];
        grown |= grow(rows, (size_t)nn_span(builder->rows[d]));
        runner->capacity.rows[d] = (int)*rows;
    }
    return grown;
}

static size_t take(size_t *used, size_t bytes) {
    enum { ALIGNMENT = 256 };
    const size_t offset = *used;
    *used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return offset;
}

static ggsd_status allocate_arena(nn_runner *runner) {
    nn_device *device = runner->device;
    const nn_program *program = runner->program;
    device->release(device, runner->arena);
    runner->arena = NULL;
    bind_calls(runner); /* for their shapes */

    size_t used = 0, scratch = 0, tensors[NN_DOMAINS], arrays[NN_ARRAYS];
    for (int d = 0; d < NN_DOMAINS; d++)
        tensors[d] = take(&used, program->columns[d] * runner->capacity.rows[d] * sizeof(float));
    for (int a = 0; a < NN_ARRAYS; a++)
        arrays[a] = take(&used, runner->array_capacity[a] * nn_batch_element_bytes(a));
    for (size_t s = 0; s < program->step_count; s++) {
        const size_t bytes = device->scratch_bytes(device, &runner->calls[s], &runner->capacity);
        scratch = MAX(scratch, bytes);
    }
    const ggsd_status status = device->allocate(device, used + scratch, (void **)&runner->arena);
    if (status != GGSD_OK) {
        /* A smaller batch may still fit. */
        runner->capacity = (nn_batch){0};
        memset(runner->array_capacity, 0, sizeof runner->array_capacity);
        return status;
    }
    for (int d = 0; d < NN_DOMAINS; d++)
        runner->tensors[d] = (float *)(runner->arena + tensors[d]);
    for (int a = 0; a < NN_ARRAYS; a++)
        runner->arrays[a] = runner->arena + arrays[a];
    runner->context.scratch = runner->arena + used;
    bind_calls(runner);
    return GGSD_OK;
}

static nn_transfer upload_of(const nn_runner *runner, nn_id x) {
    const nn_value *value = &runner->program->values[x];
    const size_t bytes = (size_t)value->cols * sizeof(float);
    return (nn_transfer){.to = address_of(runner, x),
                         .from = runner->host_rows[x].data,
                         .bytes = bytes,
                         .rows = (size_t)runner->builder.rows[value->domain],
                         .to_pitch = (size_t)nn_stride(value->cols) * sizeof(float),
                         .from_pitch = bytes};
}

ggsd_status nn_runner_start(nn_runner *runner) {
    nn_device *device = runner->device;
    if (grow_capacity(runner))
        TRY(allocate_arena(runner));
    runner->context.batch = nn_batch_view(&runner->builder, runner->arrays);
    for (int a = 0; a < NN_ARRAYS; a++) {
        const nn_array *array = &runner->builder.arrays[a];
        TRY(device->write(device, runner->lane,
                          nn_flat_transfer(runner->arrays[a], array->data,
                                           array->count * nn_batch_element_bytes(a))));
    }
    for (nn_id x = 1; x < (nn_id)runner->program->value_count; x++)
        if (runner->program->values[x].input)
            TRY(device->write(device, runner->lane, upload_of(runner, x)));
    return GGSD_OK;
}

ggsd_status nn_runner_fill(nn_runner *runner, nn_id input, const float *row) {
    const nn_transfer upload = upload_of(runner, input);
    for (size_t r = 0; r < upload.rows; r++)
        memcpy((char *)runner->host_rows[input].data + r * upload.bytes, row, upload.bytes);
    return runner->device->write(runner->device, runner->lane, upload);
}

ggsd_status nn_runner_run(nn_runner *runner, size_t stage, const nn_weights *weights,
                          float *gradient) {
    const size_t *start = runner->program->stage_start + stage;
    runner->context.values = weights->values;
    runner->context.packed = weights->packed;
    runner->context.gradient = gradient;
    return runner->device->run(runner->device, runner->lane, &runner->context,
                               runner->calls + start[0], start[1] - start[0]);
}

ggsd_status nn_runner_read(nn_runner *runner, nn_id x, const float **rows) {
    TRY(reserve_host_rows(runner, x));
    const nn_transfer upload = upload_of(runner, x);
    *rows = runner->host_rows[x].data;
    return runner->device->read(runner->device, runner->lane,
                                (nn_transfer){runner->host_rows[x].data, upload.to, upload.bytes,
                                              upload.rows, upload.from_pitch, upload.to_pitch});
}

static size_t rows_of(const nn_runner *runner) {
    size_t rows = 0;
    for (int d = NN_NODES; d < NN_DOMAINS; d++)
        rows += (size_t)runner->builder.rows[d];
    return rows;
}

ggsd_status nn_runner_sweep(nn_runner *runner, size_t count,
                            ggsd_status (*add)(void *context, nn_runner *runner, size_t item),
                            ggsd_status (*run)(void *context, nn_runner *runner, size_t first_item),
                            void *context) {
    for (size_t first = 0; first < count;) {
        size_t end = first;
        nn_runner_restart(runner);
        do
            TRY(add(context, runner, end++));
        while (end < count && end - first < runner->most_graphs &&
               rows_of(runner) < runner->most_rows);
        const ggsd_status status = nn_runner_start(runner);
        if (status == GGSD_ERROR_MEMORY && end - first > 1) {
            runner->most_rows = MIN(runner->most_rows, rows_of(runner)) / 2;
            continue;
        }
        TRY(status);
        TRY(run(context, runner, first));
        first = end;
    }
    return GGSD_OK;
}

/* Summed over the graphs: n^power, over the number of blocks. */
static uint64_t sum_of_powers(const nn_batch *batch, nn_blocking blocking, int power) {
    uint64_t sum = 0;
    for (int g = 0; g < batch->rows[NN_GRAPHS]; g++) {
        const int nodes = batch->first[NN_NODES][g + 1] - batch->first[NN_NODES][g];
        sum += (uint64_t)pow(nodes, power) / (uint64_t)nn_all_blocks(blocking, nodes).count;
    }
    return sum;
}

/* For each column of the output. */
static uint64_t work_of(const nn_call *call, const nn_batch *batch) {
    switch (call->op) {
    case NN_LINEAR:
        return (uint64_t)batch->rows[call->out[0].domain] * call->layer->inputs;
    case NN_NEAR_ATTENTION:
        return 2 * sum_of_powers(batch, call->blocking, 2);
    case NN_CROSS_ATTENTION:
        return 2 * (uint64_t)batch->rows[NN_NODES] * batch->tokens;
    case NN_PATHS:
        return 2 * (uint64_t)batch->first_path[batch->rows[NN_PAIRS]];
    case NN_MATRIX_PRODUCT:
        return sum_of_powers(batch, call->blocking, 3);
    default:
        return 0;
    }
}

uint64_t nn_runner_work(const nn_runner *runner) {
    const nn_batch batch = nn_batch_view(&runner->builder, NULL);
    uint64_t work = 0;
    for (size_t s = 0; s < runner->program->step_count; s++) {
        const nn_call *call = &runner->calls[s];
        work += call->backward ? 0 : work_of(call, &batch) * call->out[0].cols;
    }
    return work;
}
