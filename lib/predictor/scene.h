/* What the predictor sees of a spectrum: a blurred embedding, the pairs of nodes that are near
 * enough in it to be joined, and their geometry. The blur hides the denoiser's errors. */
#ifndef GGSD_PREDICTOR_SCENE_H
#define GGSD_PREDICTOR_SCENE_H

#include "graph/spectrum.h"
#include "nn/runner.h"
#include "predictor/network.h"

/* Lengths are in units of a typical edge's length in the embedding, which the eigenvalues give. */
typedef struct {
    int nodes, k;
    float unit, blur;
    float *places;   /* [k, nodes] */
    float *crowding; /* [nodes, 2]: log densities, close by and farther out */
    nn_pair_list pairs;
} scene;

size_t scene_bytes(const predictor_config *config, int nodes);

/* The scene lives in `memory`, of scene_bytes. `key` decides the blur's noise. O(nodes^2). */
scene scene_build(const predictor_config *config, spectrum source, float blur, uint64_t key,
                  void *memory);

/* Builds a scene in the runner's workspace, and adds it to the batch. */
ggsd_status scene_add(const predictor_config *config, scene_inputs inputs, spectrum source,
                      float blur, uint64_t key, nn_runner *runner, nn_pair_list *pairs);

/* Counts the pairs that are edges of `graph`, and sets `marks` for them to 1 unless it is NULL. */
size_t scene_mark_edges(nn_pair_list pairs, const ggsd_graph *graph, float *marks);

#endif
