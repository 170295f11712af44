#include "io/store.h"

#include "core/memory.h"
#include "core/utf8.h"
#include "io/file.h"
#include "io/seal.h"
#include "io/store_driver.h"

#include <hdf5.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { GROWTH_BYTES = 1 << 20, NAME_BYTES = 256, SMALLEST_ELEMENT = 4 };

static const size_t MOST_BYTES = MIN(1ULL << 34, SIZE_MAX / 2);

/* An identifier that is not open is 0 or negative. */
struct store {
    hid_t driver; /* if it is built in scratch */
    hid_t file;
    hid_t group_creation, entry_creation; /* while building */
    ggsd_file_kind kind;
    uint32_t version;
    const char *bytes; /* the file that was read, which HDF5 borrows */
    char *own_bytes;   /* the same, unless they are the caller's */
    size_t size;
    char path[]; /* for messages; empty for the caller's bytes */
};

/* Not every build of HDF5 has a lock of its own. */
static pthread_mutex_t hdf5_lock = PTHREAD_MUTEX_INITIALIZER;

/* Surrounds every use of HDF5, which would otherwise print its errors. */
#define WITH_HDF5(statement)                                                                       \
    do {                                                                                           \
        pthread_mutex_lock(&hdf5_lock);                                                            \
        H5E_BEGIN_TRY {                                                                            \
            statement;                                                                             \
            H5Eclear2(H5E_DEFAULT);                                                                \
        }                                                                                          \
        H5E_END_TRY;                                                                               \
        pthread_mutex_unlock(&hdf5_lock);                                                          \
    } while (0)

#define FAIL_ENTRY(file, name, problem)                                                            \
    FAIL(GGSD_ERROR_FORMAT, "%s%sthe entry %s %s", (file)->path, *(file)->path ? ": " : "",        \
         (name), (problem))

#define FAIL_TOO_LARGE()                                                                           \
    FAIL(GGSD_ERROR_LIMIT, "the file would pass the limit of %zu bytes", MOST_BYTES)

/* HDF5 refuses a failed call's identifier as an argument, so a chain of calls needs one check, at
 * its end, and then releases whatever it got. */
static void release(hid_t id) {
    if (id > 0)
        H5Idec_ref(id);
}

typedef struct {
    hid_t on_disk, in_memory;
    const char *problem; /* with an entry of another type */
} element_type;

static element_type element_type_of(store_type type) {
    const element_type types[] = {
        [STORE_F32] = {H5T_IEEE_F32LE, H5T_NATIVE_FLOAT, "is not of type float32"},
        [STORE_F64] = {H5T_IEEE_F64LE, H5T_NATIVE_DOUBLE, "is not of type float64"},
        [STORE_U32] = {H5T_STD_U32LE, H5T_NATIVE_UINT32, "is not of type uint32"},
        [STORE_U64] = {H5T_STD_U64LE, H5T_NATIVE_UINT64, "is not of type uint64"}};
    return types[type];
}

/* Strings in `width` bytes each. Release `on_disk`. */
static element_type text_type_new(size_t width) {
    hid_t text = H5Tcopy(H5T_C_S1);
    if (H5Tset_size(text, width) < 0 || H5Tset_cset(text, H5T_CSET_UTF8) < 0) {
        release(text);
        text = H5I_INVALID_HID;
    }
    return (element_type){text, text, "is not a list of fixed-length UTF-8 strings"};
}

static bool is_empty(store_shape shape) {
    return (shape.rank > 0 && !shape.size[0]) || (shape.rank > 1 && !shape.size[1]);
}

static hid_t space_of(store_shape shape) {
    const hsize_t size[] = {shape.size[0], shape.size[1]};
    return shape.rank ? H5Screate_simple(shape.rank, size, NULL) : H5Screate(H5S_SCALAR);
}

