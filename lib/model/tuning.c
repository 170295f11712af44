/* Picks a trained model's sampler settings, by how its samples compare with real graphs. */
#include "core/memory.h"
#include "metrics/signature.h"
#include "model/sampler.h"
#include "model/trainer.h"
#include "predictor/rules.h"

/* Of each setting that is tried. */
enum { FEWEST_SAMPLES = 32, MOST_SAMPLES = 1000, USUAL_TRIES = 14 };
/* Training graphs make up a validation set that is smaller than ENOUGH_REAL. */
enum { FEWEST_REAL = 16, ENOUGH_REAL = 256 };
enum { MOST_STEPS = 128 };

/* Of training's operations, which take about twice as long as sampling's. */
#define OPERATIONS_SHARE (1.6 * TUNING_SHARE)

/* What a setting pays for taking as long again as the first one. */
#define TIME_PRICE 0.4

/* A change must gain this many standard errors. */
#define CONFIDENCE 1.5

typedef struct {
    reverse_schedule reverse;
    decode_schedule decode;
} setting;

typedef struct {
    double faults, error; /* how unlike real graphs its samples are, and the standard error */
    double operations;    /* for a sample */
    texture_response textures;
} verdict;

typedef struct {
    const trainer *trainer;
    ggsd_sampler *sampler;
    thread_pool *pool;
    signature_list real;
    size_t samples;    /* in a try */
    double operations; /* that are left */
} tuner;

typedef enum {
    PREDICTOR_STEPS,
    PATIENCE,
    DENOISER_STEPS,
    BLUR,
    DENOISER_CHURN,
    PREDICTOR_CHURN,
    KNOBS
} knob;

static bool turn_steps(uint32_t *steps, uint32_t fewest, bool up) {
    *steps = up ? *steps + (*steps + 1) / 2 : (*steps + 1) / 2;
    return *steps >= fewest && *steps <= MOST_STEPS;
}

static bool turn_share(float *share, float by, float least, float most, bool up) {
    const float before = *share;
    *share = fminf(fmaxf(before + (up ? by : -by), least), most);
    return fabsf(*share - before) > by / 4;
}

/* False if the knob goes no further that way. Blur stays within what training showed. */
static bool turn(setting *s, knob which, bool up) {
    const uint32_t patience = s->decode.patience;
    switch (which) {
    case PREDICTOR_STEPS:
        return turn_steps(&s->decode.steps, 2, up);
    case PATIENCE:
        s->decode.patience = up ? USUAL_PATIENCE : 0;
        return s->decode.patience != patience;
    case DENOISER_STEPS:
        return turn_steps(&s->reverse.steps, 5, up);
    case BLUR:
        return turn_share(&s->decode.blur, 0.15F, 0.7F, 1.3F, up);
    case DENOISER_CHURN:
        return turn_share(&s->reverse.churn, 0.15F, 0, 0.6F, up);
    default:
        return turn_share(&s->decode.churn, 0.25F, 0, 1, up);
    }
}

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
    const double gap = status == GGSD_OK ? fmax(signatures_gap(drawn, t->real), 0) : 0;
    free(drawn.rows);
    const double count = (double)samples->count, rare = broken + 0.005 + 1 / count;
    const double chance = SIGNATURE_NUMBERS * (0.5 / count + 1 / (double)t->real.count);
    found->faults = log1p(gap) + 3 * broken + 0.2 * log(rare);
    found->error = hypot(2 * sqrt((gap + chance) / count) / (1 + gap),
                         (3 + 0.2 / rare) * sqrt(broken * (1 - broken) / count));
    return status;
}

/* Every try has the same seed, so they differ less by chance. */
static ggsd_status try_setting(tuner *t, setting s, verdict *found) {
    ggsd_sampler *sampler = t->sampler;
    sampler->reverse = s.reverse;
    sampler->decode = s.decode;
    sampler->next = sampler->predictor_steps = 0;
    ggsd_graph_set *samples = NULL;
    ggsd_status status = trial_draw(t->trainer, sampler, t->samples, &samples);
    if (status == GGSD_OK && samples->count < t->samples)
        status = GGSD_CANCELLED;
    *found = (verdict){
        .faults = INFINITY,
        .operations = sample_operations(t->trainer->model, s.reverse.steps,
                                        (double)sampler->predictor_steps / (double)t->samples)};
    if (status == GGSD_OK)
        status = judge(t, samples, found);
    ggsd_graph_set_free(samples);
    t->operations -= found->operations * (double)t->samples;
    return status == GGSD_ERROR_NUMERIC ? GGSD_OK : status;
}

/* Turns each knob down, or failing that up, for as long as that is clearly better. */
static ggsd_status search(tuner *t, setting *best) {
    verdict held = {0};
    TRY(try_setting(t, *best, &held));
    const double price = TIME_PRICE / held.operations;
    for (knob which = 0; which < KNOBS; which++)
        for (int up = 0, gains = 0; up < 2 && !gains; up++)
            for (setting next = *best; t->operations > 0 && turn(&next, which, up); gains++) {
                verdict found = {0};
                TRY(try_setting(t, next, &found));
                const double gain =
                    held.faults - found.faults + price * (held.operations - found.operations);
                if (!(gain > CONFIDENCE * hypot(held.error, found.error)))
                    break;
                *best = next;
                held = found;
            }
    textures_compensate(&t->trainer->model->textures, &held.textures);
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
void tuning_choose_graphs(const trainer *t, ggsd_graph_set *real) {
    const size_t most = 2 * affordable_samples(t);
    if (t->stopped || t->model->preset == GGSD_PRESET_PAPER || t->model->subgraphs ||
        t->train.count < FEWEST_REAL || take_graphs(&t->held_out, most, real) != GGSD_OK ||
        take_graphs(&t->train, MIN(most, ENOUGH_REAL), real) != GGSD_OK)
        real->count = 0;
}

void tuning_run(const trainer *run, const ggsd_graph_set *real) {
    ggsd_model *model = run->model;
    tuner t = {.trainer = run,
               .samples = affordable_samples(run),
               .operations = affordable_operations(run)};
    setting best = {model->reverse, model->decode};
    ggsd_status status = pool_new(run->options.threads, &t.pool);
    if (status == GGSD_OK)
        status = signatures_compute(t.pool, real, &t.real);
    if (status == GGSD_OK)
        status = trial_sampler(run, true, &t.sampler);
    if (status == GGSD_OK)
        status = search(&t, &best);
    if (status == GGSD_OK)
        model->tuning_samples = (uint32_t)t.samples;
    else if (status != GGSD_CANCELLED)
        tell(run->options.notice, run->options.user, "the sampler's tuning failed: %s",
             ggsd_last_error());
    model->reverse = best.reverse;
    model->decode = best.decode;
    ggsd_sampler_free(t.sampler);
    free(t.real.rows);
    pool_free(t.pool);
}
