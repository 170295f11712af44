/* A small network with residuals and tensors that are used twice, through the planner, the runner
 * and the optimiser. */
#include "core/random.h"
#include "cpu/cpu.h"
#include "nn/runner.h"
#include "testing.h"

enum { D = 16, K = 3, GRAPHS = 3 };

typedef struct {
    nn_program program;
    nn_id x, target, weight, loss;
} network;

/* With `keep_all`, no two tensors share memory. */
static void build(network *n, bool training, bool keep_all) {
    nn_program *p = &n->program;
    nn_program_init(p, training);
    n->x = nn_input(p, NN_NODES, K);
    n->target = nn_input(p, NN_NODES, K);
    n->weight = nn_input(p, NN_GRAPHS, 1);
    const nn_id first = nn_linear(p, "first", .in = {n->x}, .cols = D);
    nn_id h = first;
    for (int layer = 0; layer < 2; layer++) {
        const nn_id film = nn_linear(p, "film", .in = {nn_pool(p, h)}, .cols = 2 * D);
        const nn_id up = nn_linear(p, "up", .in = {nn_norm(p, h, film), first, first}, .cols = D,
                                   .activation = NN_SILU, .hidden = true);
        const nn_id next = nn_linear(p, "down", .in = {up, h}, .cols = D, .residual = h);
        h = nn_spread(p, next, nn_pool(p, nn_norm(p, h, NN_NONE)));
    }
    nn_linear(p, "unused", .in = {h}, .cols = K);
    h = nn_linear(p, "skip", .in = {h}, .cols = D, .residual = first);
    const nn_id y = nn_centre(p, nn_linear(p, "out", .in = {h}, .cols = K, .residual = n->x));
    n->loss = nn_squared_error(p, y, n->target, n->weight);
    for (nn_id x = 1; keep_all && x < (nn_id)p->value_count; x++)
        nn_keep(p, x);
    must(nn_program_finish(p));
}

static double loss_of(const network *n, nn_runner *runner, int nodes, const nn_weights *weights) {
    random_stream random = random_start(1, RANDOM_TRAINING, 0);
    nn_runner_restart(runner);
    for (int g = 0; g < GRAPHS; g++) {
        must(nn_runner_add(runner, nodes + g / 2, (uint64_t)g, (nn_pair_list){0}));
        *nn_runner_rows(runner, n->weight) = 1.0F / (float)nodes;
        for (int i = 0; i < (nodes + g / 2) * K; i++) {
            nn_runner_rows(runner, n->x)[i] = random_normal(&random);
            nn_runner_rows(runner, n->target)[i] = random_normal(&random);
        }
    }
    const float *losses = NULL;
    must(nn_runner_start(runner));
    must(nn_runner_run(runner, NN_FORWARD, weights, NULL));
    must(nn_runner_read(runner, n->loss, &losses));
    return (double)losses[0] + losses[1] + losses[2];
}

static double fresh_loss(const network *n, nn_device *device, int nodes, const float *values) {
    nn_runner runner;
    nn_weights weights;
    must(nn_runner_init(&runner, &n->program, device, 0));
    must(nn_weights_init(&weights, device, &n->program.layout, values));
    const double loss = loss_of(n, &runner, nodes, &weights);
    nn_weights_clear(&weights);
    nn_runner_clear(&runner);
    return loss;
}

/* Along each layer's own gradient, by differences of a forward-only program in plain f32. */
static void test_gradient(const nn_device *device, int nodes, const float *values,
                          const float *gradient) {
    network plain;
    nn_device *cpu = NULL;
    build(&plain, false, true);
    must(cpu_open("portable", 1, &cpu));
    const nn_layout *layout = &plain.program.layout;
    float *moved = must_have(NEW(float, layout->floats));
    for (const nn_layer *l = layout->layers; l < layout->layers + layout->layer_count; l++) {
        const size_t end = l->offset + (size_t)(l->inputs + 1) * nn_stride(l->outputs);
        const double step = 1e-2;
        double norm = 0, slope = 0;
        for (size_t i = l->offset; i < end; i++)
            norm = hypot(norm, gradient[i]);
        for (int sign = -1; sign <= 1; sign += 2) {
            memcpy(moved, values, layout->floats * sizeof(float));
            for (size_t i = l->offset; norm > 0 && i < end; i++)
                moved[i] += (float)(sign * step * gradient[i] / norm);
            slope += sign * fresh_loss(&plain, cpu, nodes, moved) / (2 * step);
        }
        EXPECT(fabs(slope - norm) <= 0.02 * norm && (norm == 0) == !strcmp(l->name, "unused"),
               "layer %s on %s: slope %g, differences %g", l->name, device->name, norm, slope);
    }
    free(moved);
    cpu->close(cpu);
    nn_program_clear(&plain.program);
}

void test_planner(nn_device *device) {
    network trained, shared, apart;
    build(&trained, true, false);
    build(&shared, false, false);
    build(&apart, false, true);
    EXPECT(shared.program.columns[NN_NODES] < apart.program.columns[NN_NODES], "memory is reused");

    const nn_layout *layout = &trained.program.layout;
    const size_t lane = device->lanes - 1, bytes = layout->floats * sizeof(float);
    float *values = must_have(NEW(float, 2 * layout->floats)), *gradient = values + layout->floats;
    nn_layout_randomise(layout, 1, values);
    nn_optimiser optimiser;
    nn_runner runner;
    thread_pool *pool = NULL;
    must(pool_new(1, &pool));
    must(nn_optimiser_init(&optimiser, device, layout, values));
    must(nn_runner_init(&runner, &trained.program, device, lane));

    /* One runner meets batches that repeat, differ a little, shrink and outgrow it. */
    const int nodes[] = {47, 47, 47, 46, 45, 47, 4, 90, 47};
    for (size_t s = 0; s < COUNT_OF(nodes); s++) {
        const double loss = loss_of(&trained, &runner, nodes[s], &optimiser.weights);
        EXPECT(loss == fresh_loss(&apart, device, nodes[s], values) &&
                   loss == fresh_loss(&shared, device, nodes[s], values),
               "the loss of step %zu on %s", s, device->name);
        float *sum = nn_optimiser_gradient(&optimiser, lane), norm = 0;
        must(nn_runner_run(&runner, NN_BACKWARD, &optimiser.weights, sum));
        must(device->read(device, lane, nn_flat_transfer(gradient, sum, bytes)));
        test_gradient(device, nodes[s], values, gradient);
        must(nn_optimiser_step(&optimiser, pool, s + 1, 2e-3F, 0, 1, &norm));
        must(nn_optimiser_read(&optimiser, NN_VALUES, values));
        EXPECT(fresh_loss(&shared, device, nodes[s], values) < loss, "step %zu on %s learns", s,
               device->name);
    }
    nn_runner_clear(&runner);
    nn_optimiser_clear(&optimiser);
    pool_free(pool);
    free(values);
    nn_program_clear(&trained.program);
    nn_program_clear(&shared.program);
    nn_program_clear(&apart.program);
}
