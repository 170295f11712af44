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
    d->kept_edges = nn_input(p, NN_PAIRS, 1);
    d->kept_pairs = nn_input(p, NN_PAIRS, 1);
    nn_assign(p, d->edges, nn_impose(p, d->edges, d->kept_edges, d->kept_pairs));

    nn_next_stage(p);
    const nn_id logits = predict_edges(p, config, guess, d->edges, d->time);
    nn_assign(p, d->edges, nn_draw(p, d->round, d->odds, guess.prior, d->edges, logits));
    return nn_program_finish(p);
}

typedef struct {
    const decoder *decoder;
    decode_schedule schedule;
    const nn_weights *weights;
    graph_order *orders;
} decoding;

static ggsd_status add_order(void *context, nn_runner *runner, size_t item) {
    const decoding *job = context;
    const decoder *d = job->decoder;
    const graph_order *order = &job->orders[item];
    nn_pair_list pairs;
    TRY(scene_add(d->config, d->scene,
                  (scene_source){order->spectrum, d->config->blur, order->key, order->kept}, runner,
                  &pairs));
    nn_runner_rows(runner, d->odds)[NN_ODDS_PRIOR] = 1.0F;
    if (order->kept) {
        scene_mark_edges(pairs, order->kept, nn_runner_rows(runner, d->kept_edges));
        float *mask = nn_runner_rows(runner, d->kept_pairs);
        for (size_t p = 0; p < pairs.count; p++)
            mask[p] = (size_t)pairs.ends[p].b < order->kept->nodes;
    }
    return GGSD_OK;
}

static ggsd_status run_stage(const decoding *job, nn_runner *runner, size_t stage) {
    TRY(nn_runner_run(runner, stage, job->weights, NULL));
    return job->orders->kept ? nn_runner_run(runner, IMPOSE, job->weights, NULL) : GGSD_OK;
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

static ggsd_status collect_graph(nn_runner *runner, const float *edges, int g, graph_order *order) {
    const nn_batch batch = nn_batch_view(&runner->builder, NULL);
    const int32_t *nodes = batch.first[NN_NODES] + g, *pairs = batch.first[NN_PAIRS] + g;
    uint32_t *ends = NULL;
    TRY(nn_runner_workspace(runner, (size_t)(pairs[1] - pairs[0]) * 2 * sizeof *ends,
                            (void **)&ends));
    size_t count = 0;
    for (int p = pairs[0]; p < pairs[1]; p++) {
        ends[2 * count] = (uint32_t)(batch.ends[p].a - nodes[0]);
        ends[2 * count + 1] = (uint32_t)(batch.ends[p].b - nodes[0]);
        count += edges[p] > 0.5F;
    }
    return ggsd_graph_new(order->nodes, ends, count, &order->result);
}

static ggsd_status decode_batch(void *context, nn_runner *runner, size_t first) {
    const decoding *job = context;
    TRY(run_stage(job, runner, START));
    for (uint32_t step = 0; step < job->schedule.steps; step++)
        TRY(take_step(job, runner, step));
    const float *edges = NULL;
    TRY(nn_runner_read(runner, job->decoder->edges, &edges));
    for (int g = 0; g < runner->builder.rows[NN_GRAPHS]; g++)
        TRY(collect_graph(runner, edges, g, &job->orders[first + g]));
    return GGSD_OK;
}

ggsd_status decode_spectra(const decoder *d, decode_schedule schedule, const nn_weights *weights,
                           nn_runner *runner, graph_order *orders, size_t count) {
    for (const graph_order *order = orders; order < orders + count && order->kept; order++)
        place_subgraph(order->kept, order->spectrum, (int)d->config->k,
                       scene_unit(d->config, order->spectrum), order->key);
    if (d->config->paper)
        return one_shot_decode(d, weights, runner, orders, count);
    decoding job = {d, schedule, weights, orders};
    return nn_runner_sweep(runner, count, add_order, decode_batch, &job);
}