/* Where an entry's elements lie in the caller's array. */
static hid_t memory_space_of(store_shape shape, size_t stride) {
    if (shape.rank < 2 || stride == shape.size[1])
        return H5S_ALL;
    const hsize_t origin[] = {0, 0}, size[] = {shape.size[0], shape.size[1]};
    const hid_t space = space_of((store_shape){2, {shape.size[0], stride}});
    if (H5Sselect_hyperslab(space, H5S_SELECT_SET, origin, NULL, size, NULL) >= 0)
        return space;
    release(space);
    return H5I_INVALID_HID;
}

/* ---- Files in memory ------------------------------------------------------------------------- */

static ggsd_status store_allocate(const char *path, store **file) {
    const size_t length = strlen(path) + 1;
    *file = memory_new(1, sizeof **file + length);
    if (!*file)
        return FAIL_MEMORY();
    memcpy((*file)->path, path, length);
    return GGSD_OK;
}

/* HDF5 tells files in memory apart by name, and looks for that name on disk too. */
static void name_in_memory(const store *file, char *name) {
    (void)snprintf(name, NAME_BYTES, "/dev/null/ggsd-%p", (const void *)file);
}

static void close_file(store *file) {
    release(file->group_creation);
    release(file->entry_creation);
    release(file->file);
    release(file->driver);
}

void store_free(store *file) {
    if (!file)
        return;
    WITH_HDF5(close_file(file));
    free(file->own_bytes);
    free(file);
}

static ggsd_status keep_if_ok(ggsd_status status, store **file) {
    if (status != GGSD_OK) {
        store_free(*file);
        *file = NULL;
    }
    return status;
}

/* ---- Building -------------------------------------------------------------------------------- */

