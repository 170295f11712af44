#include "predictor/one_shot.h"

#include "core/memory.h"
#include "graph/graph.h"
#include "predictor/ppgn.h"

ggsd_status one_shot_init(decoder *d) {
    const ppgn_prediction predicted = ppgn_predict(&d->program, d->config);
    d->sketch = predicted.sketch;
    d->edges = nn_keep(&d->program, predicted.edges.chances);
    return nn_program_finish(&d->program);
}

typedef struct {
    const decoder *decoder;
    const nn_weights *weights;
    graph_order *orders;
} decoding;

static ggsd_status add_order(void *context, nn_runner *runner, size_t item) {
    const decoding *job = context;
    return ppgn_add(job->decoder->config, job->decoder->sketch, job->orders[item].spectrum, 0.0F, 0,
                    runner);
}

static ggsd_status collect_graph(const float *chances, edge_list *edges, graph_order *order) {
    const ggsd_graph *kept = order->kept;
    const uint32_t n = (uint32_t)order->spectrum.nodes, settled = kept ? (uint32_t)kept->nodes : 0;
    edges->count = 0;
    for (uint32_t a = 0; a < settled; a++)
        for (uint32_t at = kept->start[a]; at < kept->start[a + 1]; at++)
            TRY(edge_list_add(edges, a, kept->neighbours[at]));
    for (uint32_t a = settled; a < n; a++)
        for (uint32_t b = 0; b < a; b++)
            if (chances[a * n + b] > 0.5F)
                TRY(edge_list_add(edges, a, b));
    return ggsd_graph_new(order->nodes, edges->ends, edges->count, &order->result);
}

static ggsd_status decode_batch(void *context, nn_runner *runner, size_t first) {
    const decoding *job = context;
    const float *chances = NULL;
    TRY(nn_runner_run(runner, NN_FORWARD, job->weights, NULL));
    TRY(nn_runner_read(runner, job->decoder->edges, &chances));
    const nn_batch batch = nn_batch_view(&runner->builder, NULL);
    edge_list edges = {0};
    ggsd_status status = GGSD_OK;
    for (int g = 0; status == GGSD_OK && g < batch.rows[NN_GRAPHS]; g++)
        status = collect_graph(chances + batch.first[NN_CELLS][g], &edges, &job->orders[first + g]);
    free(edges.ends);
    return status;
}

ggsd_status one_shot_decode(const decoder *d, const nn_weights *weights, nn_runner *runner,
                            graph_order *orders, size_t count) {
    decoding job = {d, weights, orders};
    return nn_runner_sweep(runner, count, add_order, decode_batch, &job);
}
