#include "spectral/lobpcg.h"

#include "core/clones.h"
#include "core/memory.h"
#include "core/sort.h"
#include "spectral/eigen.h"
#include "spectral/factor.h"
#include "spectral/frame.h"

#include <float.h>
#include <string.h>

enum {
    PATIENCE = 300,        /* iterations before the goal is given up or eased */
    STEPS_PER_DECADE = 50, /* of easing */
    MOST_ITERATIONS = 5000
};

/* Relative to the length of the diagonal times a vector: the residual that rounding leaves, and the
 * most that easing allows. */
static const double ROUNDING = 32 * DBL_EPSILON, MOST_RESIDUAL = 1e-4;

/* The share of a direction's squared length that is new. Below the first it is lost in rounding,
 * and above the second it adds nothing to the basis's errors. */
static const double NOTHING_NEW = 1e-11, MOSTLY_NEW = 0.5;

/* The basis has three parts of `width` columns: the estimates, the last steps, and the search
 * directions. A column is zero unless it is live, and the live ones are orthonormal. */
typedef struct {
    const laplacian *matrix;
    factor inverse;
    size_t width, size, rank; /* size is 3 width; rank is the Laplacian's */
    panels basis, estimates, directions;
    panels images; /* the matrix times the estimates, or the directions */
    lanes *scratch;
    bool *live;         /* [size] */
    size_t *chosen;     /* [size]: the live columns */
    double *projection; /* [size, size]: the matrix in the basis; the upper triangle counts */
    double *mixture;    /* [size, size] */
    double *packed;     /* [size, size]: the projection's live part */
    double *frame;      /* [size, size] */
    double *values;     /* [size] */
    double *residuals, *magnitudes; /* [width]: squared lengths */
    double *work;
    double drift, most_drift; /* how far the basis may be from orthonormal by now, and at most */
    double largest;           /* eigenvalue of the projection, which sets its rounding errors */
} iteration;

size_t lobpcg_width(size_t pairs) { return (pairs + 2 + pairs / 8 + LANES - 1) / LANES * LANES; }

static void centre(const iteration *it, panels target) {
    for (size_t p = 0; p < target.count; p++)
        laplacian_centre(it->matrix, panel_at(target, p));
}

static void multiply(iteration *it, panels source) {
    for (size_t p = 0; p < source.count; p++)
        laplacian_multiply(it->matrix, panel_at(source, p), panel_at(it->images, p));
}

/* Turns the overlaps of the basis with the directions into the mixture that makes the directions
 * orthonormal, by Cholesky's method. Drops those of which less than the `needed` share is new, and
 * gives the least share of the rest. */
static double plan_orthonormal(iteration *it, const double *overlaps, double *columns,
                               double needed) {
    const size_t size = it->size, width = it->width, first = size - width;
    size_t room = it->rank;
    for (size_t i = 0; i < first; i++)
        room -= it->live[i];
    double least = 1, *lower = it->packed; /* row c: direction c in the new basis */
    memset(columns, 0, width * size * sizeof *columns);
    for (size_t c = 0; c < width; c++) {
        double *parts = lower + c * size, *column = columns + c * size;
        const double whole = overlaps[(first + c) * size + c];
        double left = whole;
        column[first + c] = 1;
        for (size_t i = 0; i < first; i++) {
            parts[i] = overlaps[i * size + c];
            column[i] = -parts[i];
            left -= parts[i] * parts[i];
        }
        for (size_t i = first; i < first + c; i++) {
            const double *other = lower + (i - first) * size;
            double part = overlaps[i * size + c];
            for (size_t j = 0; j < i; j++)
                part -= parts[j] * other[j];
            parts[i] = other[i] > 0 ? part / other[i] : 0;
            left -= parts[i] * parts[i];
            for (size_t j = 0; j <= i; j++)
                column[j] -= parts[i] * columns[(i - first) * size + j];
        }
        const bool live = it->live[first + c] =
            it->live[first + c] && room && whole > 0 && left >= needed * whole;
        room -= live;
        least = live ? MIN(least, left / whole) : least;
        /* What is left may be lost in rounding here, and yet be found by the next pass.
         * Until then, later directions don't lean on it. */
        parts[first + c] = live && left > NOTHING_NEW * whole ? sqrt(left) : 0;
        const double scale = live ? 1 / sqrt(MAX(left, NOTHING_NEW * whole)) : 0;
        for (size_t j = 0; j < size; j++)
            column[j] *= scale;
    }
    return least;
}

