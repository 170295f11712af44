/* Whole files in and out. Every failure's message names the path. */
#ifndef GGSD_IO_FILE_H
#define GGSD_IO_FILE_H

#include "core/status.h"

#include <stdbool.h>

/* What messages call a path: itself, or "standard input" for /dev/stdin. */
const char *file_title(const char *path);

/* Reads a file or a pipe to its end. More than `limit` bytes is GGSD_ERROR_LIMIT. A NUL follows
 * the `size` bytes, and the caller frees them. */
ggsd_status file_read(const char *path, size_t limit, char **bytes, size_t *size);

/* Reads up to `capacity` bytes from the start. Anything but a regular file gives none, so that it
 * keeps its data. */
ggsd_status file_peek(const char *path, char *bytes, size_t capacity, size_t *size);

/* Leaves `path` either as it was or with exactly these bytes; see file_begin. */
ggsd_status file_replace(const char *path, const void *bytes, size_t size);

/* Fails where file_replace would, short of a full disk. Changes nothing. */
ggsd_status file_check_replace(const char *path);

bool file_is_folder(const char *path);

#endif
