#include "predictor/decode.h"

#include "nn/rows.h"
#include "predictor/one_shot.h"
#include "predictor/placement.h"
#include "predictor/scene.h"

enum { START, IMPOSE, STEP };

/* The graphs that a round of so many steps leaves unsettled make the next round's batches, so a
 * large batch doesn't wait for its slowest graph. */
enum { ROUND_STEPS = 8 };

enum { FEW_STEPS = 10 };

/* With this many times the allowed doubt after a round, a graph's edges are a matter of chance. */
#define HOPELESS 50.0F

/* The time of the last steps, at which the network expects a mistake or two. */
#define LAST_TIME 0.008F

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
    d->earlier = nn_input(p, NN_PAIRS, edge_columns(config->attributes));
    d->edges = nn_draw(p, d->round, d->odds, guess.prior, d->earlier, NN_NONE);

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
    graph_order **orders; /* those in this round */
    uint32_t round;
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

/* Both lists ascend, and the draft's edges are among the pairs. */
static void fill_earlier(const draft *earlier, nn_pair_list pairs, int columns, float *rows) {
    size_t p = 0;
    for (const draft_pair *edge = earlier->pairs; edge < earlier->pairs + earlier->count; edge++) {
        if (!edge->drawn)
            continue;
        while ((uint32_t)pairs.ends[p].a != edge->a || (uint32_t)pairs.ends[p].b != edge->b)
            p++;
        encode_edge(edge->label, rows + p * columns);
    }
}

static ggsd_status add_order(void *context, nn_runner *runner, size_t item) {
    const decoding *job = context;
    const decoder *d = job->decoder;
    const graph_order *order = job->orders[item];
    const scene_source source = {order->spectrum, d->config->blur * job->schedule.blur, order->key,
                                 order->kept.graph};
    nn_pair_list pairs;
    TRY(scene_add(d->config, d->scene, source, runner, &pairs));
    nn_runner_rows(runner, d->odds)[job->round ? NN_ODDS_KEEP : NN_ODDS_PRIOR] = 1.0F;
    if (job->round)
        fill_earlier(order->result, pairs, edge_columns(d->config->attributes),
                     nn_runner_rows(runner, d->earlier));
    if (order->kept.graph)
        fill_kept(d, runner, pairs, order->kept);
    return GGSD_OK;
}

static ggsd_status run_stage(const decoding *job, nn_runner *runner, size_t stage) {
    TRY(nn_runner_run(runner, stage, job->weights, NULL));
    return job->orders[0]->kept.graph ? nn_runner_run(runner, IMPOSE, job->weights, NULL) : GGSD_OK;
}

/* From 1 to LAST_TIME, where it stays. Most steps come near the end, where the last mistakes are
 * mended, and the more so if there are few. */
static float time_at(decode_schedule schedule, uint32_t step) {
    const float left =
        step < schedule.steps ? 1.0F - (float)step / (float)MAX(schedule.steps - 1, 1) : 0.0F;
    const float power = schedule.steps < FEW_STEPS ? 4.0F : 2.0F, last = powf(LAST_TIME, 1 / power);
    return powf(last + (1.0F - last) * left, power);
}

/* A pair stays as it is, or is drawn from the network, or from the prior, with odds that leave the
 * graph as corrupted as the next step expects. */
static ggsd_status take_step(const decoding *job, nn_runner *runner, uint32_t step) {
    const float t = time_at(job->schedule, step);
    const float after = step + 1 < job->schedule.steps ? time_at(job->schedule, step + 1) : 0.0F;
    float odds[NN_ODDS], time[WAVES];
    odds[NN_ODDS_KEEP] = after / t * (1.0F - job->schedule.churn);
    odds[NN_ODDS_PRIOR] = after - odds[NN_ODDS_KEEP] * t;
    odds[NN_ODDS_NETWORK] = 1.0F - odds[NN_ODDS_KEEP] - odds[NN_ODDS_PRIOR];
    encode_corruption(t, time);
    TRY(nn_runner_fill(runner, job->decoder->odds, odds));
    TRY(nn_runner_fill(runner, job->decoder->time, time));
    TRY(nn_runner_fill(runner, job->decoder->round, (float[]){(float)step}));
    return run_stage(job, runner, STEP);
}

/* One graph of a batch, after a step. */
typedef struct {
    const nn_link *ends;
    const float *edges, *logits;
    size_t pairs;
    int columns;
    int32_t first_node;
} outcome;

/* How many pairs the network expects to be other than they were drawn. */
static float count_doubts(outcome drawn, size_t given_nodes) {
    float sum = 0;
    for (size_t p = 0; p < drawn.pairs; p++) {
        const float *edge = drawn.edges + p * drawn.columns,
                    *logits = drawn.logits + p * drawn.columns;
        if ((size_t)(drawn.ends[p].b - drawn.first_node) >= given_nodes)
            sum += 1.0F - expf(-nn_cross_entropy(logits, edge, drawn.columns));
    }
    return sum;
}

