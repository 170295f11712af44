/* From graphs to a file or to bytes, in a format that loses nothing. */
#include "core/memory.h"
#include "io/formats/contents.h"
#include "io/formats/gzip.h"
#include "io/formats/plan.h"
#include "io/formats/tu.h"

#include <stdio.h>

struct ggsd_graph_writer {
    output_plan plan;
    bool open;    /* neither finished nor failed */
    bool at_once; /* graphs are printed as they come; or else they wait in the spool */
    size_t count;
    graph_spool spool;
    sink out;
    new_file file;
    new_folder folder;
    char path[];
};

/* The system's failures name the path already. */
static ggsd_status blame(const ggsd_graph_writer *writer, ggsd_status status) {
    return status == GGSD_ERROR_IO ? status : format_blame(status, writer->plan.path);
}

/* ---- Printing what has waited ---------------------------------------------------------------- */

/* A data set is named after its folder or archive, and an archive has that folder inside. */
static ggsd_status put_data_set(ggsd_graph_writer *writer, bundle_output into) {
    span name = span_of("graphs");
    for (span rest = span_of(writer->path); span_length(rest);) {
        span part = span_take_until(&rest, '/');
        span_drop_suffix(&part, ".zip");
        name = span_length(part) && *part.at != '.' ? part : name;
    }
    text_buffer prefix = {0};
    if (into.archive)
        text_add_format(&prefix, "%.*s/", (int)span_length(name), name.at);
    text_add_format(&prefix, "%.*s_", (int)span_length(name), name.at);
    const ggsd_status status = prefix.status == GGSD_OK
                                   ? tu_write(&writer->spool, text_span(&prefix), into)
                                   : prefix.status;
    free(prefix.bytes);
    return status;
}

/* An archive's writer goes back over its bytes, which a pipe cannot. */
static ggsd_status print_archive(ggsd_graph_writer *writer, bundle_output into) {
    scratch_file bytes = scratch_in(into.home);
    ggsd_status status = zip_create(&bytes, &into.archive);
    if (status == GGSD_OK)
        status = put_data_set(writer, into);
    zip_close(into.archive);
    if (status == GGSD_OK)
        status = sink_copy(&writer->out, &bytes);
    scratch_clear(&bytes);
    return status;
}

static ggsd_status print_spool(const file_format *format, graph_spool *graphs, sink *out) {
    if (format->print_all)
        TRY(format->print_all(graphs, out));
    else
        for (spool_pass each = {.spool = graphs, .out = out}; spool_next(&each);)
            TRY(format->print_one(each.graph, each.index, &out->text));
    return spool_status(graphs);
}

static ggsd_status print_alone(const output_plan *plan, const ggsd_graph *graph, sink *out) {
    if (plan->choice.gzip)
        TRY(gzip_packer_new(&out->packer));
    graph_spool one = {.records = scratch_in(out->home), .contents = contents_of(graph)};
    ggsd_status status = spool_add(&one, graph);
    if (status == GGSD_OK)
        status = print_spool(plan->format, &one, out);
    spool_clear(&one);
    return status;
}

static ggsd_status put_each_graph(ggsd_graph_writer *writer, bundle_output into) {
    const output_plan *plan = &writer->plan;
    const int digits = snprintf(NULL, 0, "%zu", writer->count);
    for (spool_pass each = {.spool = &writer->spool}; spool_next(&each);) {
        char name[64];
        sink out;
        (void)snprintf(name, sizeof name, "%0*zu.%.*s%s", digits, each.index + 1,
                       FORMAT_EXTENSION(plan->format), plan->choice.gzip ? ".gz" : "");
        TRY(bundle_begin(into, name, &out));
        TRY(bundle_end(into, &out, print_alone(plan, each.graph, &out)));
    }
    return GGSD_OK;
}

