#include "diffusion/reverse.h"

#include "diffusion/linear_schedule.h"
#include "diffusion/tilt.h"

#include <string.h>

enum { START, IMPOSE, STEP };

/* How far a step carries on the change in the guess at the clean spectrum since the step before.
 * This much makes it of second order. */
#define MOMENTUM 0.5F

static reversed_part part_new(nn_program *p, const denoiser_config *config, nn_id state,
                              nn_domain domain) {
    const int k = (int)config->k;
    reversed_part part = {.state = state};
    if (!config->paper) {
        part.to_guess = nn_input(p, NN_GRAPHS, 2);
        part.recall = nn_input(p, NN_GRAPHS, 2);
    }
    part.advance = nn_input(p, NN_GRAPHS, 2);
    part.refresh = nn_input(p, NN_GRAPHS, 2);
    part.given = nn_input(p, domain, k);
    part.mask = nn_input(p, domain, k);
    part.to_noisy = nn_input(p, NN_GRAPHS, 2);
    return part;
}

static void impose(nn_program *p, reversed_part part, nn_id noise) {
    const nn_id noisy = nn_blend(p, part.given, noise, part.to_noisy);
    nn_assign(p, part.state, nn_impose(p, part.state, noisy, part.mask));
}

/* The state after a step, before its new noise. */
static nn_id advance(nn_program *p, reversed_part part, nn_id state, nn_id velocity) {
    const nn_id advanced = nn_blend(p, state, velocity, part.advance);
    if (!part.recall)
        return advanced;
    const nn_id earlier = nn_input(p, p->values[state].domain, nn_cols(p, state));
    const nn_id carried = nn_blend(p, advanced, earlier, part.recall);
    nn_assign(p, earlier, nn_blend(p, state, velocity, part.to_guess));
    return carried;
}

ggsd_status reverse_process_init(reverse_process *process, const denoiser_config *config) {
    *process = (reverse_process){.config = config};
    nn_program *p = &process->program;
    nn_program_init(p, false);
    process->setting = denoiser_setting_new(p, config);
    process->round = nn_input(p, NN_GRAPHS, 1);
    spectrum_tensors x = spectrum_noise(p, process->round, config);
    if (config->tilted) {
        process->cooling = nn_input(p, NN_GRAPHS, 2);
        x.values = nn_blend(p, x.values, x.values, process->cooling);
    }
    process->vectors = part_new(p, config, x.vectors, NN_NODES);
    process->values = part_new(p, config, x.values, NN_GRAPHS);
    process->traits = x.traits;

    nn_next_stage(p);
    const spectrum_tensors noise = spectrum_noise(p, process->round, config);
    impose(p, process->vectors, noise.vectors);
    impose(p, process->values, noise.values);

    nn_next_stage(p);
    const spectrum_tensors predicted = denoise(p, config, process->setting, x);
    const nn_id vectors = advance(p, process->vectors, x.vectors, predicted.vectors);
    const spectrum_tensors fresh = spectrum_noise(p, process->round, config);
    const nn_id values = advance(p, process->values, x.values, predicted.values);
    nn_assign(p, x.vectors, nn_blend(p, vectors, fresh.vectors, process->vectors.refresh));
    nn_assign(p, x.values, nn_blend(p, values, fresh.values, process->values.refresh));
    if (x.traits) {
        const nn_id traits = advance(p, process->vectors, x.traits, predicted.traits);
        nn_assign(p, x.traits, nn_blend(p, traits, fresh.traits, process->vectors.refresh));
    }
    return nn_program_finish(p);
}

typedef struct {
    const reverse_process *process;
    reverse_schedule schedule;
    const nn_weights *weights;
    const spectrum_order *orders;
} drawing;

/* The published denoiser only comes near zero for the eigenpairs that a small graph lacks, and its
 * steps would magnify the rest. */
static void hold_missing_pairs(const reverse_process *process, nn_runner *runner, int nodes) {
    const int k = (int)process->config->k;
    for (int c = nodes - 1; c < k; c++) {
        nn_runner_rows(runner, process->values.mask)[c] = 1.0F;
        for (int node = 0; node < nodes; node++)
            nn_runner_rows(runner, process->vectors.mask)[node * k + c] = 1.0F;
    }
}

static void ask_for_typical(const drawing *job, nn_runner *runner, bool applies) {
    float *tilt = nn_runner_rows(runner, job->process->setting.tilt);
    tilt[0] = 1.0F;
    tilt[1] = applies ? job->schedule.tilt : 0.0F;
    *nn_runner_rows(runner, job->process->cooling) = applies ? job->schedule.temperature : 1.0F;
}

static ggsd_status add_order(void *context, nn_runner *runner, size_t item) {
    const drawing *job = context;
    const reverse_process *process = job->process;
    const spectrum_order *order = &job->orders[item];
    const int nodes = order->result.nodes, k = (int)process->config->k;
    TRY(denoiser_add(process->config, process->setting, order->result, order->key, runner));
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
    if (process->config->paper)
        hold_missing_pairs(process, runner, nodes);
    if (process->config->tilted)
        ask_for_typical(job, runner, tilt_applies(nodes, k));
    return GGSD_OK;
}

static bool has_anything_given(const drawing *job, const nn_runner *runner) {
    bool given = job->orders->values || job->orders->vectors;
    const int32_t *first = nn_batch_view(&runner->builder, NULL).first[NN_NODES];
    for (int g = 0; job->process->config->paper && g < runner->builder.rows[NN_GRAPHS]; g++)
        given |= first[g + 1] - first[g] <= (int)job->process->config->k;
    return given;
}

