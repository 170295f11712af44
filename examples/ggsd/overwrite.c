#include "overwrite.h"

#include "graph_files.h"
#include "output.h"

#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

static bool look_up(const char *path, int stream, struct stat *facts) {
    return (is_standard_stream(path) ? fstat(stream, facts) : stat(path, facts)) == 0;
}

static bool same_file(const struct stat *first, const struct stat *second) {
    return first->st_dev == second->st_dev && first->st_ino == second->st_ino;
}

/* As the library reads a folder: it follows links to files, and not those to folders. */
static bool folder_has(const char *folder, const struct stat *file) {
    char *const roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    bool found = false;
    struct stat facts;
    for (const FTSENT *entry = NULL; walk && !found && (entry = fts_read(walk));)
        found = stat(entry->fts_path, &facts) == 0 && same_file(&facts, file);
    if (walk)
        fts_close(walk);
    return found;
}

static bool is_part_of(const struct stat *file, const char *input) {
    struct stat facts;
    if (!input || !look_up(input, STDIN_FILENO, &facts))
        return false;
    return S_ISDIR(facts.st_mode) ? folder_has(input, file) : same_file(&facts, file);
}

ggsd_status check_not_input(const char *path, const char *input, const char *other_input) {
    struct stat facts;
    /* A terminal or a socket may well be both. */
    if (!look_up(path, STDOUT_FILENO, &facts) || !S_ISREG(facts.st_mode) ||
        !(is_part_of(&facts, input) || is_part_of(&facts, other_input)))
        return GGSD_OK;
    return COMPLAIN(GGSD_ERROR_ARGUMENT, "%s is an input too: choose another output",
                    is_standard_stream(path) ? "standard output" : path);
}

ggsd_status check_output(const char *path, ggsd_file_kind kind, const char *input,
                         const char *other_input) {
    if (is_standard_stream(path))
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "only graphs can go to standard output: name a file");
    const ggsd_status status = check_not_input(path, input, other_input);
    return status == GGSD_OK ? reported(ggsd_file_check_output(path, kind)) : status;
}

/* An existing file, or else the folder that a new one would be in and its name there. */
typedef struct {
    struct stat facts;
    char name[NAME_MAX + 1];
} destination;

static bool find_destination(const char *path, int links, destination *found) {
    char folder[PATH_MAX], last[PATH_MAX], link[PATH_MAX] = "", target[2 * PATH_MAX];
    if (look_up(path, STDOUT_FILENO, &found->facts))
        return true;
    (void)snprintf(folder, sizeof folder, "%s", path);
    (void)snprintf(last, sizeof last, "%s", path);
    if (links < MOST_LINKS && readlink(path, link, sizeof link - 1) > 0) {
        (void)snprintf(target, sizeof target, "%s/%s", *link == '/' ? "" : dirname(folder), link);
        return find_destination(target, links + 1, found);
    }
    (void)snprintf(found->name, sizeof found->name, "%s", basename(last));
    return stat(dirname(folder), &found->facts) == 0;
}

ggsd_status check_apart(const char *path, const char *other_output) {
    destination first = {0}, second = {0};
    if (find_destination(path, 0, &first) && find_destination(other_output, 0, &second) &&
        same_file(&first.facts, &second.facts) && strcmp(first.name, second.name) == 0)
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "%s is named for two outputs: give each its own",
                        path);
    return GGSD_OK;
}
