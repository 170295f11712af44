/* Every op and the optimiser step against the reference. */
#include "core/random.h"
#include "nn/program.h"
#include "testing.h"

/* A graph's key is its index here. */
static const struct {
    int nodes, degree, nodes_with_cells;
} GRAPHS[] = {{7, 5, 7}, {1, 0, 1}, {65, 12, 10}, {5, 0, 5}, {150, 10, 13},
              {2, 2, 2}, {7, 2, 4}, {64, 12, 8},  {3, 0, 3}};

enum { ALL = COUNT_OF(GRAPHS), PAIRLESS = 3 };

static const check_sizes SIZES[] = {{.k = 6, .heads = 4, .d = 64, .cols = 33},
                                    {.k = 1, .heads = 1, .d = 32, .cols = 5},
                                    {.k = 17, .heads = 2, .d = 48, .cols = 19},
                                    {.k = 3, .heads = 8, .d = 16, .cols = 16},
                                    {.k = 4, .heads = 2, .d = 32, .cols = 12}};

/* The first replaces every gradient. */
static const check_gradients GRADIENTS[] = {{0, 0}, {0x3f, 0}, {0x0c, 0x15}, {0x14, 0x2a}};

typedef struct {
    const device_list *devices;
    nn_batch_builder whole, alone[ALL];
    const check_case *shapes;
    char name[64];
} fixture;

/* With bf16 the CPU also rounds attention's weights and Muon's iterates. The f32 variants run the
 * same source, and hold it to the usual tolerances. */
static bool rounds_on_the_way(const nn_device *device) {
    return strcmp(device->name, "cpu:avx512bf16") == 0;
}

static float coarse_tolerance(const fixture *f, const nn_device *device) {
    return f->shapes->op == NN_NEAR_ATTENTION && rounds_on_the_way(device) ? 0.1F : 0;
}

static void run(check_trial *trial, const fixture *f, const nn_batch_builder *batch,
                check_gradients gradients, nn_device *device) {
    must(check_trial_init(trial, f->shapes, batch, gradients));
    must(check_trial_load(trial, device));
    report(check_trial_run(trial), "%s on %s", f->name, device->name);
}

/* A derivative along a random direction, by central differences of the reference's outputs. */
static void test_differences(const fixture *f, const check_trial *before, const check_trial *got,
                             int input) {
    const input_view start = view_input(before, input);
    float *direction = must_have(NEW(float, start.floats));
    random_stream random = random_start(1, RANDOM_VALIDATION, (uint64_t)input);
    for (size_t at = 0; at < start.floats; at++)
        direction[at] = isnan(start.data[at]) ? 0 : (float)random_uniform(&random) - 0.5F;
    const double step = 1e-7, wanted = (reference_objective(before, input, direction, step) -
                                        reference_objective(before, input, direction, -step)) /
                                       (2 * step);
    for (size_t d = 0; d < f->devices->count; d++) {
        const float *gradient = view_input(&got[d], input).gradient;
        double slope = 0, square = 0;
        for (size_t at = 0; at < start.floats; at++)
            if (direction[at] != 0) {
                const double term =
                    direction[at] * (gradient[at] - (start.accumulate ? start.gradient[at] : 0));
                slope += term;
                square += term * term;
            }
        const bool rounded = f->shapes->activation || coarse_tolerance(f, f->devices->at[d]) > 0;
        const double tolerance = (rounded ? 2e-2 : 1e-3) * sqrt(square) + 1e-4;
        EXPECT(fabs(slope - wanted) <= tolerance, "%s on %s, input %d: slope %g, differences %g",
               f->name, f->devices->at[d]->name, input, slope, wanted);
    }
    free(direction);
}

static bool same_rows(const nn_tensor *x, const float *alone, const float *whole,
                      const int32_t *first) {
    bool same = true;
    for (int r = first[0]; alone && r < first[1]; r++)
        same &= !memcmp(alone + (size_t)(r - first[0]) * x->stride, whole + (size_t)r * x->stride,
                        x->cols * sizeof(float));
    return same;
}

static void test_alone(const fixture *f, const check_trial *whole, nn_device *device) {
    /* Vendor libraries choose their order of summation by the number of rows. */
    if (strncmp(device->name, "cpu", 3) != 0 &&
        (whole->call.op == NN_LINEAR || (whole->call.op == NN_NORM && getenv("GGSD_CUDNN"))))
        return;
    const nn_batch batch = nn_batch_view(&f->whole, NULL);
    for (int g = 0; g < ALL; g++) {
        check_trial alone;
        run(&alone, f, &f->alone[g], GRADIENTS[0], device);
        bool same = true;
        for (int o = 0; o < NN_MAX_OUTPUTS; o++) {
            const nn_tensor *y = &whole->call.out[o];
            same &= same_rows(y, alone.call.out[o].data, y->data, batch.first[y->domain] + g);
        }
        for (int i = 0; i < NN_MAX_INPUTS; i++) {
            const nn_tensor *x = &whole->call.in[i];
            same &=
                same_rows(x, alone.call.in[i].gradient, x->gradient, batch.first[x->domain] + g);
        }
        EXPECT(same, "%s on %s, graph %d alone", f->name, device->name, g);
        check_trial_clear(&alone);
    }
}

