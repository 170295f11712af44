#include "core/memory.h"
#include "core/options.h"
#include "core/random.h"
#include "diffusion/linear_schedule.h"
#include "graph/graph.h"
#include "model/device.h"
#include "model/request.h"
#include "spectral/basis.h"
#include "spectral/spectra.h"
#include "spectral/threshold.h"

/* A lane takes a group of graphs through both stages. */
typedef struct {
    nn_runner runners[NETWORKS];
    spectrum_order *spectra, *rivals;
    graph_order *graphs;
    float *numbers; /* the spectra's memory */
    size_t number_capacity;
} sampler_lane;

struct ggsd_sampler {
    const ggsd_model *model;
    reverse_schedule reverse;
    uint32_t candidates;
    decode_schedule decode;
    ggsd_decoding decoding;
    bool orthonormalise;
    sample_request request;
    uint64_t next;
    size_t most_in_group;
    nn_device *device;
    nn_weights weights[NETWORKS];
    sampler_lane *lanes;
};

static const ggsd_sample_options defaults = {.struct_size = sizeof defaults};

void ggsd_sample_options_init(ggsd_sample_options *options, size_t struct_size) {
    options_init(options, struct_size, &defaults);
}

static ggsd_status check_options(const ggsd_model *model, const ggsd_sample_options *options) {
    const uint32_t steps = MAX(options->denoiser_steps, options->predictor_steps);
    if (steps > MODEL_MOST_STEPS)
        return FAIL(GGSD_ERROR_LIMIT, "%u sampling steps were asked for; the most is %d", steps,
                    MODEL_MOST_STEPS);
    if (options->candidates > MODEL_MOST_CANDIDATES)
        return FAIL(GGSD_ERROR_LIMIT, "the best of %u spectra was asked for; the most is %d",
                    options->candidates, MODEL_MOST_CANDIDATES);
    if (model->preset != GGSD_PRESET_PAPER)
        return options->ancestral
                   ? FAIL(GGSD_ERROR_ARGUMENT, "DDPM sampling needs a model of the paper preset")
                   : GGSD_OK;
    if (options->denoiser_steps > LINEAR_STEPS)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "%u denoiser steps were asked for; the paper preset's schedule has %d",
                    options->denoiser_steps, LINEAR_STEPS);
    if (options->predictor_steps > 1)
        return FAIL(GGSD_ERROR_ARGUMENT, "the paper preset's predictor takes one step, not %u",
                    options->predictor_steps);
    return GGSD_OK;
}

static ggsd_status lane_init(const ggsd_sampler *sampler, size_t index) {
    const nn_program *programs[NETWORKS] = {&sampler->model->process.program,
                                            &sampler->model->decoder.program};
    sampler_lane *lane = &sampler->lanes[index];
    for (network_id n = 0; n < NETWORKS; n++)
        TRY(nn_runner_init(&lane->runners[n], programs[n], sampler->device, index));
    lane->spectra = NEW(spectrum_order, sampler->most_in_group);
    lane->rivals = NEW(spectrum_order, sampler->most_in_group);
    lane->graphs = NEW(graph_order, sampler->most_in_group);
    return lane->spectra && lane->rivals && lane->graphs ? GGSD_OK : FAIL_MEMORY();
}

static ggsd_status sampler_init(ggsd_sampler *sampler, const ggsd_sample_options *options) {
    const ggsd_model *model = sampler->model;
    TRY(request_init(&sampler->request, model, options));
    sampler->decoding = options->decoding;
    sampler->orthonormalise = options->orthonormalise;
    sampler->reverse = model->reverse;
    sampler->decode = model->decode;
    sampler->candidates = options->candidates ? options->candidates : MAX(model->candidates, 1);
    sampler->reverse.ancestral = options->ancestral;
    if (options->ancestral)
        sampler->reverse.steps = LINEAR_STEPS;
    if (options->denoiser_steps)
        sampler->reverse.steps = options->denoiser_steps;
    if (options->predictor_steps)
        sampler->decode.steps = options->predictor_steps;

    size_t threads = 0;
    TRY(pool_resolve_threads(options->threads, &threads));
    TRY(device_open(options->device, threads, options->notice, options->user, &sampler->device));
    const uint64_t typical = options->nodes ? options->nodes : model->nodes / model->graphs;
    sampler->most_in_group = MAX(sampler->device->batch_rows / MAX(typical, 1), 1);
    if (options->batch)
        sampler->most_in_group = MIN(sampler->most_in_group, options->batch);
    for (network_id n = 0; n < NETWORKS; n++)
        TRY(nn_weights_init(&sampler->weights[n], sampler->device, model_layout(model, n),
                            model->networks[n].weights));
    if (!(sampler->lanes = NEW(sampler_lane, sampler->device->lanes)))
        return FAIL_MEMORY();
    for (size_t lane = 0; lane < sampler->device->lanes; lane++)
        TRY(lane_init(sampler, lane));
    return GGSD_OK;
}

