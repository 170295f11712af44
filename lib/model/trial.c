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

static size_t trial_size(const trainer *t) {
    const ggsd_model *model = t->model;
    const double growth = fmax((double)model->nodes / (double)model->graphs / t->mean_nodes, 1);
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

void trial_run(trainer *t, const ggsd_graph_set *graphs) {
    const size_t count = trial_size(t);
    if (!count)
        return;
    ggsd_sampler *sampler = NULL;
    ggsd_graph_set *samples = NULL;
    ggsd_status status = preview_sampler(t, false, &sampler);
    if (status == GGSD_OK)
        status = preview_draw(t, sampler, count, &samples);
    ggsd_sampler_free(sampler);
    if (status == GGSD_OK)
        status = count_copies(samples, graphs, t->options.threads, &t->model->trial_copies);
    if (status == GGSD_OK)
        t->model->trial_samples = (uint32_t)samples->count;
    else
        tell(t->options.notice, t->options.user, "the trial sample failed: %s", ggsd_last_error());
    ggsd_graph_set_free(samples);
}
