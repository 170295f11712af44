/* Opening a GPU, and what happens when it misbehaves. */
#include "testing.h"

#include "model/device.h"
#include "nn/runner.h"

#include <math.h>

static char notice[MESSAGE_BYTES];

static void keep_notice(const char *message, void *user) {
    (void)snprintf(user, sizeof notice, "%s", message);
}

static nn_device *opened(const char *name, const char *kind) {
    nn_device *device = NULL;
    notice[0] = 0;
    assert_ok(device_open(name, 2, keep_notice, notice, &device));
    assert_contains(device->name, kind);
    return device;
}

static void assert_refused(const char *name, ggsd_status status, const char *cause) {
    nn_device *device = NULL;
    assert_int_equal(device_open(name, 2, NULL, NULL, &device), status);
    assert_null(device);
    assert_contains(ggsd_last_error(), cause);
}

static void assert_unusable(ggsd_status status, const char *cause) {
    assert_refused("cuda", status, cause);
    nn_device *cpu = opened("auto", "cpu:");
    assert_contains(notice, "using the CPU");
    assert_contains(notice, cause);
    cpu->close(cpu);
    assert_int_equal(reset(NULL), 0);
}

static void names_pick_devices(void **state) {
    (void)state;
    stand_in.gpus = 2;
    const char *const names[][2] = {
        {NULL, "cuda:0"}, {"cuda", "cuda:0"}, {"cuda:1", "cuda:1"}, {"cpu", "cpu:"}};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        nn_device *device = opened(names[n][0], names[n][1]);
        assert_string_equal(notice, "");
        device->close(device);
    }
    assert_true(stand_in.norms == 0 && stand_in.replays > 0);
    assert_refused("cuda:2", GGSD_ERROR_DEVICE, "no GPU number 2");
    const char *const wrong[] = {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cuda:99999999999"};
    for (size_t n = 0; n < COUNT_OF(wrong); n++)
        assert_refused(wrong[n], GGSD_ERROR_ARGUMENT, "unknown device");
}

static void what_is_missing_is_named(void **state) {
    (void)state;
    stand_in.gpus = 0;
    assert_unusable(GGSD_ERROR_DEVICE, "finds no GPU");
    stand_in.old_driver = true;
    assert_unusable(GGSD_ERROR_DEVICE, "driver is too old");
    stand_in.major = 7;
    assert_unusable(GGSD_ERROR_DEVICE, "compute capability 7.0");
    stand_in.memory = 1 << 20;
    assert_unusable(GGSD_ERROR_MEMORY, "out of GPU memory");
}

static void wrong_results_are_caught(void **state) {
    (void)state;
    stand_in.wrong_products = true;
    assert_unusable(GGSD_ERROR_DEVICE, "self-check: the gradient of linear's input");
    stand_in.wrong_norms = true;
    assert_int_equal(setenv("GGSD_CUDNN", "1", 1), 0);
    assert_unusable(GGSD_ERROR_DEVICE, "self-check: norm's output");
    assert_int_equal(unsetenv("GGSD_CUDNN"), 0);
    stand_in.wrong_replays = true;
    assert_unusable(GGSD_ERROR_DEVICE, "self-check");
}

static void the_self_check_needs_every_kernel(void **state) {
    (void)state;
    assert_true(stand_in_kernels() > NN_OPS);
    for (int kernel = 1; kernel <= stand_in_kernels(); kernel++) {
        stand_in.skipped_kernel = kernel;
        assert_refused("cuda", GGSD_ERROR_DEVICE, "self-check");
    }
}

static void graphs_and_cudnn_are_optional(void **state) {
    (void)state;
    stand_in.no_engines = stand_in.refuse_graphs = true;
    assert_int_equal(setenv("GGSD_CUDNN", "1", 1), 0);
    nn_device *gpu = opened("cuda", "cuda");
    gpu->close(gpu);
    assert_true(stand_in.captures > 0 && !stand_in.replays && !stand_in.norms);

    stand_in.no_engines = false;
    gpu = opened("cuda", "cuda");
    gpu->close(gpu);
    assert_int_equal(unsetenv("GGSD_CUDNN"), 0);
    assert_true(stand_in.norms > 0);
}

/* Every one of the first calls, and then ever fewer. */
static void a_failed_call_leaks_nothing(void **state) {
    (void)state;
    for (long call = 1;; call += 1 + call / 12) {
        nn_device *gpu = NULL;
        stand_in.fail_in = call;
        const ggsd_status status = device_open("cuda", 1, NULL, NULL, &gpu);
        if (status == GGSD_OK)
            gpu->close(gpu);
        else
            assert_true(!gpu && (status == GGSD_ERROR_DEVICE || status == GGSD_ERROR_MEMORY));
        if (!stand_in.failed_calls) {
            assert_true(status == GGSD_OK && call > 100);
            return;
        }
        assert_int_equal(reset(NULL), 0);
    }
}

