/* The network that mends a corrupted graph, guided by a blurred spectrum. */
#ifndef GGSD_PREDICTOR_NETWORK_H
#define GGSD_PREDICTOR_NETWORK_H

#include "nn/encoding.h"
#include "nn/program.h"

typedef struct {
    bool paper; /* the published network, which has no node_width, neighbours or blur */
    uint32_t k, width, node_width, layers;
    size_range sizes;
    attribute_shape attributes;
    uint32_t neighbours; /* a node's nearest this many are candidates for its edges */
    float blur;          /* the noise added to a spectrum, in lengths of a typical edge */
    /* The share of that noise in the layout in which candidates are sought. Below 1 the network
     * isn't told how much blur an example has, so it can't go by how crisp a layout is. */
    float search_blur;
    float edges_per_node; /* in the training graphs */
} predictor_config;

/* The inputs that predictor/scene.h fills for each graph. They don't depend on eigenvector signs.
 */
typedef struct {
    nn_id pairs, nodes, graphs;
} scene_inputs;

enum { PAIR_FEATURES = 8, NODE_FEATURES = 3, GRAPH_FEATURES = SIZE_FEATURES + 1 };

/* What follows from the spectrum alone. */
typedef struct {
    scene_inputs scene;
    nn_id pairs; /* [P, width] */
    nn_id prior; /* [P, labels]: a cheap first guess at the edge logits */
} predictor_guess;

predictor_guess predictor_first_guess(nn_program *p, const predictor_config *config);

/* Edge logits, given the current `edges` and the waves of their corruption's time. */
nn_id predict_edges(nn_program *p, const predictor_config *config, predictor_guess guess,
                    nn_id edges, nn_id time);

/* The row of that input, for a graph whose pairs were each drawn from the prior with chance t. */
static inline void encode_corruption(float t, float *time) { encode_time(sqrtf(t), time); }

#endif
