#include "diffusion/cross_denoiser.h"

#include "core/memory.h"

/* The channels between the spectrum and the layers. */
enum { NARROW = 32 };

/* At the authors' width of 256 this is their 2,048. */
static int feed_forward_width(int d) { return d * MIN(MAX(d / 32, 2), 8); }

/* A transformer layer in which x attends to `other`. Its result is scaled and shifted by factors of
 * the time, and added to x. */
static nn_id block(nn_program *p, const denoiser_config *config, nn_id x, nn_id other, nn_id time) {
    const int d = (int)config->width;
    const nn_id unit = nn_norm(p, x, NN_NONE);
    const nn_id q = nn_linear(p, "q", .in = {unit}, .cols = d, .hidden = true);
    const nn_id kv =
        nn_linear(p, "kv", .in = {nn_norm(p, other, NN_NONE)}, .cols = 2 * d, .hidden = true);
    const nn_id message = nn_cross_attention(p, q, kv, (int)config->heads);
    const nn_id mixed =
        nn_linear(p, "mix", .in = {message}, .cols = d, .residual = unit, .hidden = true);

    const nn_id up =
        nn_linear(p, "up", .in = {nn_norm(p, mixed, NN_NONE)}, .cols = feed_forward_width(d),
                  .activation = NN_SILU, .hidden = true);
    const nn_id update =
        nn_linear(p, "down", .in = {up}, .cols = d, .residual = mixed, .hidden = true);
    const nn_id film = nn_linear(p, "film", .in = {time}, .cols = 2 * d, .zeroed = true);
    return nn_blend(p, x, nn_norm(p, update, film), NN_NONE);
}

spectrum_tensors cross_denoise(nn_program *p, const denoiser_config *config,
                               denoiser_setting setting, spectrum_tensors noisy) {
    const int d = (int)config->width;
    nn_scope(p, "time/");
    nn_id time =
        nn_linear(p, "up", .in = {setting.size, setting.time}, .cols = d, .activation = NN_SILU);
    time = nn_linear(p, "out", .in = {time}, .cols = d, .activation = NN_SILU);

    nn_scope(p, "vectors_in/");
    nn_id nodes =
        nn_linear(p, "up", .in = {noisy.vectors, noisy.traits},
                  .cols = NARROW + nn_stride(nn_cols(p, noisy.traits)), .activation = NN_SILU);
    nodes = nn_linear(p, "out", .in = {nodes}, .cols = d);
    nn_scope(p, "values_in/");
    const nn_id sequence = nn_turn(p, noisy.values);
    nn_id tokens =
        nn_linear(p, "up", .in = {nn_window(p, sequence)}, .cols = NARROW, .activation = NN_SILU);
    tokens = nn_linear(p, "out", .in = {nn_window(p, tokens), setting.places}, .cols = d);

    for (uint32_t l = 0; l < config->layers; l++) {
        nn_scope(p, "layer%u/values/", l);
        tokens = block(p, config, tokens, nodes, time);
        nn_scope(p, "layer%u/vectors/", l);
        nodes = block(p, config, nodes, tokens, time);
    }

    nn_scope(p, "vectors_out/");
    const nn_id up = nn_linear(p, "up", .in = {nodes}, .cols = d, .activation = NN_SILU);
    nodes = nn_linear(p, "out", .in = {up}, .cols = (int)config->k, .residual = noisy.vectors,
                      .zeroed = true);
    const nn_id traits = noisy.traits
                             ? nn_linear(p, "traits", .in = {up}, .cols = nn_cols(p, noisy.traits),
                                         .residual = noisy.traits, .zeroed = true)
                             : NN_NONE;
    nn_scope(p, "values_out/");
    tokens =
        nn_linear(p, "up", .in = {nn_window(p, tokens)}, .cols = NARROW, .activation = NN_SILU);
    tokens = nn_linear(p, "out", .in = {nn_window(p, tokens)}, .cols = 1, .residual = sequence,
                       .zeroed = true);
    return (spectrum_tensors){nn_centre(p, nodes), nn_turn(p, tokens), traits};
}
