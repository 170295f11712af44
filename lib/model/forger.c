#include "model/forger.h"

#include "core/memory.h"

/* Far fewer than a sample gets, as each costs about a third of training on an example. */
enum { FORGING_STEPS = 20 };

ggsd_status forger_init(forger *f, const reverse_process *process, nn_device *device, size_t lane) {
    *f = (forger){.process = process};
    return nn_runner_init(&f->runner, &process->program, device, lane);
}

void forger_clear(forger *f) {
    nn_runner_clear(&f->runner);
    free(f->orders);
    free(f->numbers);
    *f = (forger){0};
}

ggsd_status forge_spectra(forger *f, const nn_weights *denoiser, example *examples, size_t count) {
    const size_t k = f->process->config->k, traits = (size_t)f->process->config->attributes.traits;
    size_t floats = 0, forged = 0;
    for (const example *e = examples; e < examples + count; e++)
        floats += spectrum_floats((size_t)e->spectrum.nodes, k) + e->spectrum.nodes * traits;
    TRY(RESERVE(f->orders, f->order_capacity, count));
    TRY(RESERVE(f->numbers, f->number_capacity, floats));
    float *next = f->numbers;
    for (example *e = examples; e < examples + count; e++)
        if (!e->graph) {
            float *condition = e->spectrum.condition;
            e->spectrum = spectrum_carve(&next, (size_t)e->spectrum.nodes, k);
            e->spectrum.condition = condition;
            e->spectrum.traits = next;
            next += e->spectrum.nodes * traits;
            f->orders[forged++] = (spectrum_order){.key = e->key, .result = e->spectrum};
        }
    return draw_spectra(f->process, (reverse_schedule){.steps = FORGING_STEPS}, denoiser,
                        &f->runner, f->orders, forged);
}
