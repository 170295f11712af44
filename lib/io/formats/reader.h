/* What the parsers share during one call, which may read many files: the set that they fill, its
 * limits, and the account of what they changed. */
#ifndef GGSD_IO_FORMATS_READER_H
#define GGSD_IO_FORMATS_READER_H

#include "core/dictionary.h"
#include "graph/graph.h"
#include "io/formats/text.h"

enum { READER_MAX_GRAPHS = 1 << 24, READER_MOST_LISTED = 12 };

/* A file can claim nodes or default values at no cost to itself. So a call may make only
 * GGSD_MAX_NODES of them, and this many more for each byte that it reads. */
enum { READER_ITEMS_PER_BYTE = 16 };

/* Likewise for edges, in the formats that can pack one into less than a bit. */
enum { READER_FREE_EDGES = 1 << 23, READER_EDGES_PER_BYTE = 64 };

/* Likewise packed data may grow to READER_FREE_BYTES, and this many more for each byte. */
enum { READER_FREE_BYTES = 1 << 27, READER_UNPACKED_PER_BYTE = 100 };

/* What edge lists, GraphML and GML call an edge's weight, and its label in order of preference. */
#define WEIGHT_NAMES "weight,weights,value"
#define EDGE_LABEL_NAMES "label,type,edgetype,relation,interaction,bond,bondtype,kind,sign"

/* Whether values that are called labels rather name or describe each item. */
static inline bool too_varied_for_labels(size_t distinct, size_t count) {
    return distinct > 64 && 2 * distinct > count;
}

typedef struct {
    const ggsd_file_options *options;
    const char *name; /* what the caller asked for, or NULL for memory */
    ggsd_graph_set *set;
    struct document *document; /* graphs that are not in the set yet */
    uint64_t bytes, unpacked, graphs, items, edges;
    /* The edges that were directed, had a weight other than 1, were dropped, or lost a label. */
    uint64_t directed, weighted, repeated, loops, relabelled;
    dictionary left_out;
} graph_reader;

/* Each counts something against the limits. Call them before memory is spent on it. */
ggsd_status reader_admit(graph_reader *reader, uint64_t nodes); /* a graph */
ggsd_status reader_spend(graph_reader *reader, uint64_t items);
ggsd_status reader_spend_edges(graph_reader *reader, uint64_t edges);

/* Fails where reader_spend would, but counts nothing. */
ggsd_status reader_foresee(const graph_reader *reader, uint64_t items);

/* Each graph copies its names, which a file may hold only once. */
ggsd_status reader_spend_names(graph_reader *reader, const ggsd_attributes *attributes,
                               size_t nodes, size_t edges);

/* `more` bytes of a file that has then grown from `packed` bytes to `size`. */
ggsd_status reader_unpack(graph_reader *reader, uint64_t more, uint64_t packed, uint64_t size);

/* Appends a graph that was admitted, and counts its names and the loops and repeats that it loses.
 * `attributes` is as for ggsd_graph_new_attributed. */
ggsd_status reader_add(graph_reader *reader, size_t nodes, const uint32_t *ends, size_t edges,
                       const ggsd_attributes *attributes);

/* Notes that the graphs lack something of the file's, such as the "column" named "year". */
ggsd_status reader_leave_out(graph_reader *reader, const char *what, span name);

/* Gives the caller a line at once. */
void reader_notice(const graph_reader *reader, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Gives the caller one line on the edges that were changed, and one on what was left out. */
ggsd_status reader_report(const graph_reader *reader);

#endif
