/* What the stand-ins share. */
#ifndef GGSD_TESTS_STAND_IN_INSIDE_H
#define GGSD_TESTS_STAND_IN_INSIDE_H

#include "core/memory.h"
#include "stand_in.h"

#include <cuda_runtime_api.h>
#include <stdint.h>
#include <string.h>

_Noreturn void broken(const char *rule, const char *call);
#define RULE(condition) ((condition) ? (void)0 : broken(#condition, __func__))

/* Holds the stand-ins' one lock until the function returns. */
int lock(void);
void unlock(const int *held);
#define LOCKED __attribute__((cleanup(unlock), unused)) const int held = lock()

/* Begins a call that needs a context. UNCAPTURED is for those that a capturing thread can't make.
 */
bool thread_is_capturing(void);
#define CALL                                                                                       \
    LOCKED;                                                                                        \
    RULE(stand_in_contexts() == 1)
#define UNCAPTURED_CALL                                                                            \
    CALL;                                                                                          \
    RULE(!thread_is_capturing())

/* Whether this call is the one that the test wants to fail. */
bool must_fail(void);
cudaError_t failure(cudaError_t error);

void *new_object(size_t bytes);
void free_object(void *object);

/* Whether the range lies within one allocation. */
bool is_on_gpu(const void *start, size_t bytes);
bool is_pinned(const void *start, size_t bytes);
void expose_gpu_memory(bool exposed);

static inline bool is_aligned(const void *address, size_t alignment) {
    return alignment && (uintptr_t)address % alignment == 0;
}

/* Queues or captures a call of `run` on a copy of the arguments. */
void enqueue(cudaStream_t stream, void (*run)(const void *arguments), const void *arguments,
             size_t bytes);

#endif
