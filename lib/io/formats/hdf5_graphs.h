/* Our own file for sets of graphs, which holds every attribute. See docs/hdf5-files.md. */
#ifndef GGSD_IO_FORMATS_HDF5_GRAPHS_H
#define GGSD_IO_FORMATS_HDF5_GRAPHS_H

#include "io/formats/reader.h"
#include "io/formats/spool.h"

ggsd_status hdf5_graphs_parse(span bytes, graph_reader *reader);
ggsd_status hdf5_graphs_print(graph_spool *graphs, sink *out);

#endif
