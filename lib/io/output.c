#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, COPY_BYTES = 1 << 30, PRIVATE = S_IRUSR | S_IWUSR };

#define FAIL_NO_NAME() FAIL(GGSD_ERROR_ARGUMENT, "the output's name is empty")

bool output_write(int descriptor, const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* ---- Places ---------------------------------------------------------------------------------- */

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

static ggsd_status open_place(const char *path, const char *target, output_place *place) {
    const char *slash = strrchr(target, '/');
    char directory[PATH_MAX];
    place->path = path;
    if (snprintf(place->name, sizeof place->name, "%s", slash ? slash + 1 : target) > NAME_MAX)
        errno = ENAMETOOLONG;
    else if (!place->name[0])
        errno = EISDIR;
    else if (path_beside(directory, target, ".") &&
             (place->directory = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC)) >= 0)
        return GGSD_OK;
    return FAIL_WRITE(path);
}

static const char *name_temporary(char name[TEMPORARY_NAME_BYTES]) {
    static atomic_uint serial;
    (void)snprintf(name, TEMPORARY_NAME_BYTES, ".ggsd-%ld-%u.tmp", (long)getpid(),
                   atomic_fetch_add(&serial, 1));
    return name;
}

static ggsd_status rename_into(const output_place *place, const char *temporary) {
    if (renameat(place->directory, temporary, place->directory, place->name) != 0)
        return FAIL_WRITE(place->path);
    /* Makes the rename durable. It has happened by now, so there is no failure to report. */
    const int directory = openat(place->directory, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory >= 0) {
        (void)fsync(directory);
        close(directory);
    }
    return GGSD_OK;
}

/* ---- Files ----------------------------------------------------------------------------------- */

