/* Samples that a run draws from its own new model, and what they cost. */
#include "core/memory.h"
#include "model/trainer.h"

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

ggsd_status preview_sampler(const trainer *t, bool unconstrained, ggsd_sampler **sampler) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.seed = ~t->model->seed; /* not the samples that the user is likeliest to draw */
    options.device = t->options.device;
    options.threads = t->options.threads;
    options.unconstrained = unconstrained;
    return ggsd_sampler_new(t->model, &options, sampler);
}

ggsd_status preview_draw(trainer *t, ggsd_sampler *sampler, size_t count,
                         ggsd_graph_set **samples) {
    TRY(ggsd_graph_set_new(samples));
    for (const bool stopped_before = t->stopped;
         (*samples)->count < count && t->stopped == stopped_before;) {
        const size_t chunk = ggsd_sampler_chunk(sampler);
        TRY(ggsd_sampler_draw(sampler, MIN(chunk, count - (*samples)->count), *samples));
        t->stopped = t->stopped || asked_to_stop(t, false);
    }
    return GGSD_OK;
}
