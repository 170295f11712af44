/* Runs the paper preset's programs on random weights, and prints their inputs and results for
 * test_paper_torch.py. A line is a name, a count of columns, and the numbers row by row. */
#include "testing.h"

#include "cpu/cpu.h"
#include "model/trainer.h"

enum { K = 5, GRAPHS = 4, DDIM_STEPS = 4 };

/* The second has fewer than K eigenpairs. The last two stand for generated spectra in the contest.
 */
static const size_t NODES[GRAPHS] = {9, 4, 19, 7};

static nn_device *device;
static example examples[GRAPHS];

static void print(const char *group, const char *name, const float *numbers, int rows, int cols,
                  int stride) {
    printf("%s:%s %d", group, name, cols);
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < cols; c++)
            printf(" %.9g", numbers[(size_t)r * stride + c]);
    printf("\n");
}

static void print_tensor(const char *group, const char *name, nn_runner *runner, nn_id x) {
    const nn_value *value = &runner->program->values[x];
    const float *rows = NULL;
    expect_ok(nn_runner_read(runner, x, &rows));
    print(group, name, rows, runner->builder.rows[value->domain], value->cols, value->cols);
}

/* The portable CPU's buffers are in the host's memory. */
static void print_layers(const char *group, const nn_layout *layout, const float *values) {
    for (const nn_layer *layer = layout->layers; layer < layout->layers + layout->layer_count;
         layer++)
        print(group, layer->name, values + layer->offset, layer->inputs + 1, layer->outputs,
              nn_stride(layer->outputs));
}

/* No layer starts at zero, so that every one has a gradient. */
static void start_optimiser(nn_optimiser *optimiser, nn_layout *layout) {
    float *values = NEW(float, layout->floats);
    assert_non_null(values);
    for (size_t l = 0; l < layout->layer_count; l++)
        layout->layers[l].zeroed = false;
    nn_layout_randomise(layout, 1, values);
    expect_ok(nn_optimiser_init(optimiser, device, layout, values));
    free(values);
}

static void run_objective(const char *name, objective *goal, nn_optimiser *optimiser,
                          nn_runner *runner) {
    char group[32];
    start_optimiser(optimiser, &goal->program.layout);
    expect_ok(nn_runner_init(runner, &goal->program, device, 0));
    for (const example *e = examples; e < examples + GRAPHS; e++)
        expect_ok(goal->add(goal, runner, e));
    expect_ok(nn_runner_start(runner));
    expect_ok(nn_runner_run(runner, NN_FORWARD, &optimiser->weights, NULL));
    expect_ok(nn_runner_run(runner, NN_BACKWARD, &optimiser->weights, optimiser->gradients));
    print_tensor(name, "loss0", runner, goal->losses[0]);
    print_tensor(name, "loss1", runner, goal->losses[1]);
    (void)snprintf(group, sizeof group, "%s_weights", name);
    print_layers(group, &goal->program.layout, optimiser->weights.values);
    (void)snprintf(group, sizeof group, "%s_gradient", name);
    print_layers(group, &goal->program.layout, optimiser->gradients);
}

/* The loss and the reverse process both begin with this noise. */
static void print_noise(void) {
    nn_program p;
    nn_runner runner;
    nn_program_init(&p, false);
    const spectrum_tensors noise =
        spectrum_noise(&p, nn_input(&p, NN_GRAPHS, 1), &(denoiser_config){.k = K});
    nn_keep(&p, noise.vectors);
    nn_keep(&p, noise.values);
    expect_ok(nn_program_finish(&p));
    expect_ok(nn_runner_init(&runner, &p, device, 0));
    for (const example *e = examples; e < examples + GRAPHS; e++)
        expect_ok(nn_runner_add(&runner, e->spectrum.nodes, e->key, (nn_pair_list){0}));
    expect_ok(nn_runner_start(&runner));
    expect_ok(nn_runner_run(&runner, NN_FORWARD, &(nn_weights){0}, NULL));
    print_tensor("noise", "vectors", &runner, noise.vectors);
    print_tensor("noise", "values", &runner, noise.values);
    nn_runner_clear(&runner);
    nn_program_clear(&p);
}

