/* The entries of a graph file, which its parser and its printer share. */
#ifndef GGSD_IO_FORMATS_HDF5_ENTRIES_H
#define GGSD_IO_FORMATS_HDF5_ENTRIES_H

#include "io/store.h"

enum { GRAPHS_VERSION = 1 };

static const uint32_t NO_CODE = UINT32_MAX;

/* What an entry has a row for. */
typedef enum { NODES, EDGES, GRAPHS, UNITS } unit;

static const char EDGE_ENDS[] = "edges", *const OFFSETS[] = {"node_offsets", "edge_offsets"};

typedef struct {
    const char *data, *names;
    unit rows;
    ggsd_content content;
} part;

enum { NODE_LABELS, EDGE_LABELS, NODE_NAMES, CLASSES, TEXT_PARTS };
static const part TEXTS[TEXT_PARTS] = {
    {"node_labels/codes", "node_labels/names", NODES, GGSD_CONTENT_NODE_LABELS},
    {"edge_labels/codes", "edge_labels/names", EDGES, GGSD_CONTENT_EDGE_LABELS},
    {"node_names/codes", "node_names/names", NODES, GGSD_CONTENT_NODE_NAMES},
    {"classes/codes", "classes/names", GRAPHS, GGSD_CONTENT_CLASSES}};

enum { NODE_FEATURES, PROPERTIES, NUMBER_PARTS };
static const part NUMBERS[NUMBER_PARTS] = {
    {"node_features/values", "node_features/names", NODES, GGSD_CONTENT_NODE_FEATURES},
    {"properties/values", "properties/names", GRAPHS, GGSD_CONTENT_PROPERTIES}};

static inline store_shape vector(size_t size) { return (store_shape){1, {size, 0}}; }

#endif