static bool put_attribute(hid_t file, const char *name, element_type type, const void *value) {
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(file, name, type.on_disk, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(attribute, type.in_memory, value) >= 0;
    release(attribute);
    release(space);
    return written;
}

static bool describe_format(const store *file) {
    char format[NAME_BYTES];
    const int length = snprintf(format, sizeof format, "ggsd-%s", seal_kind_name(file->kind));
    const hid_t text = H5Tcopy(H5T_C_S1);
    const bool described =
        H5Tset_size(text, (size_t)length + 1) >= 0 &&
        put_attribute(file->file, "format", (element_type){text, text, NULL}, format) &&
        put_attribute(file->file, "format_version", element_type_of(STORE_U32), &file->version);
    release(text);
    return described;
}

/* The oldest file format, as H5Fget_file_image gets the superblock's checksum wrong in later ones.
 * Tracking the order of links gives it the small groups of the later ones all the same. */
static ggsd_status create_file(store *file, scratch_file *image) {
    char name[NAME_BYTES];
    name_in_memory(file, name);
    const hid_t creation = H5Pcreate(H5P_FILE_CREATE), access = H5Pcreate(H5P_FILE_ACCESS);
    file->group_creation = H5Pcreate(H5P_GROUP_CREATE);
    file->entry_creation = H5Pcreate(H5P_DATASET_CREATE);
    if (H5Pset_obj_track_times(creation, false) >= 0 &&
        H5Pset_obj_track_times(file->group_creation, false) >= 0 &&
        H5Pset_obj_track_times(file->entry_creation, false) >= 0 &&
        H5Pset_dset_no_attrs_hint(file->entry_creation, true) >= 0 &&
        H5Pset_link_creation_order(file->group_creation, H5P_CRT_ORDER_TRACKED) >= 0 &&
        (image ? store_driver_set(access, image, &file->driver)
               : H5Pset_fapl_core(access, GROWTH_BYTES, false)) >= 0)
        file->file = H5Fcreate(name, H5F_ACC_EXCL, creation, access);
    release(creation);
    release(access);
    return file->file > 0 && describe_format(file) ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status store_new_in(scratch_file *image, ggsd_file_kind kind, uint32_t version, store **file) {
    TRY(store_allocate("a new file", file));
    (*file)->kind = kind;
    (*file)->version = version;
    ggsd_status status = GGSD_OK;
    WITH_HDF5(status = create_file(*file, image));
    return keep_if_ok(status, file);
}

ggsd_status store_new(ggsd_file_kind kind, uint32_t version, store **file) {
    return store_new_in(NULL, kind, version, file);
}

/* HDF5 could make these itself, but would stamp them with the time. */
static void create_groups(const store *file, const char *name) {
    for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
        char group[NAME_BYTES];
        (void)snprintf(group, sizeof group, "%.*s", (int)(slash - name), name);
        if (H5Lexists(file->file, group, H5P_DEFAULT) == 0)
            release(H5Gcreate2(file->file, group, H5P_DEFAULT, file->group_creation, H5P_DEFAULT));
    }
}

static ggsd_status put_entry(store *file, const char *name, element_type element, store_shape shape,
                             const void *data, size_t stride) {
    create_groups(file, name);
    if (H5Lexists(file->file, name, H5P_DEFAULT) > 0)
        return FAIL(GGSD_ERROR_ARGUMENT, "the entry %s is written twice", name);
    const hid_t space = space_of(shape), memory = memory_space_of(shape, stride);
    const hid_t entry = H5Dcreate2(file->file, name, element.on_disk, space, H5P_DEFAULT,
                                   file->entry_creation, H5P_DEFAULT);
    const bool written =
        entry > 0 && (is_empty(shape) ||
                      H5Dwrite(entry, element.in_memory, memory, H5S_ALL, H5P_DEFAULT, data) >= 0);
    release(entry);
    release(memory);
    release(space);
    return written ? GGSD_OK : FAIL(GGSD_ERROR_MEMORY, "HDF5 could not store the entry %s", name);
}

ggsd_status store_put(store *file, const char *name, store_type type, store_shape shape,
                      const void *data, size_t stride) {
    ggsd_status status = GGSD_OK;
    WITH_HDF5(status = put_entry(file, name, element_type_of(type), shape, data, stride));
    return status;
}

static bool reserve_entry(store *file, const char *name, store_type type, store_shape shape,
                          uint64_t *offset) {
    create_groups(file, name);
    const hid_t space = space_of(shape), creation = H5Pcopy(file->entry_creation);
    hid_t entry = H5I_INVALID_HID;
    if (H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY) >= 0 &&
        H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER) >= 0)
        entry = H5Dcreate2(file->file, name, element_type_of(type).on_disk, space, H5P_DEFAULT,
                           creation, H5P_DEFAULT);
    *offset = H5Dget_offset(entry);
    release(entry);
    release(creation);
    release(space);
    return entry > 0 && (is_empty(shape) || *offset != HADDR_UNDEF);
}

ggsd_status store_reserve(store *file, const char *name, store_type type, store_shape shape,
                          uint64_t *offset) {
    bool made = false;
    WITH_HDF5(made = reserve_entry(file, name, type, shape, offset));
    return made ? GGSD_OK : FAIL(GGSD_ERROR_MEMORY, "HDF5 could not store the entry %s", name);
}

ggsd_status store_flush(store *file) {
    bool flushed = false;
    WITH_HDF5(flushed = H5Fflush(file->file, H5F_SCOPE_LOCAL) >= 0);
    return flushed ? GGSD_OK : FAIL_MEMORY();
}

ggsd_status store_put_strings(store *file, const char *name, const char *const *strings,
                              size_t count) {
    size_t width = SMALLEST_ELEMENT;
    for (size_t i = 0; i < count; i++)
        width = MAX(width, strlen(strings[i]) + 1);
    if (count > MOST_BYTES / width)
        return FAIL_TOO_LARGE();
    char *padded = memory_new(count, width);
    if (!padded)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++)
        memcpy(padded + i * width, strings[i], strlen(strings[i]) + 1);
    ggsd_status status = GGSD_OK;
    WITH_HDF5({
        const element_type text = text_type_new(width);
        status = put_entry(file, name, text, (store_shape){1, {count, 0}}, padded, 0);
        release(text.on_disk);
    });
    free(padded);
    return status;
}

