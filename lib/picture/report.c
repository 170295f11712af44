/* One HTML page that shows how generated graphs compare with real ones. */
#include "core/memory.h"
#include "core/options.h"
#include "picture/baseline.h"
#include "picture/picture.h"
#include "picture/plot.h"
#include "picture/sheet.h"

#include <math.h>
#include <stdio.h>

enum { GRAPHS_SHOWN = 6, COLUMNS = 3, NAME_BYTES = 64 };

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'/>\n"
    "<meta name='viewport' content='width=device-width, initial-scale=1'/>\n"
    "<title>Generated and real graphs</title>\n<style>\n"
    "body { font: 15px/1.45 sans-serif; color: #1c2430; background: #fff; max-width: 1140px;"
    " margin: 0 auto; padding: 8px 20px 32px }\n"
    "h1 { font-size: 24px } h2 { font-size: 18px; margin: 28px 0 8px } p { max-width: 52em }\n"
    "svg { max-width: 100%; height: auto }\n"
    ".scores { overflow-x: auto } table { border-collapse: collapse }\n"
    "th, td { padding: 4px 14px; text-align: right; border-bottom: 1px solid #e3e7eb }\n"
    "th:first-child, td:last-child { text-align: left } td:last-child { color: #566170 }\n"
    ".plots { display: grid; grid-template-columns: repeat(auto-fill, minmax(300px, 1fr));"
    " gap: 20px }\n"
    "figure { margin: 0 } figcaption { font-size: 13px } figure text { font-size: 11px;"
    " fill: #566170 }\n"
    ".grid { stroke: #e3e7eb } .real { fill: #2b5f9e; fill-opacity: .3 }\n"
    ".generated { fill: none; stroke: #d95f02; stroke-width: 2 }\n"
    ".baseline { fill: none; stroke: #566170; stroke-dasharray: 3 2 }\n"
    "</style></head><body>\n<h1>Generated and real graphs</h1>\n";

typedef struct {
    const char *name, *meaning;
    bool share; /* else a distance, where less is better */
} table_row;

static const table_row ROWS[] = {
    {"valid", "pass the test of validity", true},
    {"unique", "differ from all generated before them", true},
    {"novel", "differ from all training graphs", true},
    {"vun", "are valid, unique and novel", true},
    {"degree", "MMD", false},
    {"clustering", "MMD", false},
    {"spectrum", "MMD", false},
    {"orbit", "MMD", false},
    {"wavelet", "MMD", false},
    {"node_labels", "total variation distance", false},
    {"edge_labels", "total variation distance", false},
    {"label_pairs", "total variation distance", false},
    {"ring_sizes", "total variation distance", false},
    {"classes", "total variation distance", false},
    {"node_features", "Wasserstein distance", false},
    {"properties", "Wasserstein distance", false},
    {"ratio", "mean of MMD over floor", false},
    {"classifier", "0 if it can't tell the sets apart, 1 if it always can", false},
};

typedef struct {
    const ggsd_graph_set *generated, *reference;
    const ggsd_scores *scores;
    ggsd_score_options options;
    ggsd_graph_set *baseline;
    ggsd_scores *baseline_scores;
    thread_pool *pool;
    set_descriptors described[SERIES];
    text_buffer out;
} report;

static ggsd_status measure(report *job) {
    const ggsd_graph_set *real = job->options.train ? job->options.train : job->reference;
    TRY(graph_set_check_spectral(job->generated, "generated"));
    TRY(graph_set_check_spectral(real, job->options.train ? "training" : "reference"));
    TRY(ggsd_graph_set_new(&job->baseline));
    TRY(baseline_draw(real, job->generated->count, job->baseline));
    job->options.spectra = NULL;
    TRY(ggsd_scores_new(job->baseline, job->reference, &job->options, &job->baseline_scores));
    TRY(pool_new(job->options.threads, &job->pool));
    TRY(descriptors_compute(job->pool, job->reference, &job->described[REAL]));
    TRY(descriptors_compute(job->pool, job->baseline, &job->described[BASELINE]));
    return descriptors_compute(job->pool, job->generated, &job->described[GENERATED]);
}

static void add_cell(text_buffer *out, const table_row *row, double value, double rival) {
    const bool better = row->share ? value > rival : value < rival;
    text_add(out, better ? "<td><b>" : "<td>");
    if (!isnan(value))
        text_add_format(out, row->share ? "%.1f%%" : "%.3g", row->share ? 100 * value : value);
    text_add(out, better ? "</b></td>" : "</td>");
}

