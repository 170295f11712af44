#include "model/file.h"

#include "core/memory.h"
#include "diffusion/linear_schedule.h"
#include "nn/weights.h"
#include "predictor/ppgn.h"

#include <stdio.h>

enum { NAME_BYTES = 128 };

/* The steps that a file may ask of each network for one sample. A caller may ask for more. */
enum { MOST_DEFAULT_STEPS = 2000 };

ggsd_status archive_entry(archive a, const char *prefix, const char *name, store_type type,
                          store_shape shape, void *data, size_t stride) {
    char entry[NAME_BYTES];
    (void)snprintf(entry, sizeof entry, "%s%s", prefix, name);
    return a.reading ? store_get(a.file, entry, type, shape, data, stride)
                     : store_put(a.file, entry, type, shape, data, stride);
}

ggsd_status archive_refuse(archive a, const char *prefix, const char *name, const char *why) {
    return FAIL(a.reading ? GGSD_ERROR_FORMAT : GGSD_ERROR_NUMERIC, "%s: the model's %s%s %s",
                a.path, prefix, name, why);
}

ggsd_status archive_fields(archive a, const char *prefix, const stored_field *fields, size_t count,
                           void *record) {
    for (const stored_field *field = fields; field < fields + count; field++) {
        TRY(archive_entry(a, prefix, field->name, field->type, (store_shape){0},
                          (char *)record + field->offset, 0));
        const double value = field_value(field, record);
        if (isfinite(field->least) && !(value >= field->least && value <= field->most))
            return archive_refuse(a, prefix, field->name, "is out of range");
    }
    return GGSD_OK;
}

ggsd_status archive_floats(archive a, const char *prefix, const char *name, store_shape shape,
                           float *values, size_t stride) {
    TRY(archive_entry(a, prefix, name, STORE_F32, shape, values, stride));
    const size_t count = shape.size[0] * (shape.rank == 2 ? stride : 1);
    int finite = 1;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite ? GGSD_OK : archive_refuse(a, prefix, name, "holds a number that is not finite");
}

static ggsd_status archive_weights(archive a, const ggsd_model *model, network_id network) {
    const nn_layout *layout = model_layout(model, network);
    char prefix[NAME_BYTES / 2];
    (void)snprintf(prefix, sizeof prefix, "%s/weights/", network_names[network]);
    for (const nn_layer *layer = layout->layers; layer < layout->layers + layout->layer_count;
         layer++) {
        const store_shape shape = {2, {(size_t)layer->inputs + 1, (size_t)layer->outputs}};
        TRY(archive_floats(a, prefix, layer->name, shape,
                           model->networks[network].weights + layer->offset,
                           (size_t)nn_stride(layer->outputs)));
    }
    return GGSD_OK;
}

static ggsd_status check_configs(archive a, const ggsd_model *model) {
    const denoiser_config *denoiser = &model->denoiser;
    if (denoiser->width % NN_ALIGN || denoiser->width % denoiser->heads)
        return archive_refuse(a, "denoiser/", "width", "is not a multiple of 16 and of its heads");
    if (denoiser->block % NN_ALIGN)
        return archive_refuse(a, "denoiser/", "block", "is not a multiple of 16");
    if (model->predictor.width % (2 * NN_ALIGN))
        return archive_refuse(a, "predictor/", "width", "is not a multiple of 32");
    if (model->predictor.node_width % NN_ALIGN)
        return archive_refuse(a, "predictor/", "node_width", "is not a multiple of 16");
    if (denoiser->sizes.smallest > denoiser->sizes.largest)
        return archive_refuse(a, "", "smallest_graph", "is above its largest_graph");
    if ((uint64_t)model->reverse.steps * MAX(model->candidates, 1) > MOST_DEFAULT_STEPS)
        return archive_refuse(a, "denoiser/", "sampling_steps", "are too many");
    if (model->decode.steps * (1 + model->decode.patience) > MOST_DEFAULT_STEPS)
        return archive_refuse(a, "predictor/", "sampling_steps", "are too many");
    if (model->preset != GGSD_PRESET_PAPER)
        return GGSD_OK;
    if (denoiser->width % (denoiser->heads * NN_ALIGN))
        return archive_refuse(a, "denoiser/", "width", "is not a multiple of 16 for each head");
    if (model->reverse.steps > LINEAR_STEPS)
        return archive_refuse(a, "denoiser/", "sampling_steps", "are more than its schedule has");
    return denoiser->sizes.largest > PPGN_MOST_NODES
               ? archive_refuse(a, "", "largest_graph", "is too large for its preset")
               : GGSD_OK;
}

