#include "model/scale.h"

#include "core/sort.h"

#include <float.h>
#include <math.h>

/* The outer knots' distance from 0. */
#define REACH 3.2
#define SPACING (2 * REACH / (SCALE_KNOTS - 1))

void scale_fit(scale *s, double *values, size_t count) {
    sort_doubles(values, count);
    s->step = 1;
    for (size_t i = 0; i < count; i++)
        s->step *= values[i] == round(values[i]);
    for (int knot = 1; knot < SCALE_KNOTS - 1; knot++) {
        const double share = erfc((REACH - knot * SPACING) / M_SQRT2) / 2;
        s->knots[knot] = values[(size_t)(share * (double)count)];
    }
    s->knots[0] = values[0];
    s->knots[SCALE_KNOTS - 1] = values[count - 1];
}

/* A value that several knots share takes their middle, which leaves the most room for error. */
float scale_encode(const scale *s, double value) {
    value = fmin(fmax(value, s->knots[0]), s->knots[SCALE_KNOTS - 1]);
    int below = 0, equal = 0;
    for (int knot = 0; knot < SCALE_KNOTS; knot++) {
        below += s->knots[knot] < value;
        equal += s->knots[knot] == value;
    }
    if (equal)
        return (float)((below + (equal - 1) / 2.0) * SPACING - REACH);
    /* Halves, as the difference of two finite numbers may not be. */
    const double low = s->knots[below - 1] / 2, high = s->knots[below] / 2;
    return (float)((below - 1 + (value / 2 - low) / fmax(high - low, DBL_MIN)) * SPACING - REACH);
}

double scale_decode(const scale *s, float normal) {
    const double place = fmin(fmax((normal + REACH) / SPACING, 0), SCALE_KNOTS - 1);
    const int knot = (int)fmin(place, SCALE_KNOTS - 2);
    const double low = s->knots[knot], high = s->knots[knot + 1], along = place - knot;
    const double value = fmin(fmax((1 - along) * low + along * high, low), high);
    return s->step > 0 ? round(value) + 0.0 : value; /* adding 0 turns -0 into 0 */
}
