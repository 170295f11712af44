#include "io/store_driver.h"

#include "core/memory.h"

#if H5_VERSION_GE(1, 13, 2)
#include <H5FDdevelop.h>
#endif

typedef struct {
    H5FD_t base;
    scratch_file *image;
    haddr_t allocated;
} open_image;

static H5FD_t *on_open(const char *name, unsigned flags, hid_t access, haddr_t most) {
    (void)name, (void)flags, (void)most;
    scratch_file *const *image = (scratch_file *const *)H5Pget_driver_info(access);
    open_image *file = image ? NEW(open_image, 1) : NULL;
    if (file)
        file->image = *image;
    return (H5FD_t *)file;
}

/* HDF5 takes a file that ends before its allocated space for a truncated one. */
static herr_t on_close(H5FD_t *base) {
    open_image *file = (open_image *)base;
    if (file->image->size < file->allocated)
        (void)scratch_write(file->image, file->allocated - 1, "", 1);
    file->image->size = file->allocated;
    free(file);
    return 0;
}

static haddr_t get_allocated(const H5FD_t *base, H5FD_mem_t type) {
    (void)type;
    return ((const open_image *)base)->allocated;
}

static herr_t set_allocated(H5FD_t *base, H5FD_mem_t type, haddr_t end) {
    (void)type;
    ((open_image *)base)->allocated = end;
    return 0;
}

static haddr_t get_size(const H5FD_t *base, H5FD_mem_t type) {
    (void)type;
    return ((const open_image *)base)->image->size;
}

static herr_t on_read(H5FD_t *base, H5FD_mem_t type, hid_t transfer, haddr_t at, size_t size,
                      void *bytes) {
    (void)type, (void)transfer;
    (void)scratch_read(((open_image *)base)->image, at, bytes, size);
    return 0;
}

static herr_t on_write(H5FD_t *base, H5FD_mem_t type, hid_t transfer, haddr_t at, size_t size,
                       const void *bytes) {
    (void)type, (void)transfer;
    (void)scratch_write(((open_image *)base)->image, at, bytes, size);
    return 0;
}

static const H5FD_class_t DRIVER = {
#if H5_VERSION_GE(1, 13, 2)
    .version = H5FD_CLASS_VERSION,
    .value = H5_VFD_RESERVED,
#endif
    .name = "ggsd-scratch",
    .maxaddr = INT64_MAX,
    .fc_degree = H5F_CLOSE_WEAK,
    .fapl_size = sizeof(scratch_file *),
    .open = on_open,
    .close = on_close,
    .get_eoa = get_allocated,
    .set_eoa = set_allocated,
    .get_eof = get_size,
    .read = on_read,
    .write = on_write,
    .fl_map = H5FD_FLMAP_DICHOTOMY,
};

herr_t store_driver_set(hid_t access, scratch_file *image, hid_t *driver) {
    *driver = H5FDregister(&DRIVER);
    return H5Pset_driver(access, *driver, (const void *)&image);
}
