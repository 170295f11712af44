#include "io/scratch.h"

#include "core/memory.h"
#include "io/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 2 * BLOCK_BYTES };

static const char *temporary_folder(void) {
    const char *named = secure_getenv("TMPDIR");
    return named && *named ? named : P_tmpdir;
}

static ggsd_status fail(const scratch_file *kept) {
    return kept->home.directory == SCRATCH_IN_TMPDIR
               ? FAIL(GGSD_ERROR_IO, "cannot use a temporary file in %s: %m", temporary_folder())
               : FAIL_WRITE(kept->home.output);
}

static ggsd_status write_to_file(const scratch_file *kept, uint64_t offset, const char *bytes,
                                 size_t size) {
    return lseek(kept->descriptor, (off_t)offset, SEEK_SET) >= 0 &&
                   output_write(kept->descriptor, bytes, size)
               ? GGSD_OK
               : fail(kept);
}

static ggsd_status move_to_file(scratch_file *kept) {
    const bool borrowed = kept->home.directory != SCRATCH_IN_TMPDIR;
    const int directory = borrowed ? kept->home.directory
                                   : open(temporary_folder(), O_PATH | O_DIRECTORY | O_CLOEXEC);
    const ggsd_status status =
        directory >= 0 && (kept->descriptor = output_open_unnamed(directory)) >= 0
            ? write_to_file(kept, 0, kept->bytes, kept->size)
            : fail(kept);
    if (!borrowed && directory >= 0)
        close(directory);
    free(kept->bytes);
    kept->bytes = NULL;
    return status;
}

static ggsd_status write_at(scratch_file *kept, uint64_t offset, const char *bytes, size_t size) {
    if (kept->descriptor < 0 && kept->home.directory != SCRATCH_IN_MEMORY &&
        offset + size > MOST_IN_MEMORY)
        TRY(move_to_file(kept));
    if (kept->descriptor >= 0)
        return write_to_file(kept, offset, bytes, size);
    TRY(RESERVE(kept->bytes, kept->capacity, offset + size));
    if (offset > kept->size)
        memset(kept->bytes + kept->size, 0, offset - kept->size);
    memcpy(kept->bytes + offset, bytes, size);
    return GGSD_OK;
}

ggsd_status scratch_write(scratch_file *kept, uint64_t offset, const void *bytes, size_t size) {
    if (!size)
        return kept->status;
    if (kept->status == GGSD_OK)
        kept->status = write_at(kept, offset, bytes, size);
    kept->size = MAX(kept->size, offset + size);
    return kept->status;
}

ggsd_status scratch_read(scratch_file *kept, uint64_t offset, void *bytes, size_t size) {
    const size_t held = offset < kept->size ? MIN(size, kept->size - offset) : 0;
    size_t done = 0;
    if (kept->status == GGSD_OK && kept->descriptor < 0 && held)
        memcpy(bytes, kept->bytes + offset, done = held);
    while (kept->status == GGSD_OK && done < held) {
        errno = EIO; /* if the file ends early */
        const ssize_t got =
            pread(kept->descriptor, (char *)bytes + done, held - done, (off_t)(offset + done));
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            kept->status = fail(kept);
    }
    if (done < size)
        memset((char *)bytes + done, 0, size - done);
    return kept->status;
}

void scratch_clear(scratch_file *kept) {
    if (kept->descriptor >= 0)
        close(kept->descriptor);
    free(kept->bytes);
    *kept = scratch_in(kept->home);
}
