/* A network as a list of ops, written once and then run on any batch and device.
 *
 * Building can't fail call by call: the first failure is kept, later calls do nothing, and
 * nn_program_finish reports it. */
#ifndef GGSD_NN_PROGRAM_H
#define GGSD_NN_PROGRAM_H

#include "core/status.h"
#include "nn/batch.h"
#include "nn/update.h"

/* A tensor of a program. */
typedef int nn_id;
enum { NN_NONE = 0, NN_MAX_STAGES = 6 };

typedef struct {
    nn_domain domain;
    int cols;
    bool input;     /* written by the host */
    bool kept;      /* has memory of its own, so it lasts from run to run */
    bool learned;   /* depends on a parameter */
    nn_id gradient; /* the tensor that holds its gradient */
    size_t column;  /* where its memory begins, in floats for each row of its domain */
} nn_value;

typedef struct {
    nn_op op;
    bool backward, fleeting;
    nn_id in[NN_MAX_INPUTS], out[NN_MAX_OUTPUTS];
    nn_id in_gradient[NN_MAX_INPUTS], out_gradient[NN_MAX_OUTPUTS];
    bool accumulate[NN_MAX_INPUTS];
    size_t layer;
    nn_activation activation;
    int heads;
    nn_blocking blocking;
} nn_step;

typedef struct {
    ggsd_status status;
    bool training;
    char scope[32]; /* goes before the names of layers */
    nn_extras extras;
    nn_layout layout;
    nn_value *values;
    nn_step *steps;
    size_t value_count, step_count, value_capacity, step_capacity, layer_capacity;
    size_t stage_count, stage_start[NN_MAX_STAGES + 1];
    size_t columns[NN_DOMAINS]; /* the memory that a run needs, in floats a row */
} nn_program;

/* A training program has one stage, and nn_program_finish adds its backward pass as a second. */
enum { NN_FORWARD, NN_BACKWARD };

void nn_program_init(nn_program *p, bool training);
ggsd_status nn_program_finish(nn_program *p);
void nn_program_clear(nn_program *p);

/* Begins the next stage. A stage can run on its own, many times, on the results of earlier ones. */
void nn_next_stage(nn_program *p);
void nn_scope(nn_program *p, const char *format, ...) __attribute__((format(printf, 2, 3)));

nn_id nn_input(nn_program *p, nn_domain domain, int cols);
/* Lets the host read a tensor after a run. */
nn_id nn_keep(nn_program *p, nn_id x);
/* Overwrites a kept tensor, for the next run of this stage. */
void nn_assign(nn_program *p, nn_id state, nn_id x);
int nn_cols(const nn_program *p, nn_id x);

typedef struct {
    nn_id in[NN_MAX_INPUTS - 1];
    int cols;
    nn_id residual;
    nn_activation activation;
    bool hidden, zeroed, normalised; /* see nn_layer */
} nn_linear_spec;

nn_id nn_linear_from(nn_program *p, const char *name, nn_linear_spec spec);
#define nn_linear(p, name, ...) nn_linear_from(p, name, (nn_linear_spec){__VA_ARGS__})

typedef struct {
    nn_id message, pull, crowd;
} nn_attended;

typedef struct {
    nn_id pairs, nodes, graphs;
} nn_shaped;

typedef struct {
    nn_id logits, chances;
} nn_edge_matrix;

/* nn/ops.h defines these. */
nn_id nn_norm(nn_program *p, nn_id x, nn_id film);
nn_id nn_blend(nn_program *p, nn_id x, nn_id y, nn_id mix);
nn_id nn_impose(nn_program *p, nn_id x, nn_id given, nn_id mask);
nn_id nn_pool(nn_program *p, nn_id x);
nn_id nn_spread(nn_program *p, nn_id x, nn_id context);
nn_id nn_centre(nn_program *p, nn_id x);
nn_attended nn_near_attention(nn_program *p, nn_id qkv, nn_id y, nn_id reach, nn_blocking blocking);
nn_id nn_sign_blind(nn_program *p, nn_id y, nn_id z, nn_id pull, nn_id crowd);
nn_id nn_skew(nn_program *p, nn_id y);
nn_id nn_move(nn_program *p, nn_id v, nn_id gates, nn_id pull, nn_id y, nn_id z, nn_id skew);
nn_id nn_gather(nn_program *p, nn_id x, nn_id edges);
nn_id nn_ends(nn_program *p, nn_id x, nn_id node);
nn_id nn_paths(nn_program *p, nn_id sides);
nn_shaped nn_shape_of(nn_program *p, nn_id edges);
nn_id nn_turn(nn_program *p, nn_id x);
nn_id nn_window(nn_program *p, nn_id x);
nn_id nn_cross_attention(nn_program *p, nn_id q, nn_id kv, int heads);
nn_id nn_instance_norm(nn_program *p, nn_id x);
nn_id nn_matrix_product(nn_program *p, nn_id left, nn_id right);
nn_edge_matrix nn_adjacency(nn_program *p, nn_id x);
nn_id nn_noise(nn_program *p, nn_id round, nn_domain domain, int cols);
nn_id nn_eigen_noise(nn_program *p, nn_id round, nn_domain domain, int cols);
nn_id nn_draw(nn_program *p, nn_id round, nn_id odds, nn_id prior, nn_id edges, nn_id logits);
nn_id nn_squared_error(nn_program *p, nn_id x, nn_id target, nn_id weight);
nn_id nn_logit_error(nn_program *p, nn_id logits, nn_id target, nn_id weight);

/* For the planner: a new tensor, and a new step. */
nn_id nn_add_value(nn_program *p, nn_domain domain, int cols);
void nn_add_step(nn_program *p, nn_step step);

/* What the planner knows of each op. */
typedef struct {
    const char *name;
    unsigned differentiable; /* a bit for each input that gets a gradient */
    bool residual;           /* the first input is added to the output */
    bool loss;
} nn_op_traits;

extern const nn_op_traits nn_traits[NN_OPS];

#endif
