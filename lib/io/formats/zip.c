#include "io/formats/zip.h"

#include "core/memory.h"

#include <limits.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>

enum { IS_ENCRYPTED = 1, IS_UTF8 = 1 << 11, MEMORY_LEVEL = 8 };

struct zip_archive {
    span bytes;        /* to read */
    scratch_file *out; /* or to write */
    uint64_t position;
    void *handle;
    unz64_file_pos *places; /* by code */
    size_t place_capacity;
    uint64_t packed; /* the bytes of the files that were unpacked */
};

/* ---- Memory as minizip's file ---------------------------------------------------------------- */

static uint64_t size_of(const zip_archive *archive) {
    return archive->out ? archive->out->size : span_length(archive->bytes);
}

static void *on_open(void *archive, const void *name, int mode) {
    (void)name, (void)mode;
    return archive;
}

static uLong on_read(void *user, void *stream, void *into, uLong wanted) {
    zip_archive *archive = user;
    (void)stream;
    const uLong size = MIN(wanted, size_of(archive) - archive->position);
    memcpy(into, archive->bytes.at + archive->position, size);
    archive->position += size;
    return size;
}

static uLong on_write(void *user, void *stream, const void *bytes, uLong size) {
    zip_archive *archive = user;
    (void)stream;
    /* `out` keeps a failure, and minizip would leak if it heard of one. */
    (void)scratch_write(archive->out, archive->position, bytes, size);
    archive->position += size;
    return size;
}

static ZPOS64_T on_tell(void *archive, void *stream) {
    (void)stream;
    return ((zip_archive *)archive)->position;
}

static long on_seek(void *user, void *stream, ZPOS64_T offset, int origin) {
    zip_archive *archive = user;
    (void)stream;
    if (origin != ZLIB_FILEFUNC_SEEK_SET)
        offset += origin == ZLIB_FILEFUNC_SEEK_END ? size_of(archive) : archive->position;
    if (offset > size_of(archive))
        return -1;
    archive->position = offset;
    return 0;
}

static int always_fine(void *archive, void *stream) {
    (void)archive, (void)stream;
    return 0;
}

static zlib_filefunc64_def file_functions(zip_archive *archive) {
    return (zlib_filefunc64_def){on_open, on_read,     on_write,    on_tell,
                                 on_seek, always_fine, always_fine, archive};
}

/* ---- Reading --------------------------------------------------------------------------------- */

#define FAIL_DAMAGED() FAIL(GGSD_ERROR_FORMAT, "the zip archive is damaged or cut short")

static ggsd_status list_files(zip_archive *archive, dictionary *names) {
    unz_global_info64 whole;
    if (!archive->handle || unzGetGlobalInfo64(archive->handle, &whole) != UNZ_OK)
        return FAIL_DAMAGED();
    if (whole.number_entry > ZIP_MAX_FILES)
        return FAIL(GGSD_ERROR_LIMIT, "an archive may have at most %d files", ZIP_MAX_FILES);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        char name[PATH_MAX] = "";
        uint32_t code = 0;
        if ((i ? unzGoToNextFile : unzGoToFirstFile)(archive->handle) != UNZ_OK ||
            unzGetCurrentFileInfo64(archive->handle, NULL, name, sizeof name - 1, NULL, 0, NULL,
                                    0) != UNZ_OK)
            return FAIL_DAMAGED();
        for (char *slash = name; (slash = strchr(slash, '\\'));) /* from Windows */
            *slash = '/';
        TRY(dictionary_add(names, name, strlen(name), &code));
        TRY(RESERVE(archive->places, archive->place_capacity, names->count));
        unzGetFilePos64(archive->handle, &archive->places[code]);
    }
    return GGSD_OK;
}

ggsd_status zip_open(span bytes, dictionary *names, zip_archive **archive) {
    if (!(*archive = NEW(zip_archive, 1)))
        return FAIL_MEMORY();
    (*archive)->bytes = bytes;
    zlib_filefunc64_def functions = file_functions(*archive);
    (*archive)->handle = unzOpen2_64("", &functions);
    return list_files(*archive, names);
}

ggsd_status zip_unpack(zip_archive *archive, uint32_t code, graph_reader *reader,
                       text_buffer *out) {
    unz_file_info64 facts;
    if (unzGoToFilePos64(archive->handle, &archive->places[code]) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive->handle, &facts, NULL, 0, NULL, 0, NULL, 0) != UNZ_OK)
        return FAIL_DAMAGED();
    if (facts.flag & IS_ENCRYPTED ||
        (facts.compression_method && facts.compression_method != Z_DEFLATED))
        return FAIL(GGSD_ERROR_FORMAT, "it is %s: unpack the archive, and read the folder",
                    facts.flag & IS_ENCRYPTED ? "encrypted" : "not packed by deflate");
    const uint64_t size = facts.uncompressed_size;
    if (facts.compressed_size > size_of(archive) - archive->packed)
        return FAIL(GGSD_ERROR_FORMAT, "the zip archive is damaged: its files overlap");
    archive->packed += facts.compressed_size;
    reader->bytes = MAX(reader->bytes, archive->packed);
    TRY(reader_unpack(reader, size, facts.compressed_size, size));
    if (!text_reserve(out, size))
        return out->status;
    if (unzOpenCurrentFile(archive->handle) != UNZ_OK)
        return FAIL_DAMAGED();
    const int got = unzReadCurrentFile(archive->handle, out->bytes, (unsigned)size);
    if (unzCloseCurrentFile(archive->handle) != UNZ_OK || got != (int)size)
        return FAIL_DAMAGED();
    out->size = size;
    return GGSD_OK;
}

/* ---- Writing --------------------------------------------------------------------------------- */

ggsd_status zip_create(scratch_file *out, zip_archive **archive) {
    if (!(*archive = NEW(zip_archive, 1)))
        return FAIL_MEMORY();
    (*archive)->out = out;
    zlib_filefunc64_def functions = file_functions(*archive);
    (*archive)->handle = zipOpen2_64("", APPEND_STATUS_CREATE, NULL, &functions);
    return (*archive)->handle ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status zip_begin(zip_archive *archive, const char *name) {
    /* A fixed date, so that the same graphs give the same bytes. */
    const zip_fileinfo facts = {.tmz_date = {.tm_mday = 1, .tm_year = 1980}};
    const int zip64 = 1; /* as its size is not known yet */
    const int result = zipOpenNewFileInZip4_64(
        archive->handle, name, &facts, NULL, 0, NULL, 0, NULL, Z_DEFLATED, Z_DEFAULT_COMPRESSION, 0,
        -MAX_WBITS, MEMORY_LEVEL, Z_DEFAULT_STRATEGY, NULL, 0, 0, IS_UTF8, zip64);
    return result == ZIP_OK ? archive->out->status : FAIL_MEMORY();
}

ggsd_status zip_write(zip_archive *archive, span bytes) {
    const int result = zipWriteInFileInZip(archive->handle, bytes.at, (unsigned)span_length(bytes));
    return result == ZIP_OK ? archive->out->status : FAIL_MEMORY();
}

void zip_close(zip_archive *archive) {
    if (!archive)
        return;
    if (archive->handle && !archive->out)
        unzClose(archive->handle);
    else if (archive->handle && zipClose(archive->handle, NULL) != ZIP_OK)
        archive->out->status = FAIL_MEMORY();
    free(archive->places);
    free(archive);
}
