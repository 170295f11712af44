#include "check/runs.h"

#include "check/trial.h"
#include "core/memory.h"
#include "core/random.h"
#include "nn/runner.h"

/* The first layer's results are rounded to bf16 on their way to the second. */
#define TOLERANCE 0.04F

enum { RESULTS = 3 };

static void build(nn_program *p, nn_id *results) {
    const nn_id nodes = nn_input(p, NN_NODES, 64), pairs = nn_input(p, NN_PAIRS, 32);
    const nn_id normal = nn_norm(p, nodes, nn_input(p, NN_GRAPHS, 128));
    const nn_id wide = nn_linear(p, "", .in = {normal}, .cols = 70, .activation = NN_SILU);
    results[0] = nn_keep(p, nn_linear(p, "", .in = {wide}, .cols = 64, .residual = nodes));
    const nn_id joined = nn_ends(p, pairs, nodes);
    const nn_id up = nn_linear(p, "", .in = {joined, nn_input(p, NN_PAIRS, 9)}, .cols = 64,
                               .activation = NN_SILU);
    results[1] = nn_keep(p, nn_linear(p, "", .in = {up}, .cols = 32, .residual = pairs));
    results[2] = nn_keep(p, nn_linear(p, "", .in = {nn_norm(p, pairs, NN_NONE)}, .cols = 3));
}

static ggsd_status add_graph(nn_runner *runner, int nodes) {
    static const nn_link ends[] = {{0, 1}, {0, 2}, {1, 2}, {1, 4}, {2, 3}};
    static const uint8_t near[COUNT_OF(ends)] = {0};
    TRY(nn_runner_add(runner, nodes, 0, (nn_pair_list){ends, near, COUNT_OF(ends)}));
    random_stream random = random_start(0, RANDOM_VALIDATION, (uint64_t)nodes);
    for (nn_id x = 1; x < (nn_id)runner->program->value_count; x++) {
        const nn_value *value = &runner->program->values[x];
        const int count = value->cols * nn_batch_newest_rows(&runner->builder, value->domain);
        for (int i = 0; value->input && i < count; i++)
            nn_runner_rows(runner, x)[i] = 2 * bits_to_uniform(random_bits(&random)) - 1;
    }
    return GGSD_OK;
}

static ggsd_status run(const nn_program *p, const float *values, nn_device *device,
                       nn_runner *runner, nn_weights *weights) {
    TRY(nn_weights_init(weights, device, &p->layout, values));
    TRY(nn_runner_init(runner, p, device, 0));
    for (int nodes = 5; nodes <= 8; nodes++)
        TRY(add_graph(runner, nodes));
    TRY(nn_runner_start(runner));
    return nn_runner_run(runner, 0, weights, NULL);
}

static ggsd_status compare(nn_runner *runners, nn_id result) {
    const nn_value *value = &runners->program->values[result];
    const float *got = NULL, *wanted = NULL;
    TRY(nn_runner_read(&runners[0], result, &got));
    TRY(nn_runner_read(&runners[1], result, &wanted));
    return check_close("the result of a run of layers", got, wanted,
                       runners->builder.rows[value->domain], value->cols, value->cols, TOLERANCE);
}

ggsd_status check_runs(nn_device *device, nn_device *trusted) {
    nn_program program;
    nn_id results[RESULTS];
    nn_runner runners[2] = {0};
    nn_weights weights[2] = {0};
    nn_program_init(&program, false);
    build(&program, results);
    ggsd_status status = nn_program_finish(&program);
    float *values = NEW(float, program.layout.floats);
    if (status == GGSD_OK && !values)
        status = FAIL_MEMORY();
    if (status == GGSD_OK)
        nn_layout_randomise(&program.layout, 1, values);
    for (int d = 0; d < 2 && status == GGSD_OK; d++)
        status = run(&program, values, d ? trusted : device, &runners[d], &weights[d]);
    for (int r = 0; r < RESULTS && status == GGSD_OK; r++)
        status = compare(runners, results[r]);
    for (int d = 0; d < 2; d++) {
        nn_runner_clear(&runners[d]);
        nn_weights_clear(&weights[d]);
    }
    free(values);
    nn_program_clear(&program);
    return status;
}
