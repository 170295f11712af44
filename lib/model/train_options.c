#include "core/memory.h"
#include "core/options.h"
#include "model/trainer.h"
#include "predictor/ppgn.h"
#include "spectral/spectral.h"

#define MOST_SECONDS 1e9

static const ggsd_train_options defaults = {
    .struct_size = sizeof defaults, .checkpoint_seconds = 60, .spectrum_end = GGSD_SPECTRUM_AUTO};

void ggsd_train_options_init(ggsd_train_options *options, size_t struct_size) {
    options_init(options, struct_size, &defaults);
}

static ggsd_status check_options(const ggsd_graph_set *graphs, const ggsd_train_options *options) {
    if (!(options->seconds >= 0 && options->seconds <= MOST_SECONDS))
        return FAIL(GGSD_ERROR_ARGUMENT, "the time budget must be between 0 and 1e9 seconds");
    if (options->seconds > 0 && options->steps)
        return FAIL(GGSD_ERROR_ARGUMENT, "give a time budget or a step count, not both");
    if (!(options->checkpoint_seconds > 0))
        return FAIL(GGSD_ERROR_ARGUMENT, "the time between checkpoints must be above 0");
    if (options->resume && !options->checkpoint)
        return FAIL(GGSD_ERROR_ARGUMENT, "resuming needs a checkpoint");
    if (options->batch > TRAINING_MOST_BATCH)
        return FAIL(GGSD_ERROR_ARGUMENT, "the batch is %u graphs; the most is %d", options->batch,
                    TRAINING_MOST_BATCH);
    TRY(graph_set_check_spectral(graphs, "training"));
    if (options->validation)
        TRY(graph_set_check_spectral(options->validation, "validation"));
    return GGSD_OK;
}

static ggsd_status check_network(const char *which, uint32_t width, uint32_t unit, uint32_t depth) {
    if (width % unit || width > MODEL_MOST_WIDTH)
        return FAIL(GGSD_ERROR_ARGUMENT, "the %swidth is %u; it must be a multiple of %u, up to %d",
                    which, width, unit, MODEL_MOST_WIDTH);
    if (depth > MODEL_MOST_LAYERS)
        return FAIL(GGSD_ERROR_ARGUMENT, "the %sdepth is %u; the most is %d", which, depth,
                    MODEL_MOST_LAYERS);
    return GGSD_OK;
}

static ggsd_status check_preset(const ggsd_graph_set *graphs, const ggsd_train_options *options) {
    if (options->preset > GGSD_PRESET_PAPER)
        return FAIL(GGSD_ERROR_ARGUMENT, "%u is not a preset", options->preset);
    if (options->preset != GGSD_PRESET_PAPER)
        return GGSD_OK;
    for (size_t g = 0; g < graphs->count; g++)
        TRY(ppgn_check_size(graphs->graphs[g]->nodes, "a training graph has"));
    for (size_t g = 0; options->validation && g < options->validation->count; g++)
        TRY(ppgn_check_size(options->validation->graphs[g]->nodes, "a validation graph has"));
    return GGSD_OK;
}

/* Also turns the full spectrum into a number. */
static ggsd_status check_shape(const ggsd_graph_set *graphs, ggsd_train_options *options) {
    const size_t k = spectral_resolve_k(options->k, graphs);
    if (k > SPECTRUM_MAX_K)
        return FAIL(GGSD_ERROR_LIMIT, "%s %zu eigenpairs; the most for a model is %d",
                    k == options->k ? "k asks for" : "the full spectrum of these graphs has", k,
                    SPECTRUM_MAX_K);
    options->k = (uint32_t)k;
    TRY(check_network("", options->width, NN_ALIGN, options->depth));
    TRY(check_network("predictor's ", options->predictor_width, 2 * NN_ALIGN,
                      options->predictor_depth));
    return options->spectrum_end == GGSD_SPECTRUM_AUTO
               ? GGSD_OK
               : spectral_check(options->spectrum_end, MAX(k, 1));
}

static ggsd_status join_team(const ggsd_train_options *options, team *crew) {
    const uint32_t ranks = MAX(options->ranks, 1);
    if (options->rank >= ranks || ranks > TEAM_MOST_RANKS)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "there is no rank %u of %u: they count from 0, and the most is %d",
                    options->rank, ranks, TEAM_MOST_RANKS);
    if (ranks > 1 && !options->all_reduce)
        return FAIL(GGSD_ERROR_ARGUMENT, "%u ranks need an all-reduce callback", ranks);
    *crew = (team){options->rank, ranks, options->all_reduce, options->user, false};
    return GGSD_OK;
}

ggsd_status read_train_options(trainer *t, const ggsd_graph_set *graphs,
                               const ggsd_train_options *given) {
    ggsd_train_options *options = &t->options;
    *options = defaults;
    TRY(options_read(options, given));
    TRY(join_team(options, &t->crew));
    TRY(check_options(graphs, options));
    TRY(check_shape(graphs, options));
    if (options->resume)
        options->fine_tune = NULL; /* the checkpoint has taken all that it needs of it */
    if (options->fine_tune) {
        TRY(check_same_shape(options, options->fine_tune, "the model to fine-tune"));
        options->preset = options->fine_tune->preset;
    }
    return check_preset(graphs, options);
}

ggsd_status check_same_shape(const ggsd_train_options *asked, const ggsd_model *model,
                             const char *name) {
    const struct {
        const char *name;
        uint32_t asked, saved;
    } parts[] = {{"preset", asked->preset, model->preset},
                 {"k", asked->k, model->denoiser.k},
                 {"end of the spectrum",
                  asked->spectrum_end == GGSD_SPECTRUM_AUTO ? 0 : asked->spectrum_end + 1,
                  model->spectrum_end + 1},
                 {"width", asked->width, model->denoiser.width},
                 {"depth", asked->depth, model->denoiser.layers},
                 {"predictor width", asked->predictor_width, model->predictor.width},
                 {"predictor depth", asked->predictor_depth, model->predictor.layers}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].asked && parts[i].asked != parts[i].saved)
            return FAIL(GGSD_ERROR_ARGUMENT, "%s was made with another %s", name, parts[i].name);
    return GGSD_OK;
}
