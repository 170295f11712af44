/* What the parsers share during one call, which may read many files: the set that they fill, its
 * limits, and the account of what they changed. */
#ifndef GGSD_IO_FORMATS_READER_H
#define GGSD_IO_FORMATS_READER_H

#include "core/dictionary.h"
#include "graph/graph.h"
#include "io/formats/text.h"

enum { READER_MAX_GRAPHS = 1 << 24 };

/* A file can claim nodes or default values at no cost to itself. So all the graphs of a call may
 * have only GGSD_MAX_NODES of them, and this many more for each byte that was read. */
enum { READER_ITEMS_PER_BYTE = 16 };

typedef struct {
    const ggsd_file_options *options;
    const char *name; /* what the caller asked for, or NULL for memory */
    ggsd_graph_set *set;
    uint64_t bytes, graphs, items;
    /* The edges that were directed or had a weight other than 1, and those that were dropped. */
    uint64_t directed, weighted, repeated, loops;
    dictionary left_out;
} graph_reader;

/* Counts a graph, and its nodes and numbers, against the limits. Call it before memory is spent. */
ggsd_status reader_admit(graph_reader *reader, uint64_t nodes, uint64_t numbers);

/* Appends a graph that was admitted, and counts the loops and repeats that it loses. `attributes`
 * is as for ggsd_graph_new_attributed. */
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
