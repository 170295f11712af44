/* A group of samples on its way from noise to graphs. */
#include "core/random.h"
#include "graph/basis.h"
#include "model/sampler.h"
#include "predictor/placement.h"
#include "predictor/repair.h"
#include "predictor/rules.h"
#include "predictor/top_up.h"
#include "spectral/spectra.h"
#include "spectral/threshold.h"

#include <string.h>

enum { MOST_ATTEMPTS = 100, MOST_RUNAWAYS = 3 };

#define RUNAWAY 1e12F

ggsd_status lane_init(const ggsd_sampler *sampler, size_t index) {
    const nn_program *programs[NETWORKS] = {&sampler->model->process.program,
                                            &sampler->model->decoder.program};
    sampler_lane *lane = &sampler->lanes[index];
    for (network_id n = 0; n < NETWORKS; n++)
        TRY(nn_runner_init(&lane->runners[n], programs[n], sampler->device, index));
    lane->slots = sampler->most_in_group;
    lane->spectra = NEW(spectrum_order, lane->slots);
    lane->rivals = NEW(spectrum_order, lane->slots);
    lane->graphs = NEW(graph_order, lane->slots);
    lane->drafts = NEW(draft, lane->slots);
    lane->classes = NEW(uint32_t, lane->slots);
    return lane->spectra && lane->rivals && lane->graphs && lane->drafts && lane->classes
               ? GGSD_OK
               : FAIL_MEMORY();
}

void lane_clear(sampler_lane *lane) {
    for (network_id n = 0; n < NETWORKS; n++)
        nn_runner_clear(&lane->runners[n]);
    for (size_t slot = 0; lane->drafts && slot < lane->slots; slot++)
        free(lane->drafts[slot].pairs);
    free(lane->spectra);
    free(lane->rivals);
    free(lane->graphs);
    free(lane->drafts);
    free(lane->classes);
    free(lane->numbers);
    free(lane->node_labels);
}

static spectrum carve(float **next, size_t nodes, texture grain, const denoiser_config *config) {
    spectrum carved = spectrum_carve(next, nodes, config->k);
    carved.texture = grain;
    carved.traits = *next;
    carved.condition = carved.traits + (size_t)carved.nodes * config->attributes.traits;
    *next = carved.condition + config->attributes.condition;
    return carved;
}

static ggsd_status plan_group(const ggsd_sampler *sampler, sampler_lane *lane, uint64_t first,
                              size_t count, uint32_t attempt) {
    const denoiser_config *config = &sampler->model->denoiser;
    size_t numbers = 0;
    for (size_t g = 0; g < count; g++) {
        const sample_plan plan = request_plan(&sampler->request, first + g, attempt);
        const size_t nodes = MAX(plan.second.nodes, 1);
        lane->spectra[g] = lane->rivals[g] = plan.first;
        lane->graphs[g] = plan.second;
        lane->graphs[g].result = &lane->drafts[g];
        lane->classes[g] = plan.class_code;
        lane->graphs[g].spectrum.texture = plan.texture;
        numbers += spectrum_floats(nodes, config->k) + nodes * config->attributes.traits +
                   config->attributes.condition;
        TRY(RESERVE(lane->node_labels, lane->label_capacity, nodes));
    }
    TRY(RESERVE(lane->numbers, lane->number_capacity, 2 * numbers));
    memset(lane->numbers, 0, 2 * numbers * sizeof(float));
    float *next = lane->numbers;
    for (size_t g = 0; g < count; g++) {
        const texture grain = lane->graphs[g].spectrum.texture;
        lane->rivals[g].result = carve(&next, lane->graphs[g].nodes, grain, config);
        lane->graphs[g].spectrum = lane->spectra[g].result =
            carve(&next, lane->graphs[g].nodes, grain, config);
        request_condition(&sampler->request, lane->classes[g], lane->spectra[g].result.condition);
        lane->rivals[g].result.condition = lane->spectra[g].result.condition;
    }
    return GGSD_OK;
}

/* Standard normal in the units that the denoiser works in. */
static void draw_noise(const denoiser_config *config, const spectrum_order *order) {
    random_stream random = random_start(order->key, RANDOM_SPECTRUM, 0);
    const spectrum out = order->result;
    float values[SPECTRUM_MAX_K];
    for (size_t c = 0; c < config->k; c++)
        values[c] = random_normal(&random);
    restore_values(config, out.nodes, values, out.values);
    for (size_t i = 0; i < (size_t)out.nodes * config->k; i++)
        out.vectors[i] = random_normal(&random);
    for (size_t i = 0; i < (size_t)out.nodes * config->attributes.traits; i++)
        out.traits[i] = random_normal(&random);
}

