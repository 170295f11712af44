/* The ready models lie beside the library: in the build tree, in any prefix, and in a wheel. */
#include "core/memory.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DIRECTORY "ggsd-models"
#define EXTENSION ".h5"

static bool is_file(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode);
}

static void find_directory(char *directory) {
    static const char inside_library = 0;
    Dl_info library = {0};
    const char *slash = dladdr(&inside_library, &library) ? strrchr(library.dli_fname, '/') : NULL;
    (void)snprintf(directory, PATH_MAX, "%.*s" DIRECTORY,
                   slash ? (int)(slash + 1 - library.dli_fname) : 0,
                   slash ? library.dli_fname : "");
}

static int names_model(const struct dirent *entry) {
    const char *dot = strchr(entry->d_name, '.');
    return dot && strcmp(dot, EXTENSION) == 0;
}

static ggsd_status refuse(const char *name, const char *directory) {
    struct dirent **entries = NULL;
    const int count = scandir(directory, &entries, names_model, alphasort);
    set_last_error("cannot read %s: it is no file, and no ready model (%s", name,
                   count > 0 ? "those are " : "none is installed");
    for (int i = 0; i < count; i++) {
        set_last_error("%s%s%.*s", ggsd_last_error(), i ? ", " : "",
                       (int)strcspn(entries[i]->d_name, "."), entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return FAIL(GGSD_ERROR_IO, "%s)", ggsd_last_error());
}

ggsd_status ggsd_model_find(const char *name, const char **path) {
    static _Thread_local char found[PATH_MAX + NAME_MAX + sizeof EXTENSION];
    REQUIRE(name);
    REQUIRE(path);
    *path = name;
    if (strpbrk(name, "./") || strcmp(name, "-") == 0 || is_file(name))
        return GGSD_OK;
    char directory[PATH_MAX];
    find_directory(directory);
    (void)snprintf(found, sizeof found, "%s/%.*s" EXTENSION, directory, NAME_MAX, name);
    if (!is_file(found))
        return refuse(name, directory);
    *path = found;
    return GGSD_OK;
}
