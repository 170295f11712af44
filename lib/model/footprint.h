/* The memory that a job will need, and how many threads can work in what is at hand. Sizes are in
 * bytes, of the host's memory. */
#ifndef GGSD_MODEL_FOOTPRINT_H
#define GGSD_MODEL_FOOTPRINT_H

#include "core/headroom.h"
#include "model/model.h"

typedef struct {
    double shared, each_thread;
    bool encodes; /* its threads call LAPACK */
} footprint;

bool device_is_host(const nn_device *device);

/* About how many pairs the predictor keeps for a graph, if it had so many neighbours. */
double expected_pairs(predictor_config config, uint32_t neighbours, size_t nodes);

/* A runner whose largest graph has so many nodes and pairs. */
double runner_footprint(const nn_program *program, const nn_device *device, size_t nodes,
                        double pairs);

/* One nn_weights. */
double weights_footprint(const nn_device *device, const nn_layout *layout);

/* What would be left of `room`: negative if the job does not fit. */
double footprint_spare(footprint need, headroom room, size_t threads);

/* Lowers `threads` to as many as fit, or refuses the job if one does not. `job` names it in the
 * message, before "graphs of N nodes". */
ggsd_status footprint_fit(footprint need, headroom room, const char *job, size_t nodes,
                          size_t *threads);

/* Says so, if `threads` is fewer than `wanted`. */
void notice_fewer_threads(size_t threads, size_t wanted, ggsd_notice_fn notice, void *user);

#endif
