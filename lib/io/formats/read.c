/* From a path or some bytes to the parser that they need. */
#include "io/formats/contents.h"
#include "io/formats/document.h"
#include "io/formats/formats.h"
#include "io/formats/gml.h"
#include "io/formats/graphml.h"
#include "io/formats/gzip.h"
#include "io/formats/tu.h"

static ggsd_status parse_unpacked(span text, const file_format *format, graph_reader *reader) {
    if (format && format_is_tu(format))
        return FAIL(GGSD_ERROR_FORMAT, "it is not a zip archive");
    if (format && !format->parse)
        return FAIL(GGSD_ERROR_FORMAT, "%s is only written, not read", format->title);
    if (format)
        return format->parse(text, reader);
    format = format_recognise(text);
    const ggsd_status status = format->parse(text, reader);
    if (status == GGSD_ERROR_FORMAT)
        return FAIL(status, "%s (it looked like %s: if it is not, name its format)",
                    ggsd_last_error(), format->title);
    return status;
}

/* With no `format`, the content tells. It always tells whether the bytes are packed. */
static ggsd_status parse_file(span bytes, const file_format *format, graph_reader *reader) {
    if (!gzip_starts(bytes))
        return parse_unpacked(bytes, format, reader);
    text_buffer text = {0};
    ggsd_status status = gzip_unpack(bytes, reader, &text);
    if (status == GGSD_OK)
        status = parse_unpacked(text_span(&text), format, reader);
    free(text.bytes);
    return status;
}

/* ---- Folders and archives -------------------------------------------------------------------- */

/* A file such as LICENSE or readme.txt. But license.csv holds graphs. */
static bool is_paperwork(const char *name, const char *stems) {
    const char *slash = strrchr(name, '/');
    span base = span_of(slash ? slash + 1 : name), whole = base;
    format_choice choice;
    (void)span_drop_suffix(&whole, ".gz");
    return span_is_one_of(span_take_until(&base, '.'), stems) &&
           (span_drop_suffix(&whole, ".txt") || format_choose(name, NULL, &choice) != GGSD_OK ||
            !choice.format);
}

/* NULL if it is no graph file. */
static const file_format *member_format(const char *name, const graph_reader *reader) {
    format_choice choice;
    const bool known = format_choose(name, reader->options->format, &choice) == GGSD_OK;
    return known && choice.format && choice.format->parse ? choice.format : NULL;
}

static ggsd_status read_member(const bundle *files, const char *name, const file_format *format) {
    if (format->parse != graphml_parse && format->parse != gml_parse)
        TRY(document_finish(files->reader)); /* so that the graphs keep their order */
    text_buffer bytes = {0};
    ggsd_status status = bundle_load(files, name, &bytes);
    if (status == GGSD_OK)
        status = parse_file(text_span(&bytes), format, files->reader);
    free(bytes.bytes);
    return format_blame(status, name);
}

/* Beside a TU data set nothing else is read, as its own parts would pass for edge lists. */
static ggsd_status read_data_sets(const bundle *files, size_t *count) {
    span prefix;
    for (size_t i = 0; i < files->count; i++)
        if (tu_find(files, files->files[i], &prefix)) {
            TRY(tu_read(files, prefix));
            ++*count;
        }
    if (*count > 1)
        reader_notice(files->reader, "joined %zu TU data sets", *count);
    return GGSD_OK;
}

static ggsd_status read_members(const bundle *files) {
    size_t data_sets = 0, others = 0;
    TRY(read_data_sets(files, &data_sets));
    if (!data_sets) /* so that no file draws on the size of those after it */
        files->reader->bytes = 0;
    for (size_t i = 0; i < files->count; i++) {
        const char *name = files->files[i];
        span stem = span_of(name);
        if (is_paperwork(name, "readme,license,licence,changelog") ||
            (data_sets && span_drop_suffix(&stem, ".txt")))
            continue;
        if (span_drop_suffix(&stem, "_" TU_GRAPHS ".txt") ||
            span_drop_suffix(&stem, "_" TU_CLASSES ".txt"))
            return FAIL(GGSD_ERROR_FORMAT,
                        "a TU data set needs both %.*s_" TU_EDGES ".txt and %.*s_" TU_GRAPHS ".txt",
                        SPAN_SHOWN(stem), SPAN_SHOWN(stem));
        /* citation.txt may be a network after all, so it gets a notice. */
        const bool unread = data_sets || is_paperwork(name, "citation");
        const file_format *format = unread ? NULL : member_format(name, files->reader);
        TRY(format ? read_member(files, name, format)
                   : reader_leave_out(files->reader, "file", span_of(name)));
        others += format != NULL;
    }
    if (!data_sets && !others)
        return FAIL(GGSD_ERROR_FORMAT, "it has no TU data set, and no file with the extension of a "
                                       "graph format");
    return GGSD_OK;
}

