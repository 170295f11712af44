/* Newton's method with conjugate gradients. Standardising would fill in the sparse rows, so it is
 * folded into the weights before each pass over them, and into the sums after. */
#include "metrics/logistic.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

enum { MOST_NEWTON_STEPS = 100, MOST_GRADIENT_STEPS = 200, MOST_HALVINGS = 30 };

/* Of the gradient's length, for each row. */
static const double TOLERANCE = 1e-7;

/* A bin that varies less than this, relative to its mean, is constant but for rounding. */
static const double LEAST_SPREAD = 1e-9;

/* A vector has a place for each of `width` bins, and then one for the intercept. */
typedef struct {
    const descriptor_list *classes;
    size_t width, rows;
    double *mean, *scale; /* the scale of a constant bin is 0 */
    double *weights, *gradient, *step, *residual, *direction, *product, *trial, *folded;
    double *curvature; /* of each row's loss */
} regression;

static double dot(const regression *fit, const double *a, const double *b) {
    double sum = 0;
    for (size_t i = 0; i <= fit->width; i++)
        sum += a[i] * b[i];
    return sum;
}

/* sum = a + factor * b */
static void combine(const regression *fit, double *sum, const double *a, double factor,
                    const double *b) {
    for (size_t i = 0; i <= fit->width; i++)
        sum[i] = a[i] + factor * b[i];
}

static void clear(const regression *fit, double *vector) {
    memset(vector, 0, (fit->width + 1) * sizeof *vector);
}

static const descriptor *row_at(const regression *fit, size_t index) {
    const size_t generated = fit->classes[GENERATED].count;
    return index < generated ? &fit->classes[GENERATED].rows[index]
                             : &fit->classes[REAL].rows[index - generated];
}

static void add_row(const regression *fit, const descriptor *row, double factor, double *sums) {
    for (size_t at = 0; at < row->count; at++)
        sums[row->entries[at].bin] += factor * row->entries[at].value;
    sums[fit->width] += factor;
}

static void standardise(regression *fit) {
    const double rows = (double)fit->rows;
    double *filled = fit->trial, *squares = fit->scale;
    for (size_t i = 0; i < fit->rows; i++)
        add_row(fit, row_at(fit, i), 1 / rows, fit->mean);
    for (size_t i = 0; i < fit->rows; i++) {
        const descriptor *row = row_at(fit, i);
        for (size_t at = 0; at < row->count; at++) {
            const size_t bin = row->entries[at].bin;
            const double deviation = row->entries[at].value - fit->mean[bin];
            squares[bin] += deviation * deviation;
            filled[bin]++;
        }
    }
    for (size_t bin = 0; bin < fit->width; bin++) {
        const double mean = fit->mean[bin];
        const double spread = sqrt((squares[bin] + (rows - filled[bin]) * mean * mean) / rows);
        fit->scale[bin] = spread > LEAST_SPREAD * mean ? 1 / spread : 0;
    }
}

/* Makes `predict` use these weights. */
static void fold(const regression *fit, const double *weights) {
    double intercept = weights[fit->width];
    for (size_t bin = 0; bin < fit->width; bin++) {
        fit->folded[bin] = weights[bin] * fit->scale[bin];
        intercept -= fit->folded[bin] * fit->mean[bin];
    }
    fit->folded[fit->width] = intercept;
}

static double predict(const regression *fit, const descriptor *row) {
    double logit = fit->folded[fit->width];
    for (size_t at = 0; at < row->count && row->entries[at].bin < fit->width; at++)
        logit += fit->folded[row->entries[at].bin] * row->entries[at].value;
    return logit;
}

/* Turns a sum of raw rows into that of standardised ones, and adds the penalty's part. */
static void finish_sums(const regression *fit, const double *weights, double *sums) {
    for (size_t bin = 0; bin < fit->width; bin++)
        sums[bin] =
            (sums[bin] - fit->mean[bin] * sums[fit->width]) * fit->scale[bin] + weights[bin];
}

static double log_loss(double logit, int label) {
    const double wrong = label == REAL ? -logit : logit;
    return MAX(wrong, 0) + log1p(exp(-fabs(wrong)));
}