static ggsd_status impose_given(const drawing *job, nn_runner *runner, float t, float values_t) {
    const reverse_process *process = job->process;
    if (!has_anything_given(job, runner))
        return GGSD_OK;
    float vectors[2], values[2];
    denoiser_mix_at(process->config, t, vectors);
    denoiser_mix_at(process->config, values_t, values);
    TRY(nn_runner_fill(runner, process->vectors.to_noisy, vectors));
    TRY(nn_runner_fill(runner, process->values.to_noisy, values));
    return nn_runner_run(runner, IMPOSE, job->weights, NULL);
}

/* How a step changes one part: the weights of its state and the prediction, and of new noise. */
typedef struct {
    float advance[2], fresh;
    float to_guess[2], recall; /* the latter weighs the last step's guess */
} part_move;

typedef struct {
    float t, values_t;
    part_move vectors, values;
} step_plan;

/* A DDIM step from t to `after`, which keeps `kept` of the noise that the velocity implies. */
static part_move weigh_step(float t, float after, float kept, float momentum) {
    const float cosine = cosf(angle_at(t)), sine = sinf(angle_at(t));
    const float clean = cosf(angle_at(after)), noise = sinf(angle_at(after)) * sqrtf(kept);
    const float pace = noise * cosine - clean * sine, push = -momentum * pace / sine;
    return (part_move){
        .advance = {clean * cosine + noise * sine + push * cosine, pace - push * sine},
        .to_guess = {cosine, -sine},
        .recall = -push};
}

static step_plan default_step(const drawing *job, float t, float after) {
    const float churn = job->schedule.churn;
    const float momentum = t < 1 && after > 0 ? MOMENTUM : 0.0F;
    step_plan plan = {t, job->orders->values ? SETTLED_TIME : values_time(t),
                      weigh_step(t, after, 1.0F - churn, momentum),
                      weigh_step(values_time(t), values_time(after), 1.0F, momentum)};
    plan.vectors.fresh = sinf(angle_at(after)) * sqrtf(churn);
    return plan;
}

static step_plan paper_step(const drawing *job, float t, float after) {
    const linear_move move = linear_step_back(t, after, job->schedule.ancestral);
    const part_move both = {.advance = {move.state, move.predicted}, .fresh = move.fresh};
    return (step_plan){linear_nearest_time(t), linear_nearest_time(t), both, both};
}

static ggsd_status fill_move(nn_runner *runner, reversed_part part, part_move move) {
    TRY(nn_runner_fill(runner, part.advance, move.advance));
    if (part.recall) {
        TRY(nn_runner_fill(runner, part.to_guess, move.to_guess));
        TRY(nn_runner_fill(runner, part.recall, (float[]){1.0F, move.recall}));
    }
    return nn_runner_fill(runner, part.refresh, (float[]){1.0F, move.fresh});
}

static ggsd_status take_step(const drawing *job, nn_runner *runner, uint32_t step) {
    const reverse_process *process = job->process;
    const float steps = (float)job->schedule.steps;
    const float t = 1.0F - (float)step / steps, after = 1.0F - (float)(step + 1) / steps;
    const step_plan plan =
        process->config->paper ? paper_step(job, t, after) : default_step(job, t, after);
    TRY(nn_runner_fill(runner, process->round, (float[]){(float)step}));
    TRY(impose_given(job, runner, plan.t, plan.values_t));

    float time[2 * WAVES], to_clean[2];
    denoiser_encode_times(process->config, plan.t, plan.values_t, time, to_clean);
    TRY(nn_runner_fill(runner, process->setting.time, time));
    TRY(nn_runner_fill(runner, process->setting.to_clean, to_clean));
    if (process->setting.tilt && t <= TILT_TIME)
        TRY(nn_runner_fill(runner, process->setting.tilt, (float[]){1.0F, 0.0F}));
    TRY(fill_move(runner, process->vectors, plan.vectors));
    TRY(fill_move(runner, process->values, plan.values));
    return nn_runner_run(runner, STEP, job->weights, NULL);
}

static ggsd_status draw_batch(void *context, nn_runner *runner, size_t first) {
    const drawing *job = context;
    const denoiser_config *config = job->process->config;
    const size_t k = config->k, columns = (size_t)config->attributes.traits;
    TRY(nn_runner_run(runner, START, job->weights, NULL));
    for (uint32_t step = 0; step < job->schedule.steps; step++)
        TRY(take_step(job, runner, step));
    TRY(impose_given(job, runner, 0.0F, 0.0F));

    const float *vectors = NULL, *values = NULL, *traits = NULL;
    TRY(nn_runner_read(runner, job->process->vectors.state, &vectors));
    TRY(nn_runner_read(runner, job->process->values.state, &values));
    if (columns)
        TRY(nn_runner_read(runner, job->process->traits, &traits));
    for (int g = 0; g < runner->builder.rows[NN_GRAPHS]; g++, values += k) {
        const spectrum *out = &job->orders[first + g].result;
        memcpy(out->vectors, vectors, (size_t)out->nodes * k * sizeof(float));
        vectors += (size_t)out->nodes * k;
        restore_values(config, out->nodes, values, out->values);
        if (columns) {
            copy_floats(out->traits, traits, out->nodes * columns);
            traits += out->nodes * columns;
        }
    }
    return GGSD_OK;
}

ggsd_status draw_spectra(const reverse_process *process, reverse_schedule schedule,
                         const nn_weights *weights, nn_runner *runner, const spectrum_order *orders,
                         size_t count) {
    drawing job = {process, schedule, weights, orders};
    return nn_runner_sweep(runner, count, add_order, draw_batch, &job);
}
