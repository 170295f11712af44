#include "picture/picture.h"

#include "core/memory.h"
#include "io/file.h"

struct ggsd_picture {
    ggsd_picture_kind kind;
    char *text;
};

ggsd_status picture_finish(ggsd_status status, text_buffer *out, ggsd_picture_kind kind,
                           ggsd_picture **picture) {
    text_add_char(out, '\0');
    if (status == GGSD_OK)
        status = out->status;
    if (status == GGSD_OK && !(*picture = NEW(ggsd_picture, 1)))
        status = FAIL_MEMORY();
    if (status == GGSD_OK)
        **picture = (ggsd_picture){kind, out->bytes};
    else
        free(out->bytes);
    return status;
}

void ggsd_picture_free(ggsd_picture *picture) {
    if (picture)
        free(picture->text);
    free(picture);
}

const char *ggsd_picture_text(const ggsd_picture *picture) {
    return picture ? picture->text : NULL;
}

static ggsd_status check_extension(const char *path, ggsd_picture_kind kind) {
    span name = span_of(path);
    if (kind == GGSD_PICTURE_SHEET)
        return span_drop_suffix(&name, ".svg")
                   ? GGSD_OK
                   : FAIL(GGSD_ERROR_ARGUMENT, "%s: a sheet of graphs is SVG: use .svg", path);
    if (kind == GGSD_PICTURE_REPORT)
        return span_drop_suffix(&name, ".html") || span_drop_suffix(&name, ".htm")
                   ? GGSD_OK
                   : FAIL(GGSD_ERROR_ARGUMENT, "%s: a report is HTML: use .html", path);
    return FAIL(GGSD_ERROR_ARGUMENT, "%d is not a kind of picture", (int)kind);
}

ggsd_status ggsd_picture_write(const ggsd_picture *picture, const char *path) {
    REQUIRE(picture);
    REQUIRE(path);
    TRY(check_extension(path, picture->kind));
    return file_replace(path, picture->text, strlen(picture->text));
}

ggsd_status ggsd_picture_check_output(const char *path, ggsd_picture_kind kind) {
    REQUIRE(path);
    TRY(check_extension(path, kind));
    return file_check_replace(path);
}
