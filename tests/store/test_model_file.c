/* Model files that were released, damaged, or made to do harm. */
#include "../graph/examples.h"
#include "chemistry/molecule.h"
#include "entries.h"
#include "io/file.h"
#include "io/seal.h"
#include "model/file.h"

static const char MODEL[] = RELEASED "/1/model.h5", PAPER_MODEL[] = RELEASED "/1/paper-model.h5";

/* ---- Released files -------------------------------------------------------------------------- */

/* The sums that it is compared with are h5py's. */
static double sum_of_weights(const ggsd_model *model) {
    double sum = 0;
    for (network_id n = 0; n < NETWORKS; n++)
        for (size_t i = 0; i < model_layout(model, n)->floats; i++)
            sum += fabsf(model->networks[n].weights[i]);
    return sum;
}

static ggsd_graph_set *samples_of(const char *path, double weights, ggsd_sample_options options) {
    ggsd_model *model = NULL;
    ggsd_sampler *sampler = NULL;
    ggsd_graph_set *samples = new_set();
    options.struct_size = sizeof options;
    options.device = "cpu";
    options.threads = 1;
    expect_ok(ggsd_model_load(path, &model));
    expect_near(sum_of_weights(model), weights, 1e-6);
    expect_ok(ggsd_sampler_new(model, &options, &sampler));
    expect_ok(ggsd_sampler_draw(sampler, 20, samples));
    ggsd_sampler_free(sampler);
    ggsd_model_free(model);
    return samples;
}

/* It learned from chains and rings of 4 to 9 atoms, each with one oxygen. */
static void a_model_of_format_1_samples_what_it_learned(void **state) {
    (void)state;
    for (size_t ring = 0; ring < 2; ring++) {
        ggsd_graph_set *samples = samples_of(
            MODEL, 2691.578373003, (ggsd_sample_options){.class_name = ring ? "ring" : "chain"});
        size_t as_asked = 0;
        for (size_t i = 0; i < samples->count; i++) {
            const ggsd_graph *graph = samples->graphs[i];
            bool valid = false;
            expect_ok(molecule_test_valid(graph, &valid));
            assert_true(valid);
            assert_in_range(graph->nodes, 4, 9);
            assert_string_equal(graph->attributes->node_features.names[0], "mass");
            as_asked += graph->edges == graph->nodes - 1 + ring;
        }
        assert_in_range(as_asked, 14, 20);
        ggsd_graph_set_free(samples);
    }
}

static void a_paper_model_of_format_1_samples(void **state) {
    (void)state;
    ggsd_graph_set *samples =
        samples_of(PAPER_MODEL, 1977.172461257, (ggsd_sample_options){.denoiser_steps = 10});
    for (size_t i = 0; i < samples->count; i++) {
        bool connected = false;
        expect_ok(graph_test_connected(samples->graphs[i], &connected));
        assert_true(connected);
        assert_in_range(samples->graphs[i]->nodes, 4, 9);
    }
    ggsd_graph_set_free(samples);
}

static void graphs_and_spectra_of_format_1_are_read(void **state) {
    (void)state;
    ggsd_graph_set *graphs = NULL;
    ggsd_spectra *spectra = NULL;
    expect_ok(ggsd_graph_set_read(RELEASED "/1/graphs.h5", NULL, &graphs));
    expect_ok(ggsd_spectra_read(RELEASED "/1/spectra.h5", &spectra));
    assert_true(graphs->count == 12 && ggsd_spectra_count(spectra) == 12);
    for (size_t i = 0; i < graphs->count; i++) {
        const size_t nodes = 4 + i / 2, ring = i % 2;
        const ggsd_attributes *has = graphs->graphs[i]->attributes;
        assert_int_equal(graphs->graphs[i]->nodes, nodes);
        assert_int_equal(graphs->graphs[i]->edges, nodes - 1 + ring);
        assert_string_equal(has->class_name, ring ? "ring" : "chain");
        assert_string_equal(label_of(has->node_labels, 0), "O");
        assert_string_equal(label_of(has->edge_labels, 1 + ring), "double");
        assert_string_equal(has->node_names[1], "a1");
        expect_near(has->node_features.values[1], 12, 0);
        expect_near(has->properties.values[0], (double)nodes + 0.5 * (double)ring, 0);
        assert_int_equal(ggsd_spectra_node_count(spectra, i), nodes);
        expect_near(ggsd_spectra_values(spectra, i)[0],
                    2 - 2 * cos(M_PI * (double)(1 + ring) / (double)nodes), 1e-6);
    }
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(graphs);
}

