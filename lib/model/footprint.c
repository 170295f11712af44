#include "model/footprint.h"

#include "core/memory.h"
#include "predictor/scene.h"

#include <stdio.h>
#include <string.h>

/* Most of a node's nearest neighbours have it among theirs, so they share a pair. */
#define PAIRS_A_NEIGHBOUR 0.62
/* A runner's room to grow, and its ops' scratch memory. */
#define MARGIN 1.25
#define MEGABYTE 1e6

/* Addresses that stay mostly untouched: a new thread's stack and heap, and the buffer that OpenBLAS
 * maps for each caller. It would wait for ever for one that a resource limit denies it. */
#define THREAD_ADDRESSES 80e6
#define LAPACK_ADDRESSES 140e6

/* A pair's links and paths take about this, on the host and again on the device. */
enum { PAIR_STRUCTURE_BYTES = 150 };

bool device_is_host(const nn_device *device) { return strncmp(device->name, "cpu", 3) == 0; }

double expected_pairs(predictor_config config, uint32_t neighbours, size_t nodes) {
    if (config.paper || nodes < 2)
        return 0;
    config.neighbours = neighbours;
    const double granted = scene_neighbours(&config, (int)nodes);
    return (double)nodes * fmin(PAIRS_A_NEIGHBOUR * granted, (double)(nodes - 1) / 2);
}

double runner_footprint(const nn_program *program, const nn_device *device, size_t nodes,
                        double pairs) {
    nodes = MAX(nodes, 1);
    const double rows[NN_DOMAINS] = {[NN_GRAPHS] = 1,
                                     [NN_NODES] = (double)nodes,
                                     [NN_PAIRS] = pairs,
                                     [NN_TOKENS] = program->extras.tokens,
                                     [NN_CELLS] =
                                         program->extras.cells ? (double)nodes * (double)nodes : 0};
    const int on_host = device_is_host(device);
    double floats = 0, all_rows = 0;
    for (int d = 0; d < NN_DOMAINS; d++) {
        floats += on_host * rows[d] * (double)program->columns[d];
        all_rows += d == NN_GRAPHS ? 0 : rows[d];
    }
    for (const nn_value *x = program->values; x < program->values + program->value_count; x++)
        floats += x->input || x->kept ? rows[x->domain] * x->cols : 0;
    const double bytes =
        floats * sizeof(float) + rows[NN_PAIRS] * PAIR_STRUCTURE_BYTES * (1 + on_host);
    /* A batch that is not quite full may still be given the largest graph. */
    return MARGIN * bytes * (1 + (double)device->batch_rows / all_rows);
}

double weights_footprint(const nn_device *device, const nn_layout *layout) {
    return device_is_host(device)
               ? (double)(layout->floats * sizeof(float) + device->packed_bytes(device, layout))
               : 0;
}

static headroom taken_by(footprint need, size_t threads) {
    const double memory = need.shared + (double)threads * need.each_thread;
    return (headroom){memory, memory + (double)(threads - 1) * THREAD_ADDRESSES +
                                  (need.encodes ? (double)threads * LAPACK_ADDRESSES : 0)};
}

double footprint_spare(footprint need, headroom room, size_t threads) {
    const headroom taken = taken_by(need, threads);
    return fmin(room.memory - taken.memory, room.addresses - taken.addresses);
}

ggsd_status footprint_fit(footprint need, headroom room, const char *job, size_t nodes,
                          size_t *threads) {
    for (; *threads; --*threads)
        if (footprint_spare(need, room, *threads) >= 0)
            return GGSD_OK;
    const headroom taken = taken_by(need, 1);
    const bool physical = taken.memory > room.memory;
    return FAIL(GGSD_ERROR_MEMORY,
                "%s graphs of %zu nodes needs at least %.0f MB of memory, and %.0f MB is at hand",
                job, nodes, ceil((physical ? taken.memory : taken.addresses) / MEGABYTE),
                floor(fmax(physical ? room.memory : room.addresses, 0) / MEGABYTE));
}

void notice_fewer_threads(size_t threads, size_t wanted, ggsd_notice_fn notice, void *user) {
    if (threads < wanted)
        tell(notice, user, "using %zu of %zu threads, as there is no memory for more", threads,
             wanted);
}
