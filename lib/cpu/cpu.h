/* The CPU back end. */
#ifndef GGSD_CPU_CPU_H
#define GGSD_CPU_CPU_H

#include "nn/device.h"

/* The instruction sets that this CPU can run, best first; NULL past the last. */
const char *cpu_variant(size_t index);

/* `variant` is one of those names, or NULL for the best. */
ggsd_status cpu_open(const char *variant, size_t lanes, nn_device **device);

#endif