/* Leaves room for the seal. HDF5's addresses count from its own signature, wherever that is. */
static ggsd_status copy_image(const store *file, char **bytes, size_t *size) {
    const ssize_t image =
        H5Fflush(file->file, H5F_SCOPE_LOCAL) < 0 ? -1 : H5Fget_file_image(file->file, NULL, 0);
    if (image < 0)
        return FAIL_MEMORY();
    *size = SEAL_BYTES + (size_t)image;
    if (*size > MOST_BYTES)
        return FAIL_TOO_LARGE();
    *bytes = NEW(char, *size);
    if (!*bytes || H5Fget_file_image(file->file, *bytes + SEAL_BYTES, (size_t)image) != image)
        return FAIL_MEMORY();
    return GGSD_OK;
}

ggsd_status store_print(store *file, char **bytes, size_t *size) {
    *bytes = NULL;
    ggsd_status status = GGSD_OK;
    WITH_HDF5(status = copy_image(file, bytes, size));
    if (status == GGSD_OK)
        seal_write(*bytes, *size, file->kind, file->version);
    return status;
}

ggsd_status store_write(store *file, const char *path) {
    char *bytes = NULL;
    size_t size = 0;
    TRY(seal_check_replace(path, file->kind));
    ggsd_status status = store_print(file, &bytes, &size);
    if (status == GGSD_OK)
        status = file_replace(path, bytes, size);
    free(bytes);
    return status;
}

/* ---- Reading --------------------------------------------------------------------------------- */

/* With these, each of HDF5's copies of the image is the image itself. */
static void *lend_image(size_t size, H5FD_file_image_op_t reason, void *image) {
    (void)size, (void)reason;
    return image;
}

static void *skip_copy(void *to, const void *from, size_t size, H5FD_file_image_op_t reason,
                       void *image) {
    (void)from, (void)size, (void)reason, (void)image;
    return to;
}

static herr_t skip_free(void *copy, H5FD_file_image_op_t reason, void *image) {
    (void)copy, (void)reason, (void)image;
    return 0;
}

static void *share_image(void *image) { return image; }

static herr_t keep_image(void *image) {
    (void)image;
    return 0;
}

static bool open_file(store *file) {
    char name[NAME_BYTES], *image = (char *)file->bytes + SEAL_BYTES; /* it is only read */
    name_in_memory(file, name);
    H5FD_file_image_callbacks_t borrow = {.image_malloc = lend_image,
                                          .image_memcpy = skip_copy,
                                          .image_free = skip_free,
                                          .udata_copy = share_image,
                                          .udata_free = keep_image,
                                          .udata = image};
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    if (H5Pset_fapl_core(access, GROWTH_BYTES, false) >= 0 &&
        H5Pset_file_image_callbacks(access, &borrow) >= 0 &&
        H5Pset_file_image(access, image, file->size - SEAL_BYTES) >= 0)
        file->file = H5Fopen(name, H5F_ACC_RDONLY, access);
    release(access);
    return file->file > 0;
}

static ggsd_status open_sealed(store *file, ggsd_file_kind kind, uint32_t newest) {
    const char *title = *file->path ? file->path : "the file";
    TRY(seal_check(title, file->bytes, file->size, kind, newest));
    bool opened = false;
    WITH_HDF5(opened = open_file(file));
    return opened ? GGSD_OK : FAIL(GGSD_ERROR_FORMAT, "%s is not valid HDF5", title);
}

static ggsd_status read_sealed(store *file, ggsd_file_kind kind, uint32_t newest) {
    /* Somebody else's file may be huge, so its start is looked at first. A pipe shows none. */
    char start[SEAL_BYTES];
    size_t seen = 0;
    TRY(file_peek(file->path, start, sizeof start, &seen));
    if (seen)
        TRY(seal_read_kind(file->path, start, seen, &file->kind));
    TRY(file_read(file->path, MOST_BYTES, &file->own_bytes, &file->size));
    file->bytes = file->own_bytes;
    return open_sealed(file, kind, newest);
}

