#include "predictor/contest.h"

#include "graph/graph.h"
#include "predictor/ppgn.h"

/* For each node's row. With much less, the discriminator pulls the predictor off exact spectra. */
#define REBUILDING_WEIGHT 0.25F
#define REAL_SPECTRUM_NOISE 0.02F

static void show_real_graph(const contest_loss *loss, nn_runner *runner, const example *e) {
    const size_t n = (size_t)e->spectrum.nodes;
    float *edges = nn_runner_rows(runner, loss->edges),
          *real = nn_runner_rows(runner, loss->real_cells);
    const size_t columns = (size_t)loss->config->attributes.edge_labels;
    for (size_t node = 0; node < e->graph->nodes; node++)
        for (uint32_t at = e->graph->start[node]; at < e->graph->start[node + 1]; at++) {
            const size_t cell = node * n + e->graph->neighbours[at];
            edges[cell] = 1.0F;
            if (loss->labels)
                encode_edge(e->edge_labels[at],
                            nn_runner_rows(runner, loss->labels) + cell * columns);
        }
    for (size_t cell = 0; cell < n * n; cell++)
        real[cell] = 1.0F;
    *nn_runner_rows(runner, loss->real) = 1.0F;
    *nn_runner_rows(runner, loss->rebuilding_weight) = REBUILDING_WEIGHT * e->weight / (float)n;
}

static ggsd_status add_example(const objective *self, nn_runner *runner, const example *e) {
    const contest_loss *loss = (const contest_loss *)self;
    TRY(ppgn_add(loss->config, loss->sketch, e->spectrum, e->graph ? REAL_SPECTRUM_NOISE : 0.0F,
                 e->key, runner));
    if (e->graph)
        show_real_graph(loss, runner, e);
    float *reversal = nn_runner_rows(runner, loss->reversal);
    reversal[0] = e->graph ? 1.0F : 2.0F;
    reversal[1] = e->graph ? 0.0F : -1.0F;
    *nn_runner_rows(runner, loss->verdict_weight) = e->contested ? e->weight : 0.0F;
    return GGSD_OK;
}

ggsd_status contest_loss_init(contest_loss *loss, const predictor_config *config) {
    *loss = (contest_loss){.base.add = add_example, .config = config};
    nn_program *p = &loss->base.program;
    nn_program_init(p, true);
    loss->edges = nn_input(p, NN_CELLS, 1);
    loss->real_cells = nn_input(p, NN_CELLS, 1);
    loss->real = nn_input(p, NN_GRAPHS, 1);
    loss->reversal = nn_input(p, NN_GRAPHS, 2);
    loss->rebuilding_weight = nn_input(p, NN_GRAPHS, 1);
    loss->verdict_weight = nn_input(p, NN_GRAPHS, 1);

    const ppgn_prediction predicted = ppgn_predict(p, config);
    loss->sketch = predicted.sketch;
    loss->base.losses[0] =
        nn_logit_error(p, predicted.edges.logits, loss->edges, loss->rebuilding_weight);
    if (predicted.labels) {
        loss->labels = nn_input(p, NN_CELLS, nn_cols(p, predicted.labels));
        loss->base.losses[2] =
            nn_logit_error(p, predicted.labels, loss->labels, loss->rebuilding_weight);
    }

    /* The discriminator sees a real graph's edges, or a prediction x as 2 x - x. Only the second
     * term has a gradient, so the predictor climbs the loss that the discriminator descends. */
    const nn_id constant = nn_impose(p, predicted.edges.chances, loss->edges, loss->real_cells);
    const nn_id shown = nn_blend(p, constant, predicted.edges.chances, loss->reversal);
    loss->base.losses[1] =
        nn_logit_error(p, ppgn_discriminate(p, config, shown), loss->real, loss->verdict_weight);
    return nn_program_finish(p);
}
