#include "diffusion/reverse.h"

#include "core/knob.h"
#include <string.h>

enum { START, STEP };

ggsd_status reverse_process_init(reverse_process *process, const denoiser_config *config) {
    const int k = (int)config->k;
    *process = (reverse_process){.config = config};
    nn_program *p = &process->program;
    nn_program_init(p, false);
    process->setting = denoiser_setting_new(p);
    process->round = nn_input(p, NN_GRAPHS, 1);
    process->advance.vectors = nn_input(p, NN_GRAPHS, 2);
    process->advance.values = nn_input(p, NN_GRAPHS, 2);
    process->refresh = nn_input(p, NN_GRAPHS, 2);
    const spectrum_tensors x = process->state = spectrum_noise(p, process->round, k);

    nn_next_stage(p);
    const spectrum_tensors velocity = denoise(p, config, process->setting, x);
    const nn_id moved = nn_blend(p, x.vectors, velocity.vectors, process->advance.vectors);
    const nn_id fresh = spectrum_noise(p, process->round, k).vectors;
    nn_assign(p, x.vectors, nn_blend(p, moved, fresh, process->refresh));
    nn_assign(p, x.values, nn_blend(p, x.values, velocity.values, process->advance.values));
    return nn_program_finish(p);
}

typedef struct {
    const reverse_process *process;
    reverse_schedule schedule;
    const nn_weights *weights;
    const uint64_t *keys;
    const spectrum *spectra;
} drawing;

static ggsd_status add_spectrum(void *context, nn_runner *runner, size_t item) {
    const drawing *job = context;
    const int nodes = job->spectra[item].nodes;
    TRY(nn_runner_add(runner, nodes, job->keys[item], (nn_pair_list){0}));
    encode_size(job->process->config->sizes, nodes,
                nn_runner_rows(runner, job->process->setting.size));
    return GGSD_OK;
}

/* A DDIM step from t to `after`, as weights of the state and its velocity. It keeps `kept` of the
 * noise that the velocity implies. */
static ggsd_status fill_advance(nn_runner *runner, nn_id input, float t, float after, float kept) {
    const float cosine = cosf(angle_at(t)), sine = sinf(angle_at(t));
    const float clean = cosf(angle_at(after)), noise = sinf(angle_at(after)) * sqrtf(kept);
    return nn_runner_fill(runner, input,
                          (float[]){clean * cosine + noise * sine, noise * cosine - clean * sine});
}

static ggsd_status take_step(const drawing *job, nn_runner *runner, uint32_t step) {
    const reverse_process *process = job->process;
    const float steps = (float)job->schedule.steps, churn = job->schedule.churn;
    const float t = powf(1.0F - (float)step / steps, KNOB("DPOW", 1)),
                after = powf(1.0F - (float)(step + 1) / steps, KNOB("DPOW", 1));
    float time[2 * WAVES], to_clean[2];
    denoiser_encode_times(t, values_time(t), time, to_clean);
    TRY(nn_runner_fill(runner, process->setting.time, time));
    TRY(nn_runner_fill(runner, process->setting.to_clean, to_clean));
    TRY(nn_runner_fill(runner, process->round, (float[]){(float)step}));
    TRY(fill_advance(runner, process->advance.vectors, t, after, 1.0F - churn));
    TRY(fill_advance(runner, process->advance.values, values_time(t), values_time(after), 1.0F));
    const float beta = sinf(angle_at(after)) * sqrtf(1 - churn) * cosf(angle_at(t)) - cosf(angle_at(after)) * sinf(angle_at(t));
    TRY(nn_runner_fill(runner, process->refresh, (float[]){1.0F, sqrtf(powf(sinf(angle_at(after)), 2) * churn + KNOB("DX", 0.8) * beta * beta)}));
    return nn_runner_run(runner, STEP, job->weights, NULL);
}

static ggsd_status draw_batch(void *context, nn_runner *runner, size_t first) {
    const drawing *job = context;
    const denoiser_config *config = job->process->config;
    const int k = (int)config->k;
    TRY(nn_runner_run(runner, START, job->weights, NULL));
    for (uint32_t step = 0; step < job->schedule.steps; step++)
        TRY(take_step(job, runner, step));

    const float *vectors = NULL, *values = NULL;
    TRY(nn_runner_read(runner, job->process->state.vectors, &vectors));
    TRY(nn_runner_read(runner, job->process->state.values, &values));
    for (int g = 0; g < runner->builder.rows[NN_GRAPHS]; g++, values += k) {
        const spectrum *out = &job->spectra[first + g];
        memcpy(out->vectors, vectors, (size_t)out->nodes * k * sizeof(float));
        vectors += (size_t)out->nodes * k;
        for (int c = 0; c < k; c++) {
            const float value =
                expf(values[c] * config->spread[c] + config->mean[c]) - EIGENVALUE_FLOOR;
            out->values[c] =
                c < out->nodes - 1 ? fminf(fmaxf(value, 0.0F), (float)out->nodes) : 0.0F;
        }
    }
    return GGSD_OK;
}

ggsd_status draw_spectra(const reverse_process *process, reverse_schedule schedule,
                         const nn_weights *weights, nn_runner *runner, const uint64_t *keys,
                         const spectrum *spectra, size_t count) {
    drawing job = {process, schedule, weights, keys, spectra};
    return nn_runner_sweep(runner, count, add_spectrum, draw_batch, &job);
}
