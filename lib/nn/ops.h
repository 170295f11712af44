/* The ops that networks are made of: the contract between nn/ and a back end.
 *
 * A batch holds several graphs without padding. A tensor has one row for each of the batch's
 * graphs, nodes, pairs, tokens or cells, and a row of one graph never depends on another graph.
 * Every graph has the same number of tokens. Its cells, if the batch has any, are the entries of an
 * n-by-n matrix, row by row. Below, G, N, P, T and C name the domains, g(r) is the graph of row r,
 * n its node count, and ? marks an optional input.
 *
 * A row of edges has a column for each edge label, and at least one. The first is 1 if there is an
 * edge, and a later one if it has that label. A row of their logits has the edge's, and then each
 * later label's against the first label. */
#ifndef GGSD_NN_OPS_H
#define GGSD_NN_OPS_H

#include "core/portable.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { NN_GRAPHS, NN_NODES, NN_PAIRS, NN_TOKENS, NN_CELLS, NN_DOMAINS } nn_domain;

typedef enum {
    /* in: residual?, then parts whose columns are concatenated. out: y, slope?
     * y = residual + activation(parts . weight + bias). There is never both a residual and an
     * activation. In training an activation's derivative is kept in `slope`. */
    NN_LINEAR,
    /* in: x [d], film? [G, 2d]. out = x / sqrt(mean(x^2) + 1e-6) * (1 + film[:d]) + film[d:].
     * d is a multiple of NN_ALIGN. */
    NN_NORM,
    /* in: x. out = x. */
    NN_COPY,
    /* in: x, y, mix? [G, 2]. out = mix[0] x + mix[1] y, or x + y. */
    NN_BLEND,
    /* in: x, given, mask of 0 and 1, all alike. out = given where mask is 1, and x elsewhere. */
    NN_IMPOSE,
    /* in: x. out [G] = the mean of each graph's rows, or 0 if it has none. */
    NN_POOL,
    /* in: x, context [G]. out = x + context[g(r)]. */
    NN_SPREAD,
    /* in: x. out = x less the mean of its graph's rows. */
    NN_CENTRE,
    /* in: qkv [N, 3d], y [N, k], reach [G, heads k]. out: message [N, d], pull [N, heads k],
     * crowd [N, heads]. For each head, with w_c = exp(reach_c + nn_base_reach):
     *   s_ij = q_i . k_j / sqrt(d / heads) - sum_c w_c (y_ic - y_jc)^2 + NN_SELF_LOGIT [i = j]
     *   p = softmax_j s, message = p v, pull = p y - y, crowd = logsumexp_j s.
     * j goes over the block that i is in; see nn_blocking. */
    NN_NEAR_ATTENTION,
    /* in: y [N, k], z [N, k], pull? [N, heads k], crowd? [N, heads]. Features that don't change
     * when a column of y, z and pull changes sign; with squash(x) = x / sqrt(1 + x^2 / 16), out =
     * |y|, (y - z) y, |pull|, squash(pull y), squash(crowd - 2). */
    NN_SIGN_BLIND,
    /* in: y [N, k]. out = y . (y'y / n with its diagonal zeroed): what keeps y from orthogonality.
     */
    NN_SKEW,
    /* in: v? [N, k], gates [N, (heads + 3) k], pull [N, heads k], y, z, skew [N, k].
     * out = v + the sum over the k-wide blocks of gates * (pull, y, z, skew). */
    NN_MOVE,
    /* in: x [P, d], edges [P, labels]. out [N, 2d] = the mean of x over a node's pairs (or 0), and
     * NN_GATHER_SCALE times the sum of edges[0] * x over them. d is a multiple of NN_ALIGN. */
    NN_GATHER,
    /* in: x [P, d], node [N, 2d] = (u, w). out_ij = x_ij + u_i + u_j + w_i w_j.
     * d is a multiple of NN_ALIGN. */
    NN_ENDS,
    /* in: sides [P, 2c] = (l, r). out [P, c] = NN_PATH_SCALE times the sum over the pair's paths
     * (a, b) of l_a r_b + r_a l_b: a symmetrised PPGN product. c is a multiple of NN_ALIGN. */
    NN_PATHS,
    /* in: edges [P, labels]. out: features of that graph for P, N and G; see nn/shape.h. */
    NN_SHAPE,
    /* in: x [G, tokens] or [T, 1]. out: the same numbers as the other of the two. */
    NN_TURN,
    /* in: x [T, c]. out [T, 3c] = the rows before, at and after this one, with zeros past a graph's
     * ends. A linear layer on it is a convolution of size 3. */
    NN_WINDOW,
    /* in: q [d], kv [2d], one of them on N and the other on T. For each head,
     * out = softmax(q k' / sqrt(d / heads)) v. d / heads is a multiple of NN_ALIGN. */
    NN_CROSS_ATTENTION,
    /* in: x. out = (x - mean) / sqrt(variance + NN_INSTANCE_EPSILON), by graph and column. */
    NN_INSTANCE_NORM,
    /* in: left, right [C, c]. out [C, c] = each column's matrix product, over sqrt(n). */
    NN_MATRIX_PRODUCT,
    /* in: x [C, 1]. out: logits = (x + x') / 2 with NN_LOOP_LOGIT on the diagonal, and their
     * sigmoid. */
    NN_ADJACENCY,
    /* in: round [G, 1]. out: standard normals; see nn_noise_row. */
    NN_NOISE,
    /* The same, but 0 in the columns from n - 1 on, as a graph has no more eigenpairs. */
    NN_EIGEN_NOISE,
    /* in: round [G, 1], odds [G, NN_ODDS], and prior, edges? and logits?, all [P, labels].
     * out [P, labels] of 0 and 1; see nn_draw_pair. */
    NN_DRAW,
    /* The losses. in: x, target, weight [G, 1]. out [G, 1] = weight times the sum over a graph's
     * rows of |x - target|^2, or of nn_cross_entropy. The backward pass differentiates the sum of
     * all losses, so they read no gradient of their output. */
    NN_SQUARED_ERROR,
    NN_CROSS_ENTROPY,
    NN_OPS
} nn_op;

