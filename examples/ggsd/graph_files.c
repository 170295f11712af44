#include "graph_files.h"

#include "output.h"
#include "saving.h"

#include <string.h>
#include <unistd.h>

file_arguments given_files = {
    .reading = {.struct_size = sizeof(ggsd_file_options), .notice = say_notice},
    .writing = {.struct_size = sizeof(ggsd_file_options), .notice = say_notice},
};

bool is_standard_stream(const char *path) { return strcmp(path, "-") == 0; }

/* 0 for an unknown word. */
static uint32_t contents_named(const char *word, size_t length) {
    static const struct {
        const char *name;
        uint32_t contents;
    } NAMES[] = {
        {"all", GGSD_CONTENT_ATTRIBUTES},
        {"labels", GGSD_CONTENT_NODE_LABELS | GGSD_CONTENT_EDGE_LABELS},
        {"node-labels", GGSD_CONTENT_NODE_LABELS},
        {"edge-labels", GGSD_CONTENT_EDGE_LABELS},
        {"features", GGSD_CONTENT_NODE_FEATURES},
        {"classes", GGSD_CONTENT_CLASSES},
        {"properties", GGSD_CONTENT_PROPERTIES},
        {"names", GGSD_CONTENT_NODE_NAMES},
    };
    for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES; i++)
        if (strlen(NAMES[i].name) == length && memcmp(NAMES[i].name, word, length) == 0)
            return NAMES[i].contents;
    return 0;
}

static ggsd_status apply_drop(void) {
    for (const char *word = given_files.drop; word && *word; word += *word == ',') {
        const size_t length = strcspn(word, ",");
        const uint32_t contents = contents_named(word, length);
        if (!contents)
            return COMPLAIN(
                GGSD_ERROR_ARGUMENT,
                "--drop takes all, labels, node-labels, edge-labels, features, classes, "
                "properties or names, not '%.*s'",
                (int)length, word);
        given_files.writing.drop = given_files.reading.drop |= contents;
        word += length;
    }
    return GGSD_OK;
}

ggsd_status read_graphs(const char *path, ggsd_graph_set **set) {
    *set = NULL;
    const ggsd_status status = apply_drop();
    if (status != GGSD_OK || !path)
        return status;
    if (is_standard_stream(path)) {
        static bool used;
        if (used)
            return COMPLAIN(GGSD_ERROR_ARGUMENT, "only one input can be standard input");
        used = true;
        path = "/dev/stdin";
    }
    return reported(ggsd_graph_set_read(path, &given_files.reading, set));
}

ggsd_status open_graph_writer(const char *path, uint32_t contents, ggsd_graph_writer **writer) {
    const ggsd_file_options *options = &given_files.writing;
    const ggsd_status status = apply_drop();
    if (status != GGSD_OK)
        return status;
    return reported(is_standard_stream(path)
                        ? ggsd_graph_writer_new_stream(STDOUT_FILENO, options, contents, writer)
                        : ggsd_graph_writer_new(path, options, contents, writer));
}

ggsd_status write_graphs(const ggsd_graph_set *set, const char *path) {
    ggsd_graph_writer *writer = NULL;
    ggsd_status status = open_graph_writer(path, ggsd_graph_set_contents(set), &writer);
    if (status == GGSD_OK)
        status = reported(ggsd_graph_writer_add(writer, set));
    if (status == GGSD_OK) {
        saving_begin(path);
        status = saving_end(ggsd_graph_writer_finish(writer));
    }
    ggsd_graph_writer_free(writer);
    return status;
}

ggsd_status check_graph_output(const char *path, uint32_t contents, const char *input,
                               const char *other_input) {
    const char *file = is_standard_stream(path) ? NULL : path;
    ggsd_status status = apply_drop();
    if (status == GGSD_OK)
        status = check_not_input(path, input, other_input);
    return status == GGSD_OK
               ? reported(ggsd_file_check_graph_output(file, &given_files.writing, contents))
               : status;
}
