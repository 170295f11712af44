/* Models of graphs with labels, features, classes and properties. */
#include "testing.h"

#include "chemistry/molecule.h"
#include "predictor/rules.h"

#include <unistd.h>

static const char *const ATOMS[] = {"C", "F", "O"}, *const BONDS[] = {"double", "single"};
static const char *const MASS[] = {"mass"}, *const LENGTH[] = {"length"};

/* O=C-C...-C-F, or with F at both ends. The class tells which, and the property the size. */
static void add_chain(ggsd_graph_set *set, uint32_t nodes, bool ketone) {
    uint32_t ends[32], atoms[16] = {0}, bonds[16];
    double masses[16];
    atoms[0] = 1 + ketone;
    atoms[nodes - 1] = 1;
    for (uint32_t i = 0; i < nodes; i++) {
        ends[2 * i] = i;
        ends[2 * i + 1] = i + 1;
        bonds[i] = i || !ketone;
        masses[i] = (const double[]){12, 19, 16}[atoms[i]];
    }
    ggsd_attributes has = GRAPH_NO_ATTRIBUTES;
    has.node_labels = (ggsd_labels){atoms, ATOMS, 3};
    has.edge_labels = (ggsd_labels){bonds, BONDS, 2};
    has.node_features = (ggsd_numbers){masses, MASS, 1};
    has.class_name = ketone ? "with oxygen" : "without";
    has.properties = (ggsd_numbers){(const double[]){10.0 * nodes}, LENGTH, 1};
    ggsd_graph *graph = NULL;
    expect_ok(ggsd_graph_new_attributed(nodes, ends, nodes - 1, &has, &graph));
    expect_ok(graph_set_take(set, graph));
}

static ggsd_graph_set *chains(void) {
    ggsd_graph_set *set = new_set();
    for (uint32_t g = 0; g < 64; g++)
        add_chain(set, 3 + g % 4, g / 4 % 2);
    return set;
}

static int train_once(void **state) {
    ggsd_graph_set *data = chains();
    ggsd_train_options options = training_for(4);
    options.depth = options.predictor_depth = 1;
    *state = trained(data, options);
    ggsd_graph_set_free(data);
    return 0;
}

static void expect_same_attributes(const ggsd_graph_set *found, const ggsd_graph_set *expected) {
    expect_same_graphs(found, expected);
    for (size_t g = 0; g < found->count; g++) {
        const ggsd_attributes *a = found->graphs[g]->attributes,
                              *b = expected->graphs[g]->attributes;
        assert_string_equal(a->class_name, b->class_name);
        assert_memory_equal(a->node_features.values, b->node_features.values,
                            found->graphs[g]->nodes * sizeof(double));
        for (size_t node = 0; node < found->graphs[g]->nodes; node++)
            assert_string_equal(label_of(a->node_labels, node), label_of(b->node_labels, node));
        for (size_t e = 0; e < found->graphs[g]->edges; e++)
            assert_string_equal(label_of(a->edge_labels, e), label_of(b->edge_labels, e));
    }
}

static void samples_are_molecules_in_the_users_names_and_units(void **state) {
    const ggsd_model *model = *state;
    assert_true(model->rules & RULE_VALENCES);
    ggsd_graph_set *set = sampled(model, quick_sampling(), 24, 24);
    assert_int_equal(ggsd_graph_set_contents(set) & ~GGSD_CONTENT_SEVERAL_GRAPHS,
                     ggsd_model_contents(model));
    for (size_t g = 0; g < set->count; g++) {
        bool valid = false;
        expect_ok(molecule_test_valid(set->graphs[g], &valid));
        assert_true(valid);
        const ggsd_numbers features = set->graphs[g]->attributes->node_features;
        assert_string_equal(features.names[0], "mass");
        for (const double *mass = features.values; mass < features.values + set->graphs[g]->nodes;
             mass++)
            assert_true(*mass >= 12 && *mass <= 19 && *mass == round(*mass));
    }
    ggsd_graph_set_free(set);
}

static void a_loaded_model_gives_the_same_samples_on_any_threads(void **state) {
    char path[] = "attributed-XXXXXX";
    ggsd_model *loaded = NULL;
    assert_int_equal(close(mkstemp(path)), 0);
    expect_ok(ggsd_model_save(*state, path));
    expect_ok(ggsd_model_load(path, &loaded));
    assert_int_equal(unlink(path), 0);
    assert_string_equal(ggsd_model_describe(loaded), ggsd_model_describe(*state));
    assert_non_null(
        strstr(ggsd_model_describe(loaded), "\"edge_labels\": [\"single\", \"double\"]"));
    ggsd_sample_options options = quick_sampling();
    ggsd_graph_set *first = sampled(*state, options, 16, 16);
    options.threads = options.batch = 1;
    ggsd_graph_set *second = sampled(loaded, options, 16, 3);
    expect_same_attributes(first, second);
    ggsd_graph_set_free(first);
    ggsd_graph_set_free(second);
    ggsd_model_free(loaded);
}

