/* A trained generator. It never changes once training or loading has made it. */
#ifndef GGSD_MODEL_MODEL_H
#define GGSD_MODEL_MODEL_H

#include "diffusion/reverse.h"
#include "io/store.h"
#include "model/profiles.h"
#include "model/textures.h"
#include "predictor/decode.h"

enum { MODEL_FORMAT_VERSION = 1, MODEL_MOST_STEPS = 100000, MODEL_MOST_PATIENCE = 16 };
enum { MODEL_MOST_WIDTH = 512, MODEL_MOST_LAYERS = 32, MODEL_MOST_CANDIDATES = 1000 };

typedef enum { DENOISER, PREDICTOR, NETWORKS } network_id;

extern const char *const network_names[NETWORKS];

/* The weights that validation kept, and how they came about. */
typedef struct {
    float *weights;
    double loss;    /* NaN if there was no time to validate */
    uint64_t steps; /* that these weights had */
    uint64_t total_steps, total_examples;
    double seconds,
        operations; /* of its steps and checks; floating-point ones in matrix products */
} trained_network;

struct ggsd_model {
    uint32_t preset;       /* a ggsd_preset */
    uint32_t spectrum_end; /* a ggsd_spectrum_end */
    denoiser_config denoiser;
    predictor_config predictor;
    reverse_schedule reverse;
    uint32_t candidates; /* a sample keeps the most nearly orthonormal of this many spectra */
    decode_schedule decode;
    trained_network networks[NETWORKS];

    uint64_t graphs, nodes, edges; /* of the training data, with any that was held out */
    uint64_t *size_counts;         /* how many of those graphs have 0, 1, ... sizes.largest nodes */
    uint32_t rules;                /* that all of them keep; see predictor/rules.h */
    codebook codebook;
    profile_table profiles;
    texture_table textures;
    uint64_t seed;
    double seconds;
    uint32_t subgraphs, network_nodes; /* if it learned from subgraphs: of the largest network */
    uint64_t inherited_steps;          /* of the models that it was fine-tuned from */
    uint32_t tuning_samples; /* that each of the sampler's settings was tried on; 0 if untuned */
    uint32_t trial_samples, trial_copies; /* drawn after training; isomorphic to a training graph */
    float edge_recall; /* the share of the training edges that are candidate pairs */

    reverse_process process;
    decoder decoder;
    char *description;
};

/* Fills in those parts of the networks' configs that follow from the rest of the model. */
void model_link_configs(ggsd_model *model);

/* That, and then builds the programs and allocates zeroed weights. */
ggsd_status model_build(ggsd_model *model);

uint64_t model_graphs_with_at_least(const ggsd_model *model, size_t nodes);

const nn_layout *model_layout(const ggsd_model *model, network_id network);

/* Makes room for `floats` weights, as training's layers may go on past the network's own. */
ggsd_status model_widen_weights(ggsd_model *model, network_id network, size_t floats);

/* A number in a struct that a file holds, and the values that it may have. */
typedef struct {
    const char *name;
    store_type type;
    size_t offset;
    double least, most; /* a NaN is allowed only if both are infinite */
} stored_field;

typedef struct {
    const stored_field *at;
    size_t count;
} field_list;

/* Every model has the common fields, and those of its preset. */
extern const field_list common_fields, preset_fields[GGSD_PRESET_PAPER + 1];

double field_value(const stored_field *field, const void *record);

/* Sets the description from the fields. */
ggsd_status model_describe(ggsd_model *model);

#endif
