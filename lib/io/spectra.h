/* The spectra file. See docs/hdf5-files.md. */
#ifndef GGSD_IO_SPECTRA_H
#define GGSD_IO_SPECTRA_H

enum { SPECTRA_VERSION = 1 };

static const char END[] = "spectrum_end", VALUES[] = "eigenvalues", VECTORS[] = "eigenvectors",
                  NODE_OFFSETS[] = "node_offsets", EDGE_COUNTS[] = "edge_counts";

#endif
