/* Steering: a change to the predictor's last layer that makes some kinds of edge likelier. It is
 * the least change of the samples' distribution that moves their counts of those kinds. */
#ifndef GGSD_PREDICTOR_STEER_H
#define GGSD_PREDICTOR_STEER_H

#include "nn/update.h"

typedef enum {
    STEER_ALL,
    STEER_TRIANGLES, /* edges that close them */
    STEER_SQUARES,
    STEER_HUBS,   /* between nodes of high degree */
    STEER_UNEVEN, /* between nodes of unlike degree */
    STEER_BRIDGES,
    STEERS
} steer_kind;

typedef struct {
    double of[STEERS]; /* weights on the features that mark the kinds */
} steering;

/* Means over the real graphs' edges, not counting the edge itself. Steering triangles, squares or
 * hubs leaves the logit of such an edge as it is. */
typedef struct {
    double triangles, squares, degree;
} usual_edge;

/* `layout` and `weights` are the decoder's. */
void predictor_steer(const nn_layout *layout, float *weights, usual_edge usual, steering by);

#endif
