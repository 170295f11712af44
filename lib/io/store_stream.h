/* A store that is built outside memory, a piece of an entry at a time. */
#ifndef GGSD_IO_STORE_STREAM_H
#define GGSD_IO_STORE_STREAM_H

#include "io/formats/sink.h"
#include "io/store.h"

typedef struct {
    store *store; /* takes small entries as any store does */
    ggsd_file_kind kind;
    uint32_t version;
    sink *out;
    scratch_file image;
    store_type type;     /* of the entry that was begun last */
    text_buffer pending; /* its latest elements */
    uint64_t offset;     /* their place in the image */
} store_stream;

/* If it succeeds, stream_close must follow, and `file` must not move until then. */
ggsd_status stream_open(store_stream *file, ggsd_file_kind kind, uint32_t version, sink *out);

/* Starts an entry. Exactly its elements must be added before the next one starts. */
ggsd_status stream_begin(store_stream *file, const char *name, store_type type, store_shape shape);
ggsd_status stream_add(store_stream *file, const void *elements, size_t bytes);

/* A whole entry from the elements in `kept`. */
ggsd_status stream_copy(store_stream *file, const char *name, store_type type, store_shape shape,
                        scratch_file *kept);

/* Prints the sealed file to its sink if `status` is GGSD_OK, and otherwise passes that on. */
ggsd_status stream_close(store_stream *file, ggsd_status status);

#endif
