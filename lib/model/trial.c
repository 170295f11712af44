/* A trial sample, which tells whether a new model gives its training graphs away. */
#include "core/memory.h"
#include "metrics/novelty.h"
#include "model/trainer.h"

enum { MOST_SAMPLES = 200 };

/* The trial costs this share of training. A short or stopped run gets a larger one, of up to about
 * two seconds on one core. */
#define TRIAL_SHARE 0.03
#define BRIEF_SHARE 0.25
#define BRIEF_OPERATIONS 1e11

size_t trial_size(const trainer *t) {
    const ggsd_model *model = t->model;
    const double passes[NETWORKS] = {(double)model->reverse.steps * MAX(model->candidates, 1),
                                     MAX(model->decode.steps, 1)};
    const double growth =
        fmax((double)model->nodes / (double)model->graphs / t->train.sizes.mean, 1);
    double spent = 0, each = 0;
    for (network_id n = 0; n < NETWORKS; n++) {
        const trained_network *network = &model->networks[n];
        if (!network->total_examples)
            return 0;
        spent += network->operations / (double)t->crew.ranks;
        /* A forward pass is a third of learning from an example. */
        each += growth * passes[n] * network->operations / (double)network->total_examples / 3;
    }
    const double allowed =
        fmax(t->stopped ? 0 : TRIAL_SHARE * spent, fmin(BRIEF_SHARE * spent, BRIEF_OPERATIONS));
    return (size_t)fmin(allowed / fmax(each, 1), MOST_SAMPLES);
}

/* The same for isomorphic graphs. */
static double degree_signature(const ggsd_graph *graph) {
    uint64_t sum = 0;
    for (size_t node = 0; node < graph->nodes; node++)
        sum += random_key(0, 0, graph_degree(graph, node));
    return (double)sum;
}

/* Only the graphs that share their degrees with one of `others` need the exact test. `alike`
 * borrows them. */
static ggsd_status find_alike(const ggsd_graph_set *graphs, const ggsd_graph_set *others,
                              ggsd_graph_set *alike) {
    double signatures[MOST_SAMPLES];
    for (size_t s = 0; s < others->count; s++)
        signatures[s] = degree_signature(others->graphs[s]);
    for (size_t g = 0; g < graphs->count; g++) {
        const double signature = degree_signature(graphs->graphs[g]);
        bool found = false;
        for (size_t s = 0; s < others->count; s++)
            found |= signatures[s] == signature;
        if (found) {
            TRY(RESERVE(alike->graphs, alike->capacity, alike->count + 1));
            alike->graphs[alike->count++] = graphs->graphs[g];
        }
    }
    return GGSD_OK;
}

static ggsd_status count_copies(const ggsd_graph_set *samples, const ggsd_graph_set *graphs,
                                uint32_t threads, uint32_t *copies) {
    bool unique[MOST_SAMPLES], novel[MOST_SAMPLES];
    ggsd_graph_set alike = {0};
    thread_pool *pool = NULL;
    ggsd_status status = find_alike(graphs, samples, &alike);
    if (status == GGSD_OK && alike.count)
        status = pool_new(threads, &pool);
    if (status == GGSD_OK && alike.count)
        status = novelty_mark(pool, samples, &alike, unique, novel);
    for (size_t s = 0; status == GGSD_OK && alike.count && s < samples->count; s++)
        *copies += !novel[s];
    pool_free(pool);
    free((void *)alike.graphs);
    return status;
}

static ggsd_status draw_trial(const trainer *t, size_t count, ggsd_graph_set *samples) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.seed = t->model->seed;
    options.device = t->options.device;
    options.threads = t->options.threads;
    ggsd_sampler *sampler = NULL;
    ggsd_status status = ggsd_sampler_new(t->model, &options, &sampler);
    while (status == GGSD_OK && samples->count < count) {
        const size_t chunk = ggsd_sampler_chunk(sampler);
        status = ggsd_sampler_draw(sampler, MIN(chunk, count - samples->count), samples);
        if (!t->stopped && asked_to_stop(t, false))
            break;
    }
    ggsd_sampler_free(sampler);
    return status;
}

void trial_run(const trainer *t, const ggsd_graph_set *graphs, size_t count) {
    ggsd_graph_set *samples = NULL;
    ggsd_status status = ggsd_graph_set_new(&samples);
    if (status == GGSD_OK)
        status = draw_trial(t, count, samples);
    if (status == GGSD_OK)
        status = count_copies(samples, graphs, t->options.threads, &t->model->trial_copies);
    if (status == GGSD_OK)
        t->model->trial_samples = (uint32_t)samples->count;
    else
        tell(t->options.notice, t->options.user, "the trial sample failed: %s", ggsd_last_error());
    ggsd_graph_set_free(samples);
}
