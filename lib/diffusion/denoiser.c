#include "diffusion/denoiser.h"

#include "diffusion/cross_denoiser.h"
#include "diffusion/linear_schedule.h"

/* Large enough to stand out among the other inputs of its layer. */
#define PLACE_MARK 4.0F

static int size_columns(const denoiser_config *config) { return config->paper ? 1 : SIZE_FEATURES; }

denoiser_setting denoiser_setting_new(nn_program *p, const denoiser_config *config) {
    denoiser_setting setting;
    setting.time = nn_input(p, NN_GRAPHS, config->paper ? 3 : 2 * WAVES);
    setting.size =
        nn_input(p, NN_GRAPHS,
                 size_columns(config) + config->attributes.condition + config->attributes.texture);
    setting.to_clean = nn_input(p, NN_GRAPHS, 2);
    setting.places = config->paper ? nn_input(p, NN_TOKENS, (int)config->k) : NN_NONE;
    setting.tilt = config->tilted ? nn_input(p, NN_GRAPHS, 2) : NN_NONE;
    return setting;
}

ggsd_status denoiser_add(const denoiser_config *config, denoiser_setting setting, spectrum of,
                         uint64_t key, nn_runner *runner) {
    TRY(nn_runner_add(runner, of.nodes, key, (nn_pair_list){0}));
    float *size = nn_runner_rows(runner, setting.size);
    copy_floats(size + size_columns(config), of.condition, (size_t)config->attributes.condition);
    copy_floats(size + size_columns(config) + config->attributes.condition, of.texture.columns,
                (size_t)config->attributes.texture);
    if (!config->paper) {
        encode_size(config->sizes, of.nodes, size);
        return GGSD_OK;
    }
    *size = (float)of.nodes / 100;
    for (size_t c = 0; c < config->k; c++)
        nn_runner_rows(runner, setting.places)[c * config->k + c] = PLACE_MARK;
    return GGSD_OK;
}

void denoiser_encode_times(const denoiser_config *config, float t, float values_t, float *time,
                           float *to_clean) {
    if (config->paper) {
        time[0] = t;
        time[1] = sinf(t);
        time[2] = cosf(t);
    } else {
        encode_time(t, time);
        encode_time(values_t, time + WAVES);
    }
    to_clean[0] = 1.0F;
    to_clean[1] = -sinf(angle_at(t));
}

void denoiser_mix_at(const denoiser_config *config, float t, float *mix) {
    if (config->paper) {
        const double signal = linear_signal(t);
        mix[0] = (float)sqrt(signal);
        mix[1] = (float)sqrt(1 - signal);
    } else {
        mix[0] = cosf(angle_at(t));
        mix[1] = sinf(angle_at(t));
    }
}

void standardise_values(const denoiser_config *config, int nodes, const float *values, float *out) {
    for (int c = 0; c < (int)config->k; c++)
        out[c] = c < nodes - 1
                     ? (logf(values[c] + EIGENVALUE_FLOOR) - config->mean[c]) / config->spread[c]
                     : 0.0F;
}

void restore_values(const denoiser_config *config, int nodes, const float *standard, float *out) {
    for (int c = 0; c < (int)config->k; c++) {
        const float value =
            expf(standard[c] * config->spread[c] + config->mean[c]) - EIGENVALUE_FLOOR;
        out[c] = c < nodes - 1 ? fminf(fmaxf(value, 0.0F), (float)nodes) : 0.0F;
    }
}

spectrum_tensors spectrum_noise(nn_program *p, nn_id round, const denoiser_config *config) {
    const int k = (int)config->k, traits = config->attributes.traits;
    spectrum_tensors noise;
    noise.vectors = nn_centre(p, nn_eigen_noise(p, round, NN_NODES, k));
    noise.values = nn_eigen_noise(p, round, NN_GRAPHS, k);
    noise.traits = traits ? nn_noise(p, round, NN_NODES, traits) : NN_NONE;
    return noise;
}

typedef struct {
    nn_id nodes;    /* [N, d], blind to signs */
    nn_id context;  /* [G, d] */
    nn_id velocity; /* [N, k], the prediction so far */
    nn_id lean;     /* [N, k], what a tilt of 1 adds to it */
} state;

/* Blocks of near nodes show a large layout's detail, and random ones its whole shape. No two
 * layers in a row cut at the same places. */
static nn_blocking blocking_of(const denoiser_config *config, int layer) {
    return (nn_blocking){(int)config->block,
                         layer % 2 ? layer / 2 % NN_CUT_RANDOM : NN_CUT_RANDOM + layer / 2};
}

/* Nodes attend to their neighbours in y, the current guess at the clean embedding, and then move.
 * The skew is that of the input z: it is cubic, so y's own could blow up from layer to layer. */
