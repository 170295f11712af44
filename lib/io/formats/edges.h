/* Edge lists: tables with a row for each edge. */
#ifndef GGSD_IO_FORMATS_EDGES_H
#define GGSD_IO_FORMATS_EDGES_H

#include "io/formats/reader.h"
#include "io/formats/spool.h"
#include "io/formats/table.h"

/* Any but the ends may be TABLE_NO_COLUMN. */
typedef struct {
    size_t source, target, graph, label, weight, direction;
    bool label_is_certain; /* or else it may turn out to name each edge */
} edge_columns;

/* Moves a table that was just opened past its title and header, if it has them. */
ggsd_status edges_find_columns(table *rows, graph_reader *reader, edge_columns *columns);

/* Reads a table that was just opened. */
ggsd_status edges_parse(table *rows, graph_reader *reader);

/* With commas, tabs or blanks between the cells. */
ggsd_status edges_csv_print(graph_spool *graphs, sink *out);
ggsd_status edges_tsv_print(graph_spool *graphs, sink *out);
ggsd_status edges_text_print(graph_spool *graphs, sink *out);

#endif
