/* What libggsd and its GPU module agree on. The two are built together. */
#ifndef GGSD_MODEL_MODULE_H
#define GGSD_MODEL_MODULE_H

#include "nn/device.h"

#define MODULE_FILE "libggsd-cuda.so"
#define MODULE_ENTRY "ggsd_cuda_open"

/* Tells apart builds of one version whose ops or structs differ. */
#define MODULE_CONTRACT                                                                            \
    ((uint64_t)NN_OPS << 48 | sizeof(nn_device) << 32 | sizeof(nn_call) << 16 | sizeof(nn_context))

/* libggsd's set_last_error. */
typedef void (*module_report_fn)(const char *format, ...);

/* Opens GPU number `index` with at most `threads` lanes. The first three arguments never change. */
typedef ggsd_status module_open_fn(module_report_fn set_error, const char *version,
                                   uint64_t contract, int index, size_t threads,
                                   nn_device **device);

#endif