/* GELU is in its tanh form, x sigmoid(NN_GELU_LINEAR x + NN_GELU_CUBIC x^3). */
typedef enum { NN_IDENTITY, NN_SILU, NN_GELU } nn_activation;

/* Cuts across the embedding's axes or diagonals give blocks of near nodes. Each number from
 * NN_CUT_RANDOM on gives other random ones. */
enum { NN_CUT_AXES, NN_CUT_SUMS, NN_CUT_DIFFERENCES, NN_CUT_RANDOM };

/* A graph of more than `most` nodes is cut into blocks of no more, as nn/blocks.h says. `most` is a
 * multiple of NN_ALIGN, or 0 for whole graphs. */
typedef struct {
    int most, cut;
} nn_blocking;

enum { NN_ALIGN = 16, NN_MAX_INPUTS = 6, NN_MAX_OUTPUTS = 3 };

#define NN_SELF_LOGIT (-1e4F)
#define NN_NORM_EPSILON 1e-6F
#define NN_INSTANCE_EPSILON 1e-5F
#define NN_LOOP_LOGIT (-30.0F)
#define NN_GELU_LINEAR 1.59576912F
#define NN_GELU_CUBIC 0.07135482F
#define NN_GATHER_SCALE 0.25F
#define NN_PATH_SCALE 0.125F

PORTABLE int nn_stride(int cols) { return (cols + NN_ALIGN - 1) / NN_ALIGN * NN_ALIGN; }

/* A tensor has memory for this many rows, at most an eighth more than the batch's. Those past the
 * batch's are like padding, so a back end can treat batches of nearly the same size alike. */
PORTABLE int nn_span(int rows) {
    int step = 1;
    while (rows / step >= 16)
        step *= 2;
    return (rows + step - 1) / step * step;
}

/* Heads start out looking at different distances, and mostly along the lowest frequencies. */
PORTABLE float nn_base_reach(int head, int heads, int column, int k) {
    const float along = k > 1 ? (float)column / (float)(k - 1) : 0.0F;
    return -2.5F + 3.0F * (heads > 1 ? (float)head / (float)(heads - 1) : 0.5F) - 1.5F * along;
}

/* Rows are nn_stride(cols) floats apart and 64-byte aligned. The floats past `cols` may hold
 * anything, NaN included, and an op may overwrite them. */
typedef struct {
    float *data;     /* NULL, with no columns, for an input or output that is left out */
    float *gradient; /* in a backward call: read for an output; written for an input, unless NULL */
    int cols, stride;
    nn_domain domain;
    bool accumulate; /* add to an input's gradient instead of replacing it */
} nn_tensor;

/* A linear layer's place in the flat parameter buffer: `inputs` rows of weights and one of biases,
 * each nn_stride(outputs) floats long and padded with zeros. */
typedef struct {
    char name[48];
    int inputs, outputs;
    size_t offset;
    bool hidden;     /* trained by Muon, where the rest and all biases are trained by AdamW */
    bool zeroed;     /* starts at zero */
    bool normalised; /* the largest singular value of its weights is kept at 1 */
} nn_layer;

/* A backward call has the tensors of its forward call, with their gradients. The gradient of a
 * residual (the first input of LINEAR, SPREAD, MOVE and ENDS) is routed by the planner, so a kernel
 * never writes it. Layer gradients are always added to. */
typedef struct {
    nn_op op;
    bool backward;
    bool fleeting; /* only the next call reads out[0], so a back end need not store it */
    nn_tensor in[NN_MAX_INPUTS], out[NN_MAX_OUTPUTS];
    const nn_layer *layer;    /* LINEAR */
    nn_activation activation; /* LINEAR */
    int heads;                /* CROSS_ATTENTION */
    nn_blocking blocking;     /* NEAR_ATTENTION */
    uint32_t salt;            /* NOISE and DRAW: differs between the calls of a program */
} nn_call;

typedef struct __attribute__((aligned(8))) {
    int32_t a, b;
} nn_link;

/* A batch's structure. Rows count from the start of the batch. */
typedef struct {
    int rows[NN_DOMAINS];
    int most_nodes;                   /* of any one graph */
    int tokens;                       /* of each graph */
    const uint64_t *key;              /* [G], for random numbers */
    const int32_t *first[NN_DOMAINS]; /* [G + 1]: a graph's first row */
    const int32_t *owner[NN_DOMAINS]; /* a row's graph */
    const nn_link *ends;              /* [P]: the nodes a < b, ascending */
    const int32_t *first_link;        /* [N + 1] */
    const nn_link *links;             /* a node's pairs: (other node, pair), ascending */
    const int32_t *first_path;        /* [P + 1] */
    const nn_link *paths; /* two pairs that close a triangle with this one; a triangle is listed
                             under all three of its pairs or under none */
} nn_batch;

/* What the calls of one run share. All pointers are the device's. */
typedef struct {
    nn_batch batch;
    const float *values; /* the parameters */
    const void *packed;  /* the back end's own copy of them */
    float *gradient;     /* laid out like `values` */
    void *scratch;
} nn_context;

#endif
