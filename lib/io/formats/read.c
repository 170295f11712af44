/* From a path or some bytes to the parser that they need. */
#include "core/memory.h"
#include "io/file.h"
#include "io/formats/contents.h"
#include "io/formats/formats.h"

static ggsd_status parse_bytes(span bytes, const file_format *format, graph_reader *reader) {
    reader->bytes += span_length(bytes);
    return (format ? format : format_recognise(bytes))->parse(bytes, reader);
}

static ggsd_status read_path(const char *path, graph_reader *reader) {
    format_choice choice;
    char *bytes = NULL;
    size_t size = 0;
    TRY(format_choose(path, reader->options->format, &choice));
    TRY(file_read(path, GGSD_MAX_FILE_BYTES, &bytes, &size));
    const ggsd_status status = parse_bytes((span){bytes, bytes + size}, choice.format, reader);
    free(bytes);
    return format_blame(status, path);
}

static ggsd_status read_memory(span bytes, graph_reader *reader) {
    format_choice choice;
    TRY(format_choose(NULL, reader->options->format, &choice));
    return parse_bytes(bytes, choice.format, reader);
}

/* Reads `bytes` if there is no path. */
static ggsd_status read_set(const char *path, span bytes, const ggsd_file_options *given,
                            ggsd_graph_set **set) {
    ggsd_file_options options;
    TRY(format_options_read(given, &options));
    graph_reader reader = {.options = &options, .name = path};
    TRY(ggsd_graph_set_new(&reader.set));
    ggsd_status status = path ? read_path(path, &reader) : read_memory(bytes, &reader);
    if (status == GGSD_OK)
        status = contents_drop(reader.set, options.drop);
    if (status == GGSD_OK)
        status = reader_report(&reader);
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
