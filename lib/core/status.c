#include "core/status.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[MESSAGE_BYTES];

/* Numbers get a decimal point in any locale. The "C" locale is static, and needs no freeing. */
static void compose(char *message, const char *format, va_list arguments) {
    locale_t hosts = uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
    (void)vsnprintf(message, MESSAGE_BYTES, format, arguments);
    uselocale(hosts);
}

void set_last_error(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    compose(message, format, arguments);
    va_end(arguments);
    memcpy(last_error, message, strlen(message) + 1);
}

void tell(ggsd_notice_fn notice, void *user, const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    compose(message, format, arguments);
    va_end(arguments);
    if (notice)
        notice(message, user);
}

const char *ggsd_last_error(void) { return last_error; }

const char *ggsd_version(void) { return GGSD_VERSION; }
