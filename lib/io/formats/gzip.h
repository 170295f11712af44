#ifndef GGSD_IO_FORMATS_GZIP_H
#define GGSD_IO_FORMATS_GZIP_H

#include "io/formats/reader.h"

static inline bool gzip_starts(span bytes) { return span_starts(bytes, "\x1F\x8B"); }

/* Unpacks every member, and checks its CRC. */
ggsd_status gzip_unpack(span packed, graph_reader *reader, text_buffer *out);

/* Replaces the bytes with their packed form. */
ggsd_status gzip_pack(text_buffer *bytes);

#endif
