#include "diffusion/reverse.h"

#include <string.h>

enum { START, IMPOSE, STEP };

/* About the variance of a velocity around the denoiser's prediction of it. A step that treats the
 * prediction as exact loses that much, and its graphs come out too regular. */
#define VELOCITY_VARIANCE 0.8F

static reversed_part part_new(nn_program *p, nn_id state, nn_domain domain, int k) {
    reversed_part part = {.state = state};
    part.advance = nn_input(p, NN_GRAPHS, 2);
    part.given = nn_input(p, domain, k);
    part.mask = nn_input(p, domain, k);
    part.to_noisy = nn_input(p, NN_GRAPHS, 2);
    return part;
}

static void impose(nn_program *p, reversed_part part, nn_id noise) {
    const nn_id noisy = nn_blend(p, part.given, noise, part.to_noisy);
    nn_assign(p, part.state, nn_impose(p, part.state, noisy, part.mask));
}

ggsd_status reverse_process_init(reverse_process *process, const denoiser_config *config) {
    const int k = (int)config->k;
    *process = (reverse_process){.config = config};
    nn_program *p = &process->program;
    nn_program_init(p, false);
    process->setting = denoiser_setting_new(p);
    process->round = nn_input(p, NN_GRAPHS, 1);
    process->refresh = nn_input(p, NN_GRAPHS, 2);
    const spectrum_tensors x = spectrum_noise(p, process->round, k);
    process->vectors = part_new(p, x.vectors, NN_NODES, k);
    process->values = part_new(p, x.values, NN_GRAPHS, k);

    nn_next_stage(p);
    const spectrum_tensors noise = spectrum_noise(p, process->round, k);
    impose(p, process->vectors, noise.vectors);
    impose(p, process->values, noise.values);

    nn_next_stage(p);
    const spectrum_tensors velocity = denoise(p, config, process->setting, x);
    const nn_id moved = nn_blend(p, x.vectors, velocity.vectors, process->vectors.advance);
    const nn_id fresh = spectrum_noise(p, process->round, k).vectors;
    nn_assign(p, x.vectors, nn_blend(p, moved, fresh, process->refresh));
    nn_assign(p, x.values, nn_blend(p, x.values, velocity.values, process->values.advance));
    return nn_program_finish(p);
}

typedef struct {
    const reverse_process *process;
    reverse_schedule schedule;
    const nn_weights *weights;
    const spectrum_order *orders;
} drawing;

static ggsd_status add_order(void *context, nn_runner *runner, size_t item) {
    const drawing *job = context;
    const reverse_process *process = job->process;
    const spectrum_order *order = &job->orders[item];
    const int nodes = order->result.nodes, k = (int)process->config->k;
    TRY(nn_runner_add(runner, nodes, order->key, (nn_pair_list){0}));
    encode_size(process->config->sizes, nodes, nn_runner_rows(runner, process->setting.size));
    if (order->values) {
        standardise_values(process->config, nodes, order->values,
                           nn_runner_rows(runner, process->values.given));
        for (int c = 0; c < k; c++)
            nn_runner_rows(runner, process->values.mask)[c] = 1.0F;
    }
    if (order->vectors) {
        memcpy(nn_runner_rows(runner, process->vectors.given), order->vectors,
               (size_t)nodes * k * sizeof(float));
        float *mask = nn_runner_rows(runner, process->vectors.mask);
        for (int i = 0; i < nodes * k; i++)
            mask[i] = order->given_vectors[i % k];
    }
    return GGSD_OK;
}

static ggsd_status impose_given(const drawing *job, nn_runner *runner, float t, float values_t) {
    if (!job->orders->values && !job->orders->vectors)
        return GGSD_OK;
    TRY(nn_runner_fill(runner, job->process->vectors.to_noisy,
                       (float[]){cosf(angle_at(t)), sinf(angle_at(t))}));
    TRY(nn_runner_fill(runner, job->process->values.to_noisy,
                       (float[]){cosf(angle_at(values_t)), sinf(angle_at(values_t))}));
    return nn_runner_run(runner, IMPOSE, job->weights, NULL);
}

/* A DDIM step from t to `after`, as weights of the state and its velocity. It keeps `kept` of the
 * noise that the velocity implies. */
static void weigh_step(float t, float after, float kept, float *weights) {
    const float cosine = cosf(angle_at(t)), sine = sinf(angle_at(t));
    const float clean = cosf(angle_at(after)), noise = sinf(angle_at(after)) * sqrtf(kept);
    weights[0] = clean * cosine + noise * sine;
    weights[1] = noise * cosine - clean * sine;
}

static ggsd_status take_step(const drawing *job, nn_runner *runner, uint32_t step) {
    const reverse_process *process = job->process;
    const float steps = (float)job->schedule.steps, churn = job->schedule.churn;
    const float t = 1.0F - (float)step / steps, after = 1.0F - (float)(step + 1) / steps;
    const float values_t = job->orders->values ? SETTLED_TIME : values_time(t);
    TRY(nn_runner_fill(runner, process->round, (float[]){(float)step}));
    TRY(impose_given(job, runner, t, values_t));

    float time[2 * WAVES], to_clean[2], vectors[2], values[2];
    denoiser_encode_times(t, values_t, time, to_clean);
    weigh_step(t, after, 1.0F - churn, vectors);
    weigh_step(values_time(t), values_time(after), 1.0F, values);
    const float replaced = sinf(angle_at(after)) * sinf(angle_at(after)) * churn;
    const float lost =
        step + 1 < job->schedule.steps ? VELOCITY_VARIANCE * vectors[1] * vectors[1] : 0.0F;
    TRY(nn_runner_fill(runner, process->setting.time, time));
    TRY(nn_runner_fill(runner, process->setting.to_clean, to_clean));
    TRY(nn_runner_fill(runner, process->vectors.advance, vectors));
    TRY(nn_runner_fill(runner, process->values.advance, values));
    TRY(nn_runner_fill(runner, process->refresh, (float[]){1.0F, sqrtf(replaced + lost)}));
    return nn_runner_run(runner, STEP, job->weights, NULL);
}

static ggsd_status draw_batch(void *context, nn_runner *runner, size_t first) {
    const drawing *job = context;
    const denoiser_config *config = job->process->config;
    const size_t k = config->k;
    TRY(nn_runner_run(runner, START, job->weights, NULL));
    for (uint32_t step = 0; step < job->schedule.steps; step++)
        TRY(take_step(job, runner, step));
    TRY(impose_given(job, runner, 0.0F, 0.0F));

    const float *vectors = NULL, *values = NULL;
    TRY(nn_runner_read(runner, job->process->vectors.state, &vectors));
    TRY(nn_runner_read(runner, job->process->values.state, &values));
    for (int g = 0; g < runner->builder.rows[NN_GRAPHS]; g++, values += k) {
        const spectrum *out = &job->orders[first + g].result;
        memcpy(out->vectors, vectors, (size_t)out->nodes * k * sizeof(float));
        vectors += (size_t)out->nodes * k;
        restore_values(config, out->nodes, values, out->values);
    }
    return GGSD_OK;
}

ggsd_status draw_spectra(const reverse_process *process, reverse_schedule schedule,
                         const nn_weights *weights, nn_runner *runner, const spectrum_order *orders,
                         size_t count) {
    drawing job = {process, schedule, weights, orders};
    return nn_runner_sweep(runner, count, add_order, draw_batch, &job);
}
