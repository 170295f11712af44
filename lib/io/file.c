#include "io/file.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, PIPE_BLOCK = 1 << 16 };

#define FAIL_READ(path) FAIL(GGSD_ERROR_IO, "cannot read %s: %m", (path))
#define FAIL_WRITE(path) FAIL(GGSD_ERROR_IO, "cannot write %s: %m", (path))

/* ---- Reading --------------------------------------------------------------------------------- */

/* Stops short of `capacity` only at the end of the file. */
static bool fill(int descriptor, char *bytes, size_t capacity, size_t *size) {
    while (*size < capacity) {
        const ssize_t got = read(descriptor, bytes + *size, capacity - *size);
        if (got == 0)
            break;
        if (got > 0)
            *size += (size_t)got;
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
    size_t expected = S_ISREG(facts.st_mode) ? (size_t)facts.st_size : MIN(limit, PIPE_BLOCK);
    for (size_t capacity = 0; expected <= limit; expected = *size) {
        TRY(RESERVE(*bytes, capacity, expected + 1));
        if (!fill(descriptor, *bytes, capacity, size))
            return FAIL_READ(path);
        if (*size < capacity && *size <= limit) {
            (*bytes)[*size] = '\0';
            return GGSD_OK;
        }
    }
    return FAIL(GGSD_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, limit);
}

ggsd_status file_read(const char *path, size_t limit, char **bytes, size_t *size) {
    *bytes = NULL;
    *size = 0;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return FAIL_READ(path);
    const ggsd_status status = read_to_end(descriptor, path, limit, bytes, size);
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
    if (S_ISFIFO(facts.st_mode) || S_ISDIR(facts.st_mode))
        return GGSD_OK;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0)
        return FAIL_READ(path);
    const ggsd_status status = fill(descriptor, bytes, capacity, size) ? GGSD_OK : FAIL_READ(path);
    close(descriptor);
    return status;
}

/* ---- Replacing ------------------------------------------------------------------------------- */

/* An open temporary file in the directory of the file that it will replace. */
typedef struct {
    char target[PATH_MAX], temporary[PATH_MAX];
    struct stat old; /* st_mode is 0 if the target is new */
    int descriptor;
} replacement;

/* Sets `result` to `name` in the directory of `path`. They may be the same array. */
static bool path_beside(char *result, const char *path, const char *name) {
    const char *slash = name[0] == '/' ? NULL : strrchr(path, '/');
    const size_t directory = slash ? (size_t)(slash - path) + 1 : 0, length = strlen(name);
    if (directory + length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(result, path, directory);
    memcpy(result + directory, name, length + 1);
    return true;
}

/* Unlike realpath, this also follows a link whose target does not exist yet. */
static bool follow_links(const char *path, char *target) {
    if (!path_beside(target, "", path))
        return false;
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX];
        const ssize_t length = readlink(target, link, sizeof link - 1);
        if (length < 0)
            return errno == EINVAL || errno == ENOENT;
        link[length] = '\0';
        if (!path_beside(target, target, link))
            return false;
    }
    errno = ELOOP;
    return false;
}

static bool name_temporary(char *temporary, const char *target) {
    static atomic_uint serial;
    char name[64];
    (void)snprintf(name, sizeof name, ".ggsd-%ld-%u.tmp", (long)getpid(),
                   atomic_fetch_add(&serial, 1));
    return path_beside(temporary, target, name);
}

