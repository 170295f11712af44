#include "nn/program.h"

#include "core/memory.h"
#include "nn/shape.h"

#include <stdarg.h>
#include <stdio.h>

const nn_op_traits nn_traits[NN_OPS] = {
    [NN_LINEAR] = {.name = "linear", .differentiable = 0x3f, .residual = true},
    [NN_NORM] = {.name = "norm", .differentiable = 0x3},
    [NN_COPY] = {.name = "copy", .differentiable = 0x1},
    [NN_BLEND] = {.name = "blend", .differentiable = 0x3},
    [NN_IMPOSE] = {.name = "impose"},
    [NN_POOL] = {.name = "pool", .differentiable = 0x1},
    [NN_SPREAD] = {.name = "spread", .differentiable = 0x3, .residual = true},
    [NN_CENTRE] = {.name = "centre", .differentiable = 0x1},
    [NN_NEAR_ATTENTION] = {.name = "near_attention", .differentiable = 0x7},
    [NN_SIGN_BLIND] = {.name = "sign_blind", .differentiable = 0xd},
    [NN_SKEW] = {.name = "skew"},
    [NN_MOVE] = {.name = "move", .differentiable = 0x2f, .residual = true},
    [NN_GATHER] = {.name = "gather", .differentiable = 0x1},
    [NN_ENDS] = {.name = "ends", .differentiable = 0x3, .residual = true},
    [NN_PATHS] = {.name = "paths", .differentiable = 0x1},
    [NN_SHAPE] = {.name = "shape"},
    [NN_TURN] = {.name = "turn", .differentiable = 0x1},
    [NN_WINDOW] = {.name = "window", .differentiable = 0x1},
    [NN_CROSS_ATTENTION] = {.name = "cross_attention", .differentiable = 0x3},
    [NN_INSTANCE_NORM] = {.name = "instance_norm", .differentiable = 0x1},
    [NN_MATRIX_PRODUCT] = {.name = "matrix_product", .differentiable = 0x3},
    [NN_ADJACENCY] = {.name = "adjacency", .differentiable = 0x1},
    [NN_NOISE] = {.name = "noise"},
    [NN_EIGEN_NOISE] = {.name = "eigen_noise"},
    [NN_DRAW] = {.name = "draw"},
    [NN_SQUARED_ERROR] = {.name = "squared_error", .differentiable = 0x1, .loss = true},
    [NN_CROSS_ENTROPY] = {.name = "cross_entropy", .differentiable = 0x1, .loss = true},
};

void nn_program_init(nn_program *p, bool training) {
    *p = (nn_program){.training = training, .stage_count = 1};
    nn_add_value(p, NN_GRAPHS, 0); /* NN_NONE */
}

void nn_program_clear(nn_program *p) {
    free(p->layout.layers);
    free(p->values);
    free(p->steps);
    *p = (nn_program){0};
}

void nn_next_stage(nn_program *p) {
    if (p->stage_count == NN_MAX_STAGES)
        p->status = FAIL(GGSD_ERROR_LIMIT, "a program has too many stages");
    else
        p->stage_start[p->stage_count++] = p->step_count;
}

void nn_scope(nn_program *p, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(p->scope, sizeof p->scope, format, arguments);
    va_end(arguments);
}

nn_id nn_add_value(nn_program *p, nn_domain domain, int cols) {
    if (p->status || (p->status = RESERVE(p->values, p->value_capacity, p->value_count + 1)))
        return NN_NONE;
    p->extras.cells |= domain == NN_CELLS;
    p->values[p->value_count] = (nn_value){.domain = domain, .cols = cols};
    return (nn_id)p->value_count++;
}

void nn_add_step(nn_program *p, nn_step step) {
    if (p->status || (p->status = RESERVE(p->steps, p->step_capacity, p->step_count + 1)))
        return;
    p->steps[p->step_count++] = step;
}

int nn_cols(const nn_program *p, nn_id x) { return x ? p->values[x].cols : 0; }

static nn_domain domain_of(const nn_program *p, nn_id x) {
    return x ? p->values[x].domain : NN_GRAPHS;
}

nn_id nn_keep(nn_program *p, nn_id x) {
    if (x)
        p->values[x].kept = true;
    return x;
}

nn_id nn_input(nn_program *p, nn_domain domain, int cols) {
    const nn_id x = nn_keep(p, nn_add_value(p, domain, cols));
    if (x)
        p->values[x].input = true;
    return x;
}

