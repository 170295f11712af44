/* Fine-tuning: a new model that starts from another's networks. What the data decides, such as
 * rules, sizes and scales, is chosen afresh. */
#include "core/memory.h"
#include "model/trainer.h"

#include <string.h>

/* Labels must keep their codes, and features their columns. */
static ggsd_status check_names(const codebook *found, const codebook *known, name_kind kind) {
    const dictionary *words = &found->names[kind];
    for (size_t i = 0; i < words->count; i++)
        if (codebook_find(known, kind, words->names[i], &(uint32_t){0}) != GGSD_OK)
            return FAIL(GGSD_ERROR_ARGUMENT, "these graphs can't be fine-tuned on: %s",
                        ggsd_last_error());
    const size_t count = known->names[kind].count;
    if (kind != PROPERTIES && words->count < (kind == FEATURES ? count : MIN(count, 1)))
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "these graphs can't be fine-tuned on: they lack %s that the model has",
                    name_kinds[kind]);
    return GGSD_OK;
}

static ggsd_status inherit_names(codebook *book, const codebook *found, const codebook *known,
                                 name_kind kind) {
    const dictionary *words = &known->names[kind];
    const bool scaled = kind == FEATURES || kind == PROPERTIES;
    TRY(check_names(found, known, kind));
    if (scaled && !(book->scales[kind] = NEW(scale, words->count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < words->count; i++) {
        const char *name = words->names[i];
        const uint32_t code = dictionary_find(&found->names[kind], name, strlen(name));
        TRY(dictionary_add(&book->names[kind], name, strlen(name), &(uint32_t){0}));
        if (scaled)
            book->scales[kind][i] =
                code == DICTIONARY_ABSENT ? known->scales[kind][i] : found->scales[kind][code];
    }
    return GGSD_OK;
}

static ggsd_status inherit_codebook(ggsd_model *model, const ggsd_model *parent,
                                    const ggsd_graph_set *graphs) {
    codebook found = model->codebook;
    model->codebook = (codebook){.degree_ranges = parent->codebook.degree_ranges};
    ggsd_status status = GGSD_OK;
    for (name_kind kind = 0; kind < NAME_KINDS && status == GGSD_OK; kind++)
        status = inherit_names(&model->codebook, &found, &parent->codebook, kind);
    codebook_clear(&found);
    TRY(status);
    free(model->profiles.rows);
    model->profiles = (profile_table){0};
    return profiles_gather(&model->profiles, &model->codebook, graphs);
}

/* The networks are told a size by its place in this range, so the range changes no more than it
 * must. */
static ggsd_status widen_sizes(ggsd_model *model, size_range own) {
    size_range *sizes = &model->denoiser.sizes;
    *sizes = (size_range){MIN(sizes->smallest, own.smallest), MAX(sizes->largest, own.largest)};
    uint64_t *counts = NEW(uint64_t, (size_t)sizes->largest + 1);
    if (!counts)
        return FAIL_MEMORY();
    memcpy(counts, model->size_counts, ((size_t)own.largest + 1) * sizeof *counts);
    free(model->size_counts);
    model->size_counts = counts;
    return GGSD_OK;
}

ggsd_status inherit_settings(ggsd_model *model, const ggsd_model *parent,
                             const ggsd_graph_set *graphs) {
    const size_range sizes = model->denoiser.sizes;
    const float edges_per_node = model->predictor.edges_per_node;
    TRY(inherit_codebook(model, parent, graphs));
    model->inherited_steps = parent->inherited_steps + parent->networks[DENOISER].total_steps +
                             parent->networks[PREDICTOR].total_steps;
    model->spectrum_end = parent->spectrum_end;
    model->denoiser = parent->denoiser;
    model->predictor = parent->predictor;
    model->predictor.edges_per_node = edges_per_node;
    TRY(widen_sizes(model, sizes));
    model_link_configs(model);
    return GGSD_OK;
}

typedef struct {
    const nn_program *program;
    const nn_step *step; /* NULL if the program has no such layer */
    const nn_layer *layer;
} linear;

static linear find_linear(const nn_program *program, const char *name) {
    for (const nn_step *step = program->steps; step < program->steps + program->step_count; step++)
        if (step->op == NN_LINEAR && strcmp(program->layout.layers[step->layer].name, name) == 0)
            return (linear){program, step, &program->layout.layers[step->layer]};
    return (linear){0};
}

/* An input may have gained columns at its end, whose weights start as zeros. */
static void copy_linear(linear to, float *rows, linear from, const float *old_rows) {
    const size_t stride = (size_t)nn_stride(to.layer->outputs);
    memset(rows, 0, (size_t)to.layer->inputs * stride * sizeof(float));
    for (int i = 1; i < NN_MAX_INPUTS; i++) {
        const size_t floats = stride * nn_cols(to.program, to.step->in[i]);
        const size_t old_floats = stride * nn_cols(from.program, from.step->in[i]);
        copy_floats(rows, old_rows, MIN(floats, old_floats));
        rows += floats;
        old_rows += old_floats;
    }
    copy_floats(rows, old_rows, stride); /* the biases */
}

void inherit_weights(const nn_program *program, float *weights, const ggsd_model *parent,
                     network_id network) {
    const nn_program *old =
        network == DENOISER ? &parent->process.program : &parent->decoder.program;
    for (size_t l = 0; l < program->layout.layer_count; l++) {
        const char *name = program->layout.layers[l].name;
        const linear to = find_linear(program, name), from = find_linear(old, name);
        if (to.step && from.step && to.layer->outputs == from.layer->outputs)
            copy_linear(to, weights + to.layer->offset, from,
                        parent->networks[network].weights + from.layer->offset);
    }
}
