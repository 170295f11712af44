#include "predictor/decode.h"

#include "nn/rows.h"
#include "predictor/one_shot.h"
#include "predictor/placement.h"
#include "predictor/scene.h"

enum { START, IMPOSE, STEP };

ggsd_status decoder_init(decoder *d, const predictor_config *config) {
    *d = (decoder){.config = config};
    nn_program *p = &d->program;
    nn_program_init(p, false);
    if (config->paper)
        return one_shot_init(d);
    d->round = nn_input(p, NN_GRAPHS, 1);
    d->odds = nn_input(p, NN_GRAPHS, NN_ODDS);
    d->time = nn_input(p, NN_GRAPHS, WAVES);
    const predictor_guess guess = predictor_first_guess(p, config);
    d->scene = guess.scene;
    d->edges = nn_draw(p, d->round, d->odds, guess.prior, NN_NONE, NN_NONE);

    nn_next_stage(p);
    d->kept_edges = nn_input(p, NN_PAIRS, nn_cols(p, d->edges));
    d->kept_pairs = nn_input(p, NN_PAIRS, nn_cols(p, d->edges));
    nn_assign(p, d->edges, nn_impose(p, d->edges, d->kept_edges, d->kept_pairs));

    nn_next_stage(p);
    d->logits = nn_keep(p, predict_edges(p, config, guess, d->edges, d->time));
    nn_assign(p, d->edges, nn_draw(p, d->round, d->odds, guess.prior, d->edges, d->logits));
    return nn_program_finish(p);
}

typedef struct {
    const decoder *decoder;
    decode_schedule schedule;
    const nn_weights *weights;
    graph_order *orders;
} decoding;

/* Edges that come without labels get them from the network. */
static void fill_kept(const decoder *d, nn_runner *runner, nn_pair_list pairs, kept_graph kept) {
    const int columns = edge_columns(d->config->attributes);
    float *edges = nn_runner_rows(runner, d->kept_edges),
          *mask = nn_runner_rows(runner, d->kept_pairs);
    scene_mark_edges(pairs, kept.graph, kept.edge_labels, columns, edges);
    for (size_t p = 0; p < pairs.count; p++) {
        const int fixed = kept.edge_labels || edges[p * columns] == 0 ? columns : 1;
        for (int c = 0; c < fixed; c++)
            mask[p * columns + c] = (size_t)pairs.ends[p].b < kept.graph->nodes;
    }
}

static ggsd_status add_order(void *context, nn_runner *runner, size_t item) {
    const decoding *job = context;
    const decoder *d = job->decoder;
    const graph_order *order = &job->orders[item];
    nn_pair_list pairs;
    TRY(scene_add(d->config, d->scene,
                  (scene_source){order->spectrum, d->config->blur, order->key, order->kept.graph},
                  runner, &pairs));
    nn_runner_rows(runner, d->odds)[NN_ODDS_PRIOR] = 1.0F;
    if (order->kept.graph)
        fill_kept(d, runner, pairs, order->kept);
    return GGSD_OK;
}

static ggsd_status run_stage(const decoding *job, nn_runner *runner, size_t stage) {
    TRY(nn_runner_run(runner, stage, job->weights, NULL));
    return job->orders->kept.graph ? nn_runner_run(runner, IMPOSE, job->weights, NULL) : GGSD_OK;
}

/* Most steps come near the end, where the last mistakes are mended. */
static float time_at(decode_schedule schedule, uint32_t step) {
    const float left = 1.0F - (float)step / (float)schedule.steps;
    return left * left * left;
}

/* A pair stays as it is, or is drawn from the network, or from the prior, with odds that leave the
 * graph as corrupted as the next step expects. */
static ggsd_status take_step(const decoding *job, nn_runner *runner, uint32_t step) {
    const float t = time_at(job->schedule, step), after = time_at(job->schedule, step + 1);
    float odds[NN_ODDS], time[WAVES];
    odds[NN_ODDS_KEEP] = after / t * (1.0F - job->schedule.churn);
    odds[NN_ODDS_PRIOR] = after - odds[NN_ODDS_KEEP] * t;
    odds[NN_ODDS_NETWORK] = 1.0F - odds[NN_ODDS_KEEP] - odds[NN_ODDS_PRIOR];
    odds[NN_ODDS_SHARPNESS] = 1.0F;
    encode_corruption(t, time);
    TRY(nn_runner_fill(runner, job->decoder->odds, odds));
    TRY(nn_runner_fill(runner, job->decoder->time, time));
    TRY(nn_runner_fill(runner, job->decoder->round, (float[]){(float)step}));
    return run_stage(job, runner, STEP);
}

static ggsd_status collect_draft(const nn_batch *batch, int g, int columns, const float *edges,
                                 const float *logits, const graph_order *order) {
    const int32_t first = batch->first[NN_NODES][g];
    draft *result = order->result;
    result->count = 0;
    result->settled = order->kept.graph ? order->kept.graph->nodes : 0;
    for (size_t p = (size_t)batch->first[NN_PAIRS][g]; p < (size_t)batch->first[NN_PAIRS][g + 1];
         p++) {
        const uint32_t a = (uint32_t)(batch->ends[p].a - first),
                       b = (uint32_t)(batch->ends[p].b - first);
        const bool drawn = edges[p * columns] > 0.5F, given = b < result->settled;
        const uint8_t label = draft_label((drawn ? edges : logits) + p * columns, columns);
        if (!isfinite(logits[p * columns]))
            return FAIL(GGSD_ERROR_NUMERIC, "the predictor gives numbers that are not finite");
        if (drawn || !given)
            TRY(draft_add(
                result, (draft_pair){a, b, given ? INFINITY : logits[p * columns], label, drawn}));
    }
    return GGSD_OK;
}

static ggsd_status decode_batch(void *context, nn_runner *runner, size_t first) {
    const decoding *job = context;
    TRY(run_stage(job, runner, START));
    for (uint32_t step = 0; step < job->schedule.steps; step++)
        TRY(take_step(job, runner, step));
    const float *edges = NULL, *logits = NULL;
    TRY(nn_runner_read(runner, job->decoder->edges, &edges));
    TRY(nn_runner_read(runner, job->decoder->logits, &logits));
    const nn_batch batch = nn_batch_view(&runner->builder, NULL);
    const int columns = edge_columns(job->decoder->config->attributes);
    for (int g = 0; g < batch.rows[NN_GRAPHS]; g++)
        TRY(collect_draft(&batch, g, columns, edges, logits, &job->orders[first + g]));
    return GGSD_OK;
}

ggsd_status decode_spectra(const decoder *d, decode_schedule schedule, const nn_weights *weights,
                           nn_runner *runner, graph_order *orders, size_t count) {
    for (const graph_order *order = orders; order < orders + count && order->kept.graph; order++)
        place_subgraph(d->config, order);
    if (d->config->paper)
        return one_shot_decode(d, weights, runner, orders, count);
    decoding job = {d, schedule, weights, orders};
    return nn_runner_sweep(runner, count, add_order, decode_batch, &job);
}
