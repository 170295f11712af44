/* Bytes that are kept for a while: in memory while they are few, and then in a file with no name.
 */
#ifndef GGSD_IO_SCRATCH_H
#define GGSD_IO_SCRATCH_H

#include "core/status.h"

/* In place of a directory's descriptor. */
enum { SCRATCH_IN_MEMORY = -1, SCRATCH_IN_TMPDIR = -2 };

typedef struct {
    int directory;
    const char *output; /* what it serves, for messages */
} scratch_home;

/* How much to move at a time. */
enum { BLOCK_BYTES = 1 << 16 };

/* After a failure, writes are ignored and reads give zeros, so `status` can be checked later. */
typedef struct {
    scratch_home home;
    uint64_t size;
    ggsd_status status;
    int descriptor; /* -1 while the bytes are in memory */
    char *bytes;
    size_t capacity;
} scratch_file;

static inline scratch_file scratch_in(scratch_home home) {
    return (scratch_file){.home = home, .descriptor = -1};
}

/* Both give the status. What was never written reads as zeros. */
ggsd_status scratch_write(scratch_file *kept, uint64_t offset, const void *bytes, size_t size);
ggsd_status scratch_read(scratch_file *kept, uint64_t offset, void *bytes, size_t size);

static inline ggsd_status scratch_append(scratch_file *kept, const void *bytes, size_t size) {
    return scratch_write(kept, kept->size, bytes, size);
}

void scratch_clear(scratch_file *kept);

#endif
