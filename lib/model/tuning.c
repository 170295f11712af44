/* The course of tuning: its budget, the real graphs, and how a setting's samples are judged. */
#include "core/memory.h"
#include "model/tuner.h"
#include "predictor/rules.h"

/* Of each setting that is tried. */
enum { FEWEST_SAMPLES = 32, MOST_SAMPLES = 1000, USUAL_TRIES = 17 };
/* Training graphs make up a validation set that is smaller than ENOUGH_REAL. */
enum { FEWEST_REAL = 16, ENOUGH_REAL = 1000 };

/* Of training's operations, which take about twice as long as sampling's. */
#define OPERATIONS_SHARE (1.6 * TUNING_SHARE)

static ggsd_status count_broken(const ggsd_graph_set *samples, uint32_t rules, double *share) {
    for (size_t s = 0; s < samples->count; s++) {
        uint32_t kept = rules;
        TRY(rules_narrow(samples->graphs[s], &kept));
        *share += (kept != rules) / (double)samples->count;
    }
    return GGSD_OK;
}

/* The logarithms make halving a fault worth much the same, whether it is large or small. */
static ggsd_status judge(const tuner *t, const ggsd_graph_set *samples, verdict *found) {
    const ggsd_model *model = t->trainer->model;
    for (size_t s = 0; model->textures.count && s < samples->count; s++)
        texture_response_add(&found->textures, request_plan(&t->sampler->request, s, 0).texture,
                             texture_of(samples->graphs[s], model->predictor.edges_per_node));
    double broken = 0;
    TRY(count_broken(samples, model->rules, &broken));
    signature_list drawn = {0};
    const ggsd_status status = signatures_compute(t->pool, samples, &drawn);
    if (status == GGSD_OK) {
        found->mean = signatures_mean(drawn);
        found->spread = signatures_spread(drawn, t->real);
        found->gap = signatures_gap(&found->spread, drawn, t->real);
    }
    free(drawn.rows);
    TRY(status);
    const double count = (double)samples->count, rare = broken + 0.005 + 1 / count;
    const double gap = fmax(found->gap, 0);
    const double chance = SIGNATURE_NUMBERS * (0.5 / count + 1 / (double)t->real.count);
    found->faults = log1p(gap) + 3 * broken + 0.2 * log(rare);
    found->error = hypot(2 * sqrt((gap + chance) / count) / (1 + gap),
                         (3 + 0.2 / rare) * sqrt(broken * (1 - broken) / count));
    return GGSD_OK;
}

static void apply_steering(const tuner *t, steering by, float *weights) {
    predictor_steer(model_layout(t->trainer->model, PREDICTOR), weights, t->usual, by);
}

static ggsd_status apply_setting(const tuner *t, setting s) {
    const ggsd_model *model = t->trainer->model;
    ggsd_sampler *sampler = t->sampler;
    sampler->reverse = s.reverse;
    sampler->decode = s.decode;
    sampler->next = sampler->predictor_steps = 0;
    copy_floats(t->steered, model->networks[PREDICTOR].weights,
                model_layout(model, PREDICTOR)->floats);
    apply_steering(t, s.steering, t->steered);
    return nn_weights_set(&sampler->weights[PREDICTOR], t->steered);
}

ggsd_status tuner_try(tuner *t, setting s, size_t count, verdict *found) {
    TRY(apply_setting(t, s));
    ggsd_graph_set *samples = NULL;
    ggsd_status status = preview_draw(t->trainer, t->sampler, count, &samples);
    if (status == GGSD_OK && t->trainer->stopped)
        status = GGSD_CANCELLED;
    *found = (verdict){.faults = INFINITY,
                       .operations =
                           sample_operations(t->trainer->model, s.reverse.steps,
                                             (double)t->sampler->predictor_steps / (double)count)};
    if (status == GGSD_OK)
        status = judge(t, samples, found);
    ggsd_graph_set_free(samples);
    t->operations -= found->operations * (double)count;
    return status == GGSD_ERROR_NUMERIC ? GGSD_OK : status;
}

static void compensate_textures(const tuner *t) {
    texture_table *told = &t->trainer->model->textures;
    *told = t->real_textures;
    textures_compensate(told, &t->held.textures);
}

static usual_edge usual_edge_of(signature_list real) {
    const signature mean = signatures_mean(real);
    const double edges = fmax(signature_count(&mean, SIGNATURE_EDGES) / 2, 1e-3),
                 triangles = signature_count(&mean, SIGNATURE_TRIANGLES);
    const double squares = signature_count(&mean, SIGNATURE_SQUARES) +
                           2 * signature_count(&mean, SIGNATURE_DIAMONDS) +
                           3 * signature_count(&mean, SIGNATURE_CLIQUES);
    return (usual_edge){triangles / edges, squares / edges,
                        (signature_count(&mean, SIGNATURE_WEDGES) + triangles) / edges};
}

