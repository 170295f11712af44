/* From eigenpairs back to a graph, with no network. */
#ifndef GGSD_SPECTRAL_THRESHOLD_H
#define GGSD_SPECTRAL_THRESHOLD_H

#include "graph/graph.h"
#include "graph/spectrum.h"

/* Rebuilds the Laplacian, and joins the nodes whose entry is below -1/2. A graph's full spectrum
 * gives that graph. `nodes` is the source's, or 0 if that stands for an empty graph.
 * Only pairs that could be joined are tried: more than 8,192 nodes have is GGSD_ERROR_LIMIT. */
ggsd_status threshold_decode(spectrum source, size_t k, size_t nodes, ggsd_graph **graph);

#endif
