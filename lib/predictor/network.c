#include "predictor/network.h"

predictor_guess predictor_first_guess(nn_program *p, const predictor_config *config) {
    const int d = (int)config->width, k = (int)config->k;
    const attribute_shape more = config->attributes;
    predictor_guess guess;
    guess.scene.pairs = nn_input(p, NN_PAIRS, PAIR_FEATURES + k + more.traits);
    guess.scene.nodes = nn_input(p, NN_NODES, NODE_FEATURES + more.traits);
    guess.scene.graphs = nn_input(p, NN_GRAPHS, GRAPH_FEATURES + more.condition + more.texture);
    nn_scope(p, "prior/");
    const nn_id up =
        nn_linear(p, "up", .in = {guess.scene.pairs}, .cols = d, .activation = NN_SILU);
    guess.pairs = nn_linear(p, "pairs", .in = {up, guess.scene.pairs}, .cols = d);
    guess.prior = nn_linear(p, "out", .in = {up, guess.scene.pairs}, .cols = edge_columns(more));
    return guess;
}

typedef struct {
    nn_id pairs, nodes, context;
} state;

/* A PPGN layer on the candidate pairs, with a state for each node in place of the diagonal. */
static state layer(nn_program *p, const predictor_config *config, state s, nn_id edges) {
    const int d = (int)config->width, wide = (int)config->node_width;
    const nn_id film = nn_linear(p, "film", .in = {s.context}, .cols = 2 * d, .zeroed = true);
    const nn_id x = nn_norm(p, s.pairs, film);

    const nn_id around = nn_gather(p, x, edges);
    const nn_id node_up = nn_linear(p, "node_up", .in = {s.nodes, around}, .cols = 2 * wide,
                                    .activation = NN_SILU, .hidden = true);
    s.nodes = nn_linear(p, "node_down", .in = {node_up}, .cols = wide, .residual = s.nodes,
                        .hidden = true);
    s.nodes = nn_norm(p, s.nodes, NN_NONE);
    s.context = nn_linear(p, "pool", .in = {nn_pool(p, s.nodes)}, .cols = wide,
                          .residual = s.context, .zeroed = true);
    const nn_id ends = nn_linear(p, "ends", .in = {s.nodes}, .cols = 2 * d, .hidden = true);

    const nn_id sides =
        nn_linear(p, "sides", .in = {x}, .cols = d, .activation = NN_SILU, .hidden = true);
    const nn_id paths = nn_paths(p, sides);
    const nn_id up = nn_linear(p, "up", .in = {nn_ends(p, x, ends), paths}, .cols = 2 * d,
                               .activation = NN_SILU, .hidden = true);
    s.pairs = nn_linear(p, "down", .in = {up}, .cols = d, .residual = s.pairs, .hidden = true);
    return s;
}

nn_id predict_edges(nn_program *p, const predictor_config *config, predictor_guess guess,
                    nn_id edges, nn_id time) {
    const int d = (int)config->width, wide = (int)config->node_width, labels = nn_cols(p, edges);
    const nn_shaped shape = nn_shape_of(p, edges);
    state s;
    nn_scope(p, "embed/");
    const nn_id told = nn_linear(p, "setting", .in = {time, guess.scene.graphs, shape.graphs},
                                 .cols = wide, .activation = NN_SILU);
    s.context = nn_linear(p, "context", .in = {told}, .cols = wide);
    s.nodes = nn_spread(
        p, nn_linear(p, "nodes", .in = {guess.scene.nodes, shape.nodes}, .cols = wide), s.context);
    s.pairs = nn_linear(p, "pairs", .in = {shape.pairs, labels > 1 ? edges : NN_NONE}, .cols = d,
                        .residual = guess.pairs);

    for (uint32_t l = 0; l < config->layers; l++) {
        nn_scope(p, "layer%u/", l);
        s = layer(p, config, s, edges);
    }

    nn_scope(p, "edges/");
    const nn_id film = nn_linear(p, "film", .in = {s.context}, .cols = 2 * d, .zeroed = true);
    /* The shape goes straight in as well, for predictor/steer.h. */
    return nn_linear(p, "out", .in = {nn_norm(p, s.pairs, film), shape.pairs}, .cols = labels);
}
