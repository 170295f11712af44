#include "model/model.h"

#include "core/memory.h"
#include "predictor/rules.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

const char *const network_names[NETWORKS] = {"denoiser", "predictor"};

#define FIELD(name, type, member, least, most)                                                     \
    { name, STORE_##type, offsetof(ggsd_model, member), least, most }
#define COUNT(name, member) FIELD(name, U64, member, 0, (double)UINT64_MAX)
#define LOSS(name, member) FIELD(name, F64, member, -INFINITY, INFINITY)

static const stored_field common[] = {
    FIELD("preset", U32, preset, GGSD_PRESET_DEFAULT, GGSD_PRESET_PAPER),
    FIELD("graphs", U64, graphs, 1, (double)INT64_MAX),
    COUNT("nodes", nodes),
    COUNT("edges", edges),
    FIELD("smallest_graph", U32, denoiser.sizes.smallest, 1, GGSD_MAX_SPECTRAL_NODES),
    FIELD("largest_graph", U32, denoiser.sizes.largest, 1, GGSD_MAX_SPECTRAL_NODES),
    FIELD("rules", U32, rules, 0, ALL_RULES),
    FIELD("k", U32, denoiser.k, 1, SPECTRUM_MAX_K),
    FIELD("spectrum_end", U32, spectrum_end, GGSD_SPECTRUM_SMALLEST, GGSD_SPECTRUM_LARGEST),
    FIELD("denoiser/width", U32, denoiser.width, NN_ALIGN, MODEL_MOST_WIDTH),
    FIELD("denoiser/layers", U32, denoiser.layers, 1, MODEL_MOST_LAYERS),
    FIELD("denoiser/heads", U32, denoiser.heads, 1, 16),
    FIELD("denoiser/sampling_steps", U32, reverse.steps, 1, MODEL_MOST_STEPS),
    COUNT("denoiser/training_steps", networks[DENOISER].total_steps),
    COUNT("denoiser/training_examples", networks[DENOISER].total_examples),
    FIELD("denoiser/training_seconds", F64, networks[DENOISER].seconds, 0, 1e12),
    FIELD("denoiser/training_operations", F64, networks[DENOISER].operations, 0, 1e30),
    COUNT("denoiser/best_step", networks[DENOISER].steps),
    LOSS("denoiser/validation_loss", networks[DENOISER].loss),
    FIELD("predictor/width", U32, predictor.width, 2 * NN_ALIGN, MODEL_MOST_WIDTH),
    FIELD("predictor/layers", U32, predictor.layers, 1, MODEL_MOST_LAYERS),
    FIELD("predictor/edges_per_node", F32, predictor.edges_per_node, 0.25, GGSD_MAX_SPECTRAL_NODES),
    COUNT("predictor/training_steps", networks[PREDICTOR].total_steps),
    COUNT("predictor/training_examples", networks[PREDICTOR].total_examples),
    FIELD("predictor/training_seconds", F64, networks[PREDICTOR].seconds, 0, 1e12),
    FIELD("predictor/training_operations", F64, networks[PREDICTOR].operations, 0, 1e30),
    COUNT("predictor/best_step", networks[PREDICTOR].steps),
    LOSS("predictor/validation_loss", networks[PREDICTOR].loss),
    COUNT("training/seed", seed),
    FIELD("training/seconds", F64, seconds, 0, 1e12),
    COUNT("training/inherited_steps", inherited_steps),
    FIELD("training/subgraphs", U32, subgraphs, 0, UINT32_MAX),
    FIELD("training/network_nodes", U32, network_nodes, 0, GGSD_MAX_SPECTRAL_NODES),
    FIELD("trial/samples", U32, trial_samples, 0, UINT32_MAX),
    FIELD("trial/copies", U32, trial_copies, 0, UINT32_MAX),
};

static const stored_field default_only[] = {
    FIELD("training/tuning_samples", U32, tuning_samples, 0, UINT32_MAX),
    FIELD("textures", U32, textures.count, 0, MOST_TEXTURES),
    FIELD("degree_ranges", U32, codebook.degree_ranges, 0, MOST_DEGREE_RANGES),
    FIELD("denoiser/block", U32, denoiser.block, 2 * NN_ALIGN, 1024),
    FIELD("denoiser/churn", F32, reverse.churn, 0, 1),
    FIELD("denoiser/tilt", F32, reverse.tilt, -16, 1),
    FIELD("denoiser/temperature", F32, reverse.temperature, 0, 2),
    FIELD("predictor/node_width", U32, predictor.node_width, NN_ALIGN, MODEL_MOST_WIDTH),
    FIELD("predictor/neighbours", U32, predictor.neighbours, 1, GGSD_MAX_SPECTRAL_NODES),
    FIELD("predictor/edge_recall", F32, edge_recall, 0, 1),
    FIELD("predictor/sampling_steps", U32, decode.steps, 1, MODEL_MOST_STEPS),
    FIELD("predictor/churn", F32, decode.churn, 0, 1),
    FIELD("predictor/patience", U32, decode.patience, 0, MODEL_MOST_PATIENCE),
    FIELD("predictor/doubt", F32, decode.doubt, 0.001, 10),
    FIELD("predictor/sampling_blur", F32, decode.blur, 0.5, 1.5),
    FIELD("predictor/blur", F32, predictor.blur, 0.01, 4),
    FIELD("predictor/search_blur", F32, predictor.search_blur, 0, 1),
};

static const stored_field paper_only[] = {
    FIELD("denoiser/candidates", U32, candidates, 1, MODEL_MOST_CANDIDATES),
};

const field_list common_fields = {common, COUNT_OF(common)};
const field_list preset_fields[] = {{default_only, COUNT_OF(default_only)},
                                    {paper_only, COUNT_OF(paper_only)}};

double field_value(const stored_field *field, const void *record) {
    const void *at = (const char *)record + field->offset;
    switch (field->type) {
    case STORE_F32:
        return *(const float *)at;
    case STORE_U32:
        return *(const uint32_t *)at;
    case STORE_U64:
        return (double)*(const uint64_t *)at;
    default:
        return *(const double *)at;
    }
}

uint64_t model_graphs_with_at_least(const ggsd_model *model, size_t nodes) {
    uint64_t count = 0;
    for (; nodes <= model->denoiser.sizes.largest; nodes++)
        count += model->size_counts[nodes];
    return count;
}

const nn_layout *model_layout(const ggsd_model *model, network_id network) {
    return network == DENOISER ? &model->process.program.layout : &model->decoder.program.layout;
}

void model_link_configs(ggsd_model *model) {
    model->denoiser.tilted = model->reverse.tilt != 0;
    model->denoiser.paper = model->predictor.paper = model->preset == GGSD_PRESET_PAPER;
    model->predictor.k = model->denoiser.k;
    model->predictor.sizes = model->denoiser.sizes;
    model->denoiser.attributes = codebook_shape(&model->codebook);
    model->denoiser.attributes.texture = model->textures.count ? TEXTURE_COLUMNS : 0;
    model->predictor.attributes = model->denoiser.attributes;
}

ggsd_status model_build(ggsd_model *model) {
    model_link_configs(model);
    TRY(reverse_process_init(&model->process, &model->denoiser));
    TRY(decoder_init(&model->decoder, &model->predictor));
    for (network_id n = 0; n < NETWORKS; n++)
        if (!(model->networks[n].weights = NEW(float, model_layout(model, n)->floats)))
            return FAIL_MEMORY();
    return GGSD_OK;
}

ggsd_status model_widen_weights(ggsd_model *model, network_id network, size_t floats) {
    float *wider = NEW(float, floats);
    if (!wider)
        return FAIL_MEMORY();
    memcpy(wider, model->networks[network].weights,
           model_layout(model, network)->floats * sizeof(float));
    free(model->networks[network].weights);
    model->networks[network].weights = wider;
    return GGSD_OK;
}

static json_t *field_json(const stored_field *field, const ggsd_model *model) {
    const double value = field_value(field, model);
    if (field->type == STORE_U64) {
        const uint64_t exact = *(const uint64_t *)((const char *)model + field->offset);
        return exact <= INT64_MAX ? json_integer((json_int_t)exact)
                                  : json_sprintf("%" PRIu64, exact);
    }
    if (field->type == STORE_U32)
        return json_integer((json_int_t)value);
    return isfinite(value) ? json_real(value) : json_null();
}

/* Non-zero after a failure. */
static int describe_fields(json_t *root, field_list fields, const ggsd_model *model) {
    int failed = 0;
    for (const stored_field *field = fields.at; field < fields.at + fields.count; field++) {
        const char *slash = strchr(field->name, '/');
        const size_t group = slash ? (size_t)(slash - field->name) : 0;
        if (slash && !json_object_getn(root, field->name, group))
            failed |= json_object_setn_new(root, field->name, group, json_object());
        failed |= json_object_set_new(slash ? json_object_getn(root, field->name, group) : root,
                                      slash ? slash + 1 : field->name, field_json(field, model));
    }
    return failed;
}

static int describe_names(json_t *root, const ggsd_model *model) {
    const char *end = model->spectrum_end == GGSD_SPECTRUM_LARGEST ? "largest" : "smallest";
    int failed = json_object_update_new(
        root,
        json_pack("{ss ss s[]}", "preset", model->preset == GGSD_PRESET_PAPER ? "paper" : "default",
                  "spectrum_end", end, "rules"));
    for (uint32_t rules = model->rules; rules; rules &= rules - 1)
        failed |=
            json_array_append_new(json_object_get(root, "rules"), json_string(rule_name(rules)));
    for (name_kind kind = 0; kind < NAME_KINDS; kind++) {
        const dictionary *words = &model->codebook.names[kind];
        if (words->count)
            failed |= json_object_set_new(root, name_kinds[kind], json_array());
        for (size_t i = 0; i < words->count; i++)
            failed |= json_array_append_new(json_object_get(root, name_kinds[kind]),
                                            json_string(words->names[i]));
    }
    return failed;
}

ggsd_status model_describe(ggsd_model *model) {
    json_t *root = json_pack("{s:i}", "format_version", MODEL_FORMAT_VERSION);
    int failed = describe_fields(root, common_fields, model);
    failed |= describe_fields(root, preset_fields[model->preset], model);
    failed |= describe_names(root, model);
    for (network_id n = 0; n < NETWORKS; n++)
        failed |= json_object_set_new(
            json_object_get(root, network_names[n]), "parameters",
            json_integer((json_int_t)nn_layout_parameters(model_layout(model, n))));

    /* The text is in memory of our own, as the host may have given Jansson another allocator. */
    const size_t format = JSON_REAL_PRECISION(6), length = json_dumpb(root, NULL, 0, format);
    model->description = failed ? NULL : NEW(char, length + 1);
    failed = !model->description || !json_dumpb(root, model->description, length, format);
    json_decref(root);
    return failed ? FAIL_MEMORY() : GGSD_OK;
}

const char *ggsd_model_describe(const ggsd_model *model) {
    return model ? model->description : NULL;
}

uint32_t ggsd_model_contents(const ggsd_model *model) {
    static const uint32_t bits[NAME_KINDS] = {GGSD_CONTENT_NODE_LABELS, GGSD_CONTENT_EDGE_LABELS,
                                              GGSD_CONTENT_CLASSES, GGSD_CONTENT_NODE_FEATURES};
    uint32_t contents = 0;
    for (name_kind kind = 0; model && kind < NAME_KINDS; kind++)
        contents |= model->codebook.names[kind].count ? bits[kind] : 0;
    return contents | (model && model->rules & RULE_VALENCES ? GGSD_CONTENT_MOLECULES : 0);
}

void ggsd_model_free(ggsd_model *model) {
    if (!model)
        return;
    for (network_id n = 0; n < NETWORKS; n++)
        free(model->networks[n].weights);
    nn_program_clear(&model->process.program);
    nn_program_clear(&model->decoder.program);
    free(model->size_counts);
    codebook_clear(&model->codebook);
    free(model->profiles.rows);
    free(model->description);
    free(model);
}
