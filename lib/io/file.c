#include "io/file.h"

#include "core/memory.h"
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A pipe's length shows only as it fills memory, so it has a lower limit than a file. */
enum { PIPE_BLOCK = 1 << 16, MOST_PIPE_BYTES = 1 << 29 };

#define FAIL_READ(path) FAIL(GGSD_ERROR_IO, "cannot read %s: %m", (path))

/* ---- Reading --------------------------------------------------------------------------------- */

static bool is_standard_input(const char *path) { return strcmp(path, "/dev/stdin") == 0; }

const char *file_title(const char *path) {
    return is_standard_input(path) ? "standard input" : path;
}

/* Stops short of `capacity` only at the end of the file. */
static bool fill(int descriptor, char *bytes, size_t capacity, size_t *size) {
    while (*size < capacity) {
        const ssize_t got = read(descriptor, bytes + *size, capacity - *size);
        if (got == 0)
            break;
        if (got > 0)
            *size += (size_t)got;
        else if (errno == EAGAIN) /* standard input may have been left non-blocking */
            (void)poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

static ggsd_status read_to_end(int descriptor, const char *path, size_t limit, char **bytes,
                               size_t *size) {
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return FAIL_READ(path);
    const bool regular = S_ISREG(facts.st_mode);
    limit = regular ? limit : MIN(limit, MOST_PIPE_BYTES);
    size_t expected = regular ? (size_t)facts.st_size : MIN(limit, PIPE_BLOCK);
    for (; expected <= limit && *size <= limit; expected = MIN(2 * *size, limit)) {
        TRY(RESERVE(*bytes, (size_t){0}, expected + 1)); /* with no room to spare */
        if (!fill(descriptor, *bytes, expected + 1, size))
            return FAIL_READ(path);
        if (*size <= expected) {
            (*bytes)[*size] = '\0';
            return GGSD_OK;
        }
    }
    return FAIL(GGSD_ERROR_LIMIT, "%s is larger than the limit of %zu bytes%s", path, limit,
                regular ? "" : " for a pipe: save it to a file");
}

ggsd_status file_read(const char *path, size_t limit, char **bytes, size_t *size) {
    *bytes = NULL;
    *size = 0;
    /* Opening it anew would fail for a socket or another user's pipe, and rewind a file. */
    const int descriptor = is_standard_input(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                   : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return FAIL_READ(file_title(path));
    const ggsd_status status = read_to_end(descriptor, file_title(path), limit, bytes, size);
    close(descriptor);
    if (status != GGSD_OK) {
        free(*bytes);
        *bytes = NULL;
        *size = 0;
    }
    return status;
}

ggsd_status file_peek(const char *path, char *bytes, size_t capacity, size_t *size) {
    struct stat facts;
    *size = 0;
    if (stat(path, &facts) != 0)
        return FAIL_READ(path);
    if (!S_ISREG(facts.st_mode))
        return GGSD_OK;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return FAIL_READ(path);
    const ggsd_status status = fill(descriptor, bytes, capacity, size) ? GGSD_OK : FAIL_READ(path);
    close(descriptor);
    return status;
}

bool file_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* ---- Replacing ------------------------------------------------------------------------------- */

ggsd_status file_replace(const char *path, const void *bytes, size_t size) {
    new_file file;
    TRY(file_begin(path, &file));
    return file_end(&file, output_write(file.descriptor, bytes, size) ? GGSD_OK : FAIL_WRITE(path));
}

ggsd_status file_check_replace(const char *path) {
    new_file file;
    TRY(file_begin(path, &file));
    (void)file_end(&file, GGSD_CANCELLED);
    return GGSD_OK;
}