/* Gives the penalised loss, and leaves its gradient and curvature. */
static double evaluate(regression *fit, const double *weights) {
    double loss = (dot(fit, weights, weights) - weights[fit->width] * weights[fit->width]) / 2;
    fold(fit, weights);
    clear(fit, fit->gradient);
    for (size_t i = 0; i < fit->rows; i++) {
        const int label = i < fit->classes[GENERATED].count ? GENERATED : REAL;
        const double importance = (double)fit->rows / (double)(CLASSES * fit->classes[label].count);
        const double logit = predict(fit, row_at(fit, i)), real = 1 / (1 + exp(-logit));
        loss += importance * log_loss(logit, label);
        add_row(fit, row_at(fit, i), importance * (real - (label == REAL)), fit->gradient);
        fit->curvature[i] = importance * real * (1 - real);
    }
    finish_sums(fit, weights, fit->gradient);
    return loss;
}

static void multiply_by_hessian(const regression *fit, const double *vector, double *product) {
    fold(fit, vector);
    clear(fit, product);
    for (size_t i = 0; i < fit->rows; i++)
        add_row(fit, row_at(fit, i), fit->curvature[i] * predict(fit, row_at(fit, i)), product);
    finish_sums(fit, vector, product);
}

/* Cuts the residual of the Newton equations tenfold. */
static void find_step(regression *fit) {
    clear(fit, fit->step);
    combine(fit, fit->residual, fit->step, -1, fit->gradient);
    combine(fit, fit->direction, fit->step, -1, fit->gradient);
    double left = dot(fit, fit->residual, fit->residual);
    const double enough = left / 100;
    for (int i = 0; i < MOST_GRADIENT_STEPS && left > enough; i++) {
        multiply_by_hessian(fit, fit->direction, fit->product);
        const double bend = dot(fit, fit->direction, fit->product), before = left;
        if (bend <= 0)
            return;
        combine(fit, fit->step, fit->step, left / bend, fit->direction);
        combine(fit, fit->residual, fit->residual, -left / bend, fit->product);
        left = dot(fit, fit->residual, fit->residual);
        combine(fit, fit->direction, fit->residual, left / before, fit->direction);
    }
}

/* Gives false if no part of the step lowers the loss. */
static bool take_step(regression *fit, double *loss) {
    for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
        combine(fit, fit->trial, fit->weights, ldexp(1, -halvings), fit->step);
        const double tried = evaluate(fit, fit->trial);
        if (tried < *loss) {
            memcpy(fit->weights, fit->trial, (fit->width + 1) * sizeof *fit->weights);
            *loss = tried;
            return true;
        }
    }
    return false;
}

static void minimise(regression *fit) {
    double loss = evaluate(fit, fit->weights);
    for (int i = 0; i < MOST_NEWTON_STEPS; i++) {
        if (sqrt(dot(fit, fit->gradient, fit->gradient)) < TOLERANCE * (double)fit->rows)
            return;
        find_step(fit);
        if (!take_step(fit, &loss))
            return;
    }
}

ggsd_status logistic_divergence(const descriptor_list fitted[CLASSES],
                                const descriptor_list held_out[CLASSES], double *bound) {
    regression fit = {.classes = fitted, .rows = fitted[GENERATED].count + fitted[REAL].count};
    for (int label = 0; label < CLASSES; label++)
        fit.width = MAX(fit.width, descriptors_width(fitted[label]));
    double **vectors[] = {&fit.mean,     &fit.scale,     &fit.weights, &fit.gradient, &fit.step,
                          &fit.residual, &fit.direction, &fit.product, &fit.trial,    &fit.folded};
    double *block = NEW(double, fit.rows + COUNT_OF(vectors) * (fit.width + 1));
    if (!block)
        return FAIL_MEMORY();
    fit.curvature = block;
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = block + fit.rows + i * (fit.width + 1);

    standardise(&fit);
    minimise(&fit);
    fold(&fit, fit.weights);
    *bound = 1;
    for (int label = 0; label < CLASSES; label++)
        for (size_t i = 0; i < held_out[label].count; i++)
            *bound -= log_loss(predict(&fit, &held_out[label].rows[i]), label) /
                      (CLASSES * M_LN2 * (double)held_out[label].count);
    free(block);
    return GGSD_OK;
}
