/* The shapes and batches on which ops are checked. */
#ifndef GGSD_CHECK_CASES_H
#define GGSD_CHECK_CASES_H

#include "nn/batch.h"

typedef enum { CHECK_REALS, CHECK_BITS, CHECK_ROUNDS, CHECK_SHARES } check_fill;

/* A tensor with no columns is left out. */
typedef struct {
    nn_domain domain;
    int cols;
    check_fill fill;
} check_shape;

typedef struct {
    nn_op op;
    check_shape in[NN_MAX_INPUTS], out[NN_MAX_OUTPUTS];
    nn_activation activation;
    int heads;
    nn_blocking blocking;
} check_case;

/* `d` is a multiple of NN_ALIGN and of `heads`; `cols` is for the ops that take any width. */
typedef struct {
    int k, heads, d, cols;
} check_sizes;

enum { CHECK_MAX_CASES = 56 };

/* Every op, with and without its optional inputs. Returns the count. */
size_t check_cases(check_sizes sizes, check_case *cases);

/* Every case needs a batch with k tokens a graph. These also need cells, and so small graphs. */
bool check_has_cells(const check_case *shapes);

/* Adds a graph whose pairs, about `degree` to a node, depend only on these arguments. */
ggsd_status check_add_graph(nn_batch_builder *builder, int nodes, int degree, uint64_t key);

/* Whether such a graph's pair a < b is near. */
bool check_is_near(uint64_t key, int a, int b);

#endif
