/* How much more memory this process can take. */
#ifndef GGSD_CORE_HEADROOM_H
#define GGSD_CORE_HEADROOM_H

#include <stddef.h>

/* In bytes, and infinite where no limit is known. */
typedef struct {
    double memory;    /* the least that the machine and the process's control groups leave */
    double addresses; /* what its resource limits leave, where untouched pages count too */
} headroom;

headroom headroom_now(void);

/* The same, with /proc and /sys found under `root`. */
headroom headroom_under(const char *root);

#endif