/* `largest` gets the size of the largest file in a folder or an archive. */
static ggsd_status print_rest(ggsd_graph_writer *writer, uint64_t *largest) {
    const file_format *format = writer->plan.format;
    bundle_output into = {.home = writer->out.home, .largest = largest};
    if (writer->plan.folder) {
        into.folder = &writer->folder;
        return format_is_tu(format) ? put_data_set(writer, into) : put_each_graph(writer, into);
    }
    if (!writer->count && !(format->holds & GGSD_CONTENT_SEVERAL_GRAPHS))
        return FAIL(GGSD_ERROR_ARGUMENT, "%s holds one graph, and there is none", format->title);
    return format_is_tu(format) ? print_archive(writer, into)
                                : print_spool(format, &writer->spool, &writer->out);
}

/* ---- The writer ------------------------------------------------------------------------------ */

/* Puts the output in its place if `status` is GGSD_OK, and otherwise drops it. */
static ggsd_status close_output(ggsd_graph_writer *writer, ggsd_status status) {
    writer->open = false;
    spool_clear(&writer->spool);
    status = sink_end(&writer->out, status);
    if (!writer->plan.path)
        return status;
    return writer->plan.folder ? folder_end(&writer->folder, status)
                               : file_end(&writer->file, status);
}

static ggsd_status open_path(ggsd_graph_writer *writer) {
    const bool folder = writer->plan.folder;
    TRY(plan_check_path(&writer->plan));
    TRY(folder ? folder_begin(writer->path, &writer->folder)
               : file_begin(writer->path, &writer->file));
    writer->out.descriptor = writer->file.descriptor;
    writer->out.home = (scratch_home){
        folder ? writer->folder.place.directory : writer->file.place.directory, writer->path};
    return GGSD_OK;
}

static ggsd_status open_output(ggsd_graph_writer *writer) {
    const output_plan *plan = &writer->plan;
    if (plan->path)
        TRY(open_path(writer));
    writer->open = true;
    writer->at_once = plan->choice.format && plan->choice.format->print_one && !plan->folder;
    writer->spool.records = scratch_in(writer->out.home);
    writer->spool.contents = GGSD_CONTENT_MOLECULES; /* until a graph is not one */
    return plan->choice.gzip && !plan->folder ? gzip_packer_new(&writer->out.packer) : GGSD_OK;
}

/* With no path, the bytes go to `target`. */
static ggsd_status writer_new(const char *path, sink target, const ggsd_file_options *options,
                              uint32_t contents, ggsd_graph_writer **writer) {
    const size_t length = path ? strlen(path) : 0;
    ggsd_graph_writer *made = memory_new(1, sizeof *made + length + 1);
    if (!made)
        return FAIL_MEMORY();
    made->out = target;
    ggsd_status status =
        plan_output(path ? memcpy(made->path, path, length) : NULL, options, contents, &made->plan);
    if (status == GGSD_OK)
        status = open_output(made);
    if (status == GGSD_OK)
        *writer = made;
    else
        ggsd_graph_writer_free(made);
    return status;
}

ggsd_status ggsd_graph_writer_new(const char *path, const ggsd_file_options *options,
                                  uint32_t contents, ggsd_graph_writer **writer) {
    REQUIRE(writer);
    *writer = NULL;
    REQUIRE(path);
    return writer_new(path, (sink){0}, options, contents, writer);
}

ggsd_status ggsd_graph_writer_new_stream(int descriptor, const ggsd_file_options *options,
                                         uint32_t contents, ggsd_graph_writer **writer) {
    REQUIRE(writer);
    *writer = NULL;
    if (descriptor < 0)
        return FAIL(GGSD_ERROR_ARGUMENT, "%d is not a file descriptor", descriptor);
    const char *name = descriptor == fileno(stdout) ? "to standard output" : "to the stream";
    const sink target = {.home = {SCRATCH_IN_TMPDIR, name}, .descriptor = descriptor};
    return writer_new(NULL, target, options, contents, writer);
}

void ggsd_graph_writer_free(ggsd_graph_writer *writer) {
    if (writer && writer->open)
        (void)close_output(writer, GGSD_CANCELLED);
    free(writer);
}

/* The whole set is looked at first, so that a refusal can name all that would be lost. */
static ggsd_status admit(ggsd_graph_writer *writer, size_t count, uint32_t contents) {
    uint32_t *all = &writer->spool.contents;
    *all = contents_join(*all, contents_without(contents, writer->plan.options.drop));
    *all |= writer->count + count > 1 ? GGSD_CONTENT_SEVERAL_GRAPHS : 0;
    return plan_fit(&writer->plan, *all);
}

