#include "predictor/one_shot.h"

#include "predictor/ppgn.h"

ggsd_status one_shot_init(decoder *d) {
    const ppgn_prediction predicted = ppgn_predict(&d->program, d->config);
    d->sketch = predicted.sketch;
    d->edges = nn_keep(&d->program, predicted.edges.chances);
    d->logits = nn_keep(&d->program, predicted.labels);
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

/* `logits` is NULL without labels. */
static ggsd_status collect_draft(const float *chances, const float *logits, int columns,
                                 const graph_order *order) {
    const size_t n = (size_t)order->spectrum.nodes;
    draft *result = order->result;
    TRY(draft_restart(result, order->kept.graph, order->kept.edge_labels, INFINITY));
    float both[UINT8_MAX + 1];
    for (uint32_t b = (uint32_t)result->settled; b < n; b++)
        for (uint32_t a = 0; a < b; a++) {
            for (int c = 0; logits && c < columns; c++)
                both[c] = logits[(a * n + b) * columns + c] + logits[(b * n + a) * columns + c];
            const float chance = chances[a * n + b];
            TRY(draft_add(result,
                          (draft_pair){a, b, chance, logits ? draft_label(both, columns) : 0,
                                       chance > 0.5F}));
        }
    return GGSD_OK;
}

static ggsd_status decode_batch(void *context, nn_runner *runner, size_t first) {
    const decoding *job = context;
    const float *chances = NULL, *logits = NULL;
    TRY(nn_runner_run(runner, NN_FORWARD, job->weights, NULL));
    TRY(nn_runner_read(runner, job->decoder->edges, &chances));
    if (job->decoder->logits)
        TRY(nn_runner_read(runner, job->decoder->logits, &logits));
    const nn_batch batch = nn_batch_view(&runner->builder, NULL);
    const int columns = edge_columns(job->decoder->config->attributes);
    for (int g = 0; g < batch.rows[NN_GRAPHS]; g++) {
        const size_t cell = (size_t)batch.first[NN_CELLS][g];
        TRY(collect_draft(chances + cell, logits ? logits + cell * columns : NULL, columns,
                          &job->orders[first + g]));
    }
    return GGSD_OK;
}

ggsd_status one_shot_decode(const decoder *d, const nn_weights *weights, nn_runner *runner,
                            graph_order *orders, size_t count) {
    decoding job = {d, weights, orders};
    return nn_runner_sweep(runner, count, add_order, decode_batch, &job);
}