static void orthonormalise_directions(iteration *it) {
    const size_t size = it->size;
    /* Each pass asks for more of a direction, and the last for enough. */
    const double needed[] = {-INFINITY, 1e-8, MOSTLY_NEW};
    bool exact_enough = false;
    for (size_t pass = 0; pass < COUNT_OF(needed) && !exact_enough; pass++) {
        centre(it, it->directions);
        panels_overlap(it->basis, it->directions, it->mixture, size);
        const double share = plan_orthonormal(it, it->mixture, it->frame, needed[pass]);
        const double least = MAX(share, NOTHING_NEW);
        const double drift = it->drift / sqrt(least) + DBL_EPSILON / least;
        exact_enough = least >= MOSTLY_NEW || drift < it->most_drift;
        if (exact_enough)
            it->drift = drift;
        for (size_t i = 0; i < size; i++)
            for (size_t c = 0; c < it->width; c++)
                it->mixture[i * size + c] = it->frame[c * size + i];
        panels_mix(it->basis, it->mixture, size, it->directions, it->scratch);
    }
}

/* Gives the number of live columns, and leaves the projection on them in `packed` and `frame`. */
static size_t pack_projection(iteration *it) {
    size_t count = 0;
    for (size_t i = 0; i < it->size; i++)
        if (it->live[i])
            it->chosen[count++] = i;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            it->packed[i * count + j] = it->packed[j * count + i] =
                it->projection[it->chosen[i] * it->size + it->chosen[j]];
    memcpy(it->frame, it->packed, count * count * sizeof(double));
    return count;
}

/* After the first `estimates` rows of the frame come their parts outside the old estimates. Gives
 * the number of rows in all. */
static size_t add_steps(iteration *it, size_t count, size_t estimates) {
    size_t rows = estimates, old = 0;
    while (old < count && it->chosen[old] < it->width)
        old++;
    for (size_t c = 0; c < estimates && rows < count; c++) {
        if (!it->live[2 * it->width + c])
            continue;
        double *row = it->frame + rows * count;
        memcpy(row, it->frame + c * count, count * sizeof *row);
        memset(row, 0, old * sizeof *row);
        rows += frame_extend(it->frame, count, rows);
    }
    return rows;
}

/* The projection on the new steps. It follows from the old one, which saves a product. */
static void project_steps(iteration *it, size_t count, const double *steps, size_t step_count) {
    double *image = it->work, *corner = it->projection + it->width * (it->size + 1);
    for (size_t a = 0; a < step_count; a++) {
        memset(image, 0, count * sizeof *image);
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < count; j++)
                image[j] += steps[a * count + i] * it->packed[i * count + j];
        for (size_t b = a; b < step_count; b++) {
            double sum = 0;
            for (size_t j = 0; j < count; j++)
                sum += image[j] * steps[b * count + j];
            corner[a * it->size + b] = sum;
        }
    }
}

