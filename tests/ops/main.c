/* Checks or times every op.
 *
 *     check_ops [--bench] [DEVICE...]
 *
 * With no device, it takes every variant that this CPU can run. */
#include "cpu/cpu.h"
#include "model/device.h"
#include "testing.h"

#include <stdarg.h>

enum { LANES = 2 };

static int checks, failures;

void report(ggsd_status status, const char *format, ...) {
    checks++;
    if (status == GGSD_OK)
        return;
    failures++;
    va_list arguments;
    va_start(arguments, format);
    printf("FAILED ");
    vprintf(format, arguments);
    printf(": %s\n", ggsd_last_error());
    va_end(arguments);
}

int main(int argc, char **argv) {
    const bool timing = argc > 1 && strcmp(argv[1], "--bench") == 0;
    device_list devices = {0};
    for (int a = 1 + timing; a < argc && devices.count < COUNT_OF(devices.at); a++)
        must(device_open(argv[a], LANES, NULL, NULL, &devices.at[devices.count++]));
    for (size_t v = 0; argc == 1 + timing && cpu_variant(v); v++)
        must(cpu_open(cpu_variant(v), LANES, &devices.at[devices.count++]));

    (timing ? bench : test_ops)(&devices);
    for (size_t d = 0; d < devices.count; d++) {
        if (!timing) {
            test_steps(devices.at[d]);
            test_chance(devices.at[d]);
            test_planner(devices.at[d]);
            printf("checked %s\n", devices.at[d]->name);
        }
        devices.at[d]->close(devices.at[d]);
    }
    if (!timing)
        printf("%d of %d checks failed\n", failures, checks);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