ggsd_status ggsd_sampler_new(const ggsd_model *model, const ggsd_sample_options *given,
                             ggsd_sampler **sampler) {
    REQUIRE(sampler);
    *sampler = NULL;
    REQUIRE(model);
    ggsd_sample_options options = defaults;
    TRY(options_read(&options, given));
    TRY(check_options(model, &options));
    ggsd_sampler *made = NEW(ggsd_sampler, 1);
    if (!made)
        return FAIL_MEMORY();
    made->model = model;
    const ggsd_status status = sampler_init(made, &options);
    if (status == GGSD_OK)
        *sampler = made;
    else
        ggsd_sampler_free(made);
    return status;
}

void ggsd_sampler_free(ggsd_sampler *sampler) {
    if (!sampler)
        return;
    for (size_t index = 0; sampler->lanes && index < sampler->device->lanes; index++) {
        sampler_lane *lane = &sampler->lanes[index];
        for (network_id n = 0; n < NETWORKS; n++)
            nn_runner_clear(&lane->runners[n]);
        free(lane->graphs);
        free(lane->spectra);
        free(lane->rivals);
        free(lane->numbers);
    }
    for (network_id n = 0; n < NETWORKS; n++)
        nn_weights_clear(&sampler->weights[n]);
    if (sampler->device)
        sampler->device->close(sampler->device);
    request_clear(&sampler->request);
    free(sampler->lanes);
    free(sampler);
}

typedef struct {
    const ggsd_sampler *sampler;
    size_t count, in_group;
    ggsd_graph **graphs;
    ggsd_spectra *spectra; /* NULL unless they are wanted */
} draw_job;

