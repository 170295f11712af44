#include "predictor/ppgn.h"

#include "core/random.h"

enum { DISCRIMINATOR_LAYERS = 3 };

ggsd_status ppgn_check_size(size_t nodes, const char *what) {
    if (nodes <= PPGN_MOST_NODES)
        return GGSD_OK;
    return FAIL(GGSD_ERROR_LIMIT,
                "%s %zu nodes; the paper preset takes at most %d, as its predictor keeps a state "
                "for every pair of nodes",
                what, nodes, PPGN_MOST_NODES);
}

typedef struct {
    const char *scope;
    int width;
    uint32_t layers;
    bool normalised;
} trunk;

static nn_id mlp(nn_program *p, trunk net, nn_id x, nn_id beside, nn_id residual) {
    const nn_id up = nn_linear(p, "up", .in = {x, beside}, .cols = net.width, .activation = NN_GELU,
                               .hidden = true, .normalised = net.normalised);
    return nn_linear(p, "down", .in = {up}, .cols = net.width, .residual = residual, .hidden = true,
                     .normalised = net.normalised);
}

static nn_id run_trunk(nn_program *p, trunk net, nn_id input) {
    nn_scope(p, "%s", net.scope);
    nn_id x = nn_linear(p, "embed", .in = {input}, .cols = net.width, .normalised = net.normalised);
    for (uint32_t l = 0; l < net.layers; l++) {
        nn_scope(p, "%slayer%u/left/", net.scope, l);
        const nn_id left = mlp(p, net, x, NN_NONE, NN_NONE);
        nn_scope(p, "%slayer%u/right/", net.scope, l);
        const nn_id right = mlp(p, net, x, NN_NONE, NN_NONE);
        nn_scope(p, "%slayer%u/mix/", net.scope, l);
        x = nn_instance_norm(p, mlp(p, net, x, nn_matrix_product(p, left, right), x));
    }
    nn_scope(p, "%s", net.scope);
    return nn_linear(p, "up", .in = {x}, .cols = net.width, .activation = NN_GELU, .hidden = true,
                     .normalised = net.normalised);
}

static int sketch_columns(const predictor_config *config) {
    return 1 + (int)config->k + config->attributes.traits + config->attributes.condition;
}

ppgn_prediction ppgn_predict(nn_program *p, const predictor_config *config) {
    const int labels = config->attributes.edge_labels;
    ppgn_prediction result = {.sketch = nn_input(p, NN_CELLS, sketch_columns(config))};
    const nn_id x =
        run_trunk(p, (trunk){"", (int)config->width, config->layers, false}, result.sketch);
    result.edges = nn_adjacency(p, nn_linear(p, "out", .in = {x}, .cols = 1));
    if (labels > 1)
        result.labels = nn_linear(p, "labels", .in = {x}, .cols = labels);
    return result;
}

nn_id ppgn_discriminate(nn_program *p, const predictor_config *config, nn_id edges) {
    const trunk net = {"discriminator/", (int)config->width, DISCRIMINATOR_LAYERS, true};
    return nn_linear(p, "out", .in = {nn_pool(p, run_trunk(p, net, edges))}, .cols = 1,
                     .normalised = true);
}

ggsd_status ppgn_add(const predictor_config *config, nn_id sketch, spectrum source, float noise,
                     uint64_t key, nn_runner *runner) {
    const size_t n = (size_t)source.nodes, k = config->k, pairs = spectrum_pairs(source, k);
    const size_t columns = (size_t)sketch_columns(config),
                 traits = (size_t)config->attributes.traits;
    TRY(nn_runner_add(runner, source.nodes, key, (nn_pair_list){0}));
    float *cells = nn_runner_rows(runner, sketch);
    random_stream random = random_start(key, RANDOM_TRAINING, 0);
    for (size_t i = 0; i < n; i++) {
        float *own = cells + (i * n + i) * columns + 1;
        for (size_t c = 0; c < pairs; c++) {
            const float entry =
                source.vectors[i * k + c] + (noise > 0 ? noise * random_normal(&random) : 0.0F);
            own[c] = entry * sqrtf(source.values[c] / (float)n);
        }
        for (size_t c = 0; c < traits; c++)
            own[k + c] = source.traits[i * traits + c];
        copy_floats(own + k + traits, source.condition, (size_t)config->attributes.condition);
        for (size_t j = 0; j < i; j++) {
            const float *other = cells + (j * n + j) * columns + 1;
            float laplacian = 0;
            for (size_t c = 0; c < pairs; c++)
                laplacian += own[c] * other[c];
            cells[(i * n + j) * columns] = cells[(j * n + i) * columns] = -laplacian;
        }
    }
    return GGSD_OK;
}
