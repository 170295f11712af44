/* Training and sampling on the stand-ins, beside the CPU. */
#include "testing.h"

#include "core/random.h"
#include "graph/graph.h"
#include "model/model.h"

#include <math.h>

enum { SAMPLES = 24, STEPS = 6 };

static ggsd_graph_set *examples;
static ggsd_model *trained;

static ggsd_model *train(const char *device, ggsd_preset preset) {
    ggsd_train_options options;
    ggsd_train_options_init(&options, sizeof options);
    options.steps = STEPS;
    options.preset = preset;
    if (preset == GGSD_PRESET_PAPER) {
        options.steps = 10; /* so that one is adversarial */
        options.k = 4;
        options.depth = options.predictor_depth = 1;
    }
    options.threads = 2;
    options.device = device;
    ggsd_model *model = NULL;
    assert_ok(ggsd_model_train(examples, &options, &model));
    return model;
}

static ggsd_sampler *new_sampler(const char *device) {
    ggsd_sample_options options;
    ggsd_sample_options_init(&options, sizeof options);
    options.threads = 2;
    options.device = device;
    options.denoiser_steps = 3;
    options.predictor_steps = trained->preset == GGSD_PRESET_PAPER ? 1 : 3;
    ggsd_sampler *sampler = NULL;
    assert_ok(ggsd_sampler_new(trained, &options, &sampler));
    return sampler;
}

static ggsd_graph_set *draw(ggsd_sampler *sampler) {
    ggsd_graph_set *set = NULL;
    assert_ok(ggsd_graph_set_new(&set));
    assert_ok(ggsd_sampler_draw(sampler, SAMPLES, set));
    ggsd_sampler_free(sampler);
    return set;
}

/* Rounding may flip a draw now and then; unrelated samples would share next to no graph. */
static void assert_mostly_same(const ggsd_graph_set *a, const ggsd_graph_set *b) {
    int same = 0;
    for (size_t g = 0; g < SAMPLES; g++) {
        const ggsd_graph *x = a->graphs[g], *y = b->graphs[g];
        uint32_t ends[2][1024] = {{0}};
        assert_ok(ggsd_graph_edges(x, ends[0], COUNT_OF(ends[0]) / 2));
        assert_ok(ggsd_graph_edges(y, ends[1], COUNT_OF(ends[1]) / 2));
        same += x->edges > 0 && !memcmp(ends[0], ends[1], sizeof ends[0]);
    }
    assert_in_range(same, SAMPLES / 2, SAMPLES);
}

/* The weights differ by less than this share of how far training moved them. */
static void assert_trained_alike(const ggsd_model *gpu, const ggsd_model *cpu, network_id n,
                                 double share) {
    const nn_layout *layout = model_layout(cpu, n);
    float *start = NEW(float, layout->floats);
    FAIL_UNLESS(start, "out of memory");
    nn_layout_randomise(layout, random_key(cpu->seed, RANDOM_WEIGHTS, n), start);
    double size = 0, moved = 0, apart = 0;
    for (size_t i = 0; i < layout->floats; i++) {
        const double weight = cpu->networks[n].weights[i];
        size = hypot(size, weight);
        moved = hypot(moved, weight - start[i]);
        apart = hypot(apart, weight - gpu->networks[n].weights[i]);
    }
    free(start);
    FAIL_UNLESS(apart < share * moved && moved < 0.5 * size,
                "network %d, of size %g, moved %g and is %g off", n, size, moved, apart);
}

static void training_follows_the_cpu(void **state) {
    (void)state;
    assert_ok(ggsd_graph_set_generate("community", 16, 0, &examples));
    ggsd_model *on_cpu = train("cpu", GGSD_PRESET_DEFAULT);
    assert_int_equal(stand_in.launches, 0);
    stand_in.multiprocessors = 0; /* which asks for no larger batches than the CPU's */
    trained = train("cuda", GGSD_PRESET_DEFAULT);
    assert_true(stand_in.launches > 0);
    for (network_id n = 0; n < NETWORKS; n++)
        assert_trained_alike(trained, on_cpu, n, 0.1);
    ggsd_model_free(on_cpu);
}

static void samples_follow_the_cpu_in_any_memory(void **state) {
    (void)state;
    enum { HEADROOM = 256 << 20 };
    ggsd_graph_set *on_cpu = draw(new_sampler("cpu"));
    ggsd_sampler *sampler = new_sampler("cuda");
    const size_t idle = stand_in.most_used = stand_in.used;
    stand_in.replays = 0;
    ggsd_graph_set *roomy = draw(sampler);
    const size_t wanted = stand_in.most_used - idle;
    assert_true(stand_in.replays > 0);
    assert_mostly_same(roomy, on_cpu);

    sampler = new_sampler("cuda");
    stand_in.memory = stand_in.used;
    assert_int_equal(ggsd_sampler_draw(sampler, SAMPLES, roomy), GGSD_ERROR_MEMORY);
    assert_contains(ggsd_last_error(), "out of GPU memory");

    stand_in.memory = idle + HEADROOM;
    stand_in.most_used = 0;
    ggsd_graph_set *cramped = draw(sampler);
    assert_true(stand_in.most_used - idle < wanted);
    assert_mostly_same(cramped, on_cpu);
    ggsd_graph_set_free(on_cpu);
    ggsd_graph_set_free(roomy);
    ggsd_graph_set_free(cramped);
}

static void the_paper_preset_follows_the_cpu(void **state) {
    (void)state;
    stand_in.multiprocessors = 0;
    ggsd_model_free(trained);
    trained = train("cuda", GGSD_PRESET_PAPER);
    ggsd_model *on_cpu = train("cpu", GGSD_PRESET_PAPER);
    assert_trained_alike(trained, on_cpu, DENOISER, 0.1);
    /* A bias before an instance norm has no gradient, so Adam moves it by rounding errors alone. */
    assert_trained_alike(trained, on_cpu, PREDICTOR, 0.5);
    ggsd_graph_set *found = draw(new_sampler("cuda")), *expected = draw(new_sampler("cpu"));
    assert_mostly_same(found, expected);
    ggsd_graph_set_free(found);
    ggsd_graph_set_free(expected);
    ggsd_model_free(on_cpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {TEST(training_follows_the_cpu),
                                       TEST(samples_follow_the_cpu_in_any_memory),
                                       TEST(the_paper_preset_follows_the_cpu)};
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ggsd_model_free(trained);
    ggsd_graph_set_free(examples);
    return failed;
}
