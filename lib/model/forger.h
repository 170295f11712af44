/* Generated spectra for an adversarial loss, from the denoiser as it stands in training. */
#ifndef GGSD_MODEL_FORGER_H
#define GGSD_MODEL_FORGER_H

#include "diffusion/reverse.h"
#include "nn/objective.h"

/* One lane's. */
typedef struct {
    const reverse_process *process;
    nn_runner runner;
    spectrum_order *orders;
    float *numbers; /* their spectra's memory */
    size_t order_capacity, number_capacity;
} forger;

/* forger_clear is safe after a failure, and on a zeroed struct. */
ggsd_status forger_init(forger *f, const reverse_process *process, nn_device *device, size_t lane);
void forger_clear(forger *f);

/* Gives each example without a graph a new spectrum of the same size, which its key decides. They
 * last until the next call. */
ggsd_status forge_spectra(forger *f, const nn_weights *denoiser, example *examples, size_t count);

#endif
