/* Himsolt's Graph Modelling Language: nested lists of keys and values. */
#ifndef GGSD_IO_FORMATS_GML_H
#define GGSD_IO_FORMATS_GML_H

#include "io/formats/reader.h"

/* The keys that we write. A key cannot be any text, so numbers are a repeated key, as networkx
 * writes a list, and the graph lists their names before them. */
#define GML_NODE_LABEL "node_label"
#define GML_EDGE_LABEL "edge_label"
#define GML_NODE_NAME "node_name"
#define GML_CLASS "class_name"
#define GML_FEATURES "features"
#define GML_FEATURE_NAMES "feature_names"
#define GML_PROPERTIES "properties"
#define GML_PROPERTY_NAMES "property_names"

/* Leaves the graphs in the reader's document. */
ggsd_status gml_parse(span text, graph_reader *reader);

ggsd_status gml_print(const ggsd_graph *graph, size_t index, text_buffer *out);

#endif
