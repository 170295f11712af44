/* Where a file's bytes go as they are printed, so that only the latest are in memory. */
#ifndef GGSD_IO_FORMATS_SINK_H
#define GGSD_IO_FORMATS_SINK_H

#include "io/formats/text.h"
#include "io/scratch.h"

/* Start with `home` and one target. Printers add to `text`, whose status is the sink's. */
typedef struct {
    text_buffer text;
    scratch_home home;
    text_buffer *memory;         /* the target, unless it is NULL */
    struct zip_archive *archive; /* or else its open entry, unless that is NULL */
    int descriptor;              /* or else this */
    struct gzip_packer *packer;  /* if set, the bytes go through it; the sink owns it */
    uint64_t passed;             /* bytes so far, before packing */
} sink;

/* Passes on the text's whole blocks, and gives the status. */
ggsd_status sink_drain(sink *out);

/* Passes on all that can be without changing how the bytes are packed. */
ggsd_status sink_flush(sink *out);

/* Adds to `text` the block of `kept` that starts at `offset`. */
ggsd_status sink_take_block(text_buffer *text, scratch_file *kept, uint64_t offset);

/* Adds all the bytes of `kept`. */
ggsd_status sink_copy(sink *out, scratch_file *kept);

/* Passes on the rest if `status` is GGSD_OK, and frees the sink's memory. */
ggsd_status sink_end(sink *out, ggsd_status status);

#endif