/* Not mkstemp, whose files ignore the umask. */
static bool open_temporary(replacement *file) {
    const mode_t mode = file->old.st_mode ? S_IRUSR | S_IWUSR : DEFFILEMODE;
    do {
        if (!name_temporary(file->temporary, file->target))
            return false;
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (file->descriptor < 0 && errno == EEXIST);
    return file->descriptor >= 0;
}

static ggsd_status replacement_begin(const char *path, replacement *file) {
    if (!path[0])
        return FAIL(GGSD_ERROR_ARGUMENT, "the output's name is empty");
    if (stat(path, &file->old) != 0) {
        if (errno != ENOENT)
            return FAIL_WRITE(path);
        file->old.st_mode = 0;
    } else if (!S_ISREG(file->old.st_mode)) {
        return FAIL(GGSD_ERROR_IO, "cannot write %s: it is %s", path,
                    S_ISDIR(file->old.st_mode) ? "a directory" : "not a regular file");
    } else if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0) {
        return FAIL_WRITE(path);
    }
    return follow_links(path, file->target) && open_temporary(file) ? GGSD_OK : FAIL_WRITE(path);
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* Only root may give a file away, and some file systems have no permissions: neither is a reason
 * to lose the data. The temporary file starts out private. */
static void inherit_access(const replacement *file) {
    if (!file->old.st_mode)
        return;
    if (fchown(file->descriptor, file->old.st_uid, file->old.st_gid) != 0)
        (void)!fchown(file->descriptor, (uid_t)-1, file->old.st_gid);
    (void)fchmod(file->descriptor, file->old.st_mode & ACCESSPERMS);
}

/* Makes the rename durable. It has happened by now, so there is no failure to report. */
static void sync_directory_of(const char *path) {
    char directory[PATH_MAX];
    if (!path_beside(directory, path, "."))
        return;
    const int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
}

ggsd_status file_replace(const char *path, const void *bytes, size_t size) {
    replacement file;
    TRY(replacement_begin(path, &file));
    inherit_access(&file);
    ggsd_status status = GGSD_OK;
    if (!write_all(file.descriptor, bytes, size) || fsync(file.descriptor) != 0)
        status = FAIL_WRITE(path);
    if (close(file.descriptor) != 0 && status == GGSD_OK)
        status = FAIL_WRITE(path);
    if (status == GGSD_OK && rename(file.temporary, file.target) != 0)
        status = FAIL_WRITE(path);
    if (status == GGSD_OK)
        sync_directory_of(file.target);
    else
        unlink(file.temporary);
    return status;
}

ggsd_status file_check_replace(const char *path) {
    replacement file;
    TRY(replacement_begin(path, &file));
    close(file.descriptor);
    unlink(file.temporary);
    return GGSD_OK;
}

/* ---- Folders --------------------------------------------------------------------------------- */

bool file_is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static const char *next_entry(DIR *folder) {
    for (const struct dirent *entry = NULL; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry->d_name;
    return NULL;
}

static ggsd_status check_unused(const char *path, const char *target) {
    DIR *old = opendir(target);
    if (!old)
        return errno == ENOENT ? GGSD_OK : FAIL_WRITE(path);
    const bool used = next_entry(old);
    closedir(old);
    char current[PATH_MAX]; /* replacing it would leave the user in a folder that is gone */
    if (!used && getcwd(current, sizeof current) && strcmp(current, target) == 0)
        return FAIL(GGSD_ERROR_IO, "cannot write %s: it is the current folder", path);
    return used ? FAIL(GGSD_ERROR_IO, "cannot write %s: the folder has files in it already", path)
                : GGSD_OK;
}

ggsd_status folder_begin(const char *path, new_folder *folder) {
    char bare[PATH_MAX];
    folder->path = path;
    if (!path[0])
        return FAIL(GGSD_ERROR_ARGUMENT, "the output's name is empty");
    if (!path_beside(bare, "", path))
        return FAIL_WRITE(path);
    for (size_t length = strlen(bare); length > 1 && bare[length - 1] == '/';)
        bare[--length] = '\0';
    if (!realpath(bare, folder->target) && !follow_links(bare, folder->target))
        return FAIL_WRITE(path);
    TRY(check_unused(path, folder->target));
    while (name_temporary(folder->temporary, folder->target)) {
        if (mkdir(folder->temporary, ACCESSPERMS) != 0) {
            if (errno == EEXIST)
                continue;
            break;
        }
        if ((folder->entries = opendir(folder->temporary)))
            return GGSD_OK;
        const ggsd_status status = FAIL_WRITE(path);
        rmdir(folder->temporary);
        return status;
    }
    return FAIL_WRITE(path);
}

ggsd_status folder_add(new_folder *folder, const char *name, const void *bytes, size_t size) {
    const int descriptor =
        openat(dirfd(folder->entries), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    const bool written = descriptor >= 0 && write_all(descriptor, bytes, size);
    const bool closed = descriptor >= 0 && close(descriptor) == 0;
    return written && closed ? GGSD_OK : FAIL(GGSD_ERROR_IO, "cannot write %s: %m", name);
}

ggsd_status folder_end(new_folder *folder, ggsd_status status) {
    const int descriptor = dirfd(folder->entries);
    struct stat old;
    if (stat(folder->target, &old) == 0)
        (void)fchmod(descriptor, old.st_mode & ALLPERMS);
    /* One sync, as there may be a file for each of a million graphs. */
    if (status == GGSD_OK &&
        (syncfs(descriptor) != 0 || rename(folder->temporary, folder->target) != 0))
        status = FAIL_WRITE(folder->path);
    if (status == GGSD_OK) {
        sync_directory_of(folder->target);
    } else {
        (void)fchmod(descriptor, S_IRWXU);
        rewinddir(folder->entries);
        for (const char *name = NULL; (name = next_entry(folder->entries));)
            unlinkat(descriptor, name, 0);
        rmdir(folder->temporary);
    }
    closedir(folder->entries);
    return status;
}

ggsd_status folder_check(const char *path) {
    new_folder folder;
    TRY(folder_begin(path, &folder));
    (void)folder_end(&folder, GGSD_CANCELLED);
    return GGSD_OK;
}
