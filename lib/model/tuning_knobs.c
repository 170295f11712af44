/* The search among the sampler's settings. */
#include "model/tuner.h"

enum { FEWEST_STEPS = 5, MOST_STEPS = 128 };

/* What a setting pays for taking as long again as the first one. It earns nothing for being
 * quicker: a longer run could then prove a saving, and make a model that is worse in unseen ways.
 */
#define TIME_PRICE 0.4

typedef enum {
    PREDICTOR_STEPS,
    PATIENCE,
    DENOISER_STEPS,
    BLUR,
    DENOISER_CHURN,
    PREDICTOR_CHURN,
    KNOBS
} knob;

static bool turn_steps(uint32_t *steps, bool up) {
    *steps = up ? *steps + (*steps + 1) / 2 : *steps - *steps / 3;
    return (up || *steps >= FEWEST_STEPS) && *steps <= MOST_STEPS;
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
        return up && turn_steps(&s->decode.steps, up);
    case PATIENCE:
        s->decode.patience = up ? USUAL_PATIENCE : 0;
        return s->decode.patience != patience;
    case DENOISER_STEPS:
        return turn_steps(&s->reverse.steps, up);
    case BLUR:
        return turn_share(&s->decode.blur, 0.15F, 0.7F, 1.3F, up);
    case DENOISER_CHURN:
        return turn_share(&s->reverse.churn, 0.15F, 0, 0.6F, up);
    default:
        return turn_share(&s->decode.churn, 0.25F, 0, 1, up);
    }
}

static double cost_of(const verdict *v, double untuned_operations) {
    return v->faults + TIME_PRICE * fmax(v->operations / untuned_operations - 1, 0);
}

/* Turns each knob down, or failing that up, for as long as that is clearly better. */
ggsd_status tune_knobs(tuner *t, double reserve) {
    const double untuned = t->held.operations;
    for (knob which = 0; which < KNOBS; which++)
        for (int up = 0, gains = 0; up < 2 && !gains; up++)
            for (setting next = t->best; t->operations > reserve && turn(&next, which, up);
                 gains++) {
                verdict found;
                TRY(tuner_try(t, next, t->samples, &found));
                const double gain = cost_of(&t->held, untuned) - cost_of(&found, untuned);
                if (!(gain > TUNING_CONFIDENCE * hypot(t->held.error, found.error)))
                    break;
                t->best = next;
                t->held = found;
            }
    return GGSD_OK;
}
