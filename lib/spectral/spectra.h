/* The spectra of a set of graphs, as one ragged table. */
#ifndef GGSD_SPECTRAL_SPECTRA_H
#define GGSD_SPECTRAL_SPECTRA_H

#include "graph/graph.h"
#include "graph/spectrum.h"

struct ggsd_spectra {
    ggsd_spectrum_end end;
    size_t graphs, k;
    uint64_t *node_offsets; /* [graphs + 1] */
    uint64_t *edge_counts;  /* [graphs] */
    double *values;         /* [graphs, k] */
    double *vectors;        /* [all nodes, k] */
};

/* A table of zeros. The caller frees `*spectra` even after a failure. */
ggsd_status spectra_new(ggsd_spectrum_end end, size_t k, size_t graphs, size_t nodes,
                        ggsd_spectra **spectra);

/* Copy one graph's eigenpairs from and to the form that the networks use. */
void spectra_put(ggsd_spectra *spectra, size_t index, spectrum source);
void spectra_get(const ggsd_spectra *spectra, size_t index, spectrum out);

#endif
