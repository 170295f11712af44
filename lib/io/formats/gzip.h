#ifndef GGSD_IO_FORMATS_GZIP_H
#define GGSD_IO_FORMATS_GZIP_H

#include "io/formats/reader.h"

static inline bool gzip_starts(span bytes) { return span_starts(bytes, "\x1F\x8B"); }

/* Unpacks every member into `out`, which is empty, and checks its CRC. */
ggsd_status gzip_unpack(span packed, graph_reader *reader, text_buffer *out);

typedef struct gzip_packer gzip_packer;

/* Free it even after a failure. */
ggsd_status gzip_packer_new(gzip_packer **packer);
void gzip_packer_free(gzip_packer *packer);

/* Takes the next bytes, and gives what is packed by now, which lasts until the next call. */
ggsd_status gzip_pack(gzip_packer *packer, span bytes, bool last, span *packed);

#endif
