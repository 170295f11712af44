/* What a request means for one sample. */
#include "core/random.h"
#include "model/request.h"

/* The fractions of the golden ratio and of the root of 2, in 64 bits. */
static const uint64_t STRIDES[] = {0x9E3779B97F4A7C15, 0x6A09E667F3BCC909};

/* In [0, 1), and uniform over the seeds. Any run of samples covers that range evenly, so even a few
 * have the data's mix of sizes and textures. */
static double even_share(const sample_request *request, uint64_t index, size_t axis) {
    const uint64_t place = random_key(request->seed, RANDOM_DATASET, axis) + index * STRIDES[axis];
    return ldexp((double)(place >> 24), -40);
}

static size_t size_at(const sample_request *request, double share) {
    const uint64_t *counts = request->model->size_counts;
    size_t nodes = request->fewest_nodes;
    uint64_t rank = (uint64_t)(share * (double)model_graphs_with_at_least(request->model, nodes));
    while (rank >= counts[nodes])
        rank -= counts[nodes++];
    return nodes;
}

sample_plan request_plan(const sample_request *request, uint64_t index, uint32_t attempt) {
    random_stream random = random_start(request->seed, RANDOM_SAMPLE, index);
    sample_plan plan = {.first.given_vectors = request->given_vectors};
    plan.first.key = random_key(random_bits64(&random), RANDOM_SAMPLE, attempt);
    plan.second.key = random_key(random_bits64(&random), RANDOM_SAMPLE, attempt);
    const size_t donor = request->donor_count ? index % request->donor_count : 0;
    const float *profile =
        request->profile_count
            ? request->profiles[random_below(&random, request->profile_count)].row
            : NULL;
    if (request->nodes || request->donor_count)
        plan.second.nodes = request->nodes ? request->nodes : request->donor_nodes[donor];
    else
        plan.second.nodes = profile ? (size_t)profile[PROFILE_NODES]
                                    : size_at(request, even_share(request, index, 0));
    plan.class_code = profile ? (uint32_t)profile[PROFILE_CLASS] : 0;
    /* Whatever else steers a sample might contradict a texture. */
    if (!request->donor_count && !request->listed_values && !request->kept && !profile)
        plan.texture = textures_pick(&request->model->textures, plan.second.nodes,
                                     even_share(request, index, 1));
    if (request->listed_values)
        plan.first.values = request->values;
    if (request->donor_values)
        plan.first.values = request->donors[donor].values;
    if (request->donor_vectors)
        plan.first.vectors = request->donors[donor].vectors;
    if (request->kept)
        plan.second.kept = request->kept[index % request->kept_count];
    return plan;
}

void request_condition(const sample_request *request, uint32_t class_code, float *condition) {
    profile_to_condition(&request->model->codebook, request->wanted, condition);
    codebook_encode_class(&request->model->codebook, class_code, condition);
}
