#ifndef TRAIN_H
#define TRAIN_H

#include "command.h"

/* Runs train_command, whose arguments have been parsed, as one of several ranks. Only rank 0 writes
 * files. */
ggsd_status train_as_rank(uint32_t rank, uint32_t ranks, ggsd_all_reduce_fn all_reduce);

#endif
