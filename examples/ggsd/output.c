#include "output.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

void say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("ggsd: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

ggsd_status reported(ggsd_status status) {
    if (status != GGSD_OK)
        say("%s", ggsd_last_error());
    return status;
}

void say_notice(const char *message, void *user) {
    (void)user;
    say("%s", message);
}

ggsd_status print_json(json_t *object) {
    if (!object)
        return COMPLAIN_OF_MEMORY();
    json_dumpf(object, stdout, JSON_REAL_PRECISION(15));
    putchar('\n');
    json_decref(object);
    return GGSD_OK;
}

static bool same_file(const char *path, const char *other) {
    struct stat first, second;
    return other && stat(path, &first) == 0 && stat(other, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

ggsd_status check_not_input(const char *path, const char *input, const char *other_input) {
    if (same_file(path, input) || same_file(path, other_input))
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "%s is an input too: choose another output", path);
    return GGSD_OK;
}

ggsd_status check_output(const char *path, ggsd_file_kind kind, const char *input,
                         const char *other_input) {
    if (strcmp(path, "-") == 0)
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "only graphs can go to standard output: name a file");
    const ggsd_status status = check_not_input(path, input, other_input);
    return status == GGSD_OK ? reported(ggsd_file_check_output(path, kind)) : status;
}
