/* From a set of graphs to a file or to bytes, in a format that loses nothing. */
#include "core/memory.h"
#include "io/formats/contents.h"
#include "io/formats/formats.h"
#include "io/formats/gzip.h"
#include "io/formats/tu.h"
#include "io/seal.h"

#include <stdio.h>

typedef struct {
    const char *path; /* NULL for memory */
    ggsd_file_options options;
    format_choice choice;
    bool folder, loses_names;
} output_plan;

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

/* The format stays NULL for memory if none was named. */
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

static ggsd_status plan_output(const char *path, const ggsd_file_options *given, uint32_t contents,
                               output_plan *plan) {
    plan->path = path;
    TRY(format_options_read(given, &plan->options));
    TRY(choose_format(path, plan));
    if (plan->folder)
        contents &= ~(uint32_t)GGSD_CONTENT_SEVERAL_GRAPHS;
    contents &= ~plan->options.drop;
    if (plan->options.drop & (GGSD_CONTENT_NODE_LABELS | GGSD_CONTENT_EDGE_LABELS))
        contents &= ~(uint32_t)GGSD_CONTENT_MOLECULES;
    if (!plan->choice.format)
        plan->choice.format = format_holding(contents);
    if (contents & GGSD_CONTENT_MOLECULES)
        plan->choice.format = format_for_molecules(plan->choice.format);
    else if (plan->choice.format->holds & GGSD_CONTENT_MOLECULES)
        return format_blame(refuse_other_graphs(plan->choice.format, contents), path);
    const uint32_t lost = contents & ~(plan->choice.format->holds | GGSD_CONTENT_MOLECULES);
    plan->loses_names = lost & GGSD_CONTENT_NODE_NAMES;
    if (lost & ~(uint32_t)GGSD_CONTENT_NODE_NAMES)
        return format_blame(refuse_contents(plan->choice.format, contents), path);
    return GGSD_OK;
}

static ggsd_status print_file(const ggsd_graph_set *set, format_choice choice, text_buffer *out) {
    if (!set->count && !(choice.format->holds & GGSD_CONTENT_SEVERAL_GRAPHS))
        return FAIL(GGSD_ERROR_ARGUMENT, "%s holds one graph, and there is none",
                    choice.format->title);
    text_reserve(out, 0);
    TRY(choice.format->print(set, out));
    TRY(out->status);
    return choice.gzip ? gzip_pack(out) : GGSD_OK;
}

/* A data set is named after its folder or archive, and an archive has that folder inside. */
static ggsd_status put_data_set(const ggsd_graph_set *set, const char *path, bundle_output into) {
    span name = span_of("graphs");
    for (span rest = span_of(path ? path : ""); span_length(rest);) {
        span part = span_take_until(&rest, '/');
        span_drop_suffix(&part, ".zip");
        name = span_length(part) && *part.at != '.' ? part : name;
    }
    text_buffer prefix = {0};
    if (into.archive)
        text_add_format(&prefix, "%.*s/", (int)span_length(name), name.at);
    text_add_format(&prefix, "%.*s_", (int)span_length(name), name.at);
    const ggsd_status status =
        prefix.status == GGSD_OK ? tu_write(set, text_span(&prefix), into) : prefix.status;
    free(prefix.bytes);
    return status;
}

static ggsd_status print_archive(const ggsd_graph_set *set, const char *path, text_buffer *out) {
    bundle_output into = {0};
    ggsd_status status = zip_create(out, &into.archive);
    if (status == GGSD_OK)
        status = put_data_set(set, path, into);
    zip_close(into.archive);
    return status == GGSD_OK ? out->status : status;
}

static ggsd_status put_each_graph(const ggsd_graph_set *set, format_choice choice,
                                  bundle_output into, text_buffer *text) {
    const int digits = snprintf(NULL, 0, "%zu", set->count);
    for (size_t i = 0; i < set->count; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, "%0*zu.%.*s%s", digits, i + 1,
                       FORMAT_EXTENSION(choice.format), choice.gzip ? ".gz" : "");
        TRY(print_file(&(ggsd_graph_set){.graphs = set->graphs + i, .count = 1}, choice, text));
        TRY(bundle_put(into, name, text));
    }
    return GGSD_OK;
}

