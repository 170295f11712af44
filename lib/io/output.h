/* Files and folders that appear whole or not at all. Every failure's message names the path. */
#ifndef GGSD_IO_OUTPUT_H
#define GGSD_IO_OUTPUT_H

#include "core/status.h"

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>

#define FAIL_WRITE(path) FAIL(GGSD_ERROR_IO, "cannot write %s: %m", (path))
#define FAIL_CLOSED() FAIL(GGSD_ERROR_ARGUMENT, "the writer has finished or failed")

enum { TEMPORARY_NAME_BYTES = 64 };

/* Where an output goes once links are followed. It stays there if the current folder changes. */
typedef struct {
    const char *path; /* as the caller gave it, for messages */
    int directory;
    char name[NAME_MAX + 1];
} output_place;

/* Writes all the bytes, or sets errno. */
bool output_write(int descriptor, const char *bytes, size_t size);

/* A private file with no name, which is gone once it is closed or the process dies; or -1. */
int output_open_unnamed(int directory);

/* A file that has no name until it is whole. A kill leaves nothing behind, unless it comes during
 * file_end, when the file has a hidden temporary name. */
typedef struct {
    output_place place;
    int descriptor;
} new_file;

/* Refuses a read-only file and anything that is not a regular file. An existing file keeps its
 * permissions, and a symbolic link its place: the target is replaced. If it succeeds, file_end must
 * follow. */
ggsd_status file_begin(const char *path, new_file *file);

/* Puts the file in its place if `status` is GGSD_OK, and otherwise drops it and passes that on.
 * The path has either its old bytes or all the new ones, even if the machine crashes. */
ggsd_status file_end(new_file *file, ggsd_status status);

/* Only an empty folder is replaced. The new one has a hidden temporary name from its first file on.
 */
typedef struct {
    output_place place;
    char temporary[TEMPORARY_NAME_BYTES];
    DIR *entries; /* NULL before the first file */
} new_folder;

/* These are as for a file. The caller closes each descriptor that folder_add gives. */
ggsd_status folder_begin(const char *path, new_folder *folder);
ggsd_status folder_add(new_folder *folder, const char *name, int *descriptor);
ggsd_status folder_end(new_folder *folder, ggsd_status status);

/* Fails where writing the folder would, short of a full disk. Changes nothing. */
ggsd_status folder_check(const char *path);

#endif
