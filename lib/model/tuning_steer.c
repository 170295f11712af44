/* Fits the steering that brings the samples' mean signature to the real graphs'. */
#include "core/memory.h"
#include "model/tuner.h"

/* A probe has half the samples of a usual try. */
enum { PROBES = 8, ROUNDS = STEERING_TRIES - PROBES / 2, SWEEPS = 100 };

/* A probe steers no further than this, nor so far that it shifts the signature by more standard
 * deviations than PROBE_SHIFT. A round may steer LONGEST_MOVE times as far. */
#define LARGEST_PROBE 0.3
#define PROBE_SHIFT 1.5
#define LONGEST_MOVE 4.0

typedef struct {
    double probe; /* how far each kind was steered */
    /* What that added to the mean. The last is for a kind that there isn't, so it shows the error.
     */
    signature of[STEERS + 1];
} response;

/* The columns of a Hadamard matrix: every probe steers every kind, so every sample tells of all. */
static double sign_in(unsigned probe, unsigned kind) {
    return __builtin_parity(probe & (kind + 1)) ? -1 : 1;
}

static ggsd_status run_probe(tuner *t, unsigned probe, double size, size_t count, signature *mean) {
    setting s = t->best;
    for (steer_kind kind = 0; kind < STEERS; kind++)
        s.steering.of[kind] += size * sign_in(probe, kind);
    verdict found;
    TRY(tuner_try(t, s, count, &found));
    *mean = found.mean;
    return isfinite(found.faults + t->held.faults)
               ? GGSD_OK
               : FAIL(GGSD_ERROR_NUMERIC, "steered samples could not be judged");
}

/* A first probe sizes the others: a predictor that leaves its edges to chance responds ten times as
 * much as one that is sure. */
static ggsd_status measure_response(tuner *t, response *effect) {
    signature mean;
    TRY(run_probe(t, 0, LARGEST_PROBE, t->samples / 4, &mean));
    const signature shift = signature_offset(&t->held.spread, mean, t->held.mean);
    effect->probe = LARGEST_PROBE * fmin(PROBE_SHIFT / sqrt(signature_dot(&shift, &shift)), 1);
    for (unsigned probe = 0; probe < PROBES; probe++) {
        TRY(run_probe(t, probe, effect->probe, t->samples / 2, &mean));
        for (unsigned kind = 0; kind <= STEERS; kind++)
            for (int i = 0; i < SIGNATURE_NUMBERS; i++)
                effect->of[kind].of[i] += sign_in(probe, kind) * mean.of[i] / PROBES;
    }
    return GGSD_OK;
}

/* Least squares by coordinate descent, with a lasso that leaves a kind alone unless its pull is
 * more than chance gives. False if that leaves all alone. */
static bool plan_move(const tuner *t, const response *effect, steering *move) {
    const signature_spread *spread = &t->held.spread;
    signature left = signature_offset(spread, t->held.mean, signatures_mean(t->real));
    signature slopes[STEERS + 1];
    for (unsigned kind = 0; kind <= STEERS; kind++)
        slopes[kind] = signature_offset(spread, effect->of[kind], (signature){{0}});
    const double false_pull = signature_dot(&left, &left) *
                              signature_dot(&slopes[STEERS], &slopes[STEERS]) / SIGNATURE_NUMBERS;
    double sizes[STEERS] = {0};
    for (int turn = 0; turn < SWEEPS * STEERS; turn++) {
        const signature *slope = &slopes[turn % STEERS];
        double *size = &sizes[turn % STEERS];
        const double square = fmax(signature_dot(slope, slope), 1e-12);
        const double pull = *size * square - signature_dot(slope, &left);
        const double chance = sqrt(square / (double)t->samples + false_pull);
        const double clear = fmax(fabs(pull) - TUNING_CONFIDENCE * chance, 0);
        const double change = copysign(fmin(clear / square, LONGEST_MOVE), pull) - *size;
        *size += change;
        for (int i = 0; i < SIGNATURE_NUMBERS; i++)
            left.of[i] += change * slope->of[i];
    }
    bool moves = false;
    for (steer_kind kind = 0; kind < STEERS; kind++) {
        move->of[kind] = effect->probe * sizes[kind];
        moves |= sizes[kind] != 0;
    }
    return moves;
}

/* A move stands if it narrows the gap, and doesn't clearly break more rules for that. If not, the
 * next is half as long. */
ggsd_status tune_steering(tuner *t) {
    response effect = {0};
    TRY(measure_response(t, &effect));
    steering move;
    double share = 1;
    for (int round = 0; round < ROUNDS && plan_move(t, &effect, &move); round++) {
        setting next = t->best;
        for (steer_kind kind = 0; kind < STEERS; kind++)
            next.steering.of[kind] += share * move.of[kind];
        verdict found;
        TRY(tuner_try(t, next, t->samples, &found));
        if (found.gap < t->held.gap &&
            found.faults < t->held.faults + hypot(t->held.error, found.error)) {
            t->best = next;
            t->held = found;
        } else {
            share /= 2;
        }
    }
    return GGSD_OK;
}
