/* What a sampler is asked for, checked against its model, and what that means for each sample. */
#ifndef GGSD_MODEL_REQUEST_H
#define GGSD_MODEL_REQUEST_H

#include "model/model.h"

typedef struct {
    const ggsd_model *model;
    uint64_t seed;
    uint32_t nodes;      /* 0: a donor's, or a training graph's */
    size_t fewest_nodes; /* that a training graph needs to lend its size */
    spectrum *donors;
    float *numbers; /* their memory */
    uint32_t *donor_nodes;
    size_t donor_count;
    bool donor_values, donor_vectors, listed_values;
    bool given_vectors[SPECTRUM_MAX_K];
    float values[SPECTRUM_MAX_K];
    kept_graph *kept;
    size_t kept_count;
    uint32_t rules;
    float wanted[PROFILE_PROPERTIES + CODEBOOK_MOST_NAMES]; /* a profile */
    profile_match *profiles;                                /* that fit it */
    size_t profile_count;
} sample_request;

/* request_clear is safe after a failure, and on a zeroed struct. */
ggsd_status request_init(sample_request *request, const ggsd_model *model,
                         const ggsd_sample_options *options);
void request_clear(sample_request *request);

/* What is settled of a sample before it is drawn. */
typedef struct {
    uint32_t class_code;
    texture texture;
    spectrum_order first;
    graph_order second;
} sample_plan;

/* For the stream's graph `index`, with no memory for its results. A later attempt differs only in
 * its keys. */
sample_plan request_plan(const sample_request *request, uint64_t index, uint32_t attempt);

/* Fills a zeroed condition. */
void request_condition(const sample_request *request, uint32_t class_code, float *condition);

#endif
