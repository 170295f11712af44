#include "core/status.h"

#include "core/c_locale.h"

#include <string.h>

static _Thread_local char last_error[MESSAGE_BYTES];

void set_last_error(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    c_locale_print(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

void tell(ggsd_notice_fn notice, void *user, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    c_locale_print(message, sizeof message, format, arguments);
    va_end(arguments);
    if (notice)
        notice(message, user);
}

const char *ggsd_last_error(void) { return last_error; }

const char *ggsd_version(void) { return GGSD_VERSION; }