/* Leaves each device's results in `got`. */
static void test_values(const fixture *f, const nn_batch_builder *batch, size_t mode,
                        check_trial *got) {
    check_trial wanted;
    must(check_trial_init(&wanted, f->shapes, batch, GRADIENTS[mode]));
    reference_run(&wanted);
    for (size_t d = 0; d < f->devices->count; d++) {
        check_trial_clear(&got[d]);
        run(&got[d], f, batch, GRADIENTS[mode], f->devices->at[d]);
        report(check_trial_compare(&got[d], &wanted, coarse_tolerance(f, f->devices->at[d])),
               "%s on %s, %d graphs, gradients %zu", f->name, f->devices->at[d]->name,
               batch->rows[NN_GRAPHS], mode);
    }
    check_trial_clear(&wanted);
}

static void test_case(const fixture *f, bool differences) {
    check_trial before, got[COUNT_OF(f->devices->at)] = {0};
    must(check_trial_init(&before, f->shapes, &f->whole, GRADIENTS[0]));
    test_values(f, &f->whole, 0, got);
    for (size_t d = 0; d < f->devices->count; d++)
        test_alone(f, &got[d], f->devices->at[d]);
    for (int i = 0; differences && before.has_backward && i < REFERENCE_INPUTS; i++)
        if (view_input(&before, i).gradient)
            test_differences(f, &before, got, i);
    test_values(f, &f->alone[PAIRLESS], 0, got);
    for (size_t mode = 1; before.has_backward && mode < COUNT_OF(GRADIENTS); mode++)
        test_values(f, &f->alone[2], mode, got);
    for (size_t d = 0; d < f->devices->count; d++)
        check_trial_clear(&got[d]);
    check_trial_clear(&before);
}

static void test_sizes(const device_list *devices, size_t s, bool cells, bool *covered) {
    fixture f = {.devices = devices, .whole.extras = {SIZES[s].k, cells}};
    for (int g = 0; g < ALL; g++) {
        const int nodes = cells ? GRAPHS[g].nodes_with_cells : GRAPHS[g].nodes;
        f.alone[g].extras = f.whole.extras;
        must(check_add_graph(&f.whole, nodes, GRAPHS[g].degree, (uint64_t)g));
        must(check_add_graph(&f.alone[g], nodes, GRAPHS[g].degree, (uint64_t)g));
    }
    check_case cases[CHECK_MAX_CASES];
    for (size_t c = 0, count = check_cases(SIZES[s], cases); c < count; c++) {
        if (check_has_cells(&cases[c]) != cells)
            continue;
        f.shapes = &cases[c];
        (void)snprintf(f.name, sizeof f.name, "%s (case %zu, k = %d)", nn_traits[cases[c].op].name,
                       c, SIZES[s].k);
        test_case(&f, s == 0);
        covered[cases[c].op] = true;
    }
    nn_batch_clear(&f.whole);
    for (int g = 0; g < ALL; g++)
        nn_batch_clear(&f.alone[g]);
}

void test_ops(const device_list *devices) {
    bool covered[NN_OPS] = {0};
    for (size_t s = 0; s < COUNT_OF(SIZES); s++) {
        test_sizes(devices, s, false, covered);
        test_sizes(devices, s, true, covered);
    }
    for (int op = 0; op < NN_OPS; op++)
        EXPECT(covered[op], "%s", nn_traits[op].name);
}

void test_steps(nn_device *device) {
    const float sizes[] = {0, 0.05F, 3, INFINITY, NAN}; /* 3 is clipped */
    for (size_t s = 0; s < COUNT_OF(sizes); s++) {
        check_step got, wanted;
        must(check_step_init(&got, device->lanes, sizes[s]));
        must(check_step_init(&wanted, device->lanes, sizes[s]));
        must(check_step_run(&got, device));
        reference_step(&wanted);
        report(check_step_compare(&got, &wanted, rounds_on_the_way(device) ? 0.25F : 0),
               "a step of size %g on %s", sizes[s], device->name);
        check_step_clear(&got);
        check_step_clear(&wanted);
    }
}
