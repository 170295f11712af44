#ifndef GGSD_TESTS_CUDA_TESTING_H
#define GGSD_TESTS_CUDA_TESTING_H

#include "core/memory.h"
#include "stand_in/stand_in.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's failures don't return, which static analysis can't see. */
#define FAIL_UNLESS(condition, ...)                                                                \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define assert_ok(call) FAIL_UNLESS((call) == GGSD_OK, "%s", ggsd_last_error())
#define assert_contains(text, part) FAIL_UNLESS(strstr(text, part), "'%s' lacks '%s'", text, part)

/* Fails if anything of the GPU's is left over, or the thread's context has changed. */
static inline int reset(void **state) {
    (void)state;
    const bool clean = !stand_in.objects && !stand_in.used && !stand_in_contexts();
    stand_in = STAND_IN_DEFAULTS;
    return clean ? 0 : -1;
}

#define TEST(name) cmocka_unit_test_teardown(name, reset)

#endif