static void copies_outgrow_the_staging_memory(void **state) {
    (void)state;
    enum { ROWS = 400003, COLS = 3, PITCH = 4 };
    const size_t row = COLS * sizeof(int), pitch = PITCH * sizeof(int);
    int *sent = memory_new(ROWS, row), *back = memory_new(ROWS, pitch);
    assert_true(sent && back);
    for (int i = 0; i < ROWS * COLS; i++)
        sent[i] = i;
    nn_device *gpu = opened("cuda", "cuda");
    void *memory = NULL;
    assert_ok(gpu->allocate(gpu, ROWS * pitch, &memory));
    assert_ok(gpu->write(gpu, 1, (nn_transfer){memory, sent, row, ROWS, pitch, row}));
    memset(sent, 0, ROWS * row);
    assert_ok(gpu->read(gpu, 1, nn_flat_transfer(back, memory, ROWS * pitch)));
    assert_ok(gpu->read(gpu, 1, (nn_transfer){sent, memory, row, ROWS, row, pitch}));
    int wrong = 0;
    for (int r = 0; r < ROWS; r++)
        for (int c = 0; c < PITCH; c++)
            wrong += c < COLS
                         ? back[r * PITCH + c] != r * COLS + c || sent[r * COLS + c] != r * COLS + c
                         : back[r * PITCH + c] != 0;
    assert_int_equal(wrong, 0);
    gpu->release(gpu, memory);
    gpu->close(gpu);
    free(sent);
    free(back);
}

static void one_recording_serves_similar_batches(void **state) {
    (void)state;
    nn_device *gpu = opened("cuda", "cuda");
    nn_program program;
    nn_program_init(&program, false);
    const nn_id x = nn_input(&program, NN_NODES, 1), mean = nn_keep(&program, nn_pool(&program, x));
    assert_ok(nn_program_finish(&program));
    nn_runner runner;
    assert_ok(nn_runner_init(&runner, &program, gpu, 1));
    stand_in.captures = stand_in.replays = 0;
    /* The first eight share a span. The rest have more shapes than are kept. */
    for (int turn = 0; turn < 200; turn++) {
        const int nodes = turn < 8 ? 128 - turn : 1 + turn % 3, graphs = 1 + turn / 8;
        nn_runner_restart(&runner);
        for (int g = 0; g < graphs; g++) {
            assert_ok(nn_runner_add(&runner, nodes, 0, (nn_pair_list){0}));
            for (int r = 0; r < nodes; r++)
                nn_runner_rows(&runner, x)[r] = (float)(r + g);
        }
        const float *means = NULL;
        assert_ok(nn_runner_start(&runner));
        assert_ok(nn_runner_run(&runner, 0, &(nn_weights){0}, NULL));
        assert_ok(nn_runner_read(&runner, mean, &means));
        assert_true(fabs(means[graphs - 1] - (graphs - 1 + (nodes - 1) / 2.0)) < 1e-4);
        assert_true(turn != 7 || (stand_in.captures == 1 && stand_in.replays == 7));
    }
    nn_runner_clear(&runner);
    nn_program_clear(&program);
    gpu->close(gpu);
}

/* How often attention halves its runs of nodes depends on the largest graph, which the span doesn't
 * tell. */
static void a_recording_is_not_used_for_larger_graphs(void **state) {
    (void)state;
    nn_device *gpu = opened("cuda", "cuda");
    nn_program program;
    nn_program_init(&program, false);
    const nn_id qkv = nn_input(&program, NN_NODES, 3 * NN_ALIGN),
                y = nn_input(&program, NN_NODES, 1);
    const nn_id reach = nn_input(&program, NN_GRAPHS, 1);
    const nn_id out = nn_keep(
        &program, nn_near_attention(&program, qkv, y, reach, (nn_blocking){64, NN_CUT_AXES}).crowd);
    assert_ok(nn_program_finish(&program));
    nn_runner runner;
    assert_ok(nn_runner_init(&runner, &program, gpu, 0));
    const int sizes[][2] = {{96, 32}, {64, 64}, {64, 64}, {96, 32}, {96, 32}};
    for (size_t turn = 0; turn < COUNT_OF(sizes); turn++) {
        const float *crowd = NULL;
        nn_runner_restart(&runner);
        for (int g = 0; g < 2; g++) {
            assert_ok(nn_runner_add(&runner, sizes[turn][g], 0, (nn_pair_list){0}));
            for (int node = 0; node < sizes[turn][g]; node++)
                nn_runner_rows(&runner, y)[node] = 100.0F * (float)(node % 2);
        }
        assert_ok(nn_runner_start(&runner));
        assert_ok(nn_runner_run(&runner, 0, &(nn_weights){0}, NULL));
        assert_ok(nn_runner_read(&runner, out, &crowd));
        /* A node sees all others at its place, as a cut parts the two places. */
        assert_true(fabsf(crowd[0] - logf((float)sizes[turn][0] / 2 - 1)) < 1e-5F);
    }
    nn_runner_clear(&runner);
    nn_program_clear(&program);
    gpu->close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(names_pick_devices),
                                       TEST(what_is_missing_is_named),
                                       TEST(wrong_results_are_caught),
                                       TEST(the_self_check_needs_every_kernel),
                                       TEST(graphs_and_cudnn_are_optional),
                                       TEST(a_failed_call_leaks_nothing),
                                       TEST(copies_outgrow_the_staging_memory),
                                       TEST(one_recording_serves_similar_batches),
                                       TEST(a_recording_is_not_used_for_larger_graphs)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
