/* The kernel matrix is summed a tile of columns at a time and never stored. Between non-negative
 * vectors, half the L1 distance is (sum a + sum b) / 2 - sum min(a, b), and only a's non-zero bins
 * add to the last term. So rows stay sparse, while a tile is spread out for the vector units. */
#include "metrics/mmd.h"

#include "core/clones.h"
#include "core/memory.h"

#include <math.h>
#include <string.h>

/* GCC would jam pairs of bins together, and then load the second one lane by lane. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-loop-unroll-and-jam")
#endif

enum { TILE = 32 };

/* Fewer pairs take less time than waking the pool can on a busy machine. */
enum { LEAST_PAIRS_FOR_THREADS = 1 << 16 };

/* A descriptor, and how many graphs have it. */
typedef struct {
    descriptor row;
    double half_sum, copies;
} point;

typedef struct {
    point *points;
    descriptor_entry *entries; /* of all the points, in their order */
    size_t count, graphs, width;
} sample;

struct mmd_reference {
    thread_pool *pool;
    sample side;
    double sigma, own_mean;
};

typedef struct {
    double (*values)[TILE]; /* by bin */
    double half_sums[TILE], copies[TILE];
} tile;

typedef struct {
    const sample *rows, *columns;
    double decay;
    double *tile_sums;
} kernel_job;

static int compare_points(const void *first, const void *second) {
    const descriptor *a = &((const point *)first)->row, *b = &((const point *)second)->row;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return memcmp(a->entries, b->entries, a->count * sizeof *a->entries);
}

/* Every tile reads all the rows, which is several times faster from one block. */
static ggsd_status sample_pack(sample *side) {
    size_t count = 0;
    for (size_t i = 0; i < side->count; i++)
        count += side->points[i].row.count;
    descriptor_entry *unused = side->entries = NEW(descriptor_entry, count);
    if (!unused)
        return FAIL_MEMORY();
    for (size_t i = 0; i < side->count; i++) {
        descriptor *row = &side->points[i].row;
        row->entries = memcpy(unused, row->entries, row->count * sizeof *unused);
        unused += row->count;
    }
    return GGSD_OK;
}

static void sample_clear(sample *side) {
    free(side->points);
    free(side->entries);
}

/* Small graphs share few descriptors, so merging equal ones saves most of their pairs. */
static ggsd_status sample_gather(descriptor_list list, sample *side) {
    point *points = NEW(point, list.count);
    if (!points)
        return FAIL_MEMORY();
    for (size_t i = 0; i < list.count; i++) {
        points[i].row = list.rows[i];
        for (size_t at = 0; at < list.rows[i].count; at++)
            points[i].half_sum += list.rows[i].entries[at].value / 2;
    }
    qsort(points, list.count, sizeof *points, compare_points);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++) {
        if (!kept || compare_points(&points[kept - 1], &points[i]) != 0)
            points[kept++] = points[i];
        points[kept - 1].copies++;
    }
    *side = (sample){points, NULL, kept, list.count, descriptors_width(list)};
    return sample_pack(side);
}

/* exp(x) for x from -700 to 0, to 1e-13, in a form that vectorises: 2^k exp(r) with |r| < 0.35. */
static inline double exp_of_negative(double x) {
    const double rounder = 0x1.8p52; /* adding it leaves the nearest integer in the low bits */
    const double shifted = x * M_LOG2E + rounder, r = x - (shifted - rounder) * M_LN2;
    static const double inverse_factorials[] = {
        1.0 / 39916800, 1.0 / 3628800, 1.0 / 362880, 1.0 / 40320, 1.0 / 5040, 1.0 / 720,
        1.0 / 120,      1.0 / 24,      1.0 / 6,      1.0 / 2,     1,          1};
    union {
        double value;
        uint64_t bits;
    } k = {shifted}, result = {0};
    for (size_t i = 0; i < COUNT_OF(inverse_factorials); i++)
        result.value = result.value * r + inverse_factorials[i];
    result.bits += k.bits << 52;
    return result.value;
}

