/* GraphML, the XML format of Gephi, yEd, igraph and networkx. */
#ifndef GGSD_IO_FORMATS_GRAPHML_H
#define GGSD_IO_FORMATS_GRAPHML_H

#include "io/formats/reader.h"
#include "io/formats/spool.h"

/* The ids of the keys that we write. They mark what each attribute is, whatever its name. */
#define GRAPHML_NODE_LABEL "node_label"
#define GRAPHML_EDGE_LABEL "edge_label"
#define GRAPHML_NODE_NAME "node_name"
#define GRAPHML_CLASS "class_name"
#define GRAPHML_FEATURE "feature." /* and a number */
#define GRAPHML_PROPERTY "property."

/* Leaves the graphs in the reader's document. */
ggsd_status graphml_parse(span text, graph_reader *reader);

ggsd_status graphml_print(graph_spool *graphs, sink *out);

#endif