static ggsd_status archive_sizes(archive a, ggsd_model *model) {
    const size_t count = (size_t)model->denoiser.sizes.largest + 1;
    if (a.reading && !(model->size_counts = NEW(uint64_t, count)))
        return FAIL_MEMORY();
    TRY(archive_entry(a, "", "size_counts", STORE_U64, (store_shape){1, {count}},
                      model->size_counts, 0));
    uint64_t total = 0;
    bool overflow = false;
    for (size_t nodes = 0; nodes < count; nodes++)
        overflow |= __builtin_add_overflow(total, model->size_counts[nodes], &total);
    return total == model->graphs && !overflow
               ? GGSD_OK
               : archive_refuse(a, "", "size_counts", "don't add up to its graphs");
}

ggsd_status archive_settings(archive a, ggsd_model *model) {
    TRY(archive_fields(a, "", common_fields.at, common_fields.count, model));
    TRY(archive_fields(a, "", preset_fields[model->preset].at, preset_fields[model->preset].count,
                       model));
    TRY(check_configs(a, model));
    return archive_attributes(a, model);
}

ggsd_status model_count_parameters(ggsd_model *model, size_t *count) {
    reverse_process process = {0};
    decoder decoding = {0};
    model_link_configs(model);
    ggsd_status status = reverse_process_init(&process, &model->denoiser);
    if (status == GGSD_OK)
        status = decoder_init(&decoding, &model->predictor);
    *count = nn_layout_parameters(&process.program.layout) +
             nn_layout_parameters(&decoding.program.layout);
    nn_program_clear(&process.program);
    nn_program_clear(&decoding.program);
    return status;
}

/* A few settings can describe gigabytes of weights. */
static ggsd_status build_if_in_file(archive a, ggsd_model *model) {
    size_t parameters = 0;
    TRY(model_count_parameters(model, &parameters));
    return parameters > store_size(a.file) / sizeof(float)
               ? archive_refuse(a, "", "networks", "have more weights than the file holds")
               : model_build(model);
}

static ggsd_status archive_standardisation(archive a, denoiser_config *config) {
    const store_shape each_value = {1, {config->k}};
    TRY(archive_floats(a, "denoiser/", "eigenvalue_mean", each_value, config->mean, 0));
    TRY(archive_floats(a, "denoiser/", "eigenvalue_spread", each_value, config->spread, 0));
    for (size_t c = 0; c < config->k; c++)
        if (config->spread[c] <= 0)
            return archive_refuse(a, "denoiser/", "eigenvalue_spread", "is not positive");
    return GGSD_OK;
}

static ggsd_status archive_textures(archive a, texture_table *table) {
    const store_shape shape = {2, {table->count, sizeof(texture_row) / sizeof(float)}};
    return table->count
               ? archive_floats(a, "", "texture_rows", shape, (float *)table->rows, shape.size[1])
               : GGSD_OK;
}

ggsd_status archive_model(archive a, ggsd_model *model) {
    TRY(archive_settings(a, model));
    TRY(archive_sizes(a, model));
    TRY(archive_textures(a, &model->textures));
    TRY(archive_standardisation(a, &model->denoiser));
    if (a.reading)
        TRY(build_if_in_file(a, model));
    for (network_id n = 0; n < NETWORKS; n++)
        TRY(archive_weights(a, model, n));
    return GGSD_OK;
}

ggsd_status ggsd_model_save(const ggsd_model *model, const char *path) {
    REQUIRE(model);
    REQUIRE(path);
    archive a = {.path = path};
    TRY(store_new(GGSD_FILE_MODEL, MODEL_FORMAT_VERSION, &a.file));
    ggsd_status status = archive_model(a, (ggsd_model *)model); /* writing changes nothing */
    if (status == GGSD_OK)
        status = store_write(a.file, path);
    store_free(a.file);
    return status;
}

ggsd_status ggsd_model_load(const char *path, ggsd_model **model) {
    REQUIRE(model);
    *model = NULL;
    REQUIRE(path);
    archive a = {.path = path, .reading = true};
    TRY(store_read(path, GGSD_FILE_MODEL, MODEL_FORMAT_VERSION, &a.file));
    ggsd_model *loaded = NEW(ggsd_model, 1);
    ggsd_status status = loaded ? archive_model(a, loaded) : FAIL_MEMORY();
    store_free(a.file);
    if (status == GGSD_OK)
        status = model_describe(loaded);
    if (status == GGSD_OK)
        *model = loaded;
    else
        ggsd_model_free(loaded);
    return status;
}
