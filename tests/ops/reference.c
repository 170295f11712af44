#include "reference.h"

#include "nn/program.h"
#include "nn/rows.h"
#include "tape.h"
#include "testing.h"

enum { MOST_NODES = 256, MOST_COLS = 128 };

/* Either gradients and outputs are wanted, or the objective with one input moved. */
typedef struct {
    const check_trial *trial;
    const nn_call *call;
    nn_batch batch;
    double *gradients[REFERENCE_INPUTS];
    int moved;
    const float *direction;
    double step, objective;

    /* The current graph. Rows and nodes below count from its start. */
    int graph, nodes, pairs;
    int pair_of[MOST_NODES][MOST_NODES]; /* or -1 */
    int block_of[MOST_NODES];
} evaluation;

static int rows_of(const evaluation *e, const nn_tensor *x) {
    return e->batch.first[x->domain][e->graph + 1] - e->batch.first[x->domain][e->graph];
}

static size_t place(const evaluation *e, const nn_tensor *x, int row, int col) {
    return (size_t)(e->batch.first[x->domain][e->graph] + row) * x->stride + col;
}

static real number(const evaluation *e, int input, const float *data, size_t at) {
    const double move = e->direction && input == e->moved ? e->step * e->direction[at] : 0;
    return variable(data[at] + move, e->gradients[input] ? e->gradients[input] + at : NULL);
}

/* An input that is left out counts as 0. */
static real in(const evaluation *e, int input, int row, int col) {
    const nn_tensor *x = &e->call->in[input];
    return x->data ? number(e, input, x->data, place(e, x, row, col)) : constant(0);
}

static real weight(const evaluation *e, int row, int col) {
    const nn_layer *layer = e->call->layer;
    return number(e, WEIGHTS, e->trial->values,
                  layer->offset + (size_t)row * nn_stride(layer->outputs) + col);
}

static void out(evaluation *e, int output, int row, int col, real value) {
    const nn_tensor *y = &e->call->out[output];
    const size_t at = place(e, y, row, col);
    const double gradient = y->gradient ? y->gradient[at] : (double)nn_traits[e->call->op].loss;
    add_gradient(value, gradient);
    e->objective += gradient * value.value;
    if (!e->direction)
        y->data[at] = (float)value.value;
}

static nn_link ends_of(const evaluation *e, int pair) {
    const nn_link ends = e->batch.ends[e->batch.first[NN_PAIRS][e->graph] + pair];
    const int first = e->batch.first[NN_NODES][e->graph];
    return (nn_link){ends.a - first, ends.b - first};
}

static real sigmoid(real x) { return power(shifted(exponential(scaled(x, -1)), 1), -1); }
static real squash(real x) {
    return times(x, power(shifted(scaled(times(x, x), 1. / 16), 1), -.5));
}

