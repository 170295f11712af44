#include "predictor/loss.h"

#include "core/memory.h"
#include "graph/graph.h"
#include "nn/rows.h"
#include "predictor/scene.h"

#define PRIOR_WEIGHT 0.1F
#define NEAR_NEIGHBOURS 20
#define FEWEST_NEIGHBOURS 16
/* What a quarter more of them must add to the recall. */
#define WORTHWHILE_RECALL 0.005F
#define WANTED_RECALL 0.999
/* Near neighbours hold about 99.9% of the edges in an even layout, and far fewer in a loose one. */
#define EVEN_RECALL 0.99
/* The rare long edges are those that hold a graph together. */
#define LOOSE_RECALL 0.9999
#define LOOSE_BLUR 0.5F

static ggsd_status measure_recall(const predictor_config *config, const example *examples,
                                  size_t count, float *recall, size_t *pairs) {
    size_t edges = 0, found = 0;
    *pairs = 0;
    for (const example *e = examples; e < examples + count; e++) {
        const scene_source source = {e->spectrum, config->blur, e->key, NULL};
        void *memory = memory_new(scene_bytes(config, source), 1);
        if (!memory)
            return FAIL_MEMORY();
        const scene s = scene_build(config, source, memory);
        edges += e->graph->edges;
        found += scene_mark_edges(s.pairs, e->graph, NULL, 0, NULL);
        *pairs += s.pairs.count;
        free(memory);
    }
    *recall = edges ? (float)found / (float)edges : 1.0F;
    return GGSD_OK;
}

/* The denoiser's errors are larger against the spacing of many nodes, so the blur stays high. Time
 * goes with the pairs, so neighbours are added only while each finds a good share of the edges. */
static ggsd_status calibrate_for_large(predictor_config *config, const example *examples,
                                       size_t count, float *recall) {
    size_t pairs = 0;
    config->blur = 0.8F;
    config->search_blur = 0.4F;
    config->neighbours = FEWEST_NEIGHBOURS;
    TRY(measure_recall(config, examples, count, recall, &pairs));
    for (predictor_config more = *config;; *config = more) {
        float found = 0;
        more.neighbours += more.neighbours / 4;
        TRY(measure_recall(&more, examples, count, &found, &pairs));
        if (found < *recall + WORTHWHILE_RECALL)
            return GGSD_OK;
        *recall = found;
    }
}

/* More blur hides more of the denoiser's errors, so this takes as much as a few neighbours can
 * bear. If they can't bear the least, it adds neighbours until that is enough or no longer adds
 * pairs. Generated node attributes can contradict the layout, and a predictor that sees the layout
 * too well follows it and ignores them, so with those it tries more blur first. */
ggsd_status predictor_calibrate(predictor_config *config, const example *examples, size_t count,
                                float *recall, bool *loose) {
    *loose = false;
    if (has_large_graphs(config->sizes))
        return calibrate_for_large(config, examples, count, recall);
    static const float blurs[] = {2.0F, 1.26F, 0.8F, 0.5F, 0.35F};
    const size_t first = config->attributes.traits ? 0 : 2;
    size_t pairs = 0;
    config->neighbours = NEAR_NEIGHBOURS;
    *recall = 0.0F;
    for (size_t b = first; b < COUNT_OF(blurs) && *recall < WANTED_RECALL; b++) {
        config->blur = blurs[b];
        TRY(measure_recall(config, examples, count, recall, &pairs));
    }
    *loose = *recall < EVEN_RECALL;
    if (*loose) /* nearly all pairs will be candidates, whatever the blur */
        config->blur = LOOSE_BLUR;
    const double wanted = *loose ? LOOSE_RECALL : WANTED_RECALL;
    for (size_t earlier_pairs = 0; *recall < wanted && pairs != earlier_pairs;) {
        earlier_pairs = pairs;
        config->neighbours += config->neighbours / 8;
        TRY(measure_recall(config, examples, count, recall, &pairs));
    }
    return GGSD_OK;
}

/* With chance t each pair is drawn again from the prior, so the mistakes to mend are plausible
 * ones. */
static ggsd_status add_example(const objective *self, nn_runner *runner, const example *e) {
    const predictor_loss *loss = (const predictor_loss *)self;
    random_stream random = random_start(e->key, RANDOM_TRAINING, 0);
    const double draw = random_uniform(&random);
    const float blur =
        loss->config->blur *
        (float)(loss->config->search_blur < 1 ? exp(draw - 0.5) : 0.625 + 0.625 * draw);
    /* Validity is decided among the last few mistakes, so most examples have few. */
    const float t = (float)pow(random_uniform(&random), 2.5);
    scene_source source = {e->spectrum, blur, e->key, NULL};
    source.spectrum.texture = texture_to_learn(e->spectrum.texture, e->key);
    nn_pair_list pairs;
    TRY(scene_add(loss->config, loss->scene, source, runner, &pairs));
    scene_mark_edges(pairs, e->graph, e->edge_labels, edge_columns(loss->config->attributes),
                     nn_runner_rows(runner, loss->edges));

    float *odds = nn_runner_rows(runner, loss->odds);
    odds[NN_ODDS_KEEP] = 1.0F - t;
    odds[NN_ODDS_PRIOR] = t;
    encode_corruption(t, nn_runner_rows(runner, loss->time));
    const float weight = e->weight / (float)e->spectrum.nodes;
    *nn_runner_rows(runner, loss->weight) = weight;
    *nn_runner_rows(runner, loss->prior_weight) = PRIOR_WEIGHT * weight;
    return GGSD_OK;
}

ggsd_status predictor_loss_init(predictor_loss *loss, const predictor_config *config) {
    *loss = (predictor_loss){.base.add = add_example, .config = config};
    nn_program *p = &loss->base.program;
    nn_program_init(p, true);
    loss->edges = nn_input(p, NN_PAIRS, edge_columns(config->attributes));
    loss->odds = nn_input(p, NN_GRAPHS, NN_ODDS);
    loss->time = nn_input(p, NN_GRAPHS, WAVES);
    loss->weight = nn_input(p, NN_GRAPHS, 1);
    loss->prior_weight = nn_input(p, NN_GRAPHS, 1);

    const predictor_guess guess = predictor_first_guess(p, config);
    loss->scene = guess.scene;
    const nn_id corrupted =
        nn_draw(p, nn_input(p, NN_GRAPHS, 1), loss->odds, guess.prior, loss->edges, NN_NONE);
    const nn_id logits = predict_edges(p, config, guess, corrupted, loss->time);
    loss->base.losses[0] = nn_logit_error(p, logits, loss->edges, loss->weight);
    loss->base.losses[1] = nn_logit_error(p, guess.prior, loss->edges, loss->prior_weight);
    return nn_program_finish(p);
}