static ggsd_status deliver(const ggsd_graph_set *set, const output_plan *plan, text_buffer *out) {
    const bool data_set = format_is_tu(plan->choice.format);
    if (plan->folder) {
        new_folder folder;
        const bundle_output into = {.folder = &folder};
        TRY(folder_begin(plan->path, &folder));
        const ggsd_status status = data_set ? put_data_set(set, plan->path, into)
                                            : put_each_graph(set, plan->choice, into, out);
        return folder_end(&folder, format_blame(status, plan->path));
    }
    TRY(format_blame(data_set ? print_archive(set, plan->path, out)
                              : print_file(set, plan->choice, out),
                     plan->path));
    if (!plan->path)
        return GGSD_OK;
    TRY(seal_check_replace(plan->path, GGSD_FILE_GRAPHS));
    return file_replace(plan->path, out->bytes, out->size);
}

static ggsd_status deliver_stripped(const ggsd_graph_set *set, const output_plan *plan,
                                    text_buffer *out) {
    ggsd_graph_set *copy = NULL;
    ggsd_status status = ggsd_graph_set_new(&copy);
    for (size_t i = 0; i < set->count && status == GGSD_OK; i++)
        status = ggsd_graph_set_add(copy, set->graphs[i]);
    if (status == GGSD_OK)
        status = contents_drop(copy, plan->options.drop);
    if (status == GGSD_OK)
        status = deliver(copy, plan, out);
    ggsd_graph_set_free(copy);
    return status;
}

/* With no path, the result is left in `out`. */
static ggsd_status write_set(const ggsd_graph_set *set, const char *path,
                             const ggsd_file_options *given, text_buffer *out) {
    output_plan plan;
    const uint32_t contents = ggsd_graph_set_contents(set);
    TRY(plan_output(path, given, contents, &plan));
    TRY((contents & plan.options.drop ? deliver_stripped : deliver)(set, &plan, out));
    if (plan.loses_names)
        reader_notice(&(graph_reader){.options = &plan.options, .name = path},
                      "left out the node names, which %s cannot hold", plan.choice.format->title);
    return GGSD_OK;
}

ggsd_status ggsd_graph_set_write(const ggsd_graph_set *set, const char *path,
                                 const ggsd_file_options *options) {
    REQUIRE(set);
    REQUIRE(path);
    text_buffer out = {0};
    const ggsd_status status = write_set(set, path, options, &out);
    free(out.bytes);
    return status;
}

ggsd_status ggsd_graph_set_print(const ggsd_graph_set *set, const ggsd_file_options *options,
                                 char **bytes, size_t *size) {
    REQUIRE(bytes);
    *bytes = NULL;
    REQUIRE(size);
    *size = 0;
    REQUIRE(set);
    text_buffer out = {0};
    const ggsd_status status = write_set(set, NULL, options, &out);
    char *end = status == GGSD_OK ? text_reserve(&out, 0) : NULL;
    if (!end) {
        free(out.bytes);
        return status == GGSD_OK ? out.status : status;
    }
    *end = '\0';
    *bytes = out.bytes;
    *size = out.size;
    return GGSD_OK;
}

void ggsd_bytes_free(char *bytes) { free(bytes); }

ggsd_status ggsd_file_check_graph_output(const char *path, const ggsd_file_options *options,
                                         uint32_t contents) {
    output_plan plan;
    /* With no bits, the graphs may yet turn out to be molecules. */
    TRY(plan_output(path, options, contents ? contents : GGSD_CONTENT_MOLECULES, &plan));
    if (!path)
        return GGSD_OK;
    return plan.folder ? folder_check(path) : seal_check_replace(path, GGSD_FILE_GRAPHS);
}
