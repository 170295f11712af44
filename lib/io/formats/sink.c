#include "io/formats/sink.h"

#include "core/memory.h"
#include "io/formats/gzip.h"
#include "io/formats/zip.h"
#include "io/output.h"

static ggsd_status deliver(sink *out, span bytes) {
    if (out->memory) {
        text_add_span(out->memory, bytes);
        return out->memory->status;
    }
    if (out->archive)
        return zip_write(out->archive, bytes);
    return output_write(out->descriptor, bytes.at, span_length(bytes))
               ? GGSD_OK
               : FAIL_WRITE(out->home.output);
}

/* Packing goes a block at a time, as its result may depend on where its input is cut. */
static ggsd_status pack(sink *out, span bytes, bool last) {
    do {
        const span block = {bytes.at, bytes.at + MIN(span_length(bytes), BLOCK_BYTES)};
        span packed;
        bytes.at = block.end;
        TRY(gzip_pack(out->packer, block, last && !span_length(bytes), &packed));
        TRY(deliver(out, packed));
    } while (span_length(bytes));
    return GGSD_OK;
}

static ggsd_status pass_on(sink *out, size_t size, bool last) {
    text_buffer *text = &out->text;
    if (text->status != GGSD_OK || (!size && !last))
        return text->status;
    const span bytes = {text_span(text).at, text_span(text).at + size};
    text->status = out->packer ? pack(out, bytes, last) : deliver(out, bytes);
    out->passed += size;
    text->size -= size;
    if (text->size)
        memmove(text->bytes, bytes.end, text->size);
    return text->status;
}

ggsd_status sink_drain(sink *out) {
    return pass_on(out, out->text.size / BLOCK_BYTES * BLOCK_BYTES, false);
}

ggsd_status sink_flush(sink *out) {
    return out->packer ? sink_drain(out) : pass_on(out, out->text.size, false);
}

ggsd_status sink_take_block(text_buffer *text, scratch_file *kept, uint64_t offset) {
    const size_t size = MIN(kept->size - offset, BLOCK_BYTES);
    char *place = text_reserve(text, size);
    TRY(place ? scratch_read(kept, offset, place, size) : text->status);
    text->size += size;
    return GGSD_OK;
}

ggsd_status sink_copy(sink *out, scratch_file *kept) {
    TRY(kept->status);
    for (uint64_t done = 0; done < kept->size; done += BLOCK_BYTES) {
        TRY(sink_take_block(&out->text, kept, done));
        TRY(sink_drain(out));
    }
    return GGSD_OK;
}

ggsd_status sink_end(sink *out, ggsd_status status) {
    if (status == GGSD_OK)
        status = pass_on(out, out->text.size, true);
    gzip_packer_free(out->packer);
    free(out->text.bytes);
    out->packer = NULL;
    out->text = (text_buffer){0};
    return status;
}
