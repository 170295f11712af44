#include "entries.h"

#include "core/memory.h"
#include "insist.h"

#include <hdf5.h>
#include <math.h>

static size_t rows_of(store_shape shape) { return shape.rank > 0 ? shape.size[0] : 1; }
static size_t columns_of(store_shape shape) { return shape.rank > 1 ? shape.size[1] : 1; }

size_t entry_cell_count(const stored_entry *entry) {
    return rows_of(entry->shape) * columns_of(entry->shape);
}

static entry_cell *cells_new(size_t count) {
    entry_cell *cells = NEW(entry_cell, count);
    INSIST(cells);
    return cells;
}

void entry_reshape(stored_entry *entry, store_shape shape) {
    const size_t rows = rows_of(entry->shape), columns = columns_of(entry->shape);
    const size_t width = columns_of(shape), count = rows_of(shape) * width;
    entry_cell *cells = cells_new(count);
    for (size_t i = 0; rows && columns && i < count; i++)
        cells[i] = entry->cells[i / width % rows * columns + i % width % columns];
    free(entry->cells);
    entry->cells = cells;
    entry->shape = shape;
}

stored_entry *entry_named(entry_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (!strcmp(list->at[i].name, name))
            return &list->at[i];
    INSIST(RESERVE(list->at, list->capacity, list->count + 1) == GGSD_OK);
    stored_entry *entry = &list->at[list->count++];
    *entry = (stored_entry){.type = STORE_F32, .cells = cells_new(1)};
    (void)snprintf(entry->name, sizeof entry->name, "%s", name);
    return entry;
}

static void read_cells(hid_t stored, stored_entry *entry) {
    const hid_t type = H5Tcopy(stored), space = H5Dget_space(stored);
    hsize_t size[2] = {0};
    const int rank = H5Sget_simple_extent_dims(space, size, NULL);
    entry_reshape(entry, (store_shape){rank, {size[0], size[1]}});
    const bool wide = H5Tget_size(type) == sizeof(double), real = H5Tget_class(type) == H5T_FLOAT;
    entry->type = real ? (wide ? STORE_F64 : STORE_F32) : (wide ? STORE_U64 : STORE_U32);
    entry->is_text = H5Tget_class(type) == H5T_STRING;
    INSIST(!entry->is_text || H5Tset_size(type, ENTRY_TEXT_BYTES) >= 0);
    INSIST(H5Dread(stored, entry->is_text ? type : H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                   entry->cells) >= 0);
    for (size_t i = entry_cell_count(entry); !entry->is_text && i--;) /* spread them out */
        memmove(&entry->cells[i], (char *)entry->cells + i * sizeof(double), sizeof(double));
    H5Tclose(type);
    H5Sclose(space);
}

static herr_t visit(hid_t file, const char *name, const H5L_info_t *link, void *list) {
    (void)link;
    const hid_t object = H5Oopen(file, name, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET)
        read_cells(object, entry_named(list, name));
    return H5Oclose(object);
}

entry_list entries_read(const char *path) {
    entry_list list = {0};
    INSIST(ggsd_file_identify(path, &list.kind) == GGSD_OK);
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t version = H5Aopen(file, "format_version", H5P_DEFAULT);
    INSIST(H5Aread(version, H5T_NATIVE_UINT32, &list.version) >= 0 && H5Aclose(version) >= 0);
    INSIST(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit, &list) >= 0 && H5Fclose(file) >= 0);
    return list;
}

entry_list entries_copy(const entry_list *list) {
    entry_list copy = {list->kind, list->version, NEW(stored_entry, list->count), list->count,
                       list->count};
    INSIST(copy.at);
    for (size_t i = 0; i < list->count; i++) {
        const size_t count = entry_cell_count(&list->at[i]);
        copy.at[i] = list->at[i];
        copy.at[i].cells = memcpy(cells_new(count), list->at[i].cells, count * sizeof(entry_cell));
    }
    return copy;
}

void entries_clear(entry_list *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->at[i].cells);
    free(list->at);
}

/* Negative numbers count down from the largest. */
static uint64_t to_whole(double number) {
    const uint64_t size = (uint64_t)fmin(fabs(number), 0x1p63);
    return number < 0 ? ~size + 1 : size;
}

static void put_entry(store *file, const stored_entry *entry) {
    const size_t count = entry_cell_count(entry);
    void *data = cells_new(count);
    for (size_t i = 0; i < count; i++) {
        const entry_cell *cell = &entry->cells[i];
        if (entry->is_text)
            ((const char **)data)[i] = cell->text;
        else if (entry->type == STORE_F32)
            ((float *)data)[i] = (float)cell->number;
        else if (entry->type == STORE_F64)
            ((double *)data)[i] = cell->number;
        else if (entry->type == STORE_U32)
            ((uint32_t *)data)[i] = (uint32_t)to_whole(cell->number);
        else
            ((uint64_t *)data)[i] = to_whole(cell->number);
    }
    INSIST(GGSD_OK == (entry->is_text ? store_put_strings(file, entry->name, data, count)
                                      : store_put(file, entry->name, entry->type, entry->shape,
                                                  data, entry->shape.size[1])));
    free(data);
}

text_buffer entries_seal(const entry_list *list) {
    store *file = NULL;
    text_buffer sealed = {0};
    INSIST(store_new(list->kind, list->version, &file) == GGSD_OK);
    for (size_t i = 0; i < list->count; i++)
        if (!list->at[i].removed)
            put_entry(file, &list->at[i]);
    INSIST(store_print(file, &sealed.bytes, &sealed.size) == GGSD_OK);
    store_free(file);
    return sealed;
}
