/* The system's pthreadpool is not built for ThreadSanitizer, which so can't see that a task starts
 * after the call and ends before the return. This tells it that, and nothing about order between
 * tasks. The names are the sanitizer's and the linker's.
 * NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*) */
#include <pthreadpool.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);
__typeof__(pthreadpool_parallelize_1d) __real_pthreadpool_parallelize_1d,
    __wrap_pthreadpool_parallelize_1d;

typedef struct {
    pthreadpool_task_1d_t task;
    void *context;
    char started, finished;
} call;

static void run_task(void *argument, size_t index) {
    call *current = argument;
    __tsan_acquire(&current->started);
    current->task(current->context, index);
    __tsan_release(&current->finished);
}

void __wrap_pthreadpool_parallelize_1d(pthreadpool_t pool, pthreadpool_task_1d_t task,
                                       void *context, size_t count, uint32_t flags) {
    call current = {.task = task, .context = context};
    __tsan_release(&current.started);
    __real_pthreadpool_parallelize_1d(pool, run_task, &current, count, flags);
    __tsan_acquire(&current.finished);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl*) */
