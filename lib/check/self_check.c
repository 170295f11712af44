#include "check/self_check.h"

#include "check/step.h"
#include "check/trial.h"
#include "core/memory.h"
#include "cpu/cpu.h"

#include <string.h>

/* A GPU records work the second time that it meets it, so both ways get checked. */
enum { ROUNDS = 2 };

static ggsd_status compare_trials(check_trial *got, check_trial *wanted, char *start,
                                  nn_device *device, nn_device *cpu) {
    TRY(check_trial_load(wanted, cpu));
    TRY(check_trial_run(wanted));
    memcpy(start, got->image, got->bytes);
    for (int round = 0; round < ROUNDS; round++) {
        memcpy(got->image, start, got->bytes);
        TRY(check_trial_load(got, device));
        TRY(check_trial_run(got));
        TRY(check_trial_compare(got, wanted, 0));
    }
    return GGSD_OK;
}

static ggsd_status check_op(const check_case *shapes, const nn_batch_builder *batch,
                            nn_device *device, nn_device *cpu) {
    const check_gradients gradients = {.accumulated = 0x14};
    check_trial got = {0}, wanted = {0};
    char *start = NULL;
    ggsd_status status = check_trial_init(&got, shapes, batch, gradients);
    if (status == GGSD_OK)
        status = check_trial_init(&wanted, shapes, batch, gradients);
    if (status == GGSD_OK)
        status = (start = NEW(char, got.bytes)) ? compare_trials(&got, &wanted, start, device, cpu)
                                                : FAIL_MEMORY();
    free(start);
    check_trial_clear(&got);
    check_trial_clear(&wanted);
    return status;
}

enum { K = 6 };

/* The second batch has cells. */
static ggsd_status check_ops(nn_batch_builder *batches, nn_device *device, nn_device *cpu) {
    const int nodes[][4] = {{7, 1, 66, 3}, {7, 1, 2, 3}}, degrees[] = {5, 0, 6, 0};
    for (size_t b = 0; b < COUNT_OF(nodes); b++) {
        batches[b].extras = (nn_extras){K, b};
        for (size_t g = 0; g < COUNT_OF(degrees); g++)
            TRY(check_add_graph(&batches[b], nodes[b][g], degrees[g], g));
    }
    check_case usual[CHECK_MAX_CASES], small[CHECK_MAX_CASES], odd[CHECK_MAX_CASES];
    const size_t count = check_cases((check_sizes){.k = K, .heads = 4, .d = 64, .cols = 19}, usual);
    check_cases((check_sizes){.k = 4, .heads = 2, .d = 32, .cols = 19}, small);
    check_cases((check_sizes){.k = 9, .heads = 2, .d = 48, .cols = 19}, odd);
    for (size_t c = 0; c < count; c++) {
        const nn_batch_builder *batch = &batches[check_has_cells(&usual[c])];
        TRY(check_op(&usual[c], batch, device, cpu));
        /* These have other kernels, or other ways through one, for other sizes. */
        if (odd[c].op == NN_NEAR_ATTENTION || odd[c].op == NN_NORM || odd[c].op == NN_PATHS) {
            TRY(check_op(&small[c], batch, device, cpu));
            TRY(check_op(&odd[c], batch, device, cpu));
        }
    }
    return GGSD_OK;
}

/* Trials travel in one piece, but a runner's inputs and results are copied row by row. */
static ggsd_status check_rows(nn_device *device) {
    enum { ROWS = 3, COLS = 2 };
    const float sent[ROWS][COLS] = {{1, 2}, {3, 4}, {5, 6}};
    const size_t row = sizeof sent[0], pitch = NN_ALIGN * sizeof(float), lane = device->lanes - 1;
    float back[ROWS][COLS] = {{0}};
    void *memory = NULL;
    TRY(device->allocate(device, ROWS * pitch, &memory));
    ggsd_status status =
        device->write(device, lane, (nn_transfer){memory, sent, row, ROWS, pitch, row});
    if (status == GGSD_OK)
        status = device->read(device, lane, (nn_transfer){back, memory, row, ROWS, row, pitch});
    device->release(device, memory);
    TRY(status);
    return check_close("a copy of rows", (const float *)back, (const float *)sent, ROWS, COLS, COLS,
                       0);
}

static ggsd_status compare_steps(check_step *got, check_step *wanted, nn_device *device,
                                 nn_device *cpu) {
    TRY(check_step_init(got, device->lanes, 1));
    TRY(check_step_init(wanted, device->lanes, 1));
    TRY(check_step_run(got, device));
    TRY(check_step_run(wanted, cpu));
    return check_step_compare(got, wanted, 0);
}

ggsd_status self_check(nn_device *device) {
    nn_device *cpu = NULL;
    TRY(check_rows(device));
    TRY(cpu_open("portable", device->lanes, &cpu));
    nn_batch_builder batches[2] = {0};
    check_step got = {0}, wanted = {0};
    ggsd_status status = check_ops(batches, device, cpu);
    if (status == GGSD_OK)
        status = compare_steps(&got, &wanted, device, cpu);
    check_step_clear(&got);
    check_step_clear(&wanted);
    nn_batch_clear(&batches[0]);
    nn_batch_clear(&batches[1]);
    cpu->close(cpu);
    return status;
}