static ggsd_status draw_candidates(const ggsd_sampler *sampler, sampler_lane *lane,
                                   const spectrum_order *orders, size_t count) {
    return draw_spectra(&sampler->model->process, sampler->reverse, &sampler->weights[DENOISER],
                        &lane->runners[DENOISER], orders, count);
}

static ggsd_status draw_most_orthonormal(const ggsd_sampler *sampler, sampler_lane *lane,
                                         size_t count) {
    const size_t k = sampler->model->denoiser.k;
    TRY(draw_candidates(sampler, lane, lane->spectra, count));
    for (uint32_t candidate = 1; candidate < sampler->candidates; candidate++) {
        for (size_t g = 0; g < count; g++)
            lane->rivals[g].key = random_key(lane->spectra[g].key, RANDOM_SAMPLE, candidate);
        TRY(draw_candidates(sampler, lane, lane->rivals, count));
        for (size_t g = 0; g < count; g++) {
            const spectrum best = lane->spectra[g].result, rival = lane->rivals[g].result;
            if (basis_orthogonality(rival, k) < basis_orthogonality(best, k)) {
                lane->graphs[g].spectrum = lane->spectra[g].result = rival;
                lane->rivals[g].result = best;
            }
        }
    }
    return GGSD_OK;
}

static bool ran_away(spectrum drawn, size_t k) {
    bool bounded = true;
    for (size_t i = 0; i < (size_t)drawn.nodes * k; i++)
        bounded &= fabsf(drawn.vectors[i]) < RUNAWAY;
    return !bounded;
}

/* One unlucky draw must not end a long run. And a handful of nodes can always make the denoiser of
 * much larger graphs run away; all their pairs are candidates, so any layout serves. */
static ggsd_status mend_runaway(const ggsd_sampler *sampler, sampler_lane *lane,
                                spectrum_order order) {
    const denoiser_config *config = &sampler->model->denoiser;
    const bool familiar = (uint32_t)order.result.nodes >= config->sizes.smallest;
    reverse_schedule untilted = sampler->reverse;
    untilted.tilt = 0; /* it extrapolates, which a briefly trained denoiser may not bear */
    for (int attempt = 0; ran_away(order.result, config->k); attempt++) {
        if (attempt == MOST_RUNAWAYS)
            return FAIL(GGSD_ERROR_NUMERIC,
                        "the denoiser gives numbers that are huge or not finite");
        order.key = random_key(order.key, RANDOM_SPECTRUM, 0);
        if (familiar)
            TRY(draw_spectra(&sampler->model->process, untilted, &sampler->weights[DENOISER],
                             &lane->runners[DENOISER], &order, 1));
        else
            draw_noise(config, &order);
    }
    return GGSD_OK;
}

static ggsd_status make_spectra(const ggsd_sampler *sampler, sampler_lane *lane, size_t count) {
    const ggsd_model *model = sampler->model;
    if (sampler->decoding == GGSD_DECODE_NOISE)
        for (size_t g = 0; g < count; g++)
            draw_noise(&model->denoiser, &lane->spectra[g]);
    else
        TRY(draw_most_orthonormal(sampler, lane, count));
    for (size_t g = 0; g < count; g++)
        TRY(mend_runaway(sampler, lane, lane->spectra[g]));
    for (size_t g = 0; sampler->orthonormalise && g < count; g++)
        basis_orthonormalise(lane->spectra[g].result, model->denoiser.k);
    /* A donor's eigenvectors say which node is which. */
    for (size_t g = 0; g < count && !lane->spectra[g].vectors; g++)
        TRY(place_near_together(&model->predictor, lane->spectra[g].result));
    for (size_t g = 0; g < count; g++)
        codebook_settle(&model->codebook, lane->spectra[g].result, lane->node_labels);
    return GGSD_OK;
}

static ggsd_status draft_by_threshold(const graph_order *order, size_t k) {
    ggsd_graph *graph = NULL;
    TRY(threshold_decode(order->spectrum, k, order->nodes, &graph));
    const ggsd_status status = draft_restart(order->result, graph, NULL, 0.0F);
    ggsd_graph_free(graph);
    return status;
}

static ggsd_status meet_degrees(const ggsd_model *model, const graph_order *order) {
    const uint32_t ranges = model->codebook.degree_ranges;
    const size_t width = (size_t)model->denoiser.attributes.traits;
    const spectrum layout = order->spectrum;
    int32_t *degrees = NEW(int32_t, (size_t)layout.nodes);
    if (!degrees)
        return FAIL_MEMORY();
    for (size_t node = 0; node < order->nodes; node++)
        degrees[node] =
            role_degree(ranges, layout.traits + (node + 1) * width - role_columns(ranges));
    const ggsd_status status =
        top_up_degrees(layout, model->denoiser.k, model->edge_recall, degrees, order->result);
    free(degrees);
    return status;
}

