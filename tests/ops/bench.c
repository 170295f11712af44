/* Times ops on the networks' shapes, on one core or one GPU lane. */
#include "nn/program.h"
#include "testing.h"

#include <cblas.h>
#include <time.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The best of several short bursts, which other programs disturb least. */
static double seconds_each(void (*work)(void *subject, int times), void *subject) {
    double best = INFINITY;
    for (int times = 1, bursts = 0; bursts < 5;) {
        const double start = now();
        work(subject, times);
        const double seconds = now() - start;
        best = fmin(best, seconds / times);
        if (seconds < 5e-4)
            times *= 2;
        else
            bursts++;
    }
    return best;
}

enum { CHAINS = 14, ROUNDS = 1000 };

#ifdef __x86_64__
/* Enough independent sums to keep every multiplier busy. */
#define PEAK_LOOP(name, features, type, instruction)                                               \
    __attribute__((target(features))) static void name(void *unused, int times) {                  \
        (void)unused;                                                                              \
        type sums[CHAINS] = {0}, factor = {1};                                                     \
        for (int r = 0; r < times * ROUNDS; r++) {                                                 \
            _Pragma("GCC unroll 14") for (int c = 0; c < CHAINS; c++) {                            \
                __asm__ volatile(instruction " %1, %1, %0" : "+v"(sums[c]) : "v"(factor));         \
            }                                                                                      \
        }                                                                                          \
    }
PEAK_LOOP(peak_avx2, "avx2,fma", __m256, "vfmadd231ps")
PEAK_LOOP(peak_avx512, "avx512f", __m512, "vfmadd231ps")
PEAK_LOOP(peak_bf16, "avx512f,avx512bf16", __m512, "vdpbf16ps")
#endif

/* In GFLOP/s, with the instruction that the device multiplies by; 0 if that is not known. */
static double peak_of(const nn_device *device) {
#ifdef __x86_64__
    const double products = 2e-9 * CHAINS * ROUNDS;
    if (strcmp(device->name, "cpu:avx512bf16") == 0)
        return 32 * products / seconds_each(peak_bf16, NULL);
    if (strcmp(device->name, "cpu:avx512") == 0)
        return 16 * products / seconds_each(peak_avx512, NULL);
    if (strcmp(device->name, "cpu:avx2") == 0)
        return 8 * products / seconds_each(peak_avx2, NULL);
#endif
    (void)device;
    return 0;
}

typedef struct {
    check_trial trial;
    bool backward;
} timed_call;

static void run_call(void *subject, int times) {
    const timed_call *timed = subject;
    const check_trial *trial = &timed->trial;
    nn_device *device = trial->weights.device;
    for (int t = 0; t < times; t++)
        must(device->run(device, 0, &trial->context, &trial->calls[timed->backward], 1));
    char byte = 0;
    must(device->read(device, 0, nn_flat_transfer(&byte, trial->arena, 1))); /* waits */
}

/* The products alone, with no bias, activation or residual. */
static void run_sgemm(void *subject, int times) {
    const timed_call *timed = subject;
    const nn_tensor *x = &timed->trial.call.in[1], *y = &timed->trial.call.out[0];
    const int rows = timed->trial.builder->rows[x->domain];
    const float *w = timed->trial.values + timed->trial.layer.offset;
    for (int t = 0; t < times && !timed->backward; t++)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, y->cols, x->cols, 1, x->data,
                    x->stride, w, y->stride, 0, y->data, y->stride);
    for (int t = 0; t < times && timed->backward; t++) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, x->cols, y->cols, 1, y->gradient,
                    y->stride, w, y->stride, 0, x->gradient, x->stride);
        cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, x->cols, y->cols, rows, 1, x->data,
                    x->stride, y->gradient, y->stride, 1,
                    timed->trial.gradient + timed->trial.layer.offset, y->stride);
    }
}