static void add_row(report *job, const table_row *row) {
    const double ours = ggsd_scores_get(job->scores, row->name);
    const double theirs = ggsd_scores_get(job->baseline_scores, row->name);
    if (isnan(ours))
        return;
    text_add_format(&job->out, "<tr><th>%s</th>", row->name);
    add_cell(&job->out, row, ours, theirs);
    add_cell(&job->out, row, theirs, ours);
    char floor_name[NAME_BYTES];
    (void)snprintf(floor_name, sizeof floor_name, "%s_floor", row->name);
    if (job->options.train)
        add_cell(&job->out, row, ggsd_scores_get(job->scores, floor_name), NAN);
    text_add_format(&job->out, "<td>%s</td></tr>\n", row->meaning);
}

static void add_scores(report *job) {
    const bool trained = job->options.train;
    text_add_format(
        &job->out,
        "<h2>Scores</h2>\n<p>An MMD is a distance from the real graphs, so less is better. The "
        "baseline is a configuration model: as many %s graphs, rewired at random with each node "
        "keeping its degree. It matches degrees by construction, and is the one to beat on the "
        "rest. The better of the two is bold.%s</p>\n"
        "<div class='scores'><table>\n<tr><td></td><th>generated</th><th>baseline</th>%s<td></td>"
        "</tr>\n",
        trained ? "training" : "real", trained ? " A floor is the training set's own MMD." : "",
        trained ? "<th>floor</th>" : "");
    for (size_t i = 0; i < COUNT_OF(ROWS); i++)
        add_row(job, &ROWS[i]);
    text_add(&job->out, "</table></div>\n");
}

static void add_plots(report *job) {
    text_add(&job->out, "<h2>Distributions</h2>\n<p>Each is the mean over a set's graphs:");
    for (series each = 0; each < SERIES; each++)
        text_add_format(
            &job->out, " &#160;<svg width='22' height='12'><path class='%s' d='%s'/></svg> %s",
            SERIES_CLASSES[each], each == REAL ? "M0 0H22V12H0" : "M0 7H22", SERIES_CLASSES[each]);
    text_add(&job->out, "</p>\n<div class='plots'>\n");
    for (statistic kind = 0; kind < STATISTICS; kind++)
        plot_draw(kind, job->described, &job->out);
    text_add(&job->out, "</div>\n");
}

static ggsd_status compose(report *job) {
    TRY(measure(job));
    text_add(&job->out, HEAD);
    text_add_format(&job->out, "<p>Generated graphs: %zu. Real graphs: %zu. Protocol: %s.</p>\n",
                    job->generated->count, job->reference->count,
                    ggsd_scores_protocol(job->scores));
    if (ggsd_scores_get(job->scores, "estimated_graphs") > 0)
        text_add(&job->out, "<p>The spectra and wavelets of large graphs are estimates.</p>\n");
    const ggsd_draw_options sides = {.title = "Real",
                                     .beside = job->generated,
                                     .beside_title = "Generated",
                                     .count = GRAPHS_SHOWN,
                                     .columns = COLUMNS};
    TRY(sheet_draw(job->reference, &sides, &job->out));
    add_scores(job);
    add_plots(job);
    text_add(&job->out, "<p><small>libggsd " GGSD_VERSION "</small></p>\n</body></html>\n");
    return GGSD_OK;
}

ggsd_status ggsd_picture_report(const ggsd_graph_set *generated, const ggsd_graph_set *reference,
                                const ggsd_score_options *options, const ggsd_scores *scores,
                                ggsd_picture **picture) {
    REQUIRE(picture);
    *picture = NULL;
    REQUIRE(generated);
    REQUIRE(reference);
    REQUIRE(scores);
    report job = {.generated = generated, .reference = reference, .scores = scores};
    ggsd_score_options_init(&job.options, sizeof job.options);
    TRY(options_read(&job.options, options));
    const ggsd_status status = compose(&job);
    for (series each = 0; each < SERIES; each++)
        descriptors_clear(&job.described[each]);
    pool_free(job.pool);
    ggsd_scores_free(job.baseline_scores);
    ggsd_graph_set_free(job.baseline);
    return picture_finish(status, &job.out, GGSD_PICTURE_REPORT, picture);
}
