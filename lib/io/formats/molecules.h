/* Files of molecules: a SMILES on each line, or a table with a column of them. */
#ifndef GGSD_IO_FORMATS_MOLECULES_H
#define GGSD_IO_FORMATS_MOLECULES_H

#include "io/formats/reader.h"
#include "io/formats/spool.h"
#include "io/formats/table.h"

ggsd_status molecule_lines_parse(span text, graph_reader *reader);
ggsd_status molecule_lines_print(const ggsd_graph *graph, size_t index, text_buffer *out);

/* table_find_header, for a header that names a column of SMILES. */
ggsd_status molecule_table_find_header(table *rows);

/* Reads the rows under that header. */
ggsd_status molecule_table_parse(table *rows, graph_reader *reader);

ggsd_status molecule_csv_print(graph_spool *graphs, sink *out);
ggsd_status molecule_tsv_print(graph_spool *graphs, sink *out);

#endif
