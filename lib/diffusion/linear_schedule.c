#include "diffusion/linear_schedule.h"

#include <math.h>

#define FIRST_VARIANCE 1e-4
#define LAST_VARIANCE 0.02

static int step_at(float t) { return (int)lroundf(t * LINEAR_STEPS); }

float linear_nearest_time(float t) { return (float)step_at(t) / LINEAR_STEPS; }

double linear_signal(float t) {
    const double rise = (LAST_VARIANCE - FIRST_VARIANCE) / (LINEAR_STEPS - 1);
    double signal = 1;
    for (int step = step_at(t); step-- > 0;)
        signal *= 1 - FIRST_VARIANCE - rise * step;
    return signal;
}

linear_move linear_step_back(float t, float after, bool ancestral) {
    const double now = linear_signal(t), then = linear_signal(after);
    const double growth = sqrt(then / now), variance = 1 - now / then;
    if (ancestral)
        return (linear_move){(float)growth, (float)(-growth * variance / sqrt(1 - now)),
                             after > 0 ? (float)sqrt(variance) : 0.0F};
    return (linear_move){(float)growth, (float)(sqrt(1 - then) - growth * sqrt(1 - now)), 0.0F};
}
