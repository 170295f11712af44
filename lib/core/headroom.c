#include "core/headroom.h"

#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TEXT_BYTES = 8192, KILOBYTE = 1024 };

/* `text` starts with a newline, so that every line follows one. A missing file has no lines. */
static void read_text(const char *directory, const char *name, char *text) {
    char path[2 * PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/%s", directory, name);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = file < 0 ? 0 : read(file, text + 1, TEXT_BYTES - 2);
    text[0] = '\n';
    text[1 + (length > 0 ? length : 0)] = '\0';
    if (file >= 0)
        close(file);
}

static double read_number(const char *directory, const char *name, const char *key,
                          double otherwise) {
    char text[TEXT_BYTES], *end = NULL;
    read_text(directory, name, text);
    const char *found = strstr(text, key);
    if (!found)
        return otherwise;
    const double number = (double)strtoull(found + strlen(key), &end, 10);
    return end == found + strlen(key) ? otherwise : number;
}

/* A version of control groups: its mark in /proc/self/cgroup, and its files. */
typedef struct {
    const char *mark, *mount, *limit, *usage, *cached[2];
} group_files;

static const group_files versions[] = {
    {"\n0::",
     "sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {"\ninactive_file ", "\nactive_file "}},
    {":memory:",
     "sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_inactive_file ", "\ntotal_active_file "}},
};

/* Cached files count as used, but give way. */
static double left_in_group(const char *directory, const group_files *files) {
    const double limit = read_number(directory, files->limit, "\n", INFINITY);
    return isinf(limit) ? limit
                        : limit - read_number(directory, files->usage, "\n", 0) +
                              read_number(directory, "memory.stat", files->cached[0], 0) +
                              read_number(directory, "memory.stat", files->cached[1], 0);
}

/* The limits of all enclosing groups hold. A container may see only its own, as the topmost. */
static double left_in_groups(const char *root, const group_files *files) {
    char text[TEXT_BYTES], directory[PATH_MAX];
    read_text(root, "proc/self/cgroup", text);
    const char *found = strstr(text, files->mark),
               *group = found ? found + strlen(files->mark) : "";
    double left = INFINITY;
    for (int length = (int)strcspn(group, "\n"); length >= 0; length--)
        if (!length || group[length] == '/' || group[length] == '\n') {
            (void)snprintf(directory, sizeof directory, "%s/%s%.*s", root, files->mount, length,
                           group);
            left = fmin(left, left_in_group(directory, files));
        }
    return left;
}

static double left_of_limit(const char *root, int resource, const char *used) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return INFINITY;
    return (double)limit.rlim_cur - KILOBYTE * read_number(root, "proc/self/status", used, 0);
}

headroom headroom_under(const char *root) {
    return (headroom){
        fmin(KILOBYTE * read_number(root, "proc/meminfo", "\nMemAvailable:", INFINITY),
             fmin(left_in_groups(root, &versions[0]), left_in_groups(root, &versions[1]))),
        fmin(left_of_limit(root, RLIMIT_AS, "\nVmSize:"),
             left_of_limit(root, RLIMIT_DATA, "\nVmData:"))};
}

headroom headroom_now(void) { return headroom_under(""); }
