/* Whole files in and out. Every failure's message names the path. */
#ifndef GGSD_IO_FILE_H
#define GGSD_IO_FILE_H

#include "core/status.h"

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>

/* Reads a file or a pipe to its end. More than `limit` bytes is GGSD_ERROR_LIMIT. A NUL follows
 * the `size` bytes, and the caller frees them. */
ggsd_status file_read(const char *path, size_t limit, char **bytes, size_t *size);

/* Reads up to `capacity` bytes from the start. A folder gives none, and so does a pipe, so that it
 * keeps its data. */
ggsd_status file_peek(const char *path, char *bytes, size_t capacity, size_t *size);

/* Leaves `path` either as it was or with exactly these bytes, even if the machine crashes. An
 * existing file keeps its permissions, and a symbolic link its place: the target is replaced.
 * Refuses a read-only file and anything that is not a regular file. */
ggsd_status file_replace(const char *path, const void *bytes, size_t size);

/* Fails where file_replace would, short of a full disk. Changes nothing. */
ggsd_status file_check_replace(const char *path);

bool file_is_folder(const char *path);

/* A folder that appears whole or not at all. Only an empty one is replaced. */
typedef struct {
    const char *path;
    char target[PATH_MAX], temporary[PATH_MAX];
    DIR *entries;
} new_folder;

/* If it succeeds, folder_end must follow. */
ggsd_status folder_begin(const char *path, new_folder *folder);
ggsd_status folder_add(new_folder *folder, const char *name, const void *bytes, size_t size);

/* Puts the folder in its place if `status` is GGSD_OK, and otherwise removes it and passes it on.
 */
ggsd_status folder_end(new_folder *folder, ggsd_status status);

/* Fails where folder_begin would. Changes nothing. */
ggsd_status folder_check(const char *path);

#endif
