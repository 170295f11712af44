/* Runs of calls with fleeting results, which a back end may do as one. */
#ifndef GGSD_CHECK_RUNS_H
#define GGSD_CHECK_RUNS_H

#include "nn/device.h"

ggsd_status check_runs(nn_device *device, nn_device *trusted);

#endif