static double silu(double x) { return x / (1 + exp(-x)); }
static double gelu(double x) {
    return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

/* Each of these gives one entry of the first output. */

static real linear(evaluation *e, int r, int c) {
    real sum = weight(e, e->call->layer->inputs, c);
    for (int part = 1, row = 0; part < NN_MAX_INPUTS; part++)
        for (int i = 0; i < e->call->in[part].cols; i++)
            sum = plus(sum, times(in(e, part, r, i), weight(e, row++, c)));
    if (e->call->activation == NN_IDENTITY)
        return plus(in(e, 0, r, c), sum);
    double (*const activate)(double) = e->call->activation == NN_SILU ? silu : gelu;
    const double slope = (activate(sum.value + 1e-6) - activate(sum.value - 1e-6)) / 2e-6;
    if (e->call->out[1].data)
        out(e, 1, r, c, constant(slope));
    return function_of(sum, activate(sum.value), slope);
}

static real norm(evaluation *e, int r, int c) {
    const int d = e->call->in[0].cols;
    real square = constant(0);
    for (int i = 0; i < d; i++)
        square = plus(square, times(in(e, 0, r, i), in(e, 0, r, i)));
    const real unit = times(in(e, 0, r, c), power(shifted(scaled(square, 1. / d), 1e-6), -.5));
    return plus(times(unit, shifted(in(e, 1, 0, c), 1)), in(e, 1, 0, d + c));
}

static real copy(evaluation *e, int r, int c) { return in(e, 0, r, c); }

static real blend(evaluation *e, int r, int c) {
    if (!e->call->in[2].data)
        return plus(in(e, 0, r, c), in(e, 1, r, c));
    return plus(times(in(e, 2, 0, 0), in(e, 0, r, c)), times(in(e, 2, 0, 1), in(e, 1, r, c)));
}

static real impose(evaluation *e, int r, int c) { return in(e, in(e, 2, r, c).value > 0.5, r, c); }

static real pool(evaluation *e, int r, int c) {
    const int rows = rows_of(e, &e->call->in[0]);
    real mean = constant(0);
    for (r = 0; r < rows; r++)
        mean = plus(mean, scaled(in(e, 0, r, c), 1. / rows));
    return mean;
}

static real spread(evaluation *e, int r, int c) { return plus(in(e, 0, r, c), in(e, 1, 0, c)); }
static real centre(evaluation *e, int r, int c) { return minus(in(e, 0, r, c), pool(e, 0, c)); }

static real sign_blind(evaluation *e, int r, int c) {
    const int k = e->call->in[0].cols, wide = e->call->in[2].cols;
    const real y = in(e, 0, r, c % k);
    if (c < k)
        return absolute(y);
    if (c < 2 * k)
        return times(minus(y, in(e, 1, r, c - k)), y);
    if (c < 2 * k + wide)
        return absolute(in(e, 2, r, c - 2 * k));
    if (c < 2 * k + 2 * wide)
        return squash(times(in(e, 2, r, c - 2 * k - wide), y));
    return squash(shifted(in(e, 3, r, c - 2 * k - 2 * wide), -2));
}

static real move(evaluation *e, int r, int c) {
    const int k = e->call->out[0].cols, heads = e->call->in[2].cols / k;
    real sum = in(e, 0, r, c);
    for (int b = 0; b < heads + 3; b++) {
        const real block = b < heads ? in(e, 2, r, b * k + c) : in(e, 3 + b - heads, r, c);
        sum = plus(sum, times(in(e, 1, r, b * k + c), block));
    }
    return sum;
}

static real gather(evaluation *e, int i, int c) {
    const int d = e->call->in[0].cols;
    real sum = constant(0);
    int count = 0;
    for (int j = 0; j < e->nodes; j++) {
        const int p = e->pair_of[i][j];
        if (p >= 0) {
            sum = plus(sum, c < d ? in(e, 0, p, c) : times(in(e, 1, p, 0), in(e, 0, p, c - d)));
            count++;
        }
    }
    return scaled(sum, c < d ? 1. / MAX(count, 1) : NN_GATHER_SCALE);
}

static real ends(evaluation *e, int p, int c) {
    const int d = e->call->in[0].cols, i = ends_of(e, p).a, j = ends_of(e, p).b;
    return plus(plus(in(e, 0, p, c), plus(in(e, 1, i, c), in(e, 1, j, c))),
                times(in(e, 1, i, d + c), in(e, 1, j, d + c)));
}

static int is_near(const evaluation *e, int i, int j) {
    return check_is_near(e->batch.key[e->graph], MIN(i, j), MAX(i, j));
}

/* Finds the triangles itself, which also checks the batch's lists. */
static real paths(evaluation *e, int p, int c) {
    const int half = e->call->out[0].cols, i = ends_of(e, p).a, j = ends_of(e, p).b;
    real sum = constant(0);
    for (int m = 0; m < e->nodes; m++) {
        const int a = e->pair_of[i][m], b = e->pair_of[j][m];
        if (a >= 0 && b >= 0 && is_near(e, i, j) + is_near(e, i, m) + is_near(e, j, m) >= 2)
            sum = plus(sum, plus(times(in(e, 0, a, c), in(e, 0, b, half + c)),
                                 times(in(e, 0, a, half + c), in(e, 0, b, c))));
    }
    return scaled(sum, NN_PATH_SCALE);
}

static real turn(evaluation *e, int r, int c) { return in(e, 0, c, r); }

static real window(evaluation *e, int r, int c) {
    const int cols = e->call->in[0].cols, from = r + c / cols - 1;
    return from >= 0 && from < e->batch.tokens ? in(e, 0, from, c % cols) : constant(0);
}

static real matrix_product(evaluation *e, int r, int c) {
    const int n = e->nodes;
    real sum = constant(0);
    for (int m = 0; m < n; m++)
        sum = plus(sum, times(in(e, 0, r / n * n + m, c), in(e, 1, m * n + r % n, c)));
    return scaled(sum, 1 / sqrt(n));
}

static real adjacency(evaluation *e, int r, int c) {
    const int mirror = r % e->nodes * e->nodes + r / e->nodes;
    const real logit = r == mirror ? constant(NN_LOOP_LOGIT)
                                   : scaled(plus(in(e, 0, r, c), in(e, 0, mirror, c)), .5);
    out(e, 1, r, c, sigmoid(logit));
    return logit;
}

static double uniform(const evaluation *e, uint64_t index, int word) {
    const uint64_t stream = (uint64_t)e->call->salt << 32 | (uint32_t)in(e, 0, 0, 0).value;
    return ((random_block(e->batch.key[e->graph], stream, index).v[word] >> 9) + .5) / (1 << 23);
}

static real noise(evaluation *e, int r, int c) {
    const uint64_t index = (uint64_t)r << 32 | (unsigned)(c - c % 4);
    const double radius = sqrt(-2 * log(uniform(e, index, c & 2)));
    const double angle = 2 * M_PI * uniform(e, index, (c & 2) + 1);
    return constant(c < e->nodes - 1 || e->call->op == NN_NOISE
                        ? radius * (c % 2 ? sin(angle) : cos(angle))
                        : 0);
}

/* The odds of a label against the first, summed over all labels. */
static real label_odds(evaluation *e, int input, int row) {
    real sum = constant(1);
    for (int c = 1; c < e->call->in[e->call->op == NN_DRAW ? 2 : 0].cols; c++)
        sum = plus(sum, exponential(in(e, input, row, c)));
    return sum;
}

/* The chance of an edge for c = 0, and otherwise of an edge with label c. */
static double draw_chance(evaluation *e, int p, int c) {
    const double guessed = c ? exp(in(e, 2, p, c).value) / label_odds(e, 2, p).value : 1;
    const double predicted = c ? exp(in(e, 4, p, c).value) / label_odds(e, 4, p).value : 1;
    return in(e, 1, 0, NN_ODDS_KEEP).value * in(e, 3, p, c).value +
           in(e, 1, 0, NN_ODDS_PRIOR).value * sigmoid(in(e, 2, p, 0)).value * guessed +
           in(e, 1, 0, NN_ODDS_NETWORK).value * sigmoid(in(e, 4, p, 0)).value * predicted;
}

static real draw(evaluation *e, int p, int c) {
    const double drawn = uniform(e, (uint64_t)p / 4, p % 4);
    double below = 0;
    for (int label = 1; label < c; label++)
        below += draw_chance(e, p, label);
    return constant(drawn < draw_chance(e, p, 0) && drawn >= below &&
                    drawn < below + draw_chance(e, p, c));
}

static real squared_error(evaluation *e, int r, int c) {
    real sum = constant(0);
    for (r = 0; r < rows_of(e, &e->call->in[0]); r++)
        for (c = 0; c < e->call->in[0].cols; c++) {
            const real error = minus(in(e, 0, r, c), in(e, 1, r, c));
            sum = plus(sum, times(error, error));
        }
    return times(in(e, 2, 0, 0), sum);
}

static real cross_entropy(evaluation *e, int r, int c) {
    real sum = constant(0);
    for (r = 0; r < rows_of(e, &e->call->in[0]); r++) {
        const real chance = sigmoid(in(e, 0, r, 0));
        const bool present = in(e, 1, r, 0).value > 0;
        sum = minus(sum, logarithm(present ? chance : minus(constant(1), chance)));
        if (present)
            sum = plus(sum, logarithm(label_odds(e, 0, r)));
        for (c = 1; c < e->call->in[0].cols; c++)
            sum = minus(sum, times(in(e, 0, r, c), in(e, 1, r, c)));
    }
    return times(in(e, 2, 0, 0), sum);
}

/* These give more at a time, because their entries share most of their work. */

static void skew(evaluation *e) {
    const int k = e->call->in[0].cols;
    for (int c = 0; c < k; c++) {
        real gram[MOST_COLS] = {0};
        for (int a = 0; a < k; a++)
            for (int r = 0; a != c && r < e->nodes; r++)
                gram[a] = plus(gram[a], times(in(e, 0, r, a), in(e, 0, r, c)));
        for (int r = 0; r < e->nodes; r++) {
            real sum = constant(0);
            for (int a = 0; a < k; a++)
                sum = plus(sum, times(in(e, 0, r, a), gram[a]));
            out(e, 0, r, c, scaled(sum, 1. / e->nodes));
        }
        rewind_tape();
    }
}

static void attend(evaluation *e, int i, int head) {
    const int d = e->call->out[0].cols, heads = e->call->out[2].cols, k = e->call->in[1].cols;
    const int width = d / heads, start = head * width;
    real reach[MOST_COLS] = {0}, p[MOST_NODES] = {0}, total = constant(0);
    for (int c = 0; c < k; c++)
        reach[c] =
            exponential(shifted(in(e, 2, 0, head * k + c), nn_base_reach(head, heads, c, k)));
    double peak = -INFINITY;
    for (int j = 0; j < e->nodes; j++) {
        for (int c = start; c < start + width; c++)
            p[j] = plus(p[j], times(in(e, 0, i, c), in(e, 0, j, d + c)));
        p[j] = shifted(scaled(p[j], 1 / sqrt(width)), i == j ? NN_SELF_LOGIT : 0);
        for (int c = 0; c < k; c++) {
            const real gap = minus(in(e, 1, i, c), in(e, 1, j, c));
            p[j] = minus(p[j], times(reach[c], times(gap, gap)));
        }
        if (e->block_of[j] != e->block_of[i])
            p[j] = constant(-1e30);
        peak = fmax(peak, p[j].value);
    }
    for (int j = 0; j < e->nodes; j++)
        total = plus(total, p[j] = exponential(shifted(p[j], -peak)));
    out(e, 2, i, head, shifted(logarithm(total), peak));
    for (int c = 0; c < width + k; c++) {
        real mean = constant(0);
        for (int j = 0; j < e->nodes; j++)
            mean = plus(mean, times(p[j], c < width ? in(e, 0, j, 2 * d + start + c)
                                                    : in(e, 1, j, c - width)));
        mean = times(mean, power(total, -1));
        if (c < width)
            out(e, 0, i, start + c, mean);
        else
            out(e, 1, i, head * k + c - width, minus(mean, in(e, 1, i, c - width)));
    }
    rewind_tape();
}

static void instance_norm(evaluation *e, int c) {
    const int rows = rows_of(e, &e->call->in[0]);
    const real mean = pool(e, 0, c);
    real variance = constant(0);
    for (int r = 0; r < rows; r++) {
        const real centred = minus(in(e, 0, r, c), mean);
        variance = plus(variance, scaled(times(centred, centred), 1. / rows));
    }
    const real scale = power(shifted(variance, 1e-5), -.5);
    for (int r = 0; r < rows; r++)
        out(e, 0, r, c, times(minus(in(e, 0, r, c), mean), scale));
    rewind_tape();
}

static void attend_across(evaluation *e, int i, int head) {
    const int d = e->call->in[0].cols, width = d / e->call->heads,
              keys = rows_of(e, &e->call->in[1]);
    real p[MOST_NODES] = {0}, total = constant(0);
    for (int j = 0; j < keys; j++) {
        for (int c = head * width; c < (head + 1) * width; c++)
            p[j] = plus(p[j], times(in(e, 0, i, c), in(e, 1, j, c)));
        total = plus(total, p[j] = exponential(scaled(p[j], 1 / sqrt(width))));
    }
    for (int c = head * width; c < (head + 1) * width; c++) {
        real sum = constant(0);
        for (int j = 0; j < keys; j++)
            sum = plus(sum, times(p[j], in(e, 1, j, d + c)));
        out(e, 0, i, c, times(sum, power(total, -1)));
    }
    rewind_tape();
}

static void evaluate_graph(evaluation *e) {
    static real (*const entries[NN_OPS])(evaluation *, int,
                                         int) = {[NN_LINEAR] = linear,
                                                 [NN_NORM] = norm,
                                                 [NN_COPY] = copy,
                                                 [NN_BLEND] = blend,
                                                 [NN_IMPOSE] = impose,
                                                 [NN_POOL] = pool,
                                                 [NN_SPREAD] = spread,
                                                 [NN_CENTRE] = centre,
                                                 [NN_SIGN_BLIND] = sign_blind,
                                                 [NN_MOVE] = move,
                                                 [NN_GATHER] = gather,
                                                 [NN_ENDS] = ends,
                                                 [NN_PATHS] = paths,
                                                 [NN_TURN] = turn,
                                                 [NN_WINDOW] = window,
                                                 [NN_MATRIX_PRODUCT] = matrix_product,
                                                 [NN_ADJACENCY] = adjacency,
                                                 [NN_NOISE] = noise,
                                                 [NN_EIGEN_NOISE] = noise,
                                                 [NN_DRAW] = draw,
                                                 [NN_SQUARED_ERROR] = squared_error,
                                                 [NN_CROSS_ENTROPY] = cross_entropy};
    const nn_call *call = e->call;
    if (call->op == NN_SHAPE)
        reference_shape(call, &e->batch, e->graph);
    if (call->op == NN_SKEW)
        skew(e);
    if (call->op == NN_NEAR_ATTENTION)
        reference_blocks(call, &e->batch, e->graph, e->block_of);
    for (int i = 0; call->op == NN_NEAR_ATTENTION && i < e->nodes; i++)
        for (int head = 0; head < call->out[2].cols; head++)
            attend(e, i, head);
    for (int c = 0; call->op == NN_INSTANCE_NORM && c < call->in[0].cols; c++)
        instance_norm(e, c);
    for (int head = 0; head < call->heads; head++)
        for (int i = 0; i < rows_of(e, &call->in[0]); i++)
            attend_across(e, i, head);
    for (int r = 0; entries[call->op] && r < rows_of(e, &call->out[0]); r++)
        for (int c = 0; c < call->out[0].cols; c++) {
            out(e, 0, r, c, entries[call->op](e, r, c));
            rewind_tape();
        }
}

static void evaluate(evaluation *e, const check_trial *trial) {
    e->trial = trial;
    e->call = &trial->call;
    e->batch = nn_batch_view(trial->builder, NULL);
    for (e->graph = 0; e->graph < e->batch.rows[NN_GRAPHS]; e->graph++) {
        e->nodes = rows_of(e, &(nn_tensor){.domain = NN_NODES});
        e->pairs = rows_of(e, &(nn_tensor){.domain = NN_PAIRS});
        memset(e->pair_of, -1, sizeof e->pair_of);
        for (int p = 0; p < e->pairs; p++) {
            const nn_link pair = ends_of(e, p);
            e->pair_of[pair.a][pair.b] = e->pair_of[pair.b][pair.a] = p;
        }
        evaluate_graph(e);
    }
}

void reference_run(check_trial *trial) {
    evaluation e = {0};
    for (int i = 0; trial->has_backward && i < REFERENCE_INPUTS; i++) {
        const input_view x = view_input(trial, i);
        e.gradients[i] = x.gradient ? must_have(NEW(double, x.floats)) : NULL;
    }
    evaluate(&e, trial);
    for (int i = 0; i < REFERENCE_INPUTS; i++) {
        const input_view x = view_input(trial, i);
        for (size_t at = 0; e.gradients[i] && at < x.floats; at++)
            x.gradient[at] = (float)(e.gradients[i][at] + (x.accumulate ? x.gradient[at] : 0));
        free(e.gradients[i]);
    }
}

double reference_objective(const check_trial *trial, int input, const float *direction,
                           double step) {
    evaluation e = {.moved = input, .direction = direction, .step = step};
    evaluate(&e, trial);
    return e.objective;
}