static state layer(nn_program *p, const denoiser_config *config, state s, nn_id y, nn_id z,
                   nn_id skew, int index) {
    const int d = (int)config->width, k = (int)config->k, heads = (int)config->heads;
    const nn_id cue = nn_linear(p, "cue", .in = {s.context}, .cols = d, .activation = NN_SILU);

    const nn_id film = nn_linear(p, "attention_film", .in = {cue}, .cols = 2 * d, .zeroed = true);
    const nn_id reach = nn_linear(p, "reach", .in = {cue}, .cols = heads * k, .zeroed = true);
    const nn_id qkv =
        nn_linear(p, "qkv", .in = {nn_norm(p, s.nodes, film)}, .cols = 3 * d, .hidden = true);
    const nn_attended near = nn_near_attention(p, qkv, y, reach, blocking_of(config, index));
    const nn_id geometry = nn_sign_blind(p, y, z, near.pull, near.crowd);
    s.nodes = nn_linear(p, "mix", .in = {near.message, geometry}, .cols = d, .residual = s.nodes,
                        .hidden = true);

    const nn_id mlp_film = nn_linear(p, "mlp_film", .in = {cue}, .cols = 2 * d, .zeroed = true);
    const nn_id up = nn_linear(p, "up", .in = {nn_norm(p, s.nodes, mlp_film)}, .cols = 2 * d,
                               .activation = NN_SILU, .hidden = true);
    s.nodes = nn_linear(p, "down", .in = {up}, .cols = d, .residual = s.nodes, .hidden = true);

    const nn_id unit = nn_norm(p, s.nodes, NN_NONE);
    const nn_id gates = nn_linear(p, "gates", .in = {unit}, .cols = (heads + 3) * k, .hidden = true,
                                  .zeroed = true);
    s.velocity = nn_move(p, s.velocity, gates, near.pull, y, z, skew);
    if (config->tilted && index >= (int)config->layers / 2) {
        const nn_id lean_gates = nn_linear(p, "lean", .in = {unit}, .cols = (heads + 3) * k,
                                           .hidden = true, .zeroed = true);
        s.lean = nn_move(p, s.lean, lean_gates, near.pull, y, z, skew);
    }
    s.context = nn_linear(p, "pool", .in = {nn_pool(p, unit)}, .cols = d, .residual = s.context,
                          .zeroed = true);
    return s;
}

static nn_id denoise_traits(nn_program *p, state s, nn_id noisy) {
    const int d = nn_cols(p, s.nodes);
    nn_scope(p, "traits/");
    const nn_id film = nn_linear(p, "film", .in = {s.context}, .cols = 2 * d, .zeroed = true);
    const nn_id up = nn_linear(p, "up", .in = {nn_norm(p, s.nodes, film), noisy}, .cols = 2 * d,
                               .activation = NN_SILU, .hidden = true);
    return nn_linear(p, "out", .in = {up}, .cols = nn_cols(p, noisy), .zeroed = true);
}

spectrum_tensors denoise(nn_program *p, const denoiser_config *config, denoiser_setting setting,
                         spectrum_tensors noisy) {
    if (config->paper)
        return cross_denoise(p, config, setting, noisy);
    const int d = (int)config->width;
    const nn_id z = noisy.vectors, skew = nn_skew(p, z);
    state s = {.velocity = NN_NONE};
    const nn_id told = nn_linear(p, "setting", .in = {noisy.values, setting.time, setting.size},
                                 .cols = d, .activation = NN_SILU);
    s.context = nn_linear(p, "context", .in = {told}, .cols = d);
    const nn_id place = nn_sign_blind(p, z, z, NN_NONE, NN_NONE);
    s.nodes =
        nn_spread(p, nn_linear(p, "embed", .in = {place, noisy.traits}, .cols = d), s.context);

    for (uint32_t l = 0; l < config->layers; l++) {
        nn_scope(p, "layer%u/", l);
        s = layer(p, config, s, l ? nn_blend(p, z, s.velocity, setting.to_clean) : z, z, skew,
                  (int)l);
    }

    nn_scope(p, "values/");
    const nn_id up = nn_linear(p, "up", .in = {s.context}, .cols = d, .activation = NN_SILU);
    const nn_id values = nn_linear(p, "out", .in = {up}, .cols = (int)config->k, .zeroed = true);
    const nn_id vectors =
        nn_centre(p, s.lean ? nn_blend(p, s.velocity, s.lean, setting.tilt) : s.velocity);
    return (spectrum_tensors){vectors, values,
                              noisy.traits ? denoise_traits(p, s, noisy.traits) : NN_NONE};
}
