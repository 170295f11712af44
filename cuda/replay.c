/* Work that repeats is recorded as a CUDA graph, which one call launches. The first time it runs
 * directly, so the vendor's libraries do their loading and planning outside a capture. */
#include "gpu.h"

#include <string.h>

enum { RECORDINGS = 64 };

typedef struct {
    gpu_key key;
    cudaGraphExec_t graph;
    bool refused; /* recording failed, so this work always runs directly */
    uint64_t last_use;
} recording;

struct gpu_replays {
    gpu_key key;
    uint64_t uses;
    recording recordings[RECORDINGS];
};

ggsd_status replays_new(gpu_replays **replays) {
    *replays = NEW(gpu_replays, 1);
    return *replays ? GGSD_OK : FAIL_MEMORY();
}

/* CUDA keeps a graph that is still running until it ends. */
static void forget(recording *r) {
    if (r->graph)
        (void)cudaGraphExecDestroy(r->graph);
    free(r->key.words);
    *r = (recording){0};
}

void replays_free(gpu_replays *replays) {
    if (!replays)
        return;
    for (int r = 0; r < RECORDINGS; r++)
        forget(&replays->recordings[r]);
    free(replays->key.words);
    free(replays);
}

gpu_key *replay_key(gpu_lane *lane) {
    gpu_key *key = &lane->replays->key;
    key->count = 0;
    key->status = GGSD_OK;
    return key;
}

void key_add(gpu_key *key, const uint64_t *words, size_t count) {
    if (key->status || (key->status = RESERVE(key->words, key->capacity, key->count + count)))
        return;
    memcpy(key->words + key->count, words, count * sizeof *words);
    key->count += count;
}

/* The recording with the current key, or else the one that has gone unused longest. */
static recording *find(gpu_replays *replays, bool *known) {
    const gpu_key *key = &replays->key;
    recording *oldest = replays->recordings;
    for (recording *r = oldest; r < replays->recordings + RECORDINGS; r++) {
        *known = r->key.count == key->count &&
                 memcmp(r->key.words, key->words, key->count * sizeof *key->words) == 0;
        if (*known)
            return r;
        oldest = r->last_use < oldest->last_use ? r : oldest;
    }
    return oldest;
}

/* NULL if it can't be done. */
static cudaGraphExec_t record(gpu_lane *lane, gpu_work work, const void *subject) {
    cudaGraph_t graph = NULL;
    cudaGraphExec_t ready = NULL;
    pthread_mutex_lock(lane->capture_lock);
    /* In this mode the host's other threads may go on using CUDA as they like. */
    bool failed = CUDA(cudaStreamBeginCapture, lane->stream, cudaStreamCaptureModeThreadLocal);
    if (!failed) {
        failed = work(lane, subject);
        failed |= CUDA(cudaStreamEndCapture, lane->stream, &graph) != GGSD_OK;
    }
    pthread_mutex_unlock(lane->capture_lock);
    failed = failed || CUDA(cudaGraphInstantiate, &ready, graph, 0);
    if (graph)
        (void)cudaGraphDestroy(graph);
    return failed ? NULL : ready;
}

ggsd_status replay(gpu_lane *lane, gpu_work work, const void *subject) {
    gpu_replays *replays = lane->replays;
    TRY(replays->key.status);
    bool known = false;
    recording *r = find(replays, &known);
    if (!known) {
        TRY(work(lane, subject));
        forget(r);
        *r = (recording){.key = replays->key, .last_use = ++replays->uses};
        replays->key = (gpu_key){0};
        return GGSD_OK;
    }
    r->last_use = ++replays->uses;
    if (!r->graph && !r->refused) {
        r->graph = record(lane, work, subject);
        r->refused = !r->graph;
    }
    return r->graph ? CUDA(cudaGraphLaunch, r->graph, lane->stream) : work(lane, subject);
}