static void print_ddim(const denoiser_config *config, const nn_weights *weights) {
    static float numbers[GRAPHS * 32 * K];
    float *next = numbers;
    spectrum_order orders[GRAPHS];
    for (size_t g = 0; g < GRAPHS; g++)
        orders[g] =
            (spectrum_order){.key = examples[g].key, .result = spectrum_carve(&next, NODES[g], K)};
    reverse_process process;
    nn_runner runner;
    expect_ok(reverse_process_init(&process, config));
    expect_ok(nn_runner_init(&runner, &process.program, device, 0));
    expect_ok(draw_spectra(&process, (reverse_schedule){.steps = DDIM_STEPS}, weights, &runner,
                           orders, GRAPHS));
    print_tensor("ddim", "vectors", &runner, process.vectors.state);
    print_tensor("ddim", "values", &runner, process.values.state);
    nn_runner_clear(&runner);
    nn_program_clear(&process.program);
}

static void print_denoiser(void) {
    denoiser_config config = {.paper = true, .k = K, .width = 64, .layers = 2, .heads = 4};
    for (size_t c = 0; c < K; c++)
        config.spread[c] = 1;
    denoiser_loss loss;
    nn_optimiser optimiser;
    nn_runner runner;
    expect_ok(denoiser_loss_init(&loss, &config));
    run_objective("denoiser", &loss.base, &optimiser, &runner);
    print_tensor("denoiser", "time", &runner, loss.setting.time);
    print_ddim(&config, &optimiser.weights);
    nn_runner_clear(&runner);
    nn_optimiser_clear(&optimiser);
    nn_program_clear(&loss.base.program);
}

static void print_contest(void) {
    const predictor_config config = {.paper = true, .k = K, .width = 32, .layers = 2};
    examples[2].graph = examples[3].graph = NULL;
    contest_loss loss;
    nn_optimiser optimiser;
    nn_runner runner;
    thread_pool *pool = NULL;
    float norm = 0;
    expect_ok(contest_loss_init(&loss, &config));
    run_objective("contest", &loss.base, &optimiser, &runner);
    print_tensor("contest", "sketch", &runner, loss.sketch);
    expect_ok(pool_new(1, &pool));
    expect_ok(nn_optimiser_step(&optimiser, pool, 1, 1e-3F, 0, 0, &norm));
    print_layers("contest_stepped", &loss.base.program.layout, optimiser.weights.values);
    pool_free(pool);
    nn_runner_clear(&runner);
    nn_optimiser_clear(&optimiser);
    nn_program_clear(&loss.base.program);
}

int main(void) {
    static float numbers[GRAPHS * 32 * K];
    float *next = numbers;
    ggsd_graph_set *graphs = new_set();
    random_stream random = random_start(1, RANDOM_DATASET, 0);
    for (size_t g = 0; g < GRAPHS; g++) {
        add_random_graph(graphs, &random, NODES[g], 0.5);
        const ggsd_graph *graph = graphs->graphs[g];
        const spectrum s = spectrum_carve(&next, NODES[g], K);
        expect_ok(encode_for_networks(
            graph, (spectrum_form){GGSD_SPECTRUM_LARGEST, K, .canonical = true}, NULL, 0, s));
        examples[g] = (example){graph, s, g, 1, true, NULL};
        const char group[] = {'g', (char)('0' + g), 0};
        print(group, "values", s.values, 1, K, K);
        print(group, "vectors", s.vectors, s.nodes, K, K);
        printf("%s:edges 2", group);
        for (uint32_t node = 0; node < graph->nodes; node++)
            for (uint32_t at = graph->start[node]; at < graph->start[node + 1]; at++)
                printf(" %u %u", node, graph->neighbours[at]);
        printf("\n");
    }
    expect_ok(cpu_open("portable", 1, &device));
    print_noise();
    print_denoiser();
    print_contest();
    device->close(device);
    ggsd_graph_set_free(graphs);
    return 0;
}