void nn_assign(nn_program *p, nn_id state, nn_id x) {
    nn_add_step(p, (nn_step){.op = NN_COPY, .in = {x}, .out = {nn_keep(p, state)}});
}

static nn_id apply(nn_program *p, nn_domain domain, int cols, nn_step step) {
    step.out[0] = nn_add_value(p, domain, cols);
    nn_add_step(p, step);
    return step.out[0];
}

static nn_id apply_like(nn_program *p, nn_id like, nn_step step) {
    return apply(p, domain_of(p, like), nn_cols(p, like), step);
}

nn_id nn_linear_from(nn_program *p, const char *name, nn_linear_spec spec) {
    nn_layout *layout = &p->layout;
    if (p->status ||
        (p->status = RESERVE(layout->layers, p->layer_capacity, layout->layer_count + 1)))
        return NN_NONE;
    nn_step step = {.op = NN_LINEAR,
                    .in = {spec.residual},
                    .layer = layout->layer_count,
                    .activation = spec.activation};
    nn_layer *layer = &layout->layers[layout->layer_count++];
    *layer = (nn_layer){.outputs = spec.cols,
                        .offset = layout->floats,
                        .hidden = spec.hidden,
                        .zeroed = spec.zeroed,
                        .normalised = spec.normalised};
    (void)snprintf(layer->name, sizeof layer->name, "%s%s", p->scope, name);
    for (size_t i = 0; i < COUNT_OF(spec.in); i++) {
        step.in[i + 1] = spec.in[i];
        layer->inputs += nn_cols(p, spec.in[i]);
    }
    layout->floats += (size_t)(layer->inputs + 1) * (size_t)nn_stride(spec.cols);
    const nn_domain domain = domain_of(p, spec.in[0]);
    if (p->training && spec.activation != NN_IDENTITY)
        step.out[1] = nn_add_value(p, domain, spec.cols);
    return apply(p, domain, spec.cols, step);
}

nn_id nn_norm(nn_program *p, nn_id x, nn_id film) {
    return apply_like(p, x, (nn_step){.op = NN_NORM, .in = {x, film}});
}

nn_id nn_blend(nn_program *p, nn_id x, nn_id y, nn_id mix) {
    return apply_like(p, x, (nn_step){.op = NN_BLEND, .in = {x, y, mix}});
}

nn_id nn_impose(nn_program *p, nn_id x, nn_id given, nn_id mask) {
    return apply_like(p, x, (nn_step){.op = NN_IMPOSE, .in = {x, given, mask}});
}

nn_id nn_pool(nn_program *p, nn_id x) {
    return apply(p, NN_GRAPHS, nn_cols(p, x), (nn_step){.op = NN_POOL, .in = {x}});
}

nn_id nn_spread(nn_program *p, nn_id x, nn_id context) {
    return apply_like(p, x, (nn_step){.op = NN_SPREAD, .in = {x, context}});
}

nn_id nn_centre(nn_program *p, nn_id x) {
    return apply_like(p, x, (nn_step){.op = NN_CENTRE, .in = {x}});
}

nn_attended nn_near_attention(nn_program *p, nn_id qkv, nn_id y, nn_id reach,
                              nn_blocking blocking) {
    nn_attended out;
    out.message = nn_add_value(p, NN_NODES, nn_cols(p, qkv) / 3);
    out.pull = nn_add_value(p, NN_NODES, nn_cols(p, reach));
    out.crowd = nn_add_value(p, NN_NODES, nn_cols(p, reach) / MAX(nn_cols(p, y), 1));
    nn_add_step(p, (nn_step){.op = NN_NEAR_ATTENTION,
                             .in = {qkv, y, reach},
                             .out = {out.message, out.pull, out.crowd},
                             .blocking = blocking});
    return out;
}

nn_id nn_sign_blind(nn_program *p, nn_id y, nn_id z, nn_id pull, nn_id crowd) {
    const int cols = 2 * nn_cols(p, y) + 2 * nn_cols(p, pull) + nn_cols(p, crowd);
    return apply(p, NN_NODES, cols, (nn_step){.op = NN_SIGN_BLIND, .in = {y, z, pull, crowd}});
}

nn_id nn_skew(nn_program *p, nn_id y) {
    return apply_like(p, y, (nn_step){.op = NN_SKEW, .in = {y}});
}

