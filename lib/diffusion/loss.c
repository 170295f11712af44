#include "diffusion/loss.h"

#include "core/memory.h"
#include "core/random.h"
#include "diffusion/linear_schedule.h"
#include "diffusion/tilt.h"

#define VALUES_WEIGHT 0.2F
/* How often the eigenvalues are given from the start, as they are when a user asks for them. */
#define GIVEN_VALUES 0.15
#define LEAST_SPREAD 0.05

void denoiser_calibrate(denoiser_config *config, const spectrum *spectra, size_t count) {
    for (int c = 0; c < (int)config->k; c++) {
        double seen = 0, sum = 0, square = 0;
        for (size_t s = 0; s < count; s++) {
            if (c >= spectra[s].nodes - 1)
                continue;
            const double value = logf(spectra[s].values[c] + EIGENVALUE_FLOOR);
            seen++;
            sum += value;
            square += value * value;
        }
        const double mean = sum / fmax(seen, 1), variance = square / fmax(seen, 1) - mean * mean;
        config->mean[c] = (float)mean;
        config->spread[c] = (float)sqrt(fmax(variance, LEAST_SPREAD * LEAST_SPREAD));
    }
}

/* The target is the noise for the paper preset, and otherwise the velocity. */
static void fill_part(const denoiser_config *config, nn_runner *runner, diffused_part part, float t,
                      float weight) {
    float *mix = nn_runner_rows(runner, part.to_noisy),
          *target = nn_runner_rows(runner, part.to_target);
    denoiser_mix_at(config, t, mix);
    target[0] = config->paper ? 0.0F : -mix[1];
    target[1] = config->paper ? 1.0F : mix[0];
    *nn_runner_rows(runner, part.weight) = weight;
}

/* An example's times, and the weight of its eigenvalues' mean error against its eigenvectors'. */
typedef struct {
    float t, values_t, values_weight;
} lesson;

static lesson default_lesson(random_stream *random) {
    const float t = (float)(0.03 + 0.97 * pow(random_uniform(random), 1.3));
    const float values_t = random_uniform(random) < GIVEN_VALUES ? SETTLED_TIME : values_time(t);
    return (lesson){t, values_t, values_t > SETTLED_TIME ? VALUES_WEIGHT : 0.0F};
}

/* Every step is as likely as another, and every number counts alike. */
static lesson paper_lesson(random_stream *random, int nodes) {
    const float t = (float)(1 + random_below(random, LINEAR_STEPS)) / LINEAR_STEPS;
    return (lesson){t, t, 1.0F / (float)nodes};
}

static ggsd_status add_example(const objective *self, nn_runner *runner, const example *e) {
    const denoiser_loss *loss = (const denoiser_loss *)self;
    const denoiser_config *config = loss->config;
    const int nodes = e->spectrum.nodes, k = (int)config->k;
    spectrum told = e->spectrum;
    told.texture = texture_to_learn(told.texture, e->key);
    TRY(denoiser_add(config, loss->setting, told, e->key, runner));

    random_stream random = random_start(e->key, RANDOM_TRAINING, 0);
    const lesson at = config->paper ? paper_lesson(&random, nodes) : default_lesson(&random);
    denoiser_encode_times(config, at.t, at.values_t, nn_runner_rows(runner, loss->setting.time),
                          nn_runner_rows(runner, loss->setting.to_clean));
    fill_part(config, runner, loss->vectors, at.t, e->weight / (float)(nodes * k));
    fill_part(config, runner, loss->values, at.values_t, at.values_weight * e->weight / (float)k);
    standardise_values(config, nodes, e->spectrum.values,
                       nn_runner_rows(runner, loss->values.clean));

    const int traits = config->attributes.traits;
    spectrum clean = {.nodes = nodes, .vectors = nn_runner_rows(runner, loss->vectors.clean)};
    if (traits) {
        fill_part(config, runner, loss->traits, at.t, e->weight / (float)(nodes * MAX(traits, k)));
        clean.traits = nn_runner_rows(runner, loss->traits.clean);
    }
    const float tilt = config->tilted ? tilt_choose(&random, at.t, nodes, k) : 0.0F;
    if (config->tilted)
        copy_floats(nn_runner_rows(runner, loss->setting.tilt), (float[]){1.0F, tilt}, 2);
    if (tilt > 0) {
        tilt_layout(e->spectrum, (size_t)k, (size_t)traits, tilt, &random, clean);
    } else {
        copy_floats(clean.vectors, e->spectrum.vectors, (size_t)nodes * k);
        copy_floats(clean.traits, e->spectrum.traits, (size_t)nodes * traits);
    }
    return GGSD_OK;
}

static diffused_part part_new(nn_program *p, nn_domain domain, int k) {
    diffused_part part;
    part.clean = nn_input(p, domain, k);
    part.to_noisy = nn_input(p, NN_GRAPHS, 2);
    part.to_target = nn_input(p, NN_GRAPHS, 2);
    part.weight = nn_input(p, NN_GRAPHS, 1);
    return part;
}

static nn_id part_error(nn_program *p, diffused_part part, nn_id noise, nn_id predicted) {
    return nn_squared_error(p, predicted, nn_blend(p, part.clean, noise, part.to_target),
                            part.weight);
}

ggsd_status denoiser_loss_init(denoiser_loss *loss, const denoiser_config *config) {
    const int k = (int)config->k;
    *loss = (denoiser_loss){.base.add = add_example, .config = config};
    nn_program *p = &loss->base.program;
    nn_program_init(p, true);
    loss->setting = denoiser_setting_new(p, config);
    loss->vectors = part_new(p, NN_NODES, k);
    loss->values = part_new(p, NN_GRAPHS, k);
    if (config->attributes.traits)
        loss->traits = part_new(p, NN_NODES, config->attributes.traits);

    const spectrum_tensors noise = spectrum_noise(p, nn_input(p, NN_GRAPHS, 1), config);
    spectrum_tensors noisy = {0};
    noisy.vectors = nn_blend(p, loss->vectors.clean, noise.vectors, loss->vectors.to_noisy);
    noisy.values = nn_blend(p, loss->values.clean, noise.values, loss->values.to_noisy);
    if (noise.traits)
        noisy.traits = nn_blend(p, loss->traits.clean, noise.traits, loss->traits.to_noisy);
    const spectrum_tensors predicted = denoise(p, config, loss->setting, noisy);
    loss->base.losses[0] = part_error(p, loss->vectors, noise.vectors, predicted.vectors);
    loss->base.losses[1] = part_error(p, loss->values, noise.values, predicted.values);
    if (noise.traits)
        loss->base.losses[2] = part_error(p, loss->traits, noise.traits, predicted.traits);
    return nn_program_finish(p);
}
