#include "io/store_stream.h"

#include "core/memory.h"
#include "io/seal.h"

#include <endian.h>

ggsd_status stream_open(store_stream *file, ggsd_file_kind kind, uint32_t version, sink *out) {
    *file = (store_stream){
        .kind = kind, .version = version, .out = out, .image = scratch_in(out->home)};
    const ggsd_status status = store_new_in(&file->image, kind, version, &file->store);
    if (status != GGSD_OK)
        scratch_clear(&file->image);
    return status;
}

static void reverse_each(char *bytes, size_t size, size_t width) {
    for (size_t at = 0; at < size; at += width)
        for (char *low = bytes + at, *high = low + width - 1; low < high; low++, high--) {
            const char swapped = *low;
            *low = *high;
            *high = swapped;
        }
}

/* Entries are little-endian. */
static ggsd_status write_pending(store_stream *file) {
    char *bytes = file->pending.bytes;
    const size_t size = file->pending.size;
    TRY(file->pending.status);
    if (BYTE_ORDER == BIG_ENDIAN)
        reverse_each(bytes, size, file->type == STORE_F32 || file->type == STORE_U32 ? 4 : 8);
    file->pending.size = 0;
    file->offset += size;
    return scratch_write(&file->image, file->offset - size, bytes, size);
}

ggsd_status stream_begin(store_stream *file, const char *name, store_type type, store_shape shape) {
    TRY(write_pending(file));
    file->type = type;
    return store_reserve(file->store, name, type, shape, &file->offset);
}

ggsd_status stream_add(store_stream *file, const void *elements, size_t bytes) {
    text_add_span(&file->pending, (span){elements, (const char *)elements + bytes});
    return file->pending.size < BLOCK_BYTES ? file->pending.status : write_pending(file);
}

ggsd_status stream_copy(store_stream *file, const char *name, store_type type, store_shape shape,
                        scratch_file *kept) {
    TRY(stream_begin(file, name, type, shape));
    for (uint64_t done = 0; done < kept->size; done += BLOCK_BYTES) {
        TRY(sink_take_block(&file->pending, kept, done));
        TRY(write_pending(file));
    }
    return GGSD_OK;
}

static ggsd_status print_sealed(store_stream *file) {
    char start[SEAL_BYTES];
    TRY(seal_write_before(start, &file->image, file->kind, file->version));
    text_add_span(&file->out->text, (span){start, start + sizeof start});
    return sink_copy(file->out, &file->image);
}

ggsd_status stream_close(store_stream *file, ggsd_status status) {
    if (status == GGSD_OK)
        status = write_pending(file);
    if (status == GGSD_OK)
        status = store_flush(file->store);
    store_free(file->store);
    if (status == GGSD_OK)
        status = print_sealed(file);
    scratch_clear(&file->image);
    free(file->pending.bytes);
    return status;
}