nn_id nn_move(nn_program *p, nn_id v, nn_id gates, nn_id pull, nn_id y, nn_id z, nn_id skew) {
    return apply_like(p, y, (nn_step){.op = NN_MOVE, .in = {v, gates, pull, y, z, skew}});
}

nn_id nn_gather(nn_program *p, nn_id x, nn_id edges) {
    return apply(p, NN_NODES, 2 * nn_cols(p, x), (nn_step){.op = NN_GATHER, .in = {x, edges}});
}

nn_id nn_ends(nn_program *p, nn_id x, nn_id node) {
    return apply_like(p, x, (nn_step){.op = NN_ENDS, .in = {x, node}});
}

nn_id nn_paths(nn_program *p, nn_id sides) {
    return apply(p, NN_PAIRS, nn_cols(p, sides) / 2, (nn_step){.op = NN_PATHS, .in = {sides}});
}

nn_shaped nn_shape_of(nn_program *p, nn_id edges) {
    nn_shaped out;
    out.pairs = nn_add_value(p, NN_PAIRS, NN_SHAPE_PAIR);
    out.nodes = nn_add_value(p, NN_NODES, NN_SHAPE_NODE);
    out.graphs = nn_add_value(p, NN_GRAPHS, NN_SHAPE_GRAPH);
    nn_add_step(
        p, (nn_step){.op = NN_SHAPE, .in = {edges}, .out = {out.pairs, out.nodes, out.graphs}});
    return out;
}

nn_id nn_turn(nn_program *p, nn_id x) {
    const nn_step step = {.op = NN_TURN, .in = {x}};
    if (domain_of(p, x) == NN_TOKENS)
        return apply(p, NN_GRAPHS, p->extras.tokens, step);
    p->extras.tokens = nn_cols(p, x);
    return apply(p, NN_TOKENS, 1, step);
}

nn_id nn_window(nn_program *p, nn_id x) {
    return apply(p, NN_TOKENS, 3 * nn_cols(p, x), (nn_step){.op = NN_WINDOW, .in = {x}});
}

nn_id nn_cross_attention(nn_program *p, nn_id q, nn_id kv, int heads) {
    return apply_like(p, q, (nn_step){.op = NN_CROSS_ATTENTION, .in = {q, kv}, .heads = heads});
}

nn_id nn_instance_norm(nn_program *p, nn_id x) {
    return apply_like(p, x, (nn_step){.op = NN_INSTANCE_NORM, .in = {x}});
}

nn_id nn_matrix_product(nn_program *p, nn_id left, nn_id right) {
    return apply_like(p, left, (nn_step){.op = NN_MATRIX_PRODUCT, .in = {left, right}});
}

nn_edge_matrix nn_adjacency(nn_program *p, nn_id x) {
    nn_edge_matrix out;
    out.logits = nn_add_value(p, NN_CELLS, 1);
    out.chances = nn_add_value(p, NN_CELLS, 1);
    nn_add_step(p, (nn_step){.op = NN_ADJACENCY, .in = {x}, .out = {out.logits, out.chances}});
    return out;
}

nn_id nn_noise(nn_program *p, nn_id round, nn_domain domain, int cols) {
    return apply(p, domain, cols, (nn_step){.op = NN_NOISE, .in = {round}});
}

nn_id nn_eigen_noise(nn_program *p, nn_id round, nn_domain domain, int cols) {
    return apply(p, domain, cols, (nn_step){.op = NN_EIGEN_NOISE, .in = {round}});
}

nn_id nn_draw(nn_program *p, nn_id round, nn_id odds, nn_id prior, nn_id edges, nn_id logits) {
    return apply_like(p, prior,
                      (nn_step){.op = NN_DRAW, .in = {round, odds, prior, edges, logits}});
}

nn_id nn_squared_error(nn_program *p, nn_id x, nn_id target, nn_id weight) {
    return nn_keep(
        p, apply(p, NN_GRAPHS, 1, (nn_step){.op = NN_SQUARED_ERROR, .in = {x, target, weight}}));
}

nn_id nn_logit_error(nn_program *p, nn_id logits, nn_id target, nn_id weight) {
    return nn_keep(p, apply(p, NN_GRAPHS, 1,
                            (nn_step){.op = NN_CROSS_ENTROPY, .in = {logits, target, weight}}));
}
