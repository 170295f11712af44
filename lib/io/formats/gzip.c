#include "io/formats/gzip.h"

#include "core/memory.h"

#include <endian.h>

#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8, STEP_BYTES = 1 << 15, BEST_RATIO = 1032 };

/* Tapes pad a member with zeros. Says whether anything else follows. */
static bool skip_padding(z_stream *stream) {
    for (; stream->avail_in && !*stream->next_in; stream->avail_in--)
        stream->next_in++;
    return stream->avail_in;
}

/* Keeps the bytes while they fit in `room`, and counts them all. */
static ggsd_status inflate_members(z_stream *stream, span packed, graph_reader *reader, size_t room,
                                   text_buffer *out, size_t *size) {
    stream->next_in = (const Bytef *)packed.at;
    stream->avail_in = (uInt)span_length(packed);
    *size = 0;
    for (bool more = true; more;) {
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
        *size += span_length(made);
        TRY(reader_unpack(reader, span_length(made), span_length(packed) - stream->avail_in,
                          *size));
        if (*size <= room)
            text_add_span(out, made);
        TRY(out->status);
        if (result == Z_STREAM_END) {
            inflateReset(stream);
            more = skip_padding(stream);
        }
    }
    return GGSD_OK;
}

ggsd_status gzip_unpack(span packed, graph_reader *reader, text_buffer *out) {
    uint32_t stated = 0; /* the last member's size, unless the file was cut */
    if (span_length(packed) > sizeof stated)
        memcpy(&stated, packed.end - sizeof stated, sizeof stated);
    stated = le32toh(stated);
    if (stated > GGSD_MAX_FILE_BYTES && stated / BEST_RATIO < span_length(packed))
        return FAIL(GGSD_ERROR_LIMIT,
                    "the gzip data unpacks to more than the limit of %u bytes, or is cut short",
                    GGSD_MAX_FILE_BYTES);
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        return FAIL_MEMORY();
    /* Nothing states the size of several members, so large ones are measured before they are kept.
     */
    const uint64_t unpacked_before = reader->unpacked;
    size_t size = 0;
    ggsd_status status =
        inflate_members(&stream, packed, reader, MAX(stated, READER_FREE_BYTES), out, &size);
    if (status == GGSD_OK && size > out->size) {
        reader->unpacked = unpacked_before;
        out->size = 0;
        status = text_reserve(out, size)
                     ? inflate_members(&stream, packed, reader, size, out, &size)
                     : out->status;
    }
    inflateEnd(&stream);
    return status;
}

struct gzip_packer {
    z_stream stream;
    text_buffer packed;
};

ggsd_status gzip_packer_new(gzip_packer **packer) {
    *packer = NEW(gzip_packer, 1);
    return *packer && deflateInit2(&(*packer)->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                   GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK
               ? GGSD_OK
               : FAIL_MEMORY();
}

void gzip_packer_free(gzip_packer *packer) {
    if (!packer)
        return;
    deflateEnd(&packer->stream);
    free(packer->packed.bytes);
    free(packer);
}

ggsd_status gzip_pack(gzip_packer *packer, span bytes, bool last, span *packed) {
    z_stream *stream = &packer->stream;
    stream->next_in = (const Bytef *)bytes.at;
    stream->avail_in = (uInt)span_length(bytes);
    packer->packed.size = 0;
    do {
        stream->next_out = (Bytef *)text_reserve(&packer->packed, STEP_BYTES);
        stream->avail_out = STEP_BYTES;
        TRY(packer->packed.status);
        (void)deflate(stream, last ? Z_FINISH : Z_NO_FLUSH); /* it can only run out of room */
        packer->packed.size += STEP_BYTES - stream->avail_out;
    } while (!stream->avail_out);
    *packed = text_span(&packer->packed);
    return GGSD_OK;
}
