/* A trial sample, which tells whether a new model gives its training graphs away. */
#include "core/memory.h"
#include "metrics/novelty.h"
#include "model/trainer.h"

enum { MOST_SAMPLES = 200 };

/* The trial costs this share of training. A short or stopped run gets a larger one, of up to about
 * two seconds on one core. */
#define TRIAL_SHARE 0.02
#define BRIEF_SHARE 0.25
#define BRIEF_OPERATIONS 1e11

double training_operations(const trainer *t) {
    const trained_network *networks = t->model->networks;
    return (networks[DENOISER].operations + networks[PREDICTOR].operations) / (double)t->crew.ranks;
}

/* A forward pass is a third of learning from an example. */
double sample_operations(const ggsd_model *model, double denoiser_steps, double predictor_steps) {
    const double passes[NETWORKS] = {denoiser_steps, predictor_steps};
    double sum = 0;
    for (network_id n = 0; n < NETWORKS; n++) {
        const trained_network *network = &model->networks[n];
        sum += network->total_examples
                   ? passes[n] * network->operations / (double)network->total_examples / 3
                   : INFINITY;
    }
    return fmax(sum, 1);
}

size_t trial_size(const trainer *t) {
    const ggsd_model *model = t->model;
    const double growth =
        fmax((double)model->nodes / (double)model->graphs / t->train.sizes.mean, 1);
    const double each =
        growth * sample_operations(model, (double)model->reverse.steps * MAX(model->candidates, 1),
                                   MAX(model->decode.steps, 1));
    const double spent = training_operations(t);
    const double allowed =
        fmax(t->stopped ? 0 : TRIAL_SHARE * spent, fmin(BRIEF_SHARE * spent, BRIEF_OPERATIONS));
    return (size_t)fmin(allowed / each, MOST_SAMPLES);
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

ggsd_status trial_sampler(const trainer *t, bool unconstrained, ggsd_sampler **sampler) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.seed = ~t->model->seed; /* not the samples that the user is likeliest to draw */
    options.device = t->options.device;
    options.threads = t->options.threads;
    options.unconstrained = unconstrained;
    return ggsd_sampler_new(t->model, &options, sampler);
}

ggsd_status trial_draw(const trainer *t, ggsd_sampler *sampler, size_t count,
                       ggsd_graph_set **samples) {
    TRY(ggsd_graph_set_new(samples));
    while ((*samples)->count < count) {
        const size_t chunk = ggsd_sampler_chunk(sampler);
        TRY(ggsd_sampler_draw(sampler, MIN(chunk, count - (*samples)->count), *samples));
        if (!t->stopped && asked_to_stop(t, false))
            break;
    }
    return GGSD_OK;
}

void trial_run(const trainer *t, const ggsd_graph_set *graphs, size_t count) {
    ggsd_sampler *sampler = NULL;
    ggsd_graph_set *samples = NULL;
    ggsd_status status = trial_sampler(t, false, &sampler);
    if (status == GGSD_OK)
        status = trial_draw(t, sampler, count, &samples);
    ggsd_sampler_free(sampler);
    if (status == GGSD_OK)
        status = count_copies(samples, graphs, t->options.threads, &t->model->trial_copies);
    if (status == GGSD_OK)
        t->model->trial_samples = (uint32_t)samples->count;
    else
        tell(t->options.notice, t->options.user, "the trial sample failed: %s", ggsd_last_error());
    ggsd_graph_set_free(samples);
}
