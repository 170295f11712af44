/* From a `device` option to an open back end. */
#ifndef GGSD_MODEL_DEVICE_H
#define GGSD_MODEL_DEVICE_H

#include "nn/device.h"

/* The device has at most `threads` lanes, and on the CPU exactly that many. `notice` may be NULL.
 * Close the result with its own close function. */
ggsd_status device_open(const char *name, size_t threads, ggsd_notice_fn notice, void *user,
                        nn_device **device);

#endif
