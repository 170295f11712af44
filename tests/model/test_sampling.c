#include "testing.h"

#include "cpu/cpu.h"
#include "model/file.h"
#include "model/sampler.h"

static void *scratch;

static int train_once(void **state) {
    ggsd_graph_set *graphs = awkward_graphs();
    random_stream random = random_start(1, RANDOM_DATASET, 0);
    add_random_graph(graphs, &random, 30, 0.2);
    add_random_graph(graphs, &random, 70, 0.05);
    *state = trained(graphs, training_for(6));
    ggsd_graph_set_free(graphs);
    return enter_scratch(&scratch);
}

static int clean_up(void **state) { return free_model(state) || leave_scratch(&scratch); }

static void threads_batches_and_calls_change_no_sample(void **state) {
    for (size_t v = 0; cpu_variant(v); v++) {
        char device[32];
        (void)snprintf(device, sizeof device, "cpu:%s", cpu_variant(v));
        ggsd_sample_options options = quick_sampling();
        options.device = device;
        options.seed = v;
        options.threads = options.batch = 1;
        ggsd_graph_set *expected = sampled(*state, options, 12, 1);
        options.threads = 3;
        options.batch = 0;
        ggsd_graph_set *found = sampled(*state, options, 12, 7);
        expect_same_graphs(found, expected);
        ggsd_graph_set_free(found);
        ggsd_graph_set_free(expected);
    }
}

static void sizes_follow_the_training_set_evenly(void **state) {
    enum { SAMPLES = 330 };
    const ggsd_model *model = *state;
    ggsd_sample_options options = quick_sampling();
    options.denoiser_steps = options.predictor_steps = 1;
    ggsd_graph_set *samples = sampled(model, options, SAMPLES, SAMPLES);
    size_t counts[71] = {0};
    for (size_t g = 0; g < SAMPLES; g++)
        counts[samples->graphs[g]->nodes]++;
    for (size_t nodes = 0; nodes < COUNT_OF(counts); nodes++) {
        const double expected =
            (double)(SAMPLES * model->size_counts[nodes]) / (double)model->graphs;
        expect_near((double)counts[nodes], expected, expected ? 3 : 0);
    }
    ggsd_graph_set_free(samples);
}

static void impossible_options_are_refused(void **state) {
    ggsd_sampler *sampler = NULL;
    ggsd_sample_options options = quick_sampling();
    options.nodes = GGSD_MAX_SPECTRAL_NODES + 1;
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_LIMIT, "nodes");
    options = quick_sampling();
    options.predictor_steps = UINT32_MAX;
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_LIMIT, "steps");
    options = quick_sampling();
    options.quality = GGSD_QUALITY_BEST + 1;
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_ARGUMENT, "quality");
    options = quick_sampling();
    options.device = "cpu:abacus";
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_DEVICE, "abacus");
    assert_null(sampler);
    expect_failure(ggsd_sampler_draw(NULL, 1, NULL), GGSD_ERROR_ARGUMENT, "NULL");
}

static void quality_scales_the_steps_unless_they_are_given(void **state) {
    const ggsd_model *model = *state;
    uint32_t steps[GGSD_QUALITY_BEST + 1];
    for (ggsd_quality quality = 0; quality <= GGSD_QUALITY_BEST; quality++) {
        ggsd_sample_options options = quick_sampling();
        options.denoiser_steps = 0;
        options.quality = quality;
        ggsd_sampler *sampler = NULL;
        expect_ok(ggsd_sampler_new(model, &options, &sampler));
        steps[quality] = sampler->reverse.steps;
        assert_int_equal(sampler->decode.steps, options.predictor_steps);
        ggsd_sampler_free(sampler);
    }
    assert_int_equal(steps[GGSD_QUALITY_DEFAULT], model->reverse.steps);
    assert_int_equal(steps[GGSD_QUALITY_FAST], model->reverse.steps / 2 + 1);
    assert_int_equal(steps[GGSD_QUALITY_BEST], 2 * model->reverse.steps);
}

