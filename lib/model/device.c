#include "model/device.h"

#include "cpu/cpu.h"

#include <string.h>

ggsd_status device_open(const char *name, size_t threads, ggsd_notice_fn notice, void *user,
                        nn_device **device) {
    (void)notice, (void)user;
    *device = NULL;
    if (!name || strcmp(name, "auto") == 0 || strcmp(name, "cpu") == 0)
        return cpu_open(NULL, threads, device);
    if (strncmp(name, "cpu:", 4) == 0)
        return cpu_open(name + 4, threads, device);
    return FAIL(GGSD_ERROR_ARGUMENT, "unknown device '%s': use auto or cpu", name);
}
