/* What a set of graphs has that not every format holds, as ggsd_content bits. */
#ifndef GGSD_IO_FORMATS_CONTENTS_H
#define GGSD_IO_FORMATS_CONTENTS_H

#include "graph/graph.h"

/* Those of one graph, but for GGSD_CONTENT_MOLECULES. */
uint32_t contents_of(const ggsd_graph *graph);

/* Those of two sets together, but for GGSD_CONTENT_SEVERAL_GRAPHS. */
uint32_t contents_join(uint32_t contents, uint32_t more);

/* Those that are left once these attributes are dropped. */
uint32_t contents_without(uint32_t contents, uint32_t dropped);

/* A graph that borrows its arrays. */
typedef struct {
    ggsd_graph graph;
    ggsd_attributes attributes;
} graph_view;

/* The graph without these attributes, for as long as it and `view` live. */
const ggsd_graph *contents_hide(const ggsd_graph *graph, uint32_t dropped, graph_view *view);

/* Takes these attributes off the graphs of a set that nobody shares. */
ggsd_status contents_drop(ggsd_graph_set *set, uint32_t dropped);

#endif
