/* What a set of graphs has that not every format holds, as ggsd_content bits. */
#ifndef GGSD_IO_FORMATS_CONTENTS_H
#define GGSD_IO_FORMATS_CONTENTS_H

#include "graph/graph.h"

/* Takes these attributes off the graphs of a set that nobody shares. */
ggsd_status contents_drop(ggsd_graph_set *set, uint32_t dropped);

#endif