static void time_case(const check_case *shapes, const nn_batch_builder *batch, nn_device *device,
                      double peak) {
    static const char *const domains[NN_DOMAINS] = {"graphs", "nodes", "pairs", "tokens", "cells"};
    timed_call timed;
    must(check_trial_init(&timed.trial, shapes, batch, (check_gradients){0}));
    must(check_trial_load(&timed.trial, device));
    const nn_layer *layer = timed.trial.call.layer;
    const check_shape *y = &shapes->out[0];
    for (int backward = 0; backward <= timed.trial.has_backward; backward++) {
        timed.backward = backward;
        const double seconds = seconds_each(run_call, &timed);
        printf("%-15s %-8s %6d %-6s %3d -> %3d %9.1f us",
               shapes->activation ? "linear + silu" : nn_traits[shapes->op].name,
               backward ? "backward" : "forward", batch->rows[y->domain], domains[y->domain],
               layer ? layer->inputs : shapes->in[!shapes->in[0].cols].cols, y->cols,
               seconds * 1e6);
        if (layer) {
            const double work =
                2e-9 * (1 + backward) * batch->rows[y->domain] * layer->inputs * layer->outputs;
            printf(" %7.1f GFLOP/s", work / seconds);
            if (peak > 0)
                printf(" %3.0f%% of peak", 100 * work / seconds / peak);
            printf("  OpenBLAS %6.1f", work / seconds_each(run_sgemm, &timed));
        }
        printf("\n");
    }
    check_trial_clear(&timed.trial);
}

static const struct {
    nn_domain domain;
    int inputs, outputs;
    bool silu;
} LAYERS[] = {{NN_NODES, 64, 192, false}, {NN_NODES, 128, 64, false},  {NN_NODES, 64, 128, true},
              {NN_NODES, 64, 42, false},  {NN_GRAPHS, 64, 128, false}, {NN_PAIRS, 32, 32, true},
              {NN_PAIRS, 48, 64, true},   {NN_PAIRS, 64, 32, false}};

static bool is_predictors(const check_case *shapes) {
    return shapes->in[0].domain == NN_PAIRS || shapes->out[0].domain == NN_PAIRS ||
           check_has_cells(shapes);
}

static void time_device(nn_device *device) {
    /* A CPU lane takes four graphs through the denoiser and one through the predictor. */
    const bool cpu = strncmp(device->name, "cpu", 3) == 0;
    nn_batch_builder batches[2] = {{.extras.tokens = 6}, {.extras.cells = true}};
    for (int g = 0; g < (cpu ? 4 : 128); g++)
        must(check_add_graph(&batches[0], 64, 0, (uint64_t)g));
    for (int g = 0; g < (cpu ? 1 : 128); g++)
        must(check_add_graph(&batches[1], 64, 21, (uint64_t)g));
    const double peak = peak_of(device);
    printf(peak > 0 ? "\n%s, peak %.0f GFLOP/s\n" : "\n%s\n", device->name, peak);

    for (size_t l = 0; l < COUNT_OF(LAYERS); l++) {
        const check_shape x = {LAYERS[l].domain, LAYERS[l].inputs, CHECK_REALS}, none = {0};
        const check_shape y = {LAYERS[l].domain, LAYERS[l].outputs, CHECK_REALS};
        const check_case shapes = {NN_LINEAR,
                                   {none, x},
                                   {y, LAYERS[l].silu ? y : none},
                                   .activation = LAYERS[l].silu ? NN_SILU : NN_IDENTITY};
        time_case(&shapes, &batches[is_predictors(&shapes)], device, peak);
    }
    check_case denoiser[CHECK_MAX_CASES], predictor[CHECK_MAX_CASES], narrow[CHECK_MAX_CASES];
    const size_t count = check_cases((check_sizes){6, 4, 64, 6}, denoiser);
    check_cases((check_sizes){6, 4, 32, 32}, predictor);
    check_cases((check_sizes){6, 4, 16, 16}, narrow);
    for (size_t c = 0; c < count; c++) {
        const bool pairs = is_predictors(&denoiser[c]);
        const check_case *cases = denoiser[c].op == NN_PATHS ? narrow
                                  : pairs                    ? predictor
                                                             : denoiser;
        if (cases[c].op != NN_LINEAR && !cases[c].blocking.most)
            time_case(&cases[c], &batches[pairs], device, peak);
    }
    nn_batch_clear(&batches[0]);
    nn_batch_clear(&batches[1]);
}

void bench(const device_list *devices) {
    openblas_set_num_threads(1);
    printf("OpenBLAS runs sgemm on one core, with its %s kernels\n", openblas_get_corename());
    for (size_t d = 0; d < devices->count; d++)
        time_device(devices->at[d]);
}