static void a_class_and_a_property_can_be_asked_for(void **state) {
    ggsd_sample_options options = quick_sampling();
    options.class_name = "without";
    options.properties = (ggsd_numbers){(const double[]){50}, LENGTH, 1};
    ggsd_graph_set *set = sampled(*state, options, 8, 8);
    for (size_t g = 0; g < set->count; g++) {
        assert_int_equal(set->graphs[g]->nodes, 5);
        assert_string_equal(set->graphs[g]->attributes->class_name, "without");
    }
    ggsd_graph_set_free(set);

    ggsd_sampler *sampler = NULL;
    options.properties.values = (const double[]){61};
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_ARGUMENT,
                   "from 30 to 60");
    options.properties.names = MASS;
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_ARGUMENT,
                   "no property 'mass'; it has 'length'");
    options.properties.count = 0;
    options.class_name = "With";
    expect_failure(ggsd_sampler_new(*state, &options, &sampler), GGSD_ERROR_ARGUMENT,
                   "no class 'With'");
}

static void a_kept_graph_keeps_its_attributes(void **state) {
    ggsd_graph_set *whole = new_set();
    add_chain(whole, 5, true);
    ggsd_sample_options options = quick_sampling();
    options.keep = whole;
    options.nodes = 5;
    options.class_name = "with oxygen";
    ggsd_graph_set *set = sampled(*state, options, 1, 1);
    expect_same_attributes(set, whole);
    ggsd_graph_set_free(set);
    ggsd_graph_set_free(whole);
}

static void graphs_must_have_the_same_kinds_of_attribute(void **state) {
    (void)state;
    ggsd_graph_set *data = parsed("Dhc");
    add_chain(data, 4, true);
    ggsd_model *model = NULL;
    const ggsd_train_options options = training_for(1);
    expect_failure(ggsd_model_train(data, &options, &model), GGSD_ERROR_ARGUMENT,
                   "graph 1 of the training set lacks node labels");
    ggsd_graph_set_free(data);
}

static void every_one_of_many_labels_survives_its_code(void **state) {
    (void)state;
    enum { COUNT = CODEBOOK_MOST_NAMES };
    static char text[COUNT + 1][4];
    static float traits[COUNT * 32];
    const char *names[COUNT + 1];
    uint32_t codes[COUNT + 1], found[COUNT];
    for (uint32_t i = 0; i <= COUNT; i++) {
        (void)snprintf(text[i], sizeof text[i], "%03u", i);
        names[i] = text[i];
        codes[i] = i;
    }
    for (size_t count = COUNT + 1; count; count = count * 2 / 3) {
        ggsd_attributes has = GRAPH_NO_ATTRIBUTES;
        has.node_labels = (ggsd_labels){codes, names, count};
        ggsd_graph *graph = NULL;
        codebook book = {0};
        expect_ok(ggsd_graph_new_attributed(count, NULL, 0, &has, &graph));
        assert_int_equal(codebook_learn(&book, &(ggsd_graph_set){&graph, 1, 1}, NULL),
                         count > COUNT ? GGSD_ERROR_LIMIT : GGSD_OK);
        if (count <= COUNT) {
            expect_ok(codebook_encode(&book, graph, traits, NULL));
            codebook_settle(&book, (spectrum){.nodes = (int)count, .traits = traits}, found);
            assert_memory_equal(found, codes, count * sizeof *codes);
        }
        codebook_clear(&book);
        ggsd_graph_free(graph);
    }
}

static void a_scale_gives_its_numbers_back(void **state) {
    (void)state;
    random_stream random = random_start(2, RANDOM_DATASET, 0);
    double values[500];
    for (int kind = 0; kind < 4; kind++) {
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            const double normal = random_normal(&random);
            values[i] =
                (const double[]){exp(3 * normal), floor(normal), fmax(normal, 0), -0.5}[kind];
        }
        scale s;
        scale_fit(&s, values, COUNT_OF(values));
        for (size_t i = 0; i < COUNT_OF(values); i++)
            expect_near(scale_decode(&s, scale_encode(&s, values[i])), values[i],
                        1e-4 * (fabs(values[i]) + 1e-2));
        expect_near(scale_decode(&s, 0), values[COUNT_OF(values) / 2], 0.02);
        assert_true(scale_decode(&s, -9) == values[0] &&
                    scale_decode(&s, 9) == values[COUNT_OF(values) - 1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_are_molecules_in_the_users_names_and_units),
        cmocka_unit_test(a_loaded_model_gives_the_same_samples_on_any_threads),
        cmocka_unit_test(a_class_and_a_property_can_be_asked_for),
        cmocka_unit_test(a_kept_graph_keeps_its_attributes),
        cmocka_unit_test(graphs_must_have_the_same_kinds_of_attribute),
        cmocka_unit_test(every_one_of_many_labels_survives_its_code),
        cmocka_unit_test(a_scale_gives_its_numbers_back),
    };
    return cmocka_run_group_tests(tests, train_once, free_model);
}
