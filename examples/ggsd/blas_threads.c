/* Keeps OpenBLAS to one thread, since libggsd already has a thread on each core.
 *
 * OpenBLAS starts a spinning thread for every core as it is loaded. That is before main could set
 * OPENBLAS_NUM_THREADS, and libc discards what is set any earlier. But OpenBLAS counts only the
 * cores that the process may run on, so while the libraries start up there is just one. */
#include <sched.h>
#include <stdbool.h>

static cpu_set_t all_cores;
static bool narrowed;

static void show_one_core(void) {
    const int core = sched_getcpu();
    if (core < 0 || sched_getaffinity(0, sizeof all_cores, &all_cores) != 0)
        return;
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET(core, &one_core);
    narrowed = sched_setaffinity(0, sizeof one_core, &one_core) == 0;
}

/* The loader runs these before any library's constructor, and our own constructors after them. */
__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    show_one_core;

__attribute__((constructor)) static void show_all_cores(void) {
    if (narrowed)
        sched_setaffinity(0, sizeof all_cores, &all_cores);
}
