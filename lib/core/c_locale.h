/* The locale in which numbers have a decimal point, whatever the host has set. */
#ifndef GGSD_CORE_C_LOCALE_H
#define GGSD_CORE_C_LOCALE_H

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>

/* glibc and musl give a static object, so this cannot fail and needs no freeing. */
static inline locale_t c_locale(void) { return newlocale(LC_ALL_MASK, "C", (locale_t)0); }

/* vsnprintf in that locale. */
static inline size_t c_locale_print(char *text, size_t size, const char *format,
                                    va_list arguments) {
    locale_t hosts = uselocale(c_locale());
    const int length = vsnprintf(text, size, format, arguments);
    uselocale(hosts);
    return (size_t)length;
}

#endif
