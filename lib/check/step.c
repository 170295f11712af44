#include "check/step.h"

#include "check/trial.h"
#include "core/memory.h"

ggsd_status check_step_init(check_step *step, size_t lanes, float size) {
    *step = (check_step){.layers = {{.inputs = 40, .outputs = 17, .hidden = true},
                                    {.inputs = 7, .outputs = 3},
                                    {.inputs = 19, .outputs = 50, .hidden = true},
                                    {.inputs = 32, .outputs = 32, .hidden = true},
                                    {.inputs = 1, .outputs = 20}},
                         .layout = {step->layers, CHECK_STEP_LAYERS, 0},
                         .lanes = lanes};
    for (nn_layer *layer = step->layers; layer < step->layers + CHECK_STEP_LAYERS; layer++) {
        layer->offset = step->layout.floats;
        step->layout.floats += (size_t)(layer->inputs + 1) * nn_stride(layer->outputs);
    }
    const size_t floats = step->layout.floats, buffers = NN_STATE_PARTS + lanes;
    float *all = memory_new(buffers, floats * sizeof(float));
    if (!all)
        return FAIL_MEMORY();
    for (size_t b = 0; b < buffers; b++)
        nn_layout_randomise(&step->layout, b, all + b * floats);
    for (int part = 0; part < NN_STATE_PARTS; part++)
        step->state[part] = all + part * floats;
    step->gradients = all + NN_STATE_PARTS * floats;
    /* The moments are about as large as a clipped gradient, so that both matter. */
    for (size_t i = 0; i < floats; i++) {
        step->state[NN_FIRST_MOMENT][i] *= 0.1F;
        step->state[NN_SECOND_MOMENT][i] = 1e-3F * fabsf(step->state[NN_SECOND_MOMENT][i]);
    }
    for (size_t i = 0; i < lanes * floats; i++)
        step->gradients[i] *= size;
    return GGSD_OK;
}

void check_step_clear(check_step *step) {
    free(step->state[0]);
    *step = (check_step){0};
}

static ggsd_status take(check_step *step, nn_optimiser *optimiser, thread_pool *pool) {
    nn_device *device = optimiser->weights.device;
    const size_t bytes = step->lanes * step->layout.floats * sizeof(float);
    for (int part = 0; part < NN_STATE_PARTS; part++)
        TRY(nn_optimiser_write(optimiser, part, step->state[part]));
    TRY(device->write(device, step->lanes - 1,
                      nn_flat_transfer(optimiser->gradients, step->gradients, bytes)));
    TRY(nn_optimiser_step(optimiser, pool, CHECK_STEP_NUMBER, CHECK_STEP_RATE, CHECK_STEP_DECAY,
                          CHECK_STEP_AVERAGING, &step->norm));
    for (int part = 0; part < NN_STATE_PARTS; part++)
        TRY(nn_optimiser_read(optimiser, part, step->state[part]));
    return device->read(device, 0, nn_flat_transfer(step->gradients, optimiser->gradients, bytes));
}

ggsd_status check_step_run(check_step *step, nn_device *device) {
    thread_pool *pool = NULL;
    TRY(pool_new(1, &pool));
    nn_optimiser optimiser;
    ggsd_status status =
        nn_optimiser_init(&optimiser, device, &step->layout, step->state[NN_VALUES]);
    if (status == GGSD_OK)
        status = take(step, &optimiser, pool);
    nn_optimiser_clear(&optimiser);
    pool_free(pool);
    return status;
}

ggsd_status check_step_compare(const check_step *got, const check_step *wanted, float coarse) {
    static const char *const names[NN_STATE_PARTS] = {
        "the optimiser's weight", "the optimiser's average", "the optimiser's first moment",
        "the optimiser's second moment"};
    const int floats = (int)got->layout.floats;
    if (isfinite(got->norm) || isfinite(wanted->norm))
        TRY(check_close("the gradient's norm", &got->norm, &wanted->norm, 1, 1, 0, 1e-4F));
    for (int part = 0; part < NN_STATE_PARTS; part++)
        TRY(check_close(names[part], got->state[part], wanted->state[part], 1, floats, 0,
                        part <= NN_AVERAGE ? MAX(2e-3F, coarse) : 2e-3F));
    return check_close("the spent gradient", got->gradients, wanted->gradients, (int)got->lanes,
                       floats, floats, 0);
}
