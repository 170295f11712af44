/* Zip archives. */
#ifndef GGSD_IO_FORMATS_ZIP_H
#define GGSD_IO_FORMATS_ZIP_H

#include "io/formats/reader.h"
#include "io/scratch.h"

static inline bool zip_starts(span bytes) {
    return span_starts(bytes, "PK\3\4") || span_starts(bytes, "PK\5\6");
}

enum { ZIP_MAX_FILES = 1 << 20 };

typedef struct zip_archive zip_archive;

/* Adds the files' names to `names`, which is empty. `bytes` must outlive the archive. */
ggsd_status zip_open(span bytes, dictionary *names, zip_archive **archive);

/* The file whose name has this code. Checks its CRC, and adds its packed size to what the reader
 * has read. */
ggsd_status zip_unpack(zip_archive *archive, uint32_t code, graph_reader *reader, text_buffer *out);

/* An archive that is written to `out`, and is whole once it has been closed. */
ggsd_status zip_create(scratch_file *out, zip_archive **archive);

/* Starts a file, which ends with the next one or the archive, and adds to it. */
ggsd_status zip_begin(zip_archive *archive, const char *name);
ggsd_status zip_write(zip_archive *archive, span bytes);

/* Accepts NULL. A failure to write is left in the status of `out`. */
void zip_close(zip_archive *archive);

#endif
