#include "predictor/loss.h"

#include "core/knob.h"
#include "core/memory.h"
#include "graph/graph.h"
#include "nn/rows.h"
#include "predictor/scene.h"

#define PRIOR_WEIGHT 0.1F
#define WANTED_RECALL 0.999
enum { FEWEST_NEIGHBOURS = 12 };

ggsd_status predictor_calibrate(predictor_config *config, const example *examples, size_t count,
                                float blur, float *recall) {
    size_t earlier_pairs = 0;
    for (config->neighbours = FEWEST_NEIGHBOURS;;
         config->neighbours += config->neighbours / 8 * 2) {
        size_t edges = 0, found = 0, pairs = 0;
        for (const example *e = examples; e < examples + count; e++) {
            void *memory = memory_new(scene_bytes(config, e->spectrum.nodes), 1);
            if (!memory)
                return FAIL_MEMORY();
            const scene s = scene_build(config, e->spectrum, blur, e->key, memory);
            edges += e->graph->edges;
            found += scene_mark_edges(s.pairs, e->graph, NULL);
            pairs += s.pairs.count;
            free(memory);
        }
        *recall = edges ? (float)found / (float)edges : 1.0F;
        if (*recall >= WANTED_RECALL || pairs == earlier_pairs)
            return GGSD_OK;
        earlier_pairs = pairs;
    }
}

/* With chance t each pair is drawn again from the prior, so the mistakes to mend are plausible
 * ones. */
static ggsd_status add_example(const objective *self, nn_runner *runner, const example *e) {
    const predictor_loss *loss = (const predictor_loss *)self;
    random_stream random = random_start(e->key, RANDOM_TRAINING, 0);
    const float blur =
        KNOB("BLO", 0.25) + (KNOB("BHI", 0.5) - KNOB("BLO", 0.25)) * (float)random_uniform(&random);
    const float t = (float)pow(random_uniform(&random), KNOB("TPOW", 1.5));
    nn_pair_list pairs;
    TRY(scene_add(loss->config, loss->scene, e->spectrum, blur, e->key, runner, &pairs));
    scene_mark_edges(pairs, e->graph, nn_runner_rows(runner, loss->edges));

    float *odds = nn_runner_rows(runner, loss->odds);
    odds[NN_ODDS_KEEP] = 1.0F - t;
    odds[NN_ODDS_PRIOR] = t;
    encode_corruption(t, nn_runner_rows(runner, loss->time));
    const float weight = e->weight / (float)e->spectrum.nodes;
    *nn_runner_rows(runner, loss->weight) = weight * pow(t + 0.02, -KNOB("WPOW", 0));
    *nn_runner_rows(runner, loss->prior_weight) = PRIOR_WEIGHT * weight;
    return GGSD_OK;
}

ggsd_status predictor_loss_init(predictor_loss *loss, const predictor_config *config) {
    *loss = (predictor_loss){.base.add = add_example, .config = config};
    nn_program *p = &loss->base.program;
    nn_program_init(p, true);
    loss->edges = nn_input(p, NN_PAIRS, 1);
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
