/* Tables as people save them: cells parted by commas, semicolons, tabs or runs of blanks, with RFC
 * 4180 quotes, any line ending, blank rows, comments, and a title above the header. */
#ifndef GGSD_IO_FORMATS_TABLE_H
#define GGSD_IO_FORMATS_TABLE_H

#include "io/formats/text.h"

enum { TABLE_MAX_COLUMNS = 1 << 16, TABLE_MAX_ROW_BYTES = 1 << 24 };

/* The rows at the top that decide the separator, and among which a header is looked for. */
enum { TABLE_SAMPLE_ROWS = 64 };

#define TABLE_NO_COLUMN SIZE_MAX

/* Cells have lost their quotes and the blanks around them. */
typedef struct {
    span *cells;
    size_t count, capacity;
    size_t line; /* where it starts, from 1 */
    text_buffer unquoted;
} table_row;

/* Copy it to come back to a row later. */
typedef struct {
    span rest;
    size_t lines, rows; /* taken so far */
} table_place;

typedef struct {
    table_row row;    /* the current one, which has no cells past the end of the table */
    table_row header; /* has no cells if there is none */
    table_place next;
    char separator; /* ' ' for runs of blanks and tabs */
    size_t width;   /* of most rows at the top */
    size_t titles;  /* the rows that were skipped above the header */
} table;

/* Checks that the text is UTF-8 and finds its separator. Call table_close even after a failure. */
ggsd_status table_open(span text, table *rows);
void table_close(table *rows);

/* Moves to the next row that is not blank or a comment. A row with cells past the end of the header
 * is GGSD_ERROR_FORMAT. Messages name the line. */
ggsd_status table_next(table *rows);

/* Looks near the top for a row that has one of `names`, a list for span_is_one_of, and also one of
 * `other_names` unless that is NULL. If there is one, it becomes the header, and what is above it
 * is skipped. Otherwise the table stays where it was. */
ggsd_status table_find_header(table *rows, const char *names, const char *other_names);

/* Makes the current row the header. */
void table_take_header(table *rows);

/* The first cell of a row that is one of `names`, or TABLE_NO_COLUMN. */
size_t table_column(const table_row *row, const char *names);

/* The current row's cell, which is empty if the row ends before it. */
static inline span table_cell(const table *rows, size_t column) {
    return column < rows->row.count ? rows->row.cells[column] : span_of("");
}

/* span_to_number, with a decimal comma too where semicolons part the cells. */
bool table_number(const table *rows, span cell, double *value);

/* Writes a cell, in quotes if it would not be read back without. */
void table_add_cell(text_buffer *out, const char *cell);

#endif
