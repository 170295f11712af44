/* Numbers in the user's units as standard normals, and back. It goes by quantiles, so heavy tails,
 * bounds and repeated values all come back as they were. */
#ifndef GGSD_MODEL_SCALE_H
#define GGSD_MODEL_SCALE_H

#include <stddef.h>

enum { SCALE_KNOTS = 129 };

/* All doubles, so that scales are the rows of a matrix in a file. */
typedef struct {
    double step;               /* 1 if the numbers are whole, and otherwise 0 */
    double knots[SCALE_KNOTS]; /* quantiles at evenly spaced normals, from the least to the most */
} scale;

/* Sorts `values`, of which there is at least one. */
void scale_fit(scale *s, double *values, size_t count);

float scale_encode(const scale *s, double value);
double scale_decode(const scale *s, float normal);

#endif
