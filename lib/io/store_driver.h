/* An HDF5 file driver over scratch bytes. HDF5's own needs a file with a name, and cannot close one
 * once the disk is full. This one leaves such a failure in the scratch, where HDF5 never sees it.
 */
#ifndef GGSD_IO_STORE_DRIVER_H
#define GGSD_IO_STORE_DRIVER_H

#include "io/scratch.h"

#include <hdf5.h>

/* Sets it in a file access list. Release `driver` after the file, even after a failure. */
herr_t store_driver_set(hid_t access, scratch_file *image, hid_t *driver);

#endif
