#include "metrics/classifier.h"

#include "core/memory.h"
#include "metrics/logistic.h"

#include <math.h>

/* The fold after the last stands for the test half. */
enum { TEST_HALF = CLASSIFIER_FOLDS };

typedef struct {
    const set_descriptors *sets[CLASSES];
    double bounds[STATISTICS][CLASSIFIER_FOLDS];
} classifier_job;

/* Graphs are dealt out in turn, so that a sorted file gives halves and folds that are alike. */
static size_t fold_of(size_t index) { return index % 2 ? TEST_HALF : index / 2 % CLASSIFIER_FOLDS; }

static ggsd_status bound_on_fold(const classifier_job *job, size_t kind, size_t fold,
                                 double *bound) {
    const size_t graphs = job->sets[GENERATED]->of[kind].count + job->sets[REAL]->of[kind].count;
    descriptor *rows = NEW(descriptor, 2 * graphs), *unused = rows;
    if (!rows)
        return FAIL_MEMORY();
    descriptor_list fitted[CLASSES], held_out[CLASSES];
    for (int label = 0; label < CLASSES; label++) {
        const descriptor_list all = job->sets[label]->of[kind];
        fitted[label] = (descriptor_list){unused, 0};
        held_out[label] = (descriptor_list){unused + all.count, 0};
        unused += 2 * all.count;
        for (size_t i = 0; i < all.count; i++)
            if (fold_of(i) == fold)
                held_out[label].rows[held_out[label].count++] = all.rows[i];
            else if (fold_of(i) != TEST_HALF)
                fitted[label].rows[fitted[label].count++] = all.rows[i];
    }
    const ggsd_status status = logistic_divergence(fitted, held_out, bound);
    free(rows);
    return status;
}

static ggsd_status cross_validate(void *context, size_t index, size_t thread) {
    (void)thread;
    classifier_job *job = context;
    const size_t kind = index / CLASSIFIER_FOLDS, fold = index % CLASSIFIER_FOLDS;
    return bound_on_fold(job, kind, fold, &job->bounds[kind][fold]);
}

ggsd_status classifier_score(thread_pool *pool, const set_descriptors *generated,
                             const set_descriptors *real, double *score) {
    classifier_job job = {.sets = {[GENERATED] = generated, [REAL] = real}};
    TRY(pool_run(pool, (size_t)STATISTICS * CLASSIFIER_FOLDS, cross_validate, &job));
    size_t best = 0;
    double sums[STATISTICS] = {0}, bound = 0;
    for (size_t kind = 0; kind < STATISTICS; kind++) {
        for (size_t fold = 0; fold < CLASSIFIER_FOLDS; fold++)
            sums[kind] += job.bounds[kind][fold];
        if (sums[kind] > sums[best])
            best = kind;
    }
    TRY(bound_on_fold(&job, best, TEST_HALF, &bound));
    *score = sqrt(MAX(bound, 0));
    return GGSD_OK;
}
