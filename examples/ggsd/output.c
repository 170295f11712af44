#include "output.h"

#include <stdarg.h>
#include <stdio.h>

static bool muted;

void mute(bool silent) { muted = silent; }

void say(const char *format, ...) {
    if (muted)
        return;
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
