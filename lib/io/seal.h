/* The user block that starts each of our HDF5 files. HDF5 can crash on a damaged file, so the seal
 * says what the file is and proves it whole without HDF5's help. */
#ifndef GGSD_IO_SEAL_H
#define GGSD_IO_SEAL_H

#include "io/scratch.h"

#include <stdbool.h>

/* HDF5's smallest user block. */
enum { SEAL_BYTES = 512 };

/* Fills the first SEAL_BYTES of a file of `size` bytes. */
void seal_write(char *bytes, size_t size, ggsd_file_kind kind, uint32_t version);

/* The same for a file whose other bytes are in `rest`. */
ggsd_status seal_write_before(char start[SEAL_BYTES], scratch_file *rest, ggsd_file_kind kind,
                              uint32_t version);

/* Whether a file that starts with these bytes is meant as HDF5, ours or not. */
bool seal_is_hdf5(const char *path, const char *start, size_t size);

/* The kind that the start of a file claims, or why it is not ours. */
ggsd_status seal_read_kind(const char *path, const char *start, size_t size, ggsd_file_kind *kind);

/* Checks a whole file: its length, checksum, kind and version. */
ggsd_status seal_check(const char *path, const char *bytes, size_t size, ggsd_file_kind kind,
                       uint32_t newest);

/* file_check_replace, which also refuses to put one of our kinds of file in place of another. They
 * share an extension, so that is an easy slip. */
ggsd_status seal_check_replace(const char *path, ggsd_file_kind kind);

/* "graph", "model" or "spectra". */
const char *seal_kind_name(ggsd_file_kind kind);

#endif