/* ---- Damage ---------------------------------------------------------------------------------- */

static ggsd_status load_bytes(const char *bytes, size_t size) {
    ggsd_model *model = NULL;
    write_plainly("bad.h5", bytes, size);
    const ggsd_status status = ggsd_model_load("bad.h5", &model);
    assert_int_equal(model != NULL, status == GGSD_OK);
    ggsd_model_free(model);
    assert_int_equal(unlink("bad.h5"), 0);
    return status;
}

static void a_thousand_damaged_models_are_all_refused(void **state) {
    (void)state;
    enum { FIELDS_END = 40 }; /* of the seal, where each byte gets its turn */
    char *bytes = NULL;
    size_t size = 0;
    expect_ok(file_read(MODEL, 1U << 20, &bytes, &size));
    random_stream random = random_start(1, RANDOM_SAMPLE, 0);
    for (size_t trial = 0; trial < 500; trial++) {
        const size_t at = trial < FIELDS_END ? trial : random_below(&random, size);
        const char flip = (char)(1U << random_below(&random, 8));
        expect_failure(load_bytes(bytes, at), GGSD_ERROR_FORMAT, at ? "truncated" : "empty");
        bytes[at] ^= flip;
        expect_failure(load_bytes(bytes, size), GGSD_ERROR_FORMAT,
                       at < FIELDS_END ? "bad.h5" : "checksum");
        bytes[at] ^= flip;
    }
    expect_ok(load_bytes(bytes, size));
    seal_write(bytes, size, GGSD_FILE_MODEL, MODEL_FORMAT_VERSION + 1);
    expect_failure(load_bytes(bytes, size), GGSD_ERROR_FORMAT, "it needs a newer release");
    free(bytes);
}

/* ---- Forgeries, whose checksums are right ---------------------------------------------------- */

/* Clears the list. */
static ggsd_status load_entries(entry_list list) {
    const text_buffer sealed = entries_seal(&list);
    const ggsd_status status = load_bytes(sealed.bytes, sealed.size);
    free(sealed.bytes);
    entries_clear(&list);
    return status;
}

static void every_entry_has_its_shape_type_and_finiteness_checked(void **state) {
    (void)state;
    entry_list sound = entries_read(MODEL);
    expect_ok(load_entries(entries_copy(&sound)));
    for (size_t i = 0; i < sound.count; i++) {
        const stored_entry *entry = &sound.at[i];
        if (entry->is_text)
            continue;
        const char *name = strrchr(entry->name, '/') ? strrchr(entry->name, '/') : entry->name;
        const size_t last = entry_cell_count(entry) - 1;
        entry_list wider = entries_copy(&sound), retyped = entries_copy(&sound);
        store_shape shape = entry->shape;
        shape.rank = MAX(shape.rank, 1);
        shape.size[shape.rank - 1]++;
        entry_reshape(&wider.at[i], shape);
        expect_failure(load_entries(wider), GGSD_ERROR_FORMAT, "has the shape");
        retyped.at[i].type = entry->type == STORE_F64 ? STORE_F32 : STORE_F64;
        expect_failure(load_entries(retyped), GGSD_ERROR_FORMAT, "is not of type");
        if (entry->type > STORE_F64 || strstr(name, "validation_loss"))
            continue;
        entry_list spoilt = entries_copy(&sound);
        spoilt.at[i].cells[last].number = (const double[]){NAN, INFINITY, -INFINITY}[i % 3];
        expect_failure(load_entries(spoilt), GGSD_ERROR_FORMAT, name);
    }
    entries_clear(&sound);
}

