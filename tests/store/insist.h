#ifndef GGSD_TESTS_STORE_INSIST_H
#define GGSD_TESTS_STORE_INSIST_H

#include <ggsd.h>
#include <stdio.h>
#include <stdlib.h>

/* For code that runs without cmocka too. libFuzzer keeps the input that leads to an abort. */
#define INSIST(condition)                                                                          \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            (void)fprintf(stderr, "%s:%d: not %s; the last error: %s\n", __FILE__, __LINE__,       \
                          #condition, ggsd_last_error());                                          \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#endif
