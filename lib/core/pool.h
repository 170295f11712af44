/* Threads. A pool lives for one public call, so that none exists when the host forks. */
#ifndef GGSD_CORE_POOL_H
#define GGSD_CORE_POOL_H

#include "core/status.h"

enum { POOL_MAX_THREADS = 1024 };

typedef struct thread_pool thread_pool;

/* The count that a `threads` option means: 0 is every core that this process may use. */
ggsd_status pool_resolve_threads(uint32_t requested, size_t *threads);

ggsd_status pool_new(uint32_t requested, thread_pool **pool);
void pool_free(thread_pool *pool);
size_t pool_threads(const thread_pool *pool);

/* `thread` is below pool_threads, and no two running tasks share it. */
typedef ggsd_status (*pool_task)(void *context, size_t index, size_t thread);

/* Runs the task for each index below `count`, handing indices out in order. After a failure no more
 * are started, and the caller gets the status and message of the lowest index that failed. */
ggsd_status pool_run(thread_pool *pool, size_t count, pool_task task, void *context);

#endif