/* The best estimates in the span of the basis and the new directions, by Rayleigh and Ritz. */
static bool improve(iteration *it) {
    const size_t size = it->size, width = it->width;
    orthonormalise_directions(it);
    multiply(it, it->directions);
    panels_overlap(it->basis, it->images, it->projection + 2 * width, size);
    const size_t count = pack_projection(it), estimates = MIN(count, width);
    if (!count || !eigen_sorted(it->frame, count, it->values, it->work))
        return false;
    it->largest = it->values[count - 1];
    const size_t rows = add_steps(it, count, estimates);
    project_steps(it, count, it->frame + estimates * count, rows - estimates);
    memset(it->mixture, 0, size * size * sizeof(double));
    for (size_t c = 0; c < 2 * width; c++) {
        it->live[c] = c < rows;
        for (size_t i = 0; c < rows && i < count; i++)
            it->mixture[it->chosen[i] * size + c] = it->frame[c * count + i];
    }
    const panels kept = panels_part(it->basis, 0, 2 * it->estimates.count);
    panels_mix(it->basis, it->mixture, size, kept, it->scratch);
    centre(it, kept); /* or the null vectors would grow out of rounding errors */
    multiply(it, it->estimates);
    /* Measured afresh, so that the errors of the first, rough iterations don't last. */
    panels_overlap(it->images, kept, it->projection, size);
    for (size_t c = 0; c < width; c++)
        it->values[c] = it->projection[c * (size + 1)];
    return true;
}

/* Puts the residuals in the place of the directions. */
CLONED static void find_residuals(iteration *it) {
    const double *diagonal = it->matrix->diagonal;
    for (size_t p = 0; p < it->estimates.count; p++) {
        const lanes *estimate = panel_at(it->estimates, p), *image = panel_at(it->images, p);
        const lanes values = ((const lanes *)it->values)[p];
        lanes *residual = panel_at(it->directions, p);
        half_lanes squares[2] = {{0}}, magnitudes[2] = {{0}};
        for (size_t row = 0, n = it->matrix->n; row < n; row++)
            FOR_HALVES(h) {
                const half_lanes error =
                    image[row].half[h] - values.half[h] * estimate[row].half[h];
                const half_lanes large = diagonal[row] * estimate[row].half[h];
                residual[row].half[h] = error;
                squares[h] += error * error;
                magnitudes[h] += large * large;
            }
        FOR_HALVES(h) {
            ((lanes *)it->residuals)[p].half[h] = squares[h];
            ((lanes *)it->magnitudes)[p].half[h] = magnitudes[h];
        }
    }
}

/* A vector's error is its residual over the gap to other eigenvalues, which can be far less than
 * its own. */
static double allowed_residual(const iteration *it, size_t column, double tolerance) {
    const double value =
        MIN(fabs(it->values[column]), fabs(it->matrix->ceiling - it->values[column]));
    const double spread = it->values[MIN(it->width, it->rank) - 1] - it->values[0];
    return tolerance * MIN(value, MAX(spread, 1e-3 * value)) +
           ROUNDING * (sqrt(it->magnitudes[column]) + it->largest);
}

/* Only the estimates that are not yet good enough get a direction. */
static bool has_converged(iteration *it, lobpcg_goal goal, int iterations) {
    const double easing = pow(10, MAX(iterations - PATIENCE, 0) / (double)STEPS_PER_DECADE);
    bool converged = true;
    for (size_t c = 0; c < it->width; c++) {
        const double strict = allowed_residual(it, c, goal.tolerance);
        const double eased = MIN(strict * easing, MOST_RESIDUAL * sqrt(it->magnitudes[c]));
        const bool good = sqrt(it->residuals[c]) <= MAX(strict, eased);
        it->live[2 * it->width + c] = it->live[c] && !good;
        converged = converged && (c >= goal.pairs || (it->live[c] && good));
    }
    return converged;
}

static bool iterate(iteration *it, lobpcg_goal goal, random_stream *random) {
    for (size_t p = 0; p < it->directions.count; p++) {
        for (size_t row = 0; row < it->matrix->n; row++)
            for (size_t lane = 0; lane < LANES; lane += 2) {
                float normals[2];
                const uint32_t first = random_bits(random);
                bits_to_normals(first, random_bits(random), normals);
                panel_at(it->directions, p)[row].lane[lane] = normals[0];
                panel_at(it->directions, p)[row].lane[lane + 1] = normals[1];
            }
    }
    centre(it, it->directions);
    memset(it->live + 2 * it->width, true, it->width * sizeof(bool));
    for (int done = 0; done < (goal.persist ? MOST_ITERATIONS : PATIENCE); done++) {
        for (size_t p = 0; p < it->directions.count; p++)
            factor_solve(&it->inverse, panel_at(it->directions, p));
        if (!improve(it))
            return false;
        find_residuals(it);
        if (has_converged(it, goal, done))
            return true;
    }
    return false;
}