static void weights_that_are_not_finite_are_not_saved(void **state) {
    (void)state;
    ggsd_model *model = NULL;
    expect_ok(ggsd_model_load(MODEL, &model));
    for (network_id n = 0; n < NETWORKS; n++) {
        float *weight = model->networks[n].weights;
        for (int kind = 0; kind < 2; kind++) {
            *weight = kind ? NAN : INFINITY;
            expect_failure(ggsd_model_save(model, "a.h5"), GGSD_ERROR_NUMERIC, network_names[n]);
        }
        *weight = 0;
    }
    assert_int_not_equal(access("a.h5", F_OK), 0);
    ggsd_model_free(model);
}

static entry_list with_number(const char *path, const char *name, double value) {
    entry_list list = entries_read(path);
    entry_named(&list, name)->cells->number = value;
    return list;
}

static entry_list with_text(const char *name, const char *text) {
    entry_list list = entries_read(MODEL);
    (void)snprintf(entry_named(&list, name)->cells->text, ENTRY_TEXT_BYTES, "%s", text);
    return list;
}

static void absurd_settings_are_refused(void **state) {
    (void)state;
    const struct {
        entry_list forged;
        const char *words;
    } cases[] = {
        {with_number(MODEL, "denoiser/sampling_steps", 100000), "sampling_steps are too many"},
        {with_number(MODEL, "predictor/sampling_steps", 100000), "sampling_steps are too many"},
        {with_number(PAPER_MODEL, "denoiser/candidates", 1000), "sampling_steps are too many"},
        {with_number(MODEL, "denoiser/eigenvalue_spread", 0), "is not positive"},
        {with_number(MODEL, "largest_graph", GGSD_MAX_SPECTRAL_NODES), "size_counts"},
        {with_number(MODEL, "size_counts", -1), "don't add up"},
        {with_number(MODEL, "profiles", 1e9), "out of range"},
        {with_text("node_labels", "carbon"), "no molecule's"},
        {with_text("edge_labels", "weak"), "no molecule's"},
        {with_text("classes", "ring"), "repeat"},
        {with_text("classes", "\xFF"), "not UTF-8"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_failure(load_entries(cases[i].forged), GGSD_ERROR_FORMAT, cases[i].words);
}

static void vast_networks_are_refused_before_they_are_allocated(void **state) {
    (void)state;
    entry_list list = with_number(MODEL, "k", SPECTRUM_MAX_K);
    entry_named(&list, "denoiser/width")->cells->number = MODEL_MOST_WIDTH;
    entry_named(&list, "denoiser/layers")->cells->number = MODEL_MOST_LAYERS;
    entry_named(&list, "denoiser/heads")->cells->number = 16;
    const store_shape each_value = {1, {SPECTRUM_MAX_K}};
    entry_reshape(entry_named(&list, "denoiser/eigenvalue_mean"), each_value);
    entry_reshape(entry_named(&list, "denoiser/eigenvalue_spread"), each_value);
    expect_failure(load_entries(list), GGSD_ERROR_FORMAT, "more weights than the file holds");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_of_format_1_samples_what_it_learned),
        cmocka_unit_test(a_paper_model_of_format_1_samples),
        cmocka_unit_test(graphs_and_spectra_of_format_1_are_read),
        SCRATCH_TEST(a_thousand_damaged_models_are_all_refused),
        SCRATCH_TEST(every_entry_has_its_shape_type_and_finiteness_checked),
        SCRATCH_TEST(weights_that_are_not_finite_are_not_saved),
        SCRATCH_TEST(absurd_settings_are_refused),
        SCRATCH_TEST(vast_networks_are_refused_before_they_are_allocated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
