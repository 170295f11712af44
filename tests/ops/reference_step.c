#include "reference.h"
#include "testing.h"

enum { SIDE = 64 };

/* Smaller matrices are padded with zeros. */
typedef struct {
    double at[SIDE][SIDE];
} matrix;

static matrix multiply(const matrix *a, bool transposed, const matrix *b) {
    matrix c = {0};
    for (int i = 0; i < SIDE; i++)
        for (int m = 0; m < SIDE; m++)
            for (int j = 0; j < SIDE; j++)
                c.at[i][j] += (transposed ? a->at[m][i] : a->at[i][m]) * b->at[m][j];
    return c;
}

static void orthogonalise(matrix *x) {
    double square = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        square += pow(x->at[i / SIDE][i % SIDE], 2);
    for (int i = 0; i < SIDE * SIDE; i++)
        x->at[i / SIDE][i % SIDE] /= sqrt(square) + 1e-7;
    for (int step = 0; step < NN_MUON_STEPS; step++) {
        const matrix gram = multiply(x, true, x);
        const matrix cubed = multiply(x, false, &gram), fifth = multiply(&cubed, false, &gram);
        for (int i = 0; i < SIDE; i++)
            for (int j = 0; j < SIDE; j++)
                x->at[i][j] = NN_MUON_A * x->at[i][j] + NN_MUON_B * cubed.at[i][j] +
                              NN_MUON_C * fifth.at[i][j];
    }
}

static double adam_direction(check_step *step, size_t at, double gradient) {
    const double b1 = NN_ADAM_BETA1, b2 = NN_ADAM_BETA2;
    const double first = b1 * step->state[NN_FIRST_MOMENT][at] + (1 - b1) * gradient;
    const double second = b2 * step->state[NN_SECOND_MOMENT][at] + (1 - b2) * gradient * gradient;
    step->state[NN_FIRST_MOMENT][at] = (float)first;
    step->state[NN_SECOND_MOMENT][at] = (float)second;
    return first / (1 - pow(b1, CHECK_STEP_NUMBER)) /
           (sqrt(second / (1 - pow(b2, CHECK_STEP_NUMBER))) + 1e-8);
}

static double total_gradient(const check_step *step, size_t at) {
    double sum = 0;
    for (size_t lane = 0; lane < step->lanes; lane++)
        sum += step->gradients[lane * step->layout.floats + at];
    return sum;
}

static void update_layer(check_step *step, const nn_layer *layer, double clip) {
    const size_t stride = (size_t)nn_stride(layer->outputs);
    const int muon_rows = layer->hidden ? layer->inputs : 0;
    matrix x = {0};
    for (int r = 0; r < muon_rows; r++)
        for (int c = 0; c < layer->outputs; c++) {
            const size_t at = layer->offset + r * stride + c;
            const double gradient = clip * total_gradient(step, at);
            const double momentum = NN_MUON_MOMENTUM * step->state[NN_FIRST_MOMENT][at] + gradient;
            step->state[NN_FIRST_MOMENT][at] = (float)momentum;
            x.at[r][c] = gradient + NN_MUON_MOMENTUM * momentum;
        }
    orthogonalise(&x);
    for (int r = 0; r <= layer->inputs; r++)
        for (int c = 0; c < layer->outputs; c++) {
            const size_t at = layer->offset + r * stride + c;
            const double direction =
                r < muon_rows ? 0.2 * sqrt(MAX(layer->inputs, layer->outputs)) * x.at[r][c]
                              : adam_direction(step, at, clip * total_gradient(step, at));
            float *value = step->state[NN_VALUES] + at, *average = step->state[NN_AVERAGE] + at;
            *value -= (float)(CHECK_STEP_RATE * (CHECK_STEP_DECAY * *value + direction));
            *average += CHECK_STEP_AVERAGING * (*value - *average);
        }
}

void reference_step(check_step *step) {
    double square = 0;
    for (size_t at = 0; at < step->layout.floats; at++)
        square += pow(total_gradient(step, at), 2);
    step->norm = (float)sqrt(square);
    for (size_t l = 0; isfinite(square) && l < step->layout.layer_count; l++)
        update_layer(step, &step->layers[l], fmin(1, NN_CLIP_NORM / sqrt(square)));
    memset(step->gradients, 0, step->lanes * step->layout.floats * sizeof(float));
}
