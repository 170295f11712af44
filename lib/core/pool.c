#include "core/pool.h"

#include "core/memory.h"

#include <pthread.h>
#include <pthreadpool.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct thread_pool {
    pthreadpool_t workers; /* NULL for one thread */
    size_t threads;
};

typedef struct {
    pool_task task;
    void *context;
    size_t count;
    atomic_size_t next;
    pthread_mutex_t lock; /* guards the fields below */
    size_t failed_index;
    ggsd_status status;
    char message[MESSAGE_BYTES];
} pool_job;

ggsd_status pool_resolve_threads(uint32_t requested, size_t *threads) {
    if (requested > POOL_MAX_THREADS)
        return FAIL(GGSD_ERROR_ARGUMENT, "%u threads were asked for; the most is %d", requested,
                    POOL_MAX_THREADS);
    *threads = requested;
    if (!requested) {
        cpu_set_t allowed;
        const long cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                               ? CPU_COUNT(&allowed)
                               : sysconf(_SC_NPROCESSORS_ONLN);
        *threads = (size_t)MIN(MAX(cores, 1), POOL_MAX_THREADS);
    }
    return GGSD_OK;
}

ggsd_status pool_new(uint32_t requested, thread_pool **pool) {
    size_t threads = 0;
    *pool = NULL;
    TRY(pool_resolve_threads(requested, &threads));
    thread_pool *made = NEW(thread_pool, 1);
    if (!made)
        return FAIL_MEMORY();
    made->threads = threads;
    made->workers = threads > 1 ? pthreadpool_create(threads) : NULL;
    if (threads > 1 && !made->workers) {
        free(made);
        return FAIL_MEMORY();
    }
    *pool = made;
    return GGSD_OK;
}

void pool_free(thread_pool *pool) {
    if (pool)
        pthreadpool_destroy(pool->workers);
    free(pool);
}

size_t pool_threads(const thread_pool *pool) { return pool->threads; }

static void take_tasks(void *context, size_t thread) {
    pool_job *job = context;
    for (size_t index; (index = atomic_fetch_add(&job->next, 1)) < job->count;) {
        const ggsd_status status = job->task(job->context, index, thread);
        if (status == GGSD_OK)
            continue;
        atomic_store(&job->next, job->count);
        pthread_mutex_lock(&job->lock);
        if (index < job->failed_index) {
            job->failed_index = index;
            job->status = status;
            (void)snprintf(job->message, sizeof job->message, "%s", ggsd_last_error());
        }
        pthread_mutex_unlock(&job->lock);
    }
}

ggsd_status pool_run(thread_pool *pool, size_t count, pool_task task, void *context) {
    pool_job job = {.task = task,
                    .context = context,
                    .count = count,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .failed_index = count};
    pthreadpool_parallelize_1d(pool->workers, take_tasks, &job, MIN(pool->threads, count), 0);
    return job.status == GGSD_OK ? GGSD_OK : FAIL(job.status, "%s", job.message);
}