static void a_loaded_model_is_the_saved_one(void **state) {
    ggsd_model *loaded = NULL;
    expect_ok(ggsd_model_save(*state, "model.h5"));
    expect_ok(ggsd_model_load("model.h5", &loaded));
    assert_true(same_weights(loaded, *state));
    assert_string_equal(ggsd_model_describe(loaded), ggsd_model_describe(*state));
    ggsd_graph_set *found = sampled(loaded, quick_sampling(), 8, 8);
    ggsd_graph_set *expected = sampled(*state, quick_sampling(), 8, 8);
    expect_same_graphs(found, expected);

    loaded->networks[PREDICTOR].weights[0] = NAN;
    expect_failure(ggsd_model_save(loaded, "model.h5"), GGSD_ERROR_NUMERIC, "not finite");
    ggsd_model_free(loaded);
    expect_ok(ggsd_model_load("model.h5", &loaded));
    ggsd_model_free(loaded);
    ggsd_graph_set_free(found);
    ggsd_graph_set_free(expected);
}

/* Loads a file with a right checksum, whose fields are those of `model`. */
static ggsd_status load_fields(ggsd_model model) {
    store *file = NULL;
    ggsd_model *loaded = NULL;
    expect_ok(store_new(GGSD_FILE_MODEL, MODEL_FORMAT_VERSION, &file));
    const field_list lists[] = {common_fields, preset_fields[PRESET]};
    for (const field_list *list = lists; list < lists + COUNT_OF(lists); list++)
        for (const stored_field *f = list->at; f < list->at + list->count; f++)
            expect_ok(
                store_put(file, f->name, f->type, (store_shape){0}, (char *)&model + f->offset, 0));
    expect_ok(store_write(file, "forged.h5"));
    store_free(file);
    const ggsd_status status = ggsd_model_load("forged.h5", &loaded);
    assert_null(loaded);
    return status;
}

static void a_file_with_impossible_settings_is_refused(void **state) {
    const ggsd_model *good = *state;
    ggsd_model bad[5] = {*good, *good, *good, *good, *good};
    bad[0].denoiser.k = 1000;
    bad[1].denoiser.heads = 5;
    bad[2].predictor.edges_per_node = NAN;
    bad[3].preset = 2;
    const char *const causes[] = {"k is out of range", "heads", "edges_per_node is out of range",
                                  "preset is out of range", "size_counts"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        expect_failure(load_fields(bad[i]), GGSD_ERROR_FORMAT, causes[i]);
}

static void weights_that_overflow_give_an_error(void **state) {
    (void)state;
    ggsd_graph_set *set = awkward_graphs();
    ggsd_model *model = trained(set, training_for(2));
    for (size_t i = 0; i < model_layout(model, DENOISER)->floats; i++)
        model->networks[DENOISER].weights[i] *= 1e30F;
    const ggsd_sample_options options = quick_sampling();
    ggsd_sampler *sampler = NULL;
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    expect_failure(ggsd_sampler_draw(sampler, 8, set), GGSD_ERROR_NUMERIC, "not finite");
    ggsd_sampler_free(sampler);
    ggsd_model_free(model);
    ggsd_graph_set_free(set);
}

/* Layers that fed on a power of their own output would overflow. */
static void wide_open_gates_keep_a_layout_finite(void **state) {
    (void)state;
    ggsd_graph_set *set = generated("community", 4, 0);
    ggsd_model *model = trained(set, training_for(2));
    const nn_layout *layout = model_layout(model, DENOISER);
    for (const nn_layer *layer = layout->layers; layer < layout->layers + layout->layer_count;
         layer++) {
        float *biases = model->networks[DENOISER].weights + layer->offset +
                        (size_t)layer->inputs * nn_stride(layer->outputs);
        for (int c = 0; strstr(layer->name, "gates") && c < layer->outputs; c++)
            biases[c] = 2;
    }
    ggsd_sample_options options = quick_sampling();
    options.denoiser_steps = 1;
    ggsd_graph_set *samples = sampled(model, options, 16, 16);
    assert_int_equal(samples->count, 16);
    ggsd_graph_set_free(samples);
    ggsd_model_free(model);
    ggsd_graph_set_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_batches_and_calls_change_no_sample),
        cmocka_unit_test(sizes_follow_the_training_set_evenly),
        cmocka_unit_test(impossible_options_are_refused),
        cmocka_unit_test(quality_scales_the_steps_unless_they_are_given),
        cmocka_unit_test(wide_open_gates_keep_a_layout_finite),
        cmocka_unit_test(weights_that_overflow_give_an_error),
        cmocka_unit_test(a_loaded_model_is_the_saved_one),
        cmocka_unit_test(a_file_with_impossible_settings_is_refused),
    };
    return cmocka_run_group_tests(tests, train_once, clean_up);
}
