/* Failures: a status for the program and a thread-local message for its user. */
#ifndef GGSD_CORE_STATUS_H
#define GGSD_CORE_STATUS_H

#include <ggsd.h>

enum { MESSAGE_BYTES = 1024 };

/* The arguments may include ggsd_last_error(), to add context to a failure. */
void set_last_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Gives a notice to a caller who may not want any. */
void tell(ggsd_notice_fn notice, void *user, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A macro, so that static analysis sees which status comes back. */
#define FAIL(status, ...) (set_last_error(__VA_ARGS__), (status))
#define FAIL_MEMORY() FAIL(GGSD_ERROR_MEMORY, "out of memory")

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const ggsd_status tried = (call);                                                          \
        if (tried != GGSD_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* For the arguments of public functions. */
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return FAIL(GGSD_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);                \
    } while (0)

#endif