ggsd_status store_parse(const char *bytes, size_t size, ggsd_file_kind kind, uint32_t newest,
                        store **file) {
    TRY(store_allocate("", file));
    (*file)->bytes = bytes;
    (*file)->size = size;
    return keep_if_ok(open_sealed(*file, kind, newest), file);
}

ggsd_status store_read(const char *path, ggsd_file_kind kind, uint32_t newest, store **file) {
    TRY(store_allocate(path, file));
    return keep_if_ok(read_sealed(*file, kind, newest), file);
}

size_t store_size(const store *file) { return file->size; }

/* The first link on the way to an entry that is not a hard one, or H5L_TYPE_ERROR where the way
 * ends. Taking one step at a time keeps HDF5 from following such a link. */
static H5L_type_t way_to(const store *file, const char *name) {
    for (const char *end = name; *end;) {
        char part[NAME_BYTES];
        H5L_info_t link;
        end = strchrnul(end + 1, '/');
        (void)snprintf(part, sizeof part, "%.*s", (int)(end - name), name);
        if (H5Lget_info(file->file, part, &link, H5P_DEFAULT) < 0)
            return H5L_TYPE_ERROR;
        if (link.type != H5L_TYPE_HARD)
            return link.type;
    }
    return H5L_TYPE_HARD;
}

bool store_has(store *file, const char *name) {
    bool found = false;
    WITH_HDF5(found = way_to(file, name) != H5L_TYPE_ERROR);
    return found;
}

/* Release `entry` whatever the result. */
static ggsd_status open_entry(const store *file, const char *name, hid_t *entry) {
    const H5L_type_t way = way_to(file, name);
    if (way != H5L_TYPE_HARD && way != H5L_TYPE_ERROR)
        return FAIL_ENTRY(file, name, "lies behind a link, which is not followed");
    *entry = way == H5L_TYPE_HARD ? H5Dopen2(file->file, name, H5P_DEFAULT) : H5I_INVALID_HID;
    return *entry > 0 ? GGSD_OK : FAIL_ENTRY(file, name, "is missing");
}

/* Any other layout could make HDF5 open another file or load a filter. */
static bool is_plain(hid_t entry) {
    const hid_t creation = H5Dget_create_plist(entry);
    const bool plain = H5Pget_layout(creation) == H5D_CONTIGUOUS &&
                       H5Pget_external_count(creation) == 0 && H5Pget_nfilters(creation) == 0;
    release(creation);
    return plain;
}

static ggsd_status read_shape(const store *file, const char *name, hid_t entry,
                              store_shape *shape) {
    if (!is_plain(entry))
        return FAIL_ENTRY(file, name, "is not stored as a plain array");
    hsize_t size[H5S_MAX_RANK] = {1, 1};
    const hid_t space = H5Dget_space(entry);
    const int rank = H5Sget_simple_extent_type(space) == H5S_NULL
                         ? -1
                         : H5Sget_simple_extent_dims(space, size, NULL);
    release(space);
    if (rank < 0 || rank > 2)
        return FAIL_ENTRY(file, name, "is not a scalar, a vector or a matrix");
    /* Callers allocate by the shape, so it may claim no more than the file can hold. */
    const hsize_t most = file->size / SMALLEST_ELEMENT;
    if (size[0] > MOST_BYTES || size[1] > MOST_BYTES || (size[0] && size[1] > most / size[0]))
        return FAIL_ENTRY(file, name, "is larger than the file");
    *shape = (store_shape){rank, {rank > 0 ? size[0] : 0, rank > 1 ? size[1] : 0}};
    return GGSD_OK;
}

ggsd_status store_shape_of(store *file, const char *name, store_shape *shape) {
    ggsd_status status = GGSD_OK;
    WITH_HDF5({
        hid_t entry = H5I_INVALID_HID;
        if ((status = open_entry(file, name, &entry)) == GGSD_OK)
            status = read_shape(file, name, entry, shape);
        release(entry);
    });
    return status;
}

