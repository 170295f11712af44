#include "command.h"
#include "graph_files.h"
#include "output.h"
#include "saving.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define FLOOR_SUFFIX "_floor"
#define NAME_FORMAT "%-18s "

static struct {
    const char *generated, *reference, *train, *valid, *spectra, *report;
    uint32_t threads;
    bool classifier, json;
} given;

static const argument ARGUMENTS[] = {
    {"GENERATED", .help = "the graphs to judge", .required = true, .text = &given.generated},
    {"REFERENCE", .help = "real graphs that the model has not seen", .required = true,
     .text = &given.reference},
    {"--train", NULL, "DATA", "the training set: adds novelty, floors and ratio",
     .text = &given.train},
    {"--valid", NULL, "TEST", "adds the valid share: planar, tree, sbm or molecule",
     .text = &given.valid},
    {"--spectra", NULL, "FILE", "of GENERATED: adds orthogonality, Dirichlet energies",
     .text = &given.spectra},
    {"--classifier", .help = "adds how well a classifier tells the sets apart",
     .flag = &given.classifier},
    {"--report", NULL, "OUT.html", "also save a page with pictures and a baseline",
     .text = &given.report},
    JSON_ARGUMENT(given.json),
    THREADS_ARGUMENT(given.threads),
    READ_ARGUMENTS,
    {0},
};

static bool ends_with(const char *name, const char *suffix) {
    const size_t length = strlen(name), tail = strlen(suffix);
    return length >= tail && strcmp(name + length - tail, suffix) == 0;
}

static bool is_count(const char *name) { return ends_with(name, "graphs"); }

static bool is_share(const char *name) {
    static const char *const shares[] = {"valid", "unique", "novel", "vun"};
    for (size_t i = 0; i < sizeof shares / sizeof *shares; i++)
        if (strcmp(name, shares[i]) == 0)
            return true;
    return false;
}

static json_t *figure_to_json(const char *name, double value) {
    if (!isfinite(value))
        return json_null();
    return is_count(name) ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *scores_to_json(const ggsd_scores *scores) {
    json_t *object = json_pack("{ss}", "protocol", ggsd_scores_protocol(scores));
    const char *name = NULL;
    for (size_t i = 0; (name = ggsd_scores_name(scores, i)); i++)
        if (json_object_set_new(object, name,
                                figure_to_json(name, ggsd_scores_get(scores, name)))) {
            json_decref(object);
            return NULL;
        }
    return object;
}

static void print_figure(const ggsd_scores *scores, const char *name) {
    char floor_name[128];
    (void)snprintf(floor_name, sizeof floor_name, "%s" FLOOR_SUFFIX, name);
    const double value = ggsd_scores_get(scores, name), least = ggsd_scores_get(scores, floor_name);
    printf(NAME_FORMAT, name);
    if (is_count(name))
        printf("%.0f\n", value);
    else if (is_share(name))
        printf("%.1f%%\n", 100 * value);
    else if (isnan(least))
        printf("%.4g\n", value);
    else
        printf("%-10.4g (floor %.4g)\n", value, least);
}

static ggsd_status print_scores(const ggsd_scores *scores) {
    if (given.json)
        return print_json(scores_to_json(scores));
    printf(NAME_FORMAT "%s\n", "protocol", ggsd_scores_protocol(scores));
    const char *name = NULL;
    for (size_t i = 0; (name = ggsd_scores_name(scores, i)); i++)
        if (!ends_with(name, FLOOR_SUFFIX))
            print_figure(scores, name);
    return GGSD_OK;
}

static ggsd_status check_report(void) {
    if (!given.report)
        return GGSD_OK;
    ggsd_status status = reported(ggsd_picture_check_output(given.report, GGSD_PICTURE_REPORT));
    if (status == GGSD_OK)
        status = check_not_input(given.report, given.generated, given.reference);
    return status == GGSD_OK ? check_not_input(given.report, given.train, given.spectra) : status;
}

static ggsd_status write_report(const ggsd_graph_set *generated, const ggsd_graph_set *reference,
                                const ggsd_score_options *options, const ggsd_scores *scores) {
    ggsd_picture *page = NULL;
    ggsd_status status = ggsd_picture_report(generated, reference, options, scores, &page);
    saving_begin(given.report);
    if (status == GGSD_OK)
        status = ggsd_picture_write(page, given.report);
    ggsd_picture_free(page);
    return saving_end(status);
}

static ggsd_status run_score(void) {
    ggsd_graph_set *generated = NULL, *reference = NULL, *train = NULL;
    ggsd_status status = check_report();
    given_files.reading.keep_invalid = 1; /* or they would not count against the samples */
    if (status == GGSD_OK)
        status = read_graphs(given.generated, &generated);
    given_files.reading.keep_invalid = 0;
    if (status == GGSD_OK)
        status = read_graphs(given.reference, &reference);
    if (status == GGSD_OK)
        status = read_graphs(given.train, &train);
    ggsd_spectra *spectra = NULL;
    if (status == GGSD_OK && given.spectra)
        status = reported(ggsd_spectra_read(given.spectra, &spectra));

    ggsd_score_options options;
    ggsd_score_options_init(&options, sizeof options);
    options.train = train;
    options.spectra = spectra;
    options.valid = given.valid;
    options.classifier = given.classifier;
    options.threads = given.threads;
    ggsd_scores *scores = NULL;
    if (status == GGSD_OK)
        status = reported(ggsd_scores_new(generated, reference, &options, &scores));
    if (status == GGSD_OK)
        status = print_scores(scores);
    if (status == GGSD_OK && given.report)
        status = write_report(generated, reference, &options, scores);
    ggsd_scores_free(scores);
    ggsd_spectra_free(spectra);
    ggsd_graph_set_free(train);
    ggsd_graph_set_free(reference);
    ggsd_graph_set_free(generated);
    return status;
}

const command score_command = {
    "score", "Compare generated graphs with real ones",
    "  ggsd score new.g6 test.g6\n"
    "  ggsd score new.g6 test.g6 --train train.g6 --valid planar --json\n"
    "  ggsd score new.smi test.smi --train train.smi --valid molecule\n",
    ARGUMENTS, run_score};