/* Not mkstemp, whose files ignore the umask. */
static int open_temporary(int directory, mode_t mode, char name[TEMPORARY_NAME_BYTES]) {
    int descriptor = -1;
    do
        descriptor =
            openat(directory, name_temporary(name), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

/* NFS, which clusters use, has no O_TMPFILE. */
static int open_unnamed(int directory, mode_t mode) {
    char name[TEMPORARY_NAME_BYTES];
    int descriptor = openat(directory, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    if (descriptor < 0 && (descriptor = open_temporary(directory, mode, name)) >= 0)
        unlinkat(directory, name, 0);
    return descriptor;
}

int output_open_unnamed(int directory) { return open_unnamed(directory, PRIVATE); }

static ggsd_status check_replaceable(const char *path) {
    struct stat old;
    if (!path[0])
        return FAIL_NO_NAME();
    if (stat(path, &old) != 0)
        return errno == ENOENT ? GGSD_OK : FAIL_WRITE(path);
    if (!S_ISREG(old.st_mode))
        return FAIL(GGSD_ERROR_IO, "cannot write %s: it is %s", path,
                    S_ISDIR(old.st_mode) ? "a directory" : "not a regular file");
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ? GGSD_OK : FAIL_WRITE(path);
}

/* What replaces a file starts out private, as that file may be. */
static mode_t first_mode(const output_place *place) {
    return faccessat(place->directory, place->name, F_OK, 0) == 0 ? PRIVATE : DEFFILEMODE;
}

ggsd_status file_begin(const char *path, new_file *file) {
    char target[PATH_MAX];
    TRY(check_replaceable(path));
    TRY(follow_links(path, target) ? open_place(path, target, &file->place) : FAIL_WRITE(path));
    if ((file->descriptor = open_unnamed(file->place.directory, first_mode(&file->place))) >= 0)
        return GGSD_OK;
    const ggsd_status status = FAIL_WRITE(path);
    close(file->place.directory);
    return status;
}

/* Only root may give a file away, and some file systems have no permissions: neither is a reason
 * to lose the data. */
static void inherit_access(const output_place *place, int descriptor) {
    struct stat old;
    if (fstatat(place->directory, place->name, &old, 0) != 0)
        return;
    if (fchown(descriptor, old.st_uid, old.st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, old.st_gid);
    (void)fchmod(descriptor, old.st_mode & ACCESSPERMS);
}

static bool link_as(const new_file *file, const char *temporary) {
    char own[TEMPORARY_NAME_BYTES];
    (void)snprintf(own, sizeof own, "/proc/self/fd/%d", file->descriptor);
    return linkat(AT_FDCWD, own, file->place.directory, temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool copy_all(int from, int to) {
    off_t offset = 0;
    for (ssize_t sent = 0; (sent = sendfile(to, from, &offset, COPY_BYTES));)
        if (sent < 0 && errno != EINTR)
            return false;
    return true;
}

/* A file that once had a name cannot be given one again. */
static ggsd_status copy_as(const new_file *file, char temporary[TEMPORARY_NAME_BYTES]) {
    const output_place *place = &file->place;
    const int copy = open_temporary(place->directory, first_mode(place), temporary);
    if (copy < 0)
        return FAIL_WRITE(place->path);
    inherit_access(place, copy);
    ggsd_status status =
        copy_all(file->descriptor, copy) && fsync(copy) == 0 ? GGSD_OK : FAIL_WRITE(place->path);
    if (close(copy) != 0 && status == GGSD_OK)
        status = FAIL_WRITE(place->path);
    if (status != GGSD_OK)
        unlinkat(place->directory, temporary, 0);
    return status;
}

static ggsd_status put_file(const new_file *file) {
    char temporary[TEMPORARY_NAME_BYTES];
    inherit_access(&file->place, file->descriptor);
    if (fsync(file->descriptor) != 0)
        return FAIL_WRITE(file->place.path);
    if (!link_as(file, name_temporary(temporary)))
        TRY(copy_as(file, temporary));
    const ggsd_status status = rename_into(&file->place, temporary);
    if (status != GGSD_OK)
        unlinkat(file->place.directory, temporary, 0);
    return status;
}

ggsd_status file_end(new_file *file, ggsd_status status) {
    if (status == GGSD_OK)
        status = put_file(file);
    close(file->descriptor);
    close(file->place.directory);
    return status;
}

/* ---- Folders --------------------------------------------------------------------------------- */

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
    char bare[PATH_MAX], target[PATH_MAX];
    folder->entries = NULL;
    if (!path[0])
        return FAIL_NO_NAME();
    if (!path_beside(bare, "", path))
        return FAIL_WRITE(path);
    for (size_t length = strlen(bare); length > 1 && bare[length - 1] == '/';)
        bare[--length] = '\0';
    if (!realpath(bare, target) && !follow_links(bare, target))
        return FAIL_WRITE(path);
    TRY(check_unused(path, target));
    return open_place(path, target, &folder->place);
}

/* A folder cannot be without a name, so it is made as late as can be. */
static ggsd_status make_folder(new_folder *folder) {
    const int directory = folder->place.directory;
    if (folder->entries)
        return GGSD_OK;
    while (mkdirat(directory, name_temporary(folder->temporary), ACCESSPERMS) != 0)
        if (errno != EEXIST)
            return FAIL_WRITE(folder->place.path);
    const int made = openat(directory, folder->temporary, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (made >= 0 && (folder->entries = fdopendir(made)))
        return GGSD_OK;
    const ggsd_status status = FAIL_WRITE(folder->place.path);
    if (made >= 0)
        close(made);
    unlinkat(directory, folder->temporary, AT_REMOVEDIR);
    return status;
}

ggsd_status folder_add(new_folder *folder, const char *name, int *descriptor) {
    TRY(make_folder(folder));
    *descriptor =
        openat(dirfd(folder->entries), name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    return *descriptor >= 0
               ? GGSD_OK
               : FAIL(GGSD_ERROR_IO, "cannot write %s in %s: %m", name, folder->place.path);
}

static ggsd_status put_folder(new_folder *folder) {
    TRY(make_folder(folder));
    struct stat old;
    if (fstatat(folder->place.directory, folder->place.name, &old, 0) == 0)
        (void)fchmod(dirfd(folder->entries), old.st_mode & ALLPERMS);
    /* One sync, as there may be a file for each of a million graphs. */
    return syncfs(dirfd(folder->entries)) == 0 ? rename_into(&folder->place, folder->temporary)
                                               : FAIL_WRITE(folder->place.path);
}

static void remove_folder(const new_folder *folder) {
    (void)fchmod(dirfd(folder->entries), S_IRWXU);
    rewinddir(folder->entries);
    for (const char *name = NULL; (name = next_entry(folder->entries));)
        unlinkat(dirfd(folder->entries), name, 0);
    unlinkat(folder->place.directory, folder->temporary, AT_REMOVEDIR);
}

ggsd_status folder_end(new_folder *folder, ggsd_status status) {
    if (status == GGSD_OK)
        status = put_folder(folder);
    if (folder->entries && status != GGSD_OK)
        remove_folder(folder);
    if (folder->entries)
        closedir(folder->entries);
    close(folder->place.directory);
    return status;
}

ggsd_status folder_check(const char *path) {
    new_folder folder;
    TRY(folder_begin(path, &folder));
    const ggsd_status status = make_folder(&folder);
    (void)folder_end(&folder, GGSD_CANCELLED);
    return status;
}
