#include "io/formats/plan.h"

#include "core/memory.h"
#include "io/output.h"
#include "io/seal.h"

static ggsd_status refuse_contents(const file_format *format, uint32_t contents) {
    static const char *const NAMES[] = {"node labels",    "edge labels",   "node features",
                                        "classes",        "properties",    "node names",
                                        "several graphs", "isolated nodes"};
    const uint32_t lost = contents & ~(format->holds | GGSD_CONTENT_MOLECULES);
    set_last_error("%s cannot hold ", format->title);
    for (size_t bit = 0; bit < COUNT_OF(NAMES); bit++) {
        const uint32_t later = lost >> (bit + 1);
        const char *joint = later & (later - 1) ? ", " : " or ";
        if (lost >> bit & 1)
            set_last_error("%s%s%s", ggsd_last_error(), NAMES[bit], later ? joint : "");
    }
    const file_format *able = format_holding(contents);
    if (able)
        set_last_error("%s: write %s (.%.*s)%s", ggsd_last_error(), able->title,
                       FORMAT_EXTENSION(able),
                       lost & ~(uint32_t)GGSD_CONTENT_ATTRIBUTES ? "" : ", or drop them");
    return GGSD_ERROR_ARGUMENT;
}

static ggsd_status refuse_other_graphs(const file_format *format, uint32_t contents) {
    const file_format *able = format_holding(contents);
    return FAIL(GGSD_ERROR_ARGUMENT,
                "%s needs atoms, such as C or N+, for node labels, and single, double or triple "
                "for edge labels: write %s (.%.*s)",
                format->title, able->title, FORMAT_EXTENSION(able));
}

/* The format stays NULL without a path if none was named. */
static ggsd_status choose_format(const char *path, output_plan *plan) {
    const char *name = plan->options.format;
    span rest = span_of(path ? path : "");
    plan->folder = span_drop_suffix(&rest, "/");
    if (format_choose(path, plan->folder && !name ? "tu" : name, &plan->choice) != GGSD_OK)
        return GGSD_ERROR_ARGUMENT;
    const file_format *format = plan->choice.format;
    if (path && !format)
        return FAIL(GGSD_ERROR_ARGUMENT,
                    "%s has no extension, such as .g6, to name its format, and no / at its end to "
                    "make it a folder",
                    path);
    if (format && format_is_tu(format) && plan->choice.gzip)
        return FAIL(GGSD_ERROR_ARGUMENT, "a TU data set is a folder or a .zip, and not gzipped");
    plan->folder |= path && format_is_tu(format) && !span_drop_suffix(&rest, ".zip");
    return GGSD_OK;
}

ggsd_status plan_fit(output_plan *plan, uint32_t contents) {
    if (plan->folder)
        contents &= ~(uint32_t)GGSD_CONTENT_SEVERAL_GRAPHS;
    contents = contents_without(contents, plan->options.drop);
    plan->format = plan->choice.format ? plan->choice.format : format_holding(contents);
    if (contents & GGSD_CONTENT_MOLECULES)
        plan->format = format_for_molecules(plan->format);
    else if (plan->format->holds & GGSD_CONTENT_MOLECULES)
        return format_blame(refuse_other_graphs(plan->format, contents), plan->path);
    const uint32_t lost = contents & ~(plan->format->holds | GGSD_CONTENT_MOLECULES);
    plan->loses_names = lost & GGSD_CONTENT_NODE_NAMES;
    if (lost & ~(uint32_t)GGSD_CONTENT_NODE_NAMES)
        return format_blame(refuse_contents(plan->format, contents), plan->path);
    return GGSD_OK;
}

ggsd_status plan_output(const char *path, const ggsd_file_options *given, uint32_t contents,
                        output_plan *plan) {
    if (contents >= 2 * GGSD_CONTENT_MOLECULES)
        return FAIL(GGSD_ERROR_ARGUMENT, "%u is not a set of ggsd_content bits", contents);
    plan->path = path;
    TRY(format_options_read(given, &plan->options));
    TRY(choose_format(path, plan));
    /* With no bits, the graphs may yet turn out to be molecules. */
    if (!contents)
        return plan_fit(plan, GGSD_CONTENT_MOLECULES);
    TRY(plan_fit(plan, contents));
    if (!plan->choice.format)
        plan->choice.format = plan->format;
    return GGSD_OK;
}

ggsd_status plan_check_path(const output_plan *plan) {
    return plan->folder ? folder_check(plan->path)
                        : seal_check_replace(plan->path, GGSD_FILE_GRAPHS);
}

ggsd_status ggsd_file_check_graph_output(const char *path, const ggsd_file_options *options,
                                         uint32_t contents) {
    output_plan plan;
    TRY(plan_output(path, options, contents, &plan));
    return path ? plan_check_path(&plan) : GGSD_OK;
}