static ggsd_status read_bundle(const char *folder, span bytes, graph_reader *reader) {
    bundle files;
    ggsd_status status = bundle_open(folder, bytes, reader, &files);
    if (status == GGSD_OK)
        status = read_members(&files);
    bundle_close(&files);
    return status;
}

/* ---- The whole call -------------------------------------------------------------------------- */

static ggsd_status read_bytes(span bytes, const file_format *format, graph_reader *reader) {
    reader->bytes = span_length(bytes);
    TRY(zip_starts(bytes) ? read_bundle(NULL, bytes, reader) : parse_file(bytes, format, reader));
    return document_finish(reader);
}

static ggsd_status read_path(const char *path, graph_reader *reader) {
    const bool folder = file_is_folder(path);
    format_choice choice;
    TRY(format_choose(folder ? NULL : path, reader->options->format, &choice));
    if (folder) {
        TRY(format_blame(read_bundle(path, span_of(""), reader), reader->name));
        return format_blame(document_finish(reader), reader->name);
    }
    char *bytes = NULL;
    size_t size = 0;
    TRY(file_read(path, GGSD_MAX_FILE_BYTES, &bytes, &size));
    if (strstr(path, "_" TU_EDGES ".txt"))
        reader_notice(reader, "if this is part of a TU data set, give its folder instead");
    const ggsd_status status = read_bytes((span){bytes, bytes + size}, choice.format, reader);
    free(bytes);
    return format_blame(status, reader->name);
}

static ggsd_status read_memory(span bytes, graph_reader *reader) {
    format_choice choice;
    TRY(format_choose(NULL, reader->options->format, &choice));
    return read_bytes(bytes, choice.format, reader);
}

/* A format with nothing of the kind ignores a request, which may be meant for another input. */
static void notice_unmet_requests(const graph_reader *reader) {
    const ggsd_file_options *options = reader->options;
    const char *const asked[] = {options->node_labels, options->edge_labels, options->node_features,
                                 options->classes, options->properties};
    for (size_t bit = 0; bit < COUNT_OF(asked); bit++)
        if (asked[bit] && !((ggsd_graph_set_contents(reader->set) | options->drop) >> bit & 1))
            reader_notice(reader, "there is no '%s' to read", asked[bit]);
}

/* Reads `bytes` if there is no path. */
static ggsd_status read_set(const char *path, span bytes, const ggsd_file_options *given,
                            ggsd_graph_set **set) {
    ggsd_file_options options;
    TRY(format_options_read(given, &options));
    graph_reader reader = {.options = &options, .name = path ? file_title(path) : NULL};
    TRY(ggsd_graph_set_new(&reader.set));
    ggsd_status status = path ? read_path(path, &reader) : read_memory(bytes, &reader);
    if (status == GGSD_OK)
        status = contents_drop(reader.set, options.drop);
    if (status == GGSD_OK)
        status = reader_report(&reader);
    if (status == GGSD_OK)
        notice_unmet_requests(&reader);
    document_free(reader.document);
    dictionary_free(&reader.left_out);
    if (status == GGSD_OK)
        *set = reader.set;
    else
        ggsd_graph_set_free(reader.set);
    return status;
}

ggsd_status ggsd_graph_set_read(const char *path, const ggsd_file_options *options,
                                ggsd_graph_set **set) {
    REQUIRE(set);
    *set = NULL;
    REQUIRE(path);
    return read_set(path, span_of(""), options, set);
}

ggsd_status ggsd_graph_set_parse(const void *bytes, size_t size, const ggsd_file_options *options,
                                 ggsd_graph_set **set) {
    REQUIRE(set);
    *set = NULL;
    if (size)
        REQUIRE(bytes);
    if (size > GGSD_MAX_FILE_BYTES)
        return FAIL(GGSD_ERROR_LIMIT, "the input is larger than the limit of %u bytes",
                    GGSD_MAX_FILE_BYTES);
    const char *start = size ? bytes : "";
    return read_set(NULL, (span){start, start + size}, options, set);
}