/* Settling can make samples cost several times what was planned, and then steering gets fewer. */
static size_t samples_for_steering(const tuner *t) {
    const double affordable = 1.5 * t->operations / ((STEERING_TRIES + 1) * t->held.operations);
    return (size_t)fmin(fmax(affordable, 0), (double)t->samples);
}

/* Steering comes last, as it mends what the rest leave. A run too short for all goes without. */
static ggsd_status tune(tuner *t) {
    const size_t planned = t->samples;
    const double reserve = t->operations * (STEERING_TRIES + 1) / USUAL_TRIES;
    t->usual = usual_edge_of(t->real);
    TRY(tuner_try(t, t->best, planned, &t->held));
    TRY(tune_knobs(t, planned > FEWEST_SAMPLES ? reserve : 0));
    if (!isfinite(t->held.faults))
        return FAIL(GGSD_ERROR_NUMERIC, "no setting gave samples that could be judged");
    compensate_textures(t);
    t->samples = samples_for_steering(t);
    if (t->samples <= FEWEST_SAMPLES)
        return GGSD_OK;
    if (t->real_textures.count || t->samples < planned)
        TRY(tuner_try(t, t->best, t->samples, &t->held));
    TRY(tune_steering(t));
    compensate_textures(t);
    return GGSD_OK;
}

static ggsd_status take_graphs(const corpus *from, size_t total, ggsd_graph_set *set) {
    const size_t count = MIN(from->count, total - MIN(set->count, total));
    TRY(RESERVE(set->graphs, set->capacity, set->count + count));
    for (size_t g = 0; g < count; g++)
        set->graphs[set->count++] = (ggsd_graph *)from->graphs[g * from->count / count];
    return GGSD_OK;
}

static double affordable_operations(const trainer *t) {
    return OPERATIONS_SHARE * training_operations(t);
}

static size_t affordable_samples(const trainer *t) {
    const ggsd_model *model = t->model;
    const double all = affordable_operations(t) /
                       sample_operations(model, model->reverse.steps, model->decode.steps);
    return all >= 3 * FEWEST_SAMPLES
               ? (size_t)fmin(fmax(all / USUAL_TRIES, FEWEST_SAMPLES), MOST_SAMPLES)
               : 0;
}

/* Subgraphs are no measure for samples of the whole network. */
bool tuning_follows(const trainer *t) {
    return !t->stopped && t->model->preset != GGSD_PRESET_PAPER && !t->model->subgraphs &&
           t->train.count >= FEWEST_REAL && affordable_samples(t);
}

void tuning_choose_graphs(const trainer *t, ggsd_graph_set *real) {
    const size_t most = 2 * affordable_samples(t);
    if (t->crew.rank || !tuning_follows(t) || take_graphs(&t->held_out, most, real) != GGSD_OK ||
        take_graphs(&t->train, MIN(most, ENOUGH_REAL), real) != GGSD_OK)
        real->count = 0;
}

void tuning_run(trainer *run, const ggsd_graph_set *real) {
    ggsd_model *model = run->model;
    const size_t samples = affordable_samples(run);
    tuner t = {.trainer = run,
               .steered = NEW(float, model_layout(model, PREDICTOR)->floats),
               .real_textures = model->textures,
               .samples = samples,
               .operations = affordable_operations(run),
               .best = {.reverse = model->reverse, .decode = model->decode}};
    ggsd_status status = t.steered ? pool_new(run->options.threads, &t.pool) : FAIL_MEMORY();
    if (status == GGSD_OK)
        status = signatures_compute(t.pool, real, &t.real);
    if (status == GGSD_OK)
        status = preview_sampler(run, true, &t.sampler);
    if (status == GGSD_OK)
        status = tune(&t);
    if (status == GGSD_OK)
        model->tuning_samples = (uint32_t)samples;
    else if (status != GGSD_CANCELLED)
        tell(run->options.notice, run->options.user, "the sampler's tuning failed: %s",
             ggsd_last_error());
    model->reverse = t.best.reverse;
    model->decode = t.best.decode;
    apply_steering(&t, t.best.steering, model->networks[PREDICTOR].weights);
    ggsd_sampler_free(t.sampler);
    free(t.steered);
    free(t.real.rows);
    pool_free(t.pool);
}

ggsd_status tuning_share(trainer *t) {
    ggsd_model *model = t->model;
    uint32_t *const counts[] = {&model->reverse.steps, &model->decode.steps,
                                &model->decode.patience, &model->tuning_samples};
    team_counts shared = {{0}};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        shared.of[i] = *counts[i];
    TRY(team_follow(&t->crew, &shared));
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = (uint32_t)shared.of[i];
    TRY(team_follow_floats(&t->crew, &model->reverse.churn, 1));
    TRY(team_follow_floats(&t->crew, &model->decode.churn, 1));
    TRY(team_follow_floats(&t->crew, &model->decode.blur, 1));
    TRY(team_follow_floats(&t->crew, (float *)model->textures.rows,
                           model->textures.count * sizeof(texture_row) / sizeof(float)));
    return team_follow_floats(&t->crew, model->networks[PREDICTOR].weights,
                              model_layout(model, PREDICTOR)->floats);
}