/* Turns each run of equal eigenvalues by a random rotation, which for a run of one is a sign. */
static void shuffle_repeats(iteration *it, lobpcg_goal goal, random_stream *random) {
    memset(it->mixture, 0, it->size * it->size * sizeof(double));
    for (size_t first = 0, end = 1; first < goal.pairs; first = end++) {
        const double reach = it->values[first] + allowed_residual(it, first, goal.tolerance);
        while (end < it->width && it->live[end] && !it->live[2 * it->width + end] &&
               it->values[end] <= reach)
            end++;
        const size_t run = end - first;
        frame_draw(it->frame, run, 0, run, random);
        for (size_t i = 0; i < run; i++)
            memcpy(it->mixture + (first + i) * it->size + first, it->frame + i * run,
                   run * sizeof(double));
    }
    panels_mix(it->estimates, it->mixture, it->size, it->estimates, it->scratch);
}

static void copy_pairs(const iteration *it, size_t pairs, double *values, double *vectors,
                       size_t stride) {
    memcpy(values, it->values, pairs * sizeof *values);
    sort_doubles(values, pairs); /* a repeated one's copies differ by rounding */
    for (size_t row = 0; row < it->matrix->n; row++)
        for (size_t c = 0; c < pairs; c++)
            vectors[it->matrix->parts.nodes[row] * stride + c] =
                panel_at(it->estimates, c / LANES)[row].lane[c % LANES];
}

static double *carve(double **memory, size_t count) { return (*memory += count) - count; }

ggsd_status lobpcg_solve(const laplacian *matrix, lobpcg_goal goal, random_stream *random,
                         double *values, double *vectors, size_t stride, bool *solved) {
    const size_t width = lobpcg_width(goal.pairs), size = 3 * width, count = width / LANES;
    /* An odd number of strips keeps the panels from competing for the same cache sets. */
    const size_t height = ((matrix->n + PANEL_STRIP - 1) / PANEL_STRIP | 1U) * PANEL_STRIP;
    iteration it = {.matrix = matrix,
                    .width = width,
                    .size = size,
                    .rank = matrix->n - matrix->parts.count,
                    .most_drift = 1e-3 * goal.tolerance};
    ggsd_status status = factor_init(&it.inverse, matrix);
    const panels all = {
        memory_new_aligned((4 * height + 2 * (size_t)PANEL_STRIP) * count, sizeof(lanes)), height,
        4 * count};
    double *numbers = memory_new_aligned(size * (4 * size + 2) + eigen_work(size), sizeof(double)),
           *next = numbers;
    it.live = NEW(bool, size);
    it.chosen = NEW(size_t, size);
    if (status == GGSD_OK && !(all.rows && numbers && it.live && it.chosen))
        status = FAIL_MEMORY();
    if (status == GGSD_OK) {
        it.basis = panels_part(all, 0, 3 * count);
        it.estimates = panels_part(all, 0, count);
        it.directions = panels_part(all, 2 * count, count);
        it.images = panels_part(all, 3 * count, count);
        it.scratch = panel_at(all, all.count);
        it.projection = carve(&next, size * size);
        it.mixture = carve(&next, size * size);
        it.packed = carve(&next, size * size);
        it.frame = carve(&next, size * size);
        it.values = carve(&next, size);
        it.residuals = carve(&next, width);
        it.magnitudes = carve(&next, width);
        it.work = next;
        *solved = iterate(&it, goal, random);
    }
    if (status == GGSD_OK && *solved) {
        shuffle_repeats(&it, goal, random);
        copy_pairs(&it, goal.pairs, values, vectors, stride);
    }
    factor_clear(&it.inverse);
    free(all.rows);
    free(numbers);
    free(it.live);
    free(it.chosen);
    return status;
}
