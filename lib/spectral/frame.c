#include "spectral/frame.h"

#include <string.h>

/* What is left of a unit vector, below which it is mostly rounding errors. */
static const double LEAST_LENGTH = 1e-10;

static double dot(const double *first, const double *second, size_t length) {
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += first[i] * second[i];
    return sum;
}

/* Gives the length that it had. */
static double normalise(double *row, size_t length) {
    const double norm = sqrt(dot(row, row, length)), scale = norm > 0 ? 1 / norm : 0;
    for (size_t i = 0; i < length; i++)
        row[i] *= scale;
    return norm;
}

bool frame_extend(double *rows, size_t length, size_t index) {
    double *row = rows + index * length;
    double left = normalise(row, length) > 0;
    /* Again whenever most of the row has cancelled. */
    while (left > LEAST_LENGTH) {
        for (const double *other = rows; other < row; other += length) {
            const double share = dot(row, other, length);
            for (size_t i = 0; i < length; i++)
                row[i] -= share * other[i];
        }
        const double kept = normalise(row, length);
        if (kept > 0.1)
            return true;
        left *= kept;
    }
    memset(row, 0, length * sizeof *row);
    return false;
}

void frame_draw(double *rows, size_t length, size_t first, size_t end, random_stream *random) {
    for (size_t index = first; index < end; index += frame_extend(rows, length, index))
        for (size_t i = 0; i < length; i++)
            rows[index * length + i] = random_normal(random);
}
