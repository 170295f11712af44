/* HDF5 files with a kind, a format version and a whole-file checksum. A store is built or read in
 * memory. Names are paths such as "denoiser/layer0/up/weight"; groups are made as needed. */
#ifndef GGSD_IO_STORE_H
#define GGSD_IO_STORE_H

#include "io/scratch.h"

#include <stdbool.h>

typedef struct store store;

typedef enum { STORE_F32, STORE_F64, STORE_U32, STORE_U64 } store_type;

/* A scalar has rank 0. */
typedef struct {
    int rank;
    size_t size[2];
} store_shape;

ggsd_status store_new(ggsd_file_kind kind, uint32_t version, store **file);

/* The same in `image`, for store_stream.h. That is whole, but for its seal, after store_flush and
 * store_free. */
ggsd_status store_new_in(scratch_file *image, ggsd_file_kind kind, uint32_t version, store **file);
ggsd_status store_flush(store *file);

/* An entry whose elements the caller writes, from `offset` of the image on. */
ggsd_status store_reserve(store *file, const char *name, store_type type, store_shape shape,
                          uint64_t *offset);

/* A matrix's rows lie `stride` elements apart in `data`; the stride of other ranks is ignored. */
ggsd_status store_put(store *file, const char *name, store_type type, store_shape shape,
                      const void *data, size_t stride);

/* A vector of UTF-8 strings, each padded to the length of the longest. */
ggsd_status store_put_strings(store *file, const char *name, const char *const *strings,
                              size_t count);

/* Replaces `path` atomically. */
ggsd_status store_write(store *file, const char *path);

/* The bytes that store_write would write, to free(), even after a failure. */
ggsd_status store_print(store *file, char **bytes, size_t *size);

/* Checks the checksum before HDF5 sees a byte. Refuses another kind, or a version above `newest`.
 */
ggsd_status store_read(const char *path, ggsd_file_kind kind, uint32_t newest, store **file);

/* The same from bytes, which must outlive the store. Its messages name no file. */
ggsd_status store_parse(const char *bytes, size_t size, ggsd_file_kind kind, uint32_t newest,
                        store **file);

/* The bytes of the file that was read. No more than that can be in its entries. */
size_t store_size(const store *file);

/* True also behind a soft or external link, though reading such an entry is refused. */
bool store_has(store *file, const char *name);
ggsd_status store_shape_of(store *file, const char *name, store_shape *shape);

/* A missing entry, or one of another type or shape, is GGSD_ERROR_FORMAT, naming file and entry. */
ggsd_status store_get(store *file, const char *name, store_type type, store_shape shape, void *data,
                      size_t stride);

/* The list and its text are one block, to free(). A failure gives NULL and 0. */
ggsd_status store_get_strings(store *file, const char *name, const char ***strings, size_t *count);

void store_free(store *file);

#endif
