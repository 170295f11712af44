/* NOISE and DRAW have the distributions that they claim. Bounds are five standard errors. */
#include "nn/rows.h"
#include "testing.h"

enum { GRAPHS = 16, NODES = 200, COLS = 7 };

static void run(check_trial *trial, nn_device *device) {
    must(check_trial_load(trial, device));
    must(check_trial_run(trial));
}

static void expect_mean(double sum, double count, double mean, double variance, const char *what,
                        const nn_device *device) {
    EXPECT(fabs(sum / count - mean) <= 5 * sqrt(variance / count), "%s on %s is %g", what,
           device->name, sum / count);
}

static void test_noise(nn_device *device, const nn_batch_builder *batch) {
    const check_case shapes = {
        NN_NOISE, {{NN_GRAPHS, 1, CHECK_ROUNDS}}, .out = {{NN_NODES, COLS, CHECK_REALS}}};
    check_trial trials[3];
    for (int t = 0; t < 3; t++) {
        must(check_trial_init(&trials[t], &shapes, batch, (check_gradients){0}));
        trials[t].call.salt += t == 1;
        for (int g = 0; g < GRAPHS; g++)
            *row_of(&trials[t].call.in[0], g) = t == 2 ? 1 : 0;
        run(&trials[t], device);
    }
    const nn_tensor *y = &trials[0].call.out[0];
    const int rows = GRAPHS * NODES;
    const char *const others[] = {"the next column", "the next row", "the next graph",
                                  "another salt", "another round"};
    double moments[4] = {0}, products[COUNT_OF(others)] = {0};
    for (int r = 0; r < rows; r++)
        for (int c = 0; c < COLS; c++) {
            const double x = row_of(y, r)[c];
            for (int m = 0; m < 4; m++)
                moments[m] += pow(x, m + 1);
            products[0] += x * row_of(y, r)[(c + 1) % COLS];
            products[1] += x * row_of(y, (r + 1) % rows)[c];
            products[2] += x * row_of(y, (r + NODES) % rows)[c];
            products[3] += x * row_of(&trials[1].call.out[0], r)[c];
            products[4] += x * row_of(&trials[2].call.out[0], r)[c];
        }
    const double means[] = {0, 1, 0, 3}, variances[] = {1, 2, 15, 96};
    for (int m = 0; m < 4; m++)
        expect_mean(moments[m], rows * COLS, means[m], variances[m], "a moment of noise", device);
    for (size_t o = 0; o < COUNT_OF(others); o++)
        expect_mean(products[o], rows * COLS, 0, 1, others[o], device);
    for (int t = 0; t < 3; t++)
        check_trial_clear(&trials[t]);
}

static void test_draw(nn_device *device, const nn_batch_builder *batch, const float *odds,
                      double chance) {
    const check_shape pairs = {NN_PAIRS, 1, CHECK_REALS};
    const check_case shapes = {
        NN_DRAW,
        {{NN_GRAPHS, 1, CHECK_ROUNDS}, {NN_GRAPHS, NN_ODDS, CHECK_SHARES}, pairs, pairs, pairs},
        .out = {pairs}};
    const int count = batch->rows[NN_PAIRS];
    check_trial trial;
    must(check_trial_init(&trial, &shapes, batch, (check_gradients){0}));
    for (int g = 0; g < GRAPHS; g++)
        memcpy(row_of(&trial.call.in[1], g), odds, NN_ODDS * sizeof(float));
    for (int p = 0; p < count; p++) {
        *row_of(&trial.call.in[2], p) = -logf(3); /* a chance of 1/4 */
        *row_of(&trial.call.in[3], p) = 1;
        *row_of(&trial.call.in[4], p) = logf(3); /* 3/4 */
    }
    run(&trial, device);
    double drawn = 0, both = 0;
    for (int p = 0; p < count; p++) {
        drawn += *row_of(&trial.call.out[0], p);
        both += p % 2 ? *row_of(&trial.call.out[0], p) * *row_of(&trial.call.out[0], p - 1) : 0;
    }
    const double square = chance * chance;
    expect_mean(drawn, count, chance, chance * (1 - chance), "the share of edges", device);
    expect_mean(both, floor(count / 2.0), square, square * (1 - square), "the share of neighbours",
                device);
    check_trial_clear(&trial);
}

void test_chance(nn_device *device) {
    nn_batch_builder batch = {0};
    for (int g = 0; g < GRAPHS; g++)
        must(check_add_graph(&batch, NODES, 10, (uint64_t)g));
    test_noise(device, &batch);
    test_draw(device, &batch, (float[NN_ODDS]){0}, 0);
    test_draw(device, &batch, (float[NN_ODDS]){[NN_ODDS_KEEP] = 1}, 1);
    test_draw(device, &batch, (float[NN_ODDS]){[NN_ODDS_PRIOR] = 1}, 0.25);
    test_draw(device, &batch, (float[NN_ODDS]){[NN_ODDS_NETWORK] = 1}, 0.75);
    test_draw(device, &batch, (float[NN_ODDS]){0.2F, 0.4F, 0.4F}, 0.6);
    nn_batch_clear(&batch);
}
