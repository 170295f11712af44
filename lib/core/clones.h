/* Compiles a hot function once for each instruction set; the loader picks. The copies do the same
 * arithmetic in the same order, so they give the same results. */
#ifndef GGSD_CORE_CLONES_H
#define GGSD_CORE_CLONES_H

#include <stdint.h> /* defines __GLIBC__ */

/* ThreadSanitizer is not yet running when the loader picks. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) &&                            \
    !defined(__SANITIZE_THREAD__)
#define CLONED __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define CLONED
#endif

#endif