CLONED static double sum_against_tile(const point *rows, size_t count, const tile *columns,
                                      double decay) {
    double sums[TILE] = {0};
    for (const point *from = rows; from < rows + count; from++) {
        double overlaps[TILE] = {0}, exponents[TILE];
        const descriptor_entry *end = from->row.entries + from->row.count;
        for (const descriptor_entry *entry = from->row.entries; entry < end; entry++) {
            const double value = entry->value, *others = columns->values[entry->bin];
            for (int lane = 0; lane < TILE; lane++)
                overlaps[lane] += MIN(others[lane], value);
        }
        for (int lane = 0; lane < TILE; lane++) {
            const double distance = from->half_sum + columns->half_sums[lane] - overlaps[lane];
            exponents[lane] = MAX(-decay * distance * distance, -700.0);
        }
        for (int lane = 0; lane < TILE; lane++)
            sums[lane] += from->copies * exp_of_negative(exponents[lane]);
    }
    double sum = 0;
    for (int lane = 0; lane < TILE; lane++)
        sum += sums[lane] * columns->copies[lane];
    return sum;
}

static ggsd_status sum_tile(void *context, size_t index, size_t thread) {
    (void)thread;
    const kernel_job *job = context;
    const size_t first = index * TILE, lanes = MIN(TILE, job->columns->count - first);
    const size_t width = MAX(job->rows->width, job->columns->width);
    tile columns = {.values = memory_new_aligned(width, sizeof *columns.values)};
    if (!columns.values)
        return FAIL_MEMORY();
    for (size_t lane = 0; lane < lanes; lane++) {
        const point *column = &job->columns->points[first + lane];
        columns.half_sums[lane] = column->half_sum;
        columns.copies[lane] = column->copies;
        for (size_t at = 0; at < column->row.count; at++)
            columns.values[column->row.entries[at].bin][lane] = column->row.entries[at].value;
    }
    const point *rows = job->rows->points;
    if (job->rows == job->columns) /* symmetric: the rows above the tile stand for those below */
        job->tile_sums[index] = 2 * sum_against_tile(rows, first, &columns, job->decay) +
                                sum_against_tile(rows + first, lanes, &columns, job->decay);
    else
        job->tile_sums[index] = sum_against_tile(rows, job->rows->count, &columns, job->decay);
    free(columns.values);
    return GGSD_OK;
}

static ggsd_status kernel_mean(const mmd_reference *reference, const sample *rows,
                               const sample *columns, double *mean) {
    const size_t tiles = (columns->count + TILE - 1) / TILE;
    kernel_job job = {rows, columns, 0.5 / (reference->sigma * reference->sigma),
                      NEW(double, tiles)};
    if (!job.tile_sums)
        return FAIL_MEMORY();
    ggsd_status status = GGSD_OK;
    if (rows->count * columns->count >= LEAST_PAIRS_FOR_THREADS)
        status = pool_run(reference->pool, tiles, sum_tile, &job);
    else
        for (size_t i = 0; i < tiles && status == GGSD_OK; i++)
            status = sum_tile(&job, i, 0);
    double sum = 0;
    for (size_t i = 0; i < tiles; i++)
        sum += job.tile_sums[i];
    *mean = sum / ((double)rows->graphs * (double)columns->graphs);
    free(job.tile_sums);
    return status;
}

ggsd_status mmd_reference_new(thread_pool *pool, descriptor_list list, double sigma,
                              mmd_reference **reference) {
    *reference = NULL;
    mmd_reference *made = NEW(mmd_reference, 1);
    if (!made)
        return FAIL_MEMORY();
    made->pool = pool;
    made->sigma = sigma;
    ggsd_status status = sample_gather(list, &made->side);
    if (status == GGSD_OK)
        status = kernel_mean(made, &made->side, &made->side, &made->own_mean);
    if (status == GGSD_OK)
        *reference = made;
    else
        mmd_reference_free(made);
    return status;
}

void mmd_reference_free(mmd_reference *reference) {
    if (reference)
        sample_clear(&reference->side);
    free(reference);
}

ggsd_status mmd_measure(const mmd_reference *reference, descriptor_list list, double *mmd) {
    sample side = {0};
    double own_mean = 0, cross_mean = 0;
    ggsd_status status = sample_gather(list, &side);
    if (status == GGSD_OK)
        status = kernel_mean(reference, &side, &side, &own_mean);
    if (status == GGSD_OK)
        status = kernel_mean(reference, &reference->side, &side, &cross_mean);
    *mmd = own_mean + reference->own_mean - 2 * cross_mean;
    sample_clear(&side);
    return status;
}
