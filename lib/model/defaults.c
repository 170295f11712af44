#include "core/memory.h"
#include "diffusion/tilt.h"
#include "graph/graph.h"
#include "model/footprint.h"
#include "model/survey.h"
#include "model/trainer.h"
#include "predictor/rules.h"

enum { MANY_NODES = 100000 };

#define USUAL_DOUBT 0.06F

/* This much mends more mistakes than less, but makes graphs too regular until they are steered. */
#define USUAL_CHURN 0.7F

static void apply_shape(ggsd_model *model, const ggsd_train_options *options) {
    if (options->k)
        model->denoiser.k = options->k;
    if (options->width)
        model->denoiser.width = options->width;
    if (options->depth)
        model->denoiser.layers = options->depth;
    if (options->predictor_width)
        model->predictor.width = options->predictor_width;
    if (options->predictor_depth)
        model->predictor.layers = options->predictor_depth;
    /* The published denoiser's heads are whole vectors wide. */
    while (model->preset == GGSD_PRESET_PAPER &&
           model->denoiser.width % (model->denoiser.heads * NN_ALIGN))
        model->denoiser.heads--;
}

/* The published settings, but for a denoiser a quarter as wide. */
static void apply_paper_preset(ggsd_model *model) {
    const size_range sizes = model->denoiser.sizes;
    model->preset = GGSD_PRESET_PAPER;
    model->denoiser =
        (denoiser_config){.k = sizes.largest > 32 ? 16 : MIN(MAX(sizes.largest - 1, 1), 8),
                          .width = 64,
                          .layers = 6,
                          .heads = 4,
                          .sizes = sizes};
    model->predictor = (predictor_config){
        .width = 32, .layers = 6, .edges_per_node = model->predictor.edges_per_node};
    model->reverse = (reverse_schedule){.steps = 200};
    model->candidates = 4;
}

static decode_schedule brief_decoding(uint32_t steps) {
    return (decode_schedule){
        .steps = steps, .churn = USUAL_CHURN, .blur = 1.0F, .doubt = USUAL_DOUBT};
}

/* More eigenvectors keep a large graph's distant parts apart. No single mistake spoils one, so
 * fewer steps do. */
static void apply_large_defaults(ggsd_model *model, const ggsd_graph_set *graphs) {
    model->codebook.degree_ranges = degree_ranges_for(graphs);
    model->denoiser.k = MAX(model->denoiser.k, 8);
    model->denoiser.block = 128;
    model->reverse.steps = 8;
    model->decode = brief_decoding(6);
}

/* The largest eigenpairs make all pairs candidates, which large graphs can't afford. */
static ggsd_spectrum_end end_to_survey(const ggsd_train_options *options, size_range sizes) {
    if (options->fine_tune)
        return options->fine_tune->spectrum_end;
    return options->spectrum_end == GGSD_SPECTRUM_AUTO && has_large_graphs(sizes)
               ? GGSD_SPECTRUM_SMALLEST
               : options->spectrum_end;
}

ggsd_status choose_model(trainer *t, const ggsd_graph_set *graphs) {
    ggsd_model *model = t->model;
    const ggsd_train_options *options = &t->options;
    size_range sizes = {GGSD_MAX_SPECTRAL_NODES, 1};
    model->rules = ALL_RULES;
    for (size_t g = 0; g < graphs->count; g++) {
        TRY(rules_narrow(graphs->graphs[g], &model->rules));
        const uint32_t nodes = (uint32_t)graphs->graphs[g]->nodes;
        sizes.smallest = MIN(sizes.smallest, MAX(nodes, 1));
        sizes.largest = MAX(sizes.largest, nodes);
        model->nodes += nodes;
        model->edges += graphs->graphs[g]->edges;
    }
    model->graphs = graphs->count;
    TRY(codebook_learn(&model->codebook, graphs, options->validation));
    TRY(profiles_gather(&model->profiles, &model->codebook, graphs));
    eigenpair_choice eigenpairs = {.end = options->spectrum_end == GGSD_SPECTRUM_LARGEST, .k = 1};
    /* Without room for LAPACK the job is about to be refused, and with its whole need. */
    const bool can_encode = footprint_spare((footprint){.encodes = true}, t->room, 1) >= 0;
    if (options->preset != GGSD_PRESET_PAPER && can_encode)
        TRY(survey_eigenpairs(graphs, end_to_survey(options, sizes), &eigenpairs));
    t->clumped = eigenpairs.clumped;
    model->spectrum_end = eigenpairs.end;
    model->denoiser = (denoiser_config){.k = eigenpairs.k,
                                        .width = 64,
                                        .layers = 6,
                                        .heads = 4,
                                        .block = LARGE_GRAPH,
                                        .sizes = sizes};
    model->predictor = (predictor_config){
        .width = 32,
        .search_blur = 1,
        .node_width = 32,
        .layers = 5,
        .edges_per_node = fmaxf((float)model->edges / (float)MAX(model->nodes, 1), 0.25F)};
    model->reverse = (reverse_schedule){.steps = 36, .churn = 0.1F, .temperature = 1.0F};
    model->decode = (decode_schedule){.steps = 20,
                                      .churn = USUAL_CHURN,
                                      .blur = 1.0F,
                                      .patience = USUAL_PATIENCE,
                                      .doubt = USUAL_DOUBT};
    /* Few examples of a simple layout teach a narrower denoiser as much, and it is quicker. */
    if (model->nodes < MANY_NODES && MAX(eigenpairs.k, options->k) < 4 && !has_large_graphs(sizes))
        model->denoiser.width = 48;
    if (options->preset == GGSD_PRESET_PAPER)
        apply_paper_preset(model);
    else if (has_large_graphs(sizes))
        apply_large_defaults(model, graphs);
    /* A node's state has to hold its traits, and as much again. */
    const uint32_t roomy = 32 * (((uint32_t)codebook_shape(&model->codebook).traits + 15) / 16);
    model->denoiser.width = MIN(MAX(model->denoiser.width, roomy), MODEL_MOST_WIDTH);
    apply_shape(model, options);
    model_link_configs(model);
    if (!(model->size_counts = NEW(uint64_t, (size_t)sizes.largest + 1)))
        return FAIL_MEMORY();
    for (size_t g = 0; g < graphs->count; g++)
        model->size_counts[graphs->graphs[g]->nodes]++;
    return GGSD_OK;
}

