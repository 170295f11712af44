#include "model/sampler.h"

#include "core/options.h"
#include "diffusion/linear_schedule.h"
#include "model/device.h"
#include "model/footprint.h"
#include "spectral/spectra.h"

/* A chunk gives each lane this many groups, so that it seldom waits for the others to end theirs,
 * unless fewer reach this many nodes. */
enum { CHUNK_GROUPS = 64, CHUNK_NODES = 1 << 15 };

/* A pair's place in a scene and a draft, and its share of repairing the draft. */
enum { DRAFT_PAIR_BYTES = 100 };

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
    if (options->quality > GGSD_QUALITY_BEST)
        return FAIL(GGSD_ERROR_ARGUMENT, "%u is not a quality", options->quality);
    if (options->first > INT64_MAX)
        return FAIL(GGSD_ERROR_ARGUMENT, "the first graph's number must be below 2^63");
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

static size_t largest_sample(const sample_request *request) {
    size_t nodes = request->donor_count ? 0 : request->model->denoiser.sizes.largest;
    for (size_t d = 0; d < request->donor_count; d++)
        nodes = MAX(nodes, request->donor_nodes[d]);
    return request->nodes ? request->nodes : nodes;
}

static footprint sampling_footprint(const ggsd_sampler *sampler, size_t nodes) {
    const ggsd_model *model = sampler->model;
    const nn_device *device = sampler->device;
    const double pairs = expected_pairs(model->predictor, model->predictor.neighbours, nodes);
    const size_t floats = nodes * (model->denoiser.k + (size_t)model->denoiser.attributes.traits);
    footprint need = {.each_thread =
                          (double)sampler->most_in_group *
                          ((double)(2 * floats * sizeof(float)) + pairs * DRAFT_PAIR_BYTES)};
    for (network_id n = 0; n < NETWORKS; n++)
        need.shared += weights_footprint(device, model_layout(model, n));
    if (sampler->decoding != GGSD_DECODE_NOISE)
        need.each_thread += runner_footprint(&model->process.program, device, nodes, 0);
    if (sampler->decoding != GGSD_DECODE_THRESHOLD)
        need.each_thread += runner_footprint(&model->decoder.program, device, nodes, pairs);
    return need;
}

static ggsd_status fit_threads(ggsd_sampler *sampler, const ggsd_sample_options *options) {
    const size_t nodes = largest_sample(&sampler->request);
    sampler->threads = sampler->device->lanes;
    TRY(footprint_fit(sampling_footprint(sampler, nodes), headroom_now(), "sampling", nodes,
                      &sampler->threads));
    notice_fewer_threads(sampler->threads, sampler->device->lanes, options->notice, options->user);
    return GGSD_OK;
}

static void apply_quality(ggsd_sampler *sampler, ggsd_quality quality) {
    uint32_t *const steps[] = {&sampler->reverse.steps, &sampler->decode.steps};
    if (quality == GGSD_QUALITY_DEFAULT)
        return;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        *steps[i] =
            quality == GGSD_QUALITY_BEST ? 2 * *steps[i] : MIN(*steps[i], *steps[i] / 2 + 1);
    sampler->decode.doubt *= quality == GGSD_QUALITY_BEST ? 0.5F : 2.0F;
    if (sampler->model->preset == GGSD_PRESET_PAPER)
        sampler->reverse.steps = MIN(sampler->reverse.steps, LINEAR_STEPS);
}

static ggsd_status sampler_init(ggsd_sampler *sampler, const ggsd_sample_options *options) {
    const ggsd_model *model = sampler->model;
    TRY(request_init(&sampler->request, model, options));
    sampler->next = options->first;
    sampler->decoding = options->decoding;
    sampler->orthonormalise = options->orthonormalise;
    sampler->reverse = model->reverse;
    sampler->decode = model->decode;
    sampler->candidates = options->candidates ? options->candidates : MAX(model->candidates, 1);
    sampler->reverse.ancestral = options->ancestral;
    if (options->ancestral)
        sampler->reverse.steps = LINEAR_STEPS;
    apply_quality(sampler, options->quality);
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
    TRY(fit_threads(sampler, options));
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
    if (!options.nodes && !options.like && model->network_nodes > model->denoiser.sizes.largest)
        options.nodes = model->network_nodes; /* which no subgraph reached */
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
    for (size_t lane = 0; sampler->lanes && lane < sampler->device->lanes; lane++)
        lane_clear(&sampler->lanes[lane]);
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

static ggsd_status draw_group(void *context, size_t group, size_t thread) {
    const draw_job *job = context;
    const size_t first = group * job->in_group;
    return lane_draw(job->sampler, &job->sampler->lanes[thread], first,
                     MIN(job->in_group, job->count - first), job->graphs, job->spectra);
}

static ggsd_status draw(ggsd_sampler *sampler, size_t count, ggsd_graph_set *set,
                        ggsd_spectra *spectra) {
    if (!count)
        return GGSD_OK;
    const size_t lanes = MIN(sampler->threads, count);
    const size_t in_group = MIN(sampler->most_in_group, (count - 1) / MAX(lanes, 1) + 1);
    draw_job job = {sampler, count, MAX(in_group, 1), set->graphs + set->count, spectra};
    for (size_t g = 0; g < count; g++)
        job.graphs[g] = NULL;

    thread_pool *pool = NULL;
    TRY(pool_new((uint32_t)lanes, &pool));
    const ggsd_status status = pool_run(pool, (count - 1) / MAX(in_group, 1) + 1, draw_group, &job);
    pool_free(pool);
    for (size_t g = 0; status != GGSD_OK && g < count; g++)
        ggsd_graph_free(job.graphs[g]);
    for (sampler_lane *lane = sampler->lanes; lane < sampler->lanes + lanes; lane++) {
        sampler->repairs += status == GGSD_OK ? lane->repairs : 0;
        sampler->redraws += status == GGSD_OK ? lane->redraws : 0;
        sampler->predictor_steps += lane->predictor_steps;
        lane->repairs = lane->redraws = lane->predictor_steps = 0;
    }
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
    return request_plan(&sampler->request, sampler->next + ahead, 0).second.nodes;
}

size_t ggsd_sampler_chunk(const ggsd_sampler *sampler) {
    if (!sampler)
        return 0;
    const size_t lanes = sampler->threads,
                 most_graphs = lanes * sampler->most_in_group * CHUNK_GROUPS,
                 most_nodes = lanes * MAX(2 * sampler->device->batch_rows, CHUNK_NODES);
    size_t count = 0;
    for (size_t nodes = 0; count < most_graphs && nodes < most_nodes;)
        for (size_t lane = 0; lane < lanes; lane++)
            nodes += nodes_of_next(sampler, count++);
    return count;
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

uint64_t ggsd_sampler_repairs(const ggsd_sampler *sampler) {
    return sampler ? sampler->repairs : 0;
}

uint64_t ggsd_sampler_redraws(const ggsd_sampler *sampler) {
    return sampler ? sampler->redraws : 0;
}
