/* What the predictor sees of a spectrum: a blurred embedding, the pairs of nodes that are near
 * enough in it to be joined, and their geometry. The blur hides the denoiser's errors. */
#ifndef GGSD_PREDICTOR_SCENE_H
#define GGSD_PREDICTOR_SCENE_H

#include "graph/graph.h"
#include "graph/spectrum.h"
#include "nn/runner.h"
#include "predictor/network.h"

/* What lies around a node. */
typedef struct {
    float crowding[2]; /* log densities, close by and farther out */
    float nearest;     /* the squared distance to the nearest node */
    float radius;      /* the mean square of its blurred eigenvector entries */
} surroundings;

/* Along each eigenvector, lengths are in units of a typical edge's, which its eigenvalue gives. */
typedef struct {
    int nodes, k;
    float blur_feature;
    float horizon; /* the squared distance at which a pair is simply far apart */
    float *places; /* [nodes, k] */
    surroundings *around;
    nn_pair_list pairs;
} scene;

/* What a scene is made from. */
typedef struct {
    spectrum spectrum;
    float blur;
    uint64_t key;           /* decides the blur's noise */
    const ggsd_graph *kept; /* if not NULL, its edges are among the pairs */
} scene_source;

/* The length of a typical edge along eigenvector c. */
float scene_unit(const predictor_config *config, spectrum source, int c);

/* The candidates that each node of such a graph gets. */
int scene_neighbours(const predictor_config *config, int nodes);

size_t scene_bytes(const predictor_config *config, scene_source source);

/* The scene lives in `memory`, of scene_bytes. About O(pairs). */
scene scene_build(const predictor_config *config, scene_source source, void *memory);

/* Builds a scene in the runner's workspace, and adds it to the batch. */
ggsd_status scene_add(const predictor_config *config, scene_inputs inputs, scene_source source,
                      nn_runner *runner, nn_pair_list *pairs);

/* Counts the pairs that are edges of `graph`, which may lack the last nodes. Unless it is NULL,
 * they are encoded in `rows`, which start as zeros. `labels` is as in an example. */
size_t scene_mark_edges(nn_pair_list pairs, const ggsd_graph *graph, const uint8_t *labels,
                        int columns, float *rows);

#endif