/* Where the layout leaves the edges to chance, nearly all pairs are candidates, and there is little
 * to mend. Within clumps there is least, and what matters is their sizes, which need the tilt. */
static void apply_loose_defaults(const trainer *t) {
    ggsd_model *model = t->model;
    model->reverse.steps = 24;
    model->decode = brief_decoding(t->clumped ? 5 : 12);
    if (!t->clumped || !tilt_applies((int)model->denoiser.sizes.largest, (int)model->denoiser.k))
        return;
    if (!t->options.predictor_depth && !t->options.fine_tune)
        model->predictor.layers = 3;
    model->reverse =
        (reverse_schedule){.steps = 28, .churn = 0.4F, .tilt = -3.3F, .temperature = 0.9F};
}

ggsd_status calibrate_model(const trainer *t, const corpus *train) {
    ggsd_model *model = t->model;
    denoiser_calibrate(&model->denoiser, train->spectra, train->count * train->variants);
    if (model->predictor.paper)
        return model_build(model);

    if (has_large_graphs(model->denoiser.sizes))
        textures_gather(&model->textures, train->graphs, train->count,
                        model->predictor.edges_per_node);
    enum { MOST_EXAMPLES = 256, ENOUGH_NODES = 8192 };
    example examples[MOST_EXAMPLES];
    size_t count = 0;
    for (int nodes = 0; count < MOST_EXAMPLES && nodes < ENOUGH_NODES; count++) {
        examples[count] = corpus_example(train, train->key, count, false);
        nodes += examples[count].spectrum.nodes;
    }
    bool loose = false;
    TRY(predictor_calibrate(&model->predictor, examples, count, &model->edge_recall, &loose));
    if (loose)
        apply_loose_defaults(t);
    return model_build(model);
}

/* The predictor gets a tenth of the work: it soon rebuilds real graphs from so many eigenpairs. */
static const learner_recipe paper_recipes[NETWORKS] = {
    [DENOISER] = {.batch_nodes = 2048, .check_interval = 200, .rate = 5e-3F, .decay = 0.01F},
    [PREDICTOR] = {
        .batch_nodes = 256, .check_interval = 200, .rate = 2e-3F, .decay = 0.01F, .surcharge = 8}};

learner_recipe choose_recipe(const ggsd_model *model, network_id network) {
    if (model->preset == GGSD_PRESET_PAPER)
        return paper_recipes[network];
    if (network == DENOISER)
        return (learner_recipe){
            .batch_nodes = 2048, .check_interval = 100, .rate = 3e-3F, .decay = 0.1F};
    /* The predictor would learn a small set by heart. Of clumps it has little to learn. */
    const float decay = fminf(fmaxf(1200.0F / (float)MAX(model->nodes, 1), 0.02F), 0.15F);
    return (learner_recipe){.batch_nodes = 512,
                            .check_interval = 400,
                            .rate = 3e-3F,
                            .decay = decay,
                            .surcharge = model->denoiser.tilted ? 2 : 0};
}
