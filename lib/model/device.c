#include "model/device.h"

#include "check/self_check.h"
#include "cpu/cpu.h"
#include "model/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* CUDA's libraries can't be unloaded safely. */
static void *load(const char *path) { return dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE); }

/* Where there is no driver this is a few failed look-ups, and nothing of CUDA's gets loaded. */
static bool has_driver(void) {
    void *driver = load("libcuda.so.1");
    if (driver)
        dlclose(driver);
    else
        (void)dlerror(); /* or the host would find it */
    return driver;
}

/* From beside this library if it is there, and otherwise wherever the system finds it. */
static ggsd_status load_module(module_open_fn **open) {
    static const char inside_library = 0;
    char path[PATH_MAX] = "";
    Dl_info library = {0};
    const char *slash = dladdr(&inside_library, &library) ? strrchr(library.dli_fname, '/') : NULL;
    if (slash)
        (void)snprintf(path, sizeof path, "%.*s/%s", (int)(slash - library.dli_fname),
                       library.dli_fname, MODULE_FILE);
    void *module = load(slash && access(path, F_OK) == 0 ? path : MODULE_FILE);
    *open = module ? (module_open_fn *)dlsym(module, MODULE_ENTRY) : NULL;
    const ggsd_status status =
        *open ? GGSD_OK
              : FAIL(GGSD_ERROR_DEVICE,
                     "the GPU module, which needs CUDA, cuBLAS and cuDNN, can't be loaded: %s",
                     dlerror());
    if (module)
        dlclose(module);
    return status;
}

static ggsd_status open_gpu(int index, size_t threads, nn_device **device) {
    module_open_fn *open = NULL;
    nn_device *gpu = NULL;
    TRY(load_module(&open));
    TRY(open(set_last_error, GGSD_VERSION, MODULE_CONTRACT, index, threads, &gpu));
    const ggsd_status status = self_check(gpu);
    if (status == GGSD_OK) {
        *device = gpu;
        return GGSD_OK;
    }
    char message[MESSAGE_BYTES];
    (void)snprintf(message, sizeof message, "%s failed its self-check: %.800s", gpu->name,
                   ggsd_last_error());
    gpu->close(gpu);
    return FAIL(status == GGSD_ERROR_MEMORY ? status : GGSD_ERROR_DEVICE, "%s", message);
}

static ggsd_status open_best(size_t threads, ggsd_notice_fn notice, void *user,
                             nn_device **device) {
    if (has_driver()) {
        if (open_gpu(0, threads, device) == GGSD_OK)
            return GGSD_OK;
        char message[MESSAGE_BYTES];
        (void)snprintf(message, sizeof message, "using the CPU: %s", ggsd_last_error());
        if (notice)
            notice(message, user);
    }
    return cpu_open(NULL, threads, device);
}

/* The N of "cuda:N", 0 for "cuda", and -1 for anything else. */
static int gpu_index(const char *name) {
    enum { MOST_DIGITS = 6 };
    if (strcmp(name, "cuda") == 0)
        return 0;
    if (strncmp(name, "cuda:", 5) != 0)
        return -1;
    const size_t digits = strspn(name + 5, "0123456789");
    return digits && digits <= MOST_DIGITS && !name[5 + digits] ? (int)strtol(name + 5, NULL, 10)
                                                                : -1;
}

ggsd_status device_open(const char *name, size_t threads, ggsd_notice_fn notice, void *user,
                        nn_device **device) {
    *device = NULL;
    if (!name || strcmp(name, "auto") == 0)
        return open_best(threads, notice, user, device);
    if (strcmp(name, "cpu") == 0)
        return cpu_open(NULL, threads, device);
    if (strncmp(name, "cpu:", 4) == 0)
        return cpu_open(name + 4, threads, device);
    const int index = gpu_index(name);
    if (index < 0)
        return FAIL(GGSD_ERROR_ARGUMENT, "unknown device '%s': use auto, cpu, cuda or cuda:N",
                    name);
    if (!has_driver())
        return FAIL(GGSD_ERROR_DEVICE,
                    "device '%s' needs an NVIDIA driver, and libcuda.so.1 can't be loaded", name);
    return open_gpu(index, threads, device);
}
