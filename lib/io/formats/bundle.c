#include "io/formats/bundle.h"

#include "core/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static ggsd_status join(const char *folder, const char *name, char path[PATH_MAX]) {
    const bool slash = *folder && *name && folder[strlen(folder) - 1] != '/';
    if (snprintf(path, PATH_MAX, "%s%s%s", folder, slash ? "/" : "", name) >= PATH_MAX)
        return FAIL(GGSD_ERROR_IO, "a path in %s is too long", folder);
    return GGSD_OK;
}

static ggsd_status list_folder(bundle *files, const char *within, int depth);

/* A link to a folder is not followed, as it could lead back. */
static ggsd_status list_entry(bundle *files, DIR *folder, const char *within, const char *entry,
                              int depth) {
    char name[PATH_MAX];
    struct stat facts;
    uint32_t code = 0;
    TRY(join(within, entry, name));
    if (fstatat(dirfd(folder), entry, &facts, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(facts.st_mode))
        return list_folder(files, name, depth + 1);
    if (fstatat(dirfd(folder), entry, &facts, 0) == 0 && !S_ISREG(facts.st_mode))
        return reader_leave_out(files->reader, "link or special file", span_of(name));
    if (files->names.count == BUNDLE_MAX_FILES)
        return FAIL(GGSD_ERROR_LIMIT, "a folder may have at most %d files", BUNDLE_MAX_FILES);
    return dictionary_add(&files->names, name, strlen(name), &code);
}

static ggsd_status list_folder(bundle *files, const char *within, int depth) {
    char path[PATH_MAX];
    if (depth > BUNDLE_MAX_DEPTH)
        return FAIL(GGSD_ERROR_LIMIT, "folders may nest at most %d deep", BUNDLE_MAX_DEPTH);
    TRY(join(files->folder, within, path));
    DIR *folder = opendir(path);
    if (!folder)
        return FAIL(GGSD_ERROR_IO, "cannot read %s: %m", path);
    ggsd_status status = GGSD_OK;
    const struct dirent *entry = NULL;
    while (status == GGSD_OK && (errno = 0, entry = readdir(folder)))
        if (entry->d_name[0] != '.')
            status = list_entry(files, folder, within, entry->d_name, depth);
    if (status == GGSD_OK && errno)
        status = FAIL(GGSD_ERROR_IO, "cannot read %s: %m", path);
    closedir(folder);
    return status;
}

/* Archives list their folders too, and macOS adds files of its own. */
static bool is_shown(const char *name) {
    span part = span_of("");
    for (span rest = span_of(name); span_length(rest);) {
        part = span_take_until(&rest, '/');
        if ((span_length(part) > 1 && *part.at == '.') || span_equals(part, span_of("__MACOSX")))
            return false;
    }
    return span_length(part) && !*part.end;
}

static int compare_names(const void *first, const void *second) {
    return strverscmp(*(const char *const *)first, *(const char *const *)second);
}

ggsd_status bundle_open(const char *folder, span bytes, graph_reader *reader, bundle *files) {
    *files = (bundle){.reader = reader, .folder = folder};
    TRY(folder ? list_folder(files, "", 0) : zip_open(bytes, &files->names, &files->archive));
    if (!(files->files = NEW(const char *, files->names.count)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < files->names.count; i++)
        if (is_shown(files->names.names[i]))
            files->files[files->count++] = files->names.names[i];
    qsort((void *)files->files, files->count, sizeof *files->files, compare_names);
    return GGSD_OK;
}

void bundle_close(bundle *files) {
    zip_close(files->archive);
    dictionary_free(&files->names);
    free((void *)files->files);
}

bool bundle_has(const bundle *files, span name) {
    return dictionary_find(&files->names, name.at, span_length(name)) != DICTIONARY_ABSENT;
}

ggsd_status bundle_load(const bundle *files, const char *name, text_buffer *out) {
    char path[PATH_MAX];
    free(out->bytes);
    *out = (text_buffer){0};
    if (files->archive)
        return zip_unpack(files->archive, dictionary_find(&files->names, name, strlen(name)),
                          files->reader, out);
    TRY(join(files->folder, name, path));
    TRY(file_read(path, GGSD_MAX_FILE_BYTES, &out->bytes, &out->size));
    files->reader->bytes += out->size;
    return GGSD_OK;
}

ggsd_status bundle_begin(bundle_output into, const char *name, sink *out) {
    *out = (sink){.home = into.home, .archive = into.archive};
    return into.archive ? zip_begin(into.archive, name)
                        : folder_add(into.folder, name, &out->descriptor);
}

ggsd_status bundle_end(bundle_output into, sink *out, ggsd_status status) {
    status = sink_end(out, status);
    *into.largest = MAX(*into.largest, out->passed);
    if (!into.archive && close(out->descriptor) != 0 && status == GGSD_OK)
        return FAIL_WRITE(into.home.output);
    return status;
}
