#include "io/formats/gzip.h"

#include "core/memory.h"

#include <endian.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, STEP_BYTES = 1 << 15, BEST_RATIO = 1032 };

static ggsd_status inflate_members(z_stream *stream, span packed, graph_reader *reader,
                                   text_buffer *out) {
    for (span rest = packed;;) {
        Bytef step[STEP_BYTES];
        stream->next_out = step;
        stream->avail_out = sizeof step;
        const int result = inflate(stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR)
            return FAIL_MEMORY();
        if (result != Z_OK && result != Z_STREAM_END)
            return FAIL(GGSD_ERROR_FORMAT, "the gzip data is %s",
                        result == Z_BUF_ERROR ? "cut short" : "damaged");
        const span made = {(const char *)step, (const char *)stream->next_out};
        rest.at = (const char *)stream->next_in;
        TRY(reader_unpack(reader, span_length(made), (size_t)(rest.at - packed.at),
                          out->size + span_length(made)));
        text_add_span(out, made);
        TRY(out->status);
        if (result == Z_STREAM_END && (!span_length(rest) || !*rest.at)) /* tapes pad with zeros */
            return GGSD_OK;
        if (result == Z_STREAM_END)
            inflateReset(stream);
    }
}

ggsd_status gzip_unpack(span packed, graph_reader *reader, text_buffer *out) {
    uint32_t stated = 0; /* the last member's size, unless the file was cut */
    if (span_length(packed) > sizeof stated)
        memcpy(&stated, packed.end - sizeof stated, sizeof stated);
    if (le32toh(stated) > GGSD_MAX_FILE_BYTES && le32toh(stated) / BEST_RATIO < span_length(packed))
        return FAIL(GGSD_ERROR_LIMIT,
                    "the gzip data unpacks to more than the limit of %u bytes, or is cut short",
                    GGSD_MAX_FILE_BYTES);
    z_stream stream = {.next_in = (const Bytef *)packed.at, .avail_in = (uInt)span_length(packed)};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return FAIL_MEMORY();
    const ggsd_status status = inflate_members(&stream, packed, reader, out);
    inflateEnd(&stream);
    return status;
}

ggsd_status gzip_pack(text_buffer *bytes) {
    z_stream stream = {.next_in = (const Bytef *)bytes->bytes, .avail_in = (uInt)bytes->size};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return FAIL_MEMORY();
    text_buffer packed = {0};
    stream.avail_out = (uInt)deflateBound(&stream, bytes->size);
    if ((stream.next_out = (Bytef *)text_reserve(&packed, stream.avail_out)))
        (void)deflate(&stream, Z_FINISH); /* it has all the room that it can need */
    packed.size = stream.total_out;
    deflateEnd(&stream);
    free(bytes->bytes);
    *bytes = packed;
    return packed.status;
}