static ggsd_status collect_draft(outcome from, draft *result) {
    result->count = 0;
    for (size_t p = 0; p < from.pairs; p++) {
        const uint32_t a = (uint32_t)(from.ends[p].a - from.first_node),
                       b = (uint32_t)(from.ends[p].b - from.first_node);
        const float *edge = from.edges + p * from.columns, *logits = from.logits + p * from.columns;
        const bool drawn = *edge > 0.5F, given = b < result->settled;
        const uint8_t label = draft_label(drawn ? edge : logits, from.columns);
        if (!isfinite(*logits))
            return FAIL(GGSD_ERROR_NUMERIC, "the predictor gives numbers that are not finite");
        if (drawn || !given)
            TRY(draft_add(result, (draft_pair){a, b, given ? INFINITY : *logits, label, drawn}));
    }
    return GGSD_OK;
}

/* Some pair of a large graph is always in doubt. */
static uint32_t patience_with(const decoding *job, const graph_order *order) {
    return order->spectrum.nodes <= LARGE_GRAPH ? job->schedule.patience : 0;
}

static bool wants_steps(const decoding *job, const graph_order *order) {
    const uint32_t patience = patience_with(job, order);
    const bool hopeless =
        order->doubt > HOPELESS && order->steps >= job->schedule.steps + ROUND_STEPS;
    return order->doubt > 1 && !hopeless && order->steps < job->schedule.steps * (1 + patience);
}

/* A graph keeps its least doubted draft. One that has settled is left alone, so that it doesn't
 * depend on the others in its batch. */
static ggsd_status review(const decoding *job, nn_runner *runner, size_t first, uint32_t steps,
                          bool *unsettled) {
    const predictor_config *config = job->decoder->config;
    const float *edges = NULL, *logits = NULL;
    TRY(nn_runner_read(runner, job->decoder->edges, &edges));
    TRY(nn_runner_read(runner, job->decoder->logits, &logits));
    const nn_batch batch = nn_batch_view(&runner->builder, NULL);
    const int columns = edge_columns(config->attributes);
    *unsettled = false;
    for (int g = 0; g < batch.rows[NN_GRAPHS]; g++) {
        graph_order *order = job->orders[first + g];
        if (!wants_steps(job, order))
            continue;
        const size_t start = (size_t)batch.first[NN_PAIRS][g];
        const outcome drawn = {batch.ends + start,
                               edges + start * columns,
                               logits + start * columns,
                               batch.first[NN_PAIRS][g + 1] - start,
                               columns,
                               batch.first[NN_NODES][g]};
        const float oversize =
            fmaxf((float)order->spectrum.nodes / (float)config->sizes.largest, 1);
        const float doubt =
            patience_with(job, order)
                ? count_doubts(drawn, order->result->settled) / (job->schedule.doubt * oversize)
                : 0;
        order->steps = steps;
        if (!(doubt >= order->doubt)) {
            order->doubt = doubt;
            TRY(collect_draft(drawn, order->result));
        }
        *unsettled |= wants_steps(job, order);
    }
    return GGSD_OK;
}

static ggsd_status decode_batch(void *context, nn_runner *runner, size_t first) {
    const decoding *job = context;
    const uint32_t end = job->schedule.steps + (job->round + 1) * ROUND_STEPS;
    TRY(run_stage(job, runner, START));
    bool unsettled = true;
    for (uint32_t step = job->round ? end - ROUND_STEPS : 0; step < end && unsettled; step++) {
        TRY(take_step(job, runner, step));
        if (step + 1 >= job->schedule.steps)
            TRY(review(job, runner, first, step + 1, &unsettled));
    }
    return GGSD_OK;
}

static ggsd_status run_rounds(decoding *job, nn_runner *runner, graph_order *orders, size_t count) {
    for (graph_order *order = orders; order < orders + count; order++) {
        order->steps = 0;
        order->doubt = INFINITY;
        TRY(draft_restart(order->result, order->kept.graph, NULL, INFINITY));
    }
    for (;; job->round++) {
        size_t open = 0;
        for (graph_order *order = orders; order < orders + count; order++)
            if (wants_steps(job, order))
                job->orders[open++] = order;
        if (!open)
            return GGSD_OK;
        TRY(nn_runner_sweep(runner, open, add_order, decode_batch, job));
    }
}

ggsd_status decode_spectra(const decoder *d, decode_schedule schedule, const nn_weights *weights,
                           nn_runner *runner, graph_order *orders, size_t count) {
    for (const graph_order *order = orders; order < orders + count && order->kept.graph; order++)
        place_subgraph(d->config, order);
    if (d->config->paper)
        return one_shot_decode(d, weights, runner, orders, count);
    decoding job = {d, schedule, weights, NEW(graph_order *, count), 0};
    const ggsd_status status = job.orders ? run_rounds(&job, runner, orders, count) : FAIL_MEMORY();
    free((void *)job.orders);
    return status;
}
