#ifndef GGSD_CHECK_SELF_CHECK_H
#define GGSD_CHECK_SELF_CHECK_H

#include "nn/device.h"

/* Compares every op and the optimiser step with the CPU's, on a few small graphs. A difference is
 * GGSD_ERROR_NUMERIC, and the message says where it is. */
ggsd_status self_check(nn_device *device);

#endif
