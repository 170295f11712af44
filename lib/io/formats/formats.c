#include "io/formats/formats.h"

#include "core/memory.h"
#include "io/file.h"
#include "io/formats/graph6.h"

#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *extension;
    ggsd_status (*parse)(const char *bytes, size_t size, ggsd_graph_set *set);
    ggsd_status (*print)(const ggsd_graph_set *set, char **bytes, size_t *size);
} file_format;

static const file_format formats[] = {
    {".g6", graph6_parse, graph6_print},
    {".graph6", graph6_parse, graph6_print},
    {".s6", graph6_parse, sparse6_print},
    {".sparse6", graph6_parse, sparse6_print},
};

/* With its dot, or "" if there is none. */
static const char *extension_of(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? dot : "";
}

/* strcasecmp would follow the host's locale. */
static bool equals_in_any_case(const char *text, const char *lower) {
    for (; *lower; text++, lower++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *lower)
            return false;
    return !*text;
}

static ggsd_status find_format(const char *path, const file_format **format) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (equals_in_any_case(extension_of(path), formats[i].extension)) {
            *format = &formats[i];
            return GGSD_OK;
        }
    return FAIL(GGSD_ERROR_FORMAT,
                "%s: the extension names no graph format: use .g6 for graph6 or .s6 for sparse6",
                path);
}

ggsd_status format_check_extension(const char *path) {
    const file_format *format = NULL;
    return find_format(path, &format);
}

static ggsd_status name_file(ggsd_status status, const char *path) {
    return status == GGSD_OK ? GGSD_OK : FAIL(status, "%s: %s", path, ggsd_last_error());
}

ggsd_status ggsd_graph_set_read(const char *path, ggsd_graph_set **set) {
    REQUIRE(set);
    *set = NULL;
    REQUIRE(path);
    const file_format *format = &formats[0]; /* for pipes, which have no extension */
    if (*extension_of(path))
        TRY(find_format(path, &format));
    char *bytes = NULL;
    size_t size = 0;
    TRY(file_read(path, FORMAT_MAX_BYTES, &bytes, &size));
    ggsd_status status = ggsd_graph_set_new(set);
    if (status == GGSD_OK)
        status = format->parse(bytes, size, *set);
    free(bytes);
    if (status != GGSD_OK) {
        ggsd_graph_set_free(*set);
        *set = NULL;
    }
    return name_file(status, path);
}

ggsd_status ggsd_graph_set_write(const ggsd_graph_set *set, const char *path) {
    REQUIRE(set);
    REQUIRE(path);
    const file_format *format = NULL;
    TRY(find_format(path, &format));
    char *bytes = NULL;
    size_t size = 0;
    TRY(name_file(format->print(set, &bytes, &size), path));
    const ggsd_status status = file_replace(path, bytes, size);
    free(bytes);
    return status;
}
