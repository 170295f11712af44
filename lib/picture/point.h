/* A place in a drawing. Until a layout is scaled to its frame, the unit is an edge's length. */
#ifndef GGSD_PICTURE_POINT_H
#define GGSD_PICTURE_POINT_H

#include <math.h>

typedef struct {
    double x, y;
} point;

static inline point point_minus(point a, point b) { return (point){a.x - b.x, a.y - b.y}; }

static inline point point_along(point from, point direction, double amount) {
    return (point){from.x + amount * direction.x, from.y + amount * direction.y};
}

static inline double point_dot(point a, point b) { return a.x * b.x + a.y * b.y; }

static inline double point_cross(point a, point b) { return a.x * b.y - a.y * b.x; }

static inline double point_length(point a) { return sqrt(point_dot(a, a)); }

#endif
