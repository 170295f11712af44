#include "io/seal.h"

#include "core/memory.h"
#include "io/file.h"
#include "io/formats/text.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

enum { FIELD_BYTES = 8 };

/* Little-endian fields, in order. Every format version keeps them, so that any release can tell a
 * newer file from a damaged one. The checksum covers all that follows it. */
typedef enum { MAGIC, CHECKSUM, LENGTH, KIND, VERSION } seal_field;

enum { UNCHECKED_BYTES = (CHECKSUM + 1) * FIELD_BYTES };

static const char OUR_MAGIC[] = "\x89GGSD\r\n\x1a", HDF5_MAGIC[] = "\x89HDF\r\n\x1a\n";

static uint64_t field_get(const char *bytes, seal_field field) {
    uint64_t stored = 0;
    memcpy(&stored, bytes + (size_t)field * FIELD_BYTES, FIELD_BYTES);
    return le64toh(stored);
}

static void field_set(char *bytes, seal_field field, uint64_t value) {
    const uint64_t stored = htole64(value);
    memcpy(bytes + (size_t)field * FIELD_BYTES, &stored, FIELD_BYTES);
}

static uint64_t checksum_of(const char *bytes, size_t size) {
    return XXH3_64bits(bytes + UNCHECKED_BYTES, size - UNCHECKED_BYTES);
}

/* True also of a file that ends within the magic number. */
static bool starts_like(const char *start, size_t size, const char *magic) {
    return size && memcmp(start, magic, MIN(size, FIELD_BYTES)) == 0;
}

const char *seal_kind_name(ggsd_file_kind kind) {
    return kind == GGSD_FILE_MODEL ? "model" : kind == GGSD_FILE_SPECTRA ? "spectra" : "graph";
}

static void describe(char *bytes, uint64_t size, ggsd_file_kind kind, uint32_t version) {
    memset(bytes, 0, SEAL_BYTES);
    memcpy(bytes, OUR_MAGIC, FIELD_BYTES);
    field_set(bytes, LENGTH, size);
    field_set(bytes, KIND, kind);
    field_set(bytes, VERSION, version);
}

void seal_write(char *bytes, size_t size, ggsd_file_kind kind, uint32_t version) {
    describe(bytes, size, kind, version);
    field_set(bytes, CHECKSUM, checksum_of(bytes, size));
}

ggsd_status seal_write_before(char start[SEAL_BYTES], scratch_file *rest, ggsd_file_kind kind,
                              uint32_t version) {
    XXH3_state_t *hash = XXH3_createState();
    if (!hash)
        return FAIL_MEMORY();
    describe(start, SEAL_BYTES + rest->size, kind, version);
    XXH3_64bits_reset(hash);
    XXH3_64bits_update(hash, start + UNCHECKED_BYTES, SEAL_BYTES - UNCHECKED_BYTES);
    char block[BLOCK_BYTES / 4];
    for (uint64_t done = 0; done < rest->size; done += sizeof block) {
        const size_t size = MIN(rest->size - done, sizeof block);
        (void)scratch_read(rest, done, block, size);
        XXH3_64bits_update(hash, block, size);
    }
    field_set(start, CHECKSUM, XXH3_64bits_digest(hash));
    XXH3_freeState(hash);
    return rest->status;
}

bool seal_is_hdf5(const char *path, const char *start, size_t size) {
    const char *extension = strrchr(path, '.');
    return starts_like(start, size, OUR_MAGIC) || starts_like(start, size, HDF5_MAGIC) ||
           (extension && (span_is_one_of(span_of(extension + 1), "h5,hdf5")));
}

ggsd_status seal_read_kind(const char *path, const char *start, size_t size, ggsd_file_kind *kind) {
    if (!size)
        return FAIL(GGSD_ERROR_FORMAT, "%s is empty", path);
    if (!starts_like(start, size, OUR_MAGIC))
        return FAIL(GGSD_ERROR_FORMAT, "%s is %s", path,
                    starts_like(start, size, HDF5_MAGIC)
                        ? "an HDF5 file that ggsd did not write"
                        : "not a ggsd model, nor any other HDF5 file");
    if (size < SEAL_BYTES)
        return FAIL(GGSD_ERROR_FORMAT, "%s is truncated: it has only %zu bytes", path, size);
    const uint64_t claimed = field_get(start, KIND);
    if (claimed > GGSD_FILE_SPECTRA)
        return FAIL(GGSD_ERROR_FORMAT, "%s is damaged, or of a kind that libggsd %s does not know",
                    path, GGSD_VERSION);
    *kind = (ggsd_file_kind)claimed;
    return GGSD_OK;
}

ggsd_status seal_check_replace(const char *path, ggsd_file_kind kind) {
    TRY(file_check_replace(path));
    char start[SEAL_BYTES];
    size_t size = 0;
    ggsd_file_kind old = kind;
    if (file_peek(path, start, sizeof start, &size) != GGSD_OK ||
        seal_read_kind(path, start, size, &old) != GGSD_OK || old == kind)
        return GGSD_OK;
    return FAIL(GGSD_ERROR_ARGUMENT, "%s is a %s file; remove it first to have a %s file there",
                path, seal_kind_name(old), seal_kind_name(kind));
}

ggsd_status seal_check(const char *path, const char *bytes, size_t size, ggsd_file_kind kind,
                       uint32_t newest) {
    ggsd_file_kind found = kind;
    TRY(seal_read_kind(path, bytes, size, &found));
    const uint64_t length = field_get(bytes, LENGTH), version = field_get(bytes, VERSION);
    if (size < length)
        return FAIL(GGSD_ERROR_FORMAT, "%s is truncated: it has %zu of %" PRIu64 " bytes", path,
                    size, length);
    if (size > length || field_get(bytes, CHECKSUM) != checksum_of(bytes, size))
        return FAIL(GGSD_ERROR_FORMAT, "%s is damaged or was altered: its checksum does not match",
                    path);
    if (found != kind)
        return FAIL(GGSD_ERROR_FORMAT, "%s is a %s file, not a %s file", path,
                    seal_kind_name(found), seal_kind_name(kind));
    if (version > newest)
        return FAIL(GGSD_ERROR_FORMAT,
                    "%s has format version %" PRIu64 ", and libggsd %s reads up to %" PRIu32
                    ": it needs a newer release",
                    path, version, GGSD_VERSION, newest);
    return GGSD_OK;
}