static ggsd_status take_graphs(ggsd_graph_writer *writer, const ggsd_graph_set *set) {
    for (size_t i = 0; i < set->count; i++, writer->count++) {
        graph_view kept;
        const ggsd_graph *graph = contents_hide(set->graphs[i], writer->plan.options.drop, &kept);
        TRY(writer->at_once
                ? writer->plan.format->print_one(graph, writer->count, &writer->out.text)
                : spool_add(&writer->spool, graph));
        TRY(sink_drain(&writer->out));
    }
    return writer->plan.path ? GGSD_OK : sink_flush(&writer->out); /* somebody may be waiting */
}

static ggsd_status add_set(ggsd_graph_writer *writer, const ggsd_graph_set *set,
                           uint32_t contents) {
    ggsd_status status = admit(writer, set->count, contents);
    if (status == GGSD_OK)
        status = blame(writer, take_graphs(writer, set));
    return status == GGSD_OK ? GGSD_OK : close_output(writer, status);
}

ggsd_status ggsd_graph_writer_add(ggsd_graph_writer *writer, const ggsd_graph_set *set) {
    REQUIRE(writer);
    REQUIRE(set);
    return writer->open ? add_set(writer, set, ggsd_graph_set_contents(set)) : FAIL_CLOSED();
}

static void give_notices(const ggsd_graph_writer *writer, uint64_t largest) {
    const output_plan *plan = &writer->plan;
    const graph_reader caller = {.options = &plan->options, .name = plan->path};
    const size_t most_graphs =
        plan->folder && !format_is_tu(plan->format) ? BUNDLE_MAX_FILES : READER_MAX_GRAPHS;
    if (plan->loses_names)
        reader_notice(&caller, "left out the node names, which %s cannot hold",
                      plan->format->title);
    if (plan->path && (largest > GGSD_MAX_FILE_BYTES || writer->count > most_graphs))
        reader_notice(&caller,
                      "it is whole, but only other programs can read it: ggsd reads up to %zu "
                      "graphs, and %u bytes a file once unpacked",
                      most_graphs, GGSD_MAX_FILE_BYTES);
}

ggsd_status ggsd_graph_writer_finish(ggsd_graph_writer *writer) {
    REQUIRE(writer);
    if (!writer->open)
        return FAIL_CLOSED();
    uint64_t largest = 0;
    ggsd_status status = plan_fit(&writer->plan, writer->spool.contents);
    if (status == GGSD_OK)
        status = blame(writer, print_rest(writer, &largest));
    if (status == GGSD_OK)
        status = spool_status(&writer->spool);
    TRY(close_output(writer, status));
    give_notices(writer, MAX(largest, writer->out.passed));
    return GGSD_OK;
}

/* ---- A whole set ----------------------------------------------------------------------------- */

static ggsd_status write_set(const ggsd_graph_set *set, const char *path, sink target,
                             const ggsd_file_options *options) {
    ggsd_graph_writer *writer = NULL;
    const uint32_t contents = ggsd_graph_set_contents(set);
    TRY(writer_new(path, target, options, contents, &writer));
    ggsd_status status = add_set(writer, set, contents);
    if (status == GGSD_OK)
        status = ggsd_graph_writer_finish(writer);
    ggsd_graph_writer_free(writer);
    return status;
}

ggsd_status ggsd_graph_set_write(const ggsd_graph_set *set, const char *path,
                                 const ggsd_file_options *options) {
    REQUIRE(set);
    REQUIRE(path);
    return write_set(set, path, (sink){0}, options);
}

ggsd_status ggsd_graph_set_print(const ggsd_graph_set *set, const ggsd_file_options *options,
                                 char **bytes, size_t *size) {
    REQUIRE(bytes);
    *bytes = NULL;
    REQUIRE(size);
    *size = 0;
    REQUIRE(set);
    text_buffer out = {0};
    const sink target = {.home.directory = SCRATCH_IN_MEMORY, .memory = &out};
    const ggsd_status status = write_set(set, NULL, target, options);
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