static ggsd_status plan_group(const ggsd_sampler *sampler, sampler_lane *lane, uint64_t first,
                              size_t count) {
    const size_t k = sampler->model->denoiser.k;
    size_t numbers = 0;
    for (size_t g = 0; g < count; g++) {
        request_orders(&sampler->request, first + g, &lane->spectra[g], &lane->graphs[g]);
        numbers += spectrum_floats(lane->graphs[g].nodes, k);
    }
    TRY(RESERVE(lane->numbers, lane->number_capacity, 2 * numbers));
    float *next = lane->numbers;
    for (size_t g = 0; g < count; g++) {
        lane->rivals[g] = lane->spectra[g];
        lane->rivals[g].result = spectrum_carve(&next, lane->graphs[g].nodes, k);
        lane->graphs[g].spectrum = lane->spectra[g].result =
            spectrum_carve(&next, lane->graphs[g].nodes, k);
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

static ggsd_status make_spectra(const ggsd_sampler *sampler, sampler_lane *lane, size_t count) {
    const ggsd_model *model = sampler->model;
    if (sampler->decoding == GGSD_DECODE_NOISE)
        for (size_t g = 0; g < count; g++)
            draw_noise(&model->denoiser, &lane->spectra[g]);
    else
        TRY(draw_most_orthonormal(sampler, lane, count));
    for (size_t g = 0; sampler->orthonormalise && g < count; g++)
        basis_orthonormalise(lane->spectra[g].result, model->denoiser.k);
    return GGSD_OK;
}

static ggsd_status make_graphs(const ggsd_sampler *sampler, sampler_lane *lane, size_t count) {
    const ggsd_model *model = sampler->model;
    if (sampler->decoding != GGSD_DECODE_THRESHOLD)
        return decode_spectra(&model->decoder, sampler->decode, &sampler->weights[PREDICTOR],
                              &lane->runners[PREDICTOR], lane->graphs, count);
    for (graph_order *order = lane->graphs; order < lane->graphs + count; order++)
        TRY(threshold_decode(order->spectrum, model->denoiser.k, order->nodes, &order->result));
    return GGSD_OK;
}

static ggsd_status draw_group(void *context, size_t group, size_t thread) {
    const draw_job *job = context;
    const ggsd_sampler *sampler = job->sampler;
    sampler_lane *lane = &sampler->lanes[thread];
    const size_t first = group * job->in_group, count = MIN(job->in_group, job->count - first);
    TRY(plan_group(sampler, lane, sampler->next + first, count));
    TRY(make_spectra(sampler, lane, count));
    const ggsd_status status = make_graphs(sampler, lane, count);
    for (size_t g = 0; g < count; g++)
        job->graphs[first + g] = lane->graphs[g].result;
    /* Only now, since keeping a subgraph reorders a spectrum's rows. */
    for (size_t g = 0; status == GGSD_OK && job->spectra && g < count; g++) {
        spectra_put(job->spectra, first + g, lane->graphs[g].spectrum);
        job->spectra->edge_counts[first + g] = lane->graphs[g].result->edges;
    }
    return status;
}

static ggsd_status draw(ggsd_sampler *sampler, size_t count, ggsd_graph_set *set,
                        ggsd_spectra *spectra) {
    if (!count)
        return GGSD_OK;
    const size_t lanes = MIN(sampler->device->lanes, count);
    const size_t in_group = MIN(sampler->most_in_group, (count - 1) / MAX(lanes, 1) + 1);
    draw_job job = {sampler, count, MAX(in_group, 1), set->graphs + set->count, spectra};
    for (size_t g = 0; g < count; g++)
        job.graphs[g] = NULL;

    thread_pool *pool = NULL;
    TRY(pool_new((uint32_t)lanes, &pool));
    const ggsd_status status =
        pool_run(pool, (count + job.in_group - 1) / job.in_group, draw_group, &job);
    pool_free(pool);
    for (size_t g = 0; status != GGSD_OK && g < count; g++)
        ggsd_graph_free(job.graphs[g]);
    TRY(status);
    set->count += count;
    sampler->next += count;
    return GGSD_OK;
}

static ggsd_status make_room(ggsd_graph_set *set, size_t count) {
    return count > SIZE_MAX / 2 ? FAIL_MEMORY()
                                : RESERVE(set->graphs, set->capacity, set->count + count);
}

ggsd_status ggsd_sampler_draw(ggsd_sampler *sampler, size_t count, ggsd_graph_set *set) {
    REQUIRE(sampler);
    REQUIRE(set);
    TRY(make_room(set, count));
    return draw(sampler, count, set, NULL);
}

static size_t nodes_of_next(const ggsd_sampler *sampler, size_t ahead) {
    spectrum_order first;
    graph_order second;
    request_orders(&sampler->request, sampler->next + ahead, &first, &second);
    return second.nodes;
}

static ggsd_status new_table_for_next(const ggsd_sampler *sampler, size_t count,
                                      ggsd_spectra **table) {
    size_t nodes = 0;
    for (size_t g = 0; g < count; g++)
        nodes += nodes_of_next(sampler, g);
    TRY(spectra_new(sampler->model->spectrum_end, sampler->model->denoiser.k, count, nodes, table));
    for (size_t g = 0; g < count; g++)
        (*table)->node_offsets[g + 1] = (*table)->node_offsets[g] + nodes_of_next(sampler, g);
    return GGSD_OK;
}

ggsd_status ggsd_sampler_draw_with_spectra(ggsd_sampler *sampler, size_t count, ggsd_graph_set *set,
                                           ggsd_spectra **spectra) {
    REQUIRE(spectra);
    *spectra = NULL;
    REQUIRE(sampler);
    REQUIRE(set);
    TRY(make_room(set, count));
    ggsd_spectra *table = NULL;
    ggsd_status status = new_table_for_next(sampler, count, &table);
    if (status == GGSD_OK)
        status = draw(sampler, count, set, table);
    if (status == GGSD_OK)
        *spectra = table;
    else
        ggsd_spectra_free(table);
    return status;
}