static ggsd_status make_drafts(const ggsd_sampler *sampler, sampler_lane *lane, size_t first,
                               size_t count, uint32_t attempt) {
    const ggsd_model *model = sampler->model;
    TRY(plan_group(sampler, lane, sampler->next + first, count, attempt));
    TRY(make_spectra(sampler, lane, count));
    if (sampler->decoding == GGSD_DECODE_THRESHOLD) {
        for (size_t g = 0; g < count; g++)
            TRY(draft_by_threshold(&lane->graphs[g], model->denoiser.k));
        return GGSD_OK;
    }
    TRY(decode_spectra(&model->decoder, sampler->decode, &sampler->weights[PREDICTOR],
                       &lane->runners[PREDICTOR], lane->graphs, count));
    for (size_t g = 0; g < count; g++)
        lane->predictor_steps += lane->graphs[g].steps;
    for (size_t g = 0; model->codebook.degree_ranges && g < count; g++)
        TRY(meet_degrees(model, &lane->graphs[g]));
    return GGSD_OK;
}

/* Gives the graph of a slot's draft, or else NULL and the rules that it breaks. */
static ggsd_status try_draft(const ggsd_sampler *sampler, const sampler_lane *lane, size_t slot,
                             ggsd_graph **graph, uint32_t *broken) {
    const graph_order *order = &lane->graphs[slot];
    const coded_nodes coded = {order->nodes, lane->node_labels, order->spectrum.traits,
                               lane->classes[slot], order->kept.graph};
    uint32_t met = sampler->request.rules;
    TRY(codebook_decode(&sampler->model->codebook, coded, order->result, graph));
    TRY(rules_narrow(*graph, &met));
    *broken = sampler->request.rules & ~met;
    if (*broken) {
        ggsd_graph_free(*graph);
        *graph = NULL;
    }
    return GGSD_OK;
}

static ggsd_status finish(const ggsd_sampler *sampler, sampler_lane *lane, size_t slot,
                          ggsd_graph **graph, uint32_t *broken) {
    const ggsd_model *model = sampler->model;
    const graph_order *order = &lane->graphs[slot];
    codebook_settle(&model->codebook, order->spectrum, lane->node_labels);
    TRY(try_draft(sampler, lane, slot, graph, broken));
    if (*graph)
        return GGSD_OK;
    const repair_task task = {sampler->request.rules,
                              order->nodes,
                              model->denoiser.k,
                              order->spectrum,
                              codebook_labels(&model->codebook, NODE_LABELS, lane->node_labels),
                              codebook_labels(&model->codebook, EDGE_LABELS, NULL)};
    TRY(repair_draft(&task, order->result));
    TRY(try_draft(sampler, lane, slot, graph, broken));
    lane->repairs += *graph != NULL;
    return GGSD_OK;
}

static ggsd_status try_group(const ggsd_sampler *sampler, sampler_lane *lane, size_t first,
                             size_t count, uint32_t attempt, ggsd_graph **graphs,
                             ggsd_spectra *spectra) {
    TRY(make_drafts(sampler, lane, first, count, attempt));
    for (size_t slot = 0, g = first; slot < count; slot++, g++) {
        uint32_t broken = 0;
        TRY(finish(sampler, lane, slot, &graphs[g], &broken));
        if (broken && attempt + 1 == MOST_ATTEMPTS)
            return FAIL(GGSD_ERROR_NUMERIC,
                        "%d tries gave no sample of %zu nodes that keeps the model's rule '%s'; "
                        "ask for less, or sample unconstrained",
                        MOST_ATTEMPTS, lane->graphs[slot].nodes, rule_name(broken));
        /* Only now, since keeping a subgraph reorders a spectrum's rows. */
        if (graphs[g] && spectra) {
            spectra_put(spectra, g, lane->graphs[slot].spectrum);
            spectra->edge_counts[g] = graphs[g]->edges;
        }
    }
    return GGSD_OK;
}

ggsd_status lane_draw(const ggsd_sampler *sampler, sampler_lane *lane, size_t first, size_t count,
                      ggsd_graph **graphs, ggsd_spectra *spectra) {
    TRY(try_group(sampler, lane, first, count, 0, graphs, spectra));
    for (size_t g = first; g < first + count; g++)
        for (uint32_t attempt = 1; !graphs[g]; attempt++) {
            lane->redraws++;
            TRY(try_group(sampler, lane, g, 1, attempt, graphs, spectra));
        }
    return GGSD_OK;
}