/* As "[3, 4]", "[3]" or "[]". */
static const char *shape_text(store_shape shape, char *text) {
    if (shape.rank == 2)
        (void)snprintf(text, NAME_BYTES, "[%zu, %zu]", shape.size[0], shape.size[1]);
    else
        (void)snprintf(text, NAME_BYTES, "[%zu]", shape.size[0]);
    return shape.rank ? text : "[]";
}

static ggsd_status read_entry(const store *file, const char *name, hid_t entry,
                              element_type element, store_shape shape, void *data, size_t stride) {
    store_shape found;
    TRY(read_shape(file, name, entry, &found));
    if (found.rank != shape.rank ||
        memcmp(found.size, shape.size, (size_t)shape.rank * sizeof(size_t)) != 0) {
        char texts[2][NAME_BYTES];
        set_last_error("has the shape %s, not %s", shape_text(found, texts[0]),
                       shape_text(shape, texts[1]));
        return FAIL_ENTRY(file, name, ggsd_last_error());
    }
    const hid_t stored = H5Dget_type(entry);
    const bool same_type = H5Tequal(stored, element.on_disk) > 0;
    release(stored);
    if (!same_type)
        return FAIL_ENTRY(file, name, element.problem);
    if (is_empty(shape))
        return GGSD_OK;
    const hid_t memory = memory_space_of(shape, stride);
    const bool read = H5Dget_offset(entry) != HADDR_UNDEF &&
                      H5Dread(entry, element.in_memory, memory, H5S_ALL, H5P_DEFAULT, data) >= 0;
    release(memory);
    return read ? GGSD_OK : FAIL_ENTRY(file, name, "cannot be read");
}

ggsd_status store_get(store *file, const char *name, store_type type, store_shape shape, void *data,
                      size_t stride) {
    ggsd_status status = GGSD_OK;
    WITH_HDF5({
        hid_t entry = H5I_INVALID_HID;
        if ((status = open_entry(file, name, &entry)) == GGSD_OK)
            status = read_entry(file, name, entry, element_type_of(type), shape, data, stride);
        release(entry);
    });
    return status;
}

static ggsd_status read_strings(const store *file, const char *name, hid_t entry,
                                const char ***strings, size_t *count) {
    store_shape shape;
    TRY(read_shape(file, name, entry, &shape));
    const hid_t stored = H5Dget_type(entry);
    const size_t width = H5Tget_size(stored), length = shape.size[0];
    release(stored);
    if (!width || length > file->size / width)
        return FAIL_ENTRY(file, name, "is larger than the file");
    if (!(*strings = (const char **)memory_new(length, sizeof **strings + width)))
        return FAIL_MEMORY();
    char *padded = (char *)(*strings + length);
    const element_type text = text_type_new(width);
    const ggsd_status status =
        read_entry(file, name, entry, text, (store_shape){1, {length, 0}}, padded, 0);
    release(text.on_disk);
    TRY(status);
    for (size_t i = 0; i < length; i++, padded += width) {
        if (padded[width - 1])
            return FAIL_ENTRY(file, name, "has a string with no end");
        if (padded[utf8_prefix(padded, width)])
            return FAIL_ENTRY(file, name, "has a string that is not UTF-8");
        (*strings)[i] = padded;
    }
    *count = length;
    return GGSD_OK;
}

ggsd_status store_get_strings(store *file, const char *name, const char ***strings, size_t *count) {
    *strings = NULL;
    *count = 0;
    ggsd_status status = GGSD_OK;
    WITH_HDF5({
        hid_t entry = H5I_INVALID_HID;
        if ((status = open_entry(file, name, &entry)) == GGSD_OK)
            status = read_strings(file, name, entry, strings, count);
        release(entry);
    });
    if (status != GGSD_OK) {
        free((void *)*strings);
        *strings = NULL;
    }
    return status;
}
