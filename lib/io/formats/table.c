#include "io/formats/table.h"

#include "core/memory.h"

/* After more rows than this that are as wide as the table, it has begun without a header. */
enum { MOST_FULL_TITLES = 3 };

#define FAIL_LONG_ROW()                                                                            \
    FAIL(GGSD_ERROR_LIMIT, "a row may have at most %d bytes", TABLE_MAX_ROW_BYTES)

static bool is_comment_mark(char c) { return c == '#' || c == '%'; }

static bool ends_cell(char c, char separator) {
    return c == separator || is_line_end(c) || (separator == ' ' && c == '\t');
}

static void skip_padding(span *text, char separator) {
    while (text->at < text->end && (*text->at == ' ' || (*text->at == '\t' && separator != '\t')))
        text->at++;
}

static bool at_row_end(span text) { return text.at == text.end || is_line_end(*text.at); }

/* ---- One row --------------------------------------------------------------------------------- */

/* Leaves doubled quotes in the cell. */
static ggsd_status take_quoted(table_place *place, char separator, span *cell) {
    span *rest = &place->rest;
    cell->at = ++rest->at;
    do {
        cell->end = memchr(rest->at, '"', span_length(*rest));
        if (!cell->end)
            return FAIL(GGSD_ERROR_FORMAT, "a quote is never closed");
        rest->at = cell->end + 1;
    } while (span_skip(rest, "\""));
    place->lines += span_line_of(*cell, cell->end) - 1;
    if (separator != ' ')
        skip_padding(rest, separator);
    if (span_length(*rest) && !ends_cell(*rest->at, separator))
        return FAIL(GGSD_ERROR_FORMAT, "text follows the closing quote of \"%.*s\"",
                    SPAN_SHOWN(*cell));
    return GGSD_OK;
}

static span take_bare(span *rest, char separator) {
    span cell = {rest->at, rest->at};
    while (cell.end < rest->end && !ends_cell(*cell.end, separator))
        cell.end++;
    rest->at = cell.end;
    while (cell.at < cell.end && is_blank(cell.end[-1]))
        cell.end--;
    return cell;
}

/* networkx ends a row with a Python dict of the edge's data, in no quotes. */
static bool take_dict(span *rest, span *cell) {
    span after = *rest;
    if (!span_starts(after, "{'"))
        return false;
    *cell = span_take_line(&after);
    rest->at = cell->end;
    return true;
}

static ggsd_status halve_quotes(table_row *row, span whole) {
    row->unquoted.size = 0;
    char *out = text_reserve(&row->unquoted, span_length(whole));
    for (span *cell = row->cells; out && cell < row->cells + row->count; cell++) {
        if (cell->at == whole.at || cell->at[-1] != '"')
            continue;
        const char *start = out;
        for (const char *at = cell->at; at < cell->end; at += 1 + (*at == '"'))
            *out++ = *at;
        *cell = (span){start, out};
    }
    return row->unquoted.status;
}

static ggsd_status take_cells(table_place *place, char separator, table_row *row) {
    span *rest = &place->rest;
    const char *start = rest->at;
    bool quoted = false;
    row->count = 0;
    for (bool more = true; more;) {
        skip_padding(rest, separator);
        if (separator == ' ' && (at_row_end(*rest) || span_starts(*rest, "# ")))
            break;
        if (row->count == TABLE_MAX_COLUMNS)
            return FAIL(GGSD_ERROR_LIMIT, "a row may have at most %d cells", TABLE_MAX_COLUMNS);
        if (row->count == row->capacity)
            TRY(RESERVE(row->cells, row->capacity, row->count + 1));
        span *cell = &row->cells[row->count++];
        if (span_starts(*rest, "\"")) {
            TRY(take_quoted(place, separator, cell));
            quoted = true;
        } else if (!take_dict(rest, cell)) {
            *cell = take_bare(rest, separator);
        }
        more = !at_row_end(*rest);
        rest->at += more;
    }
    const span whole = {start, span_take_line(rest).end};
    if (span_length(whole) > TABLE_MAX_ROW_BYTES)
        return FAIL_LONG_ROW();
    return quoted ? halve_quotes(row, whole) : GGSD_OK;
}

static ggsd_status take_row(table_place *place, char separator, table_row *row) {
    row->line = ++place->lines;
    return at_line(take_cells(place, separator, row), row->line);
}

/* One past the last cell that is not empty. */
static size_t filled_width(const table_row *row) {
    size_t width = row->count;
    while (width && !span_length(row->cells[width - 1]))
        width--;
    return width;
}

/* Below the first row, "#tag,other" is a row: hashtags are names too. */
static bool at_comment(table_place place, char separator) {
    skip_padding(&place.rest, ' ');
    if (!span_length(place.rest) || !is_comment_mark(*place.rest.at))
        return false;
    const span line = span_take_line(&place.rest);
    return !place.rows || separator == ' ' || !memchr(line.at, separator, span_length(line)) ||
           is_blank(line.at[1]) || is_comment_mark(line.at[1]);
}

static ggsd_status take_filled_row(table_place *place, char separator, table_row *row) {
    while (span_length(place->rest)) {
        span_skip(&place->rest, BYTE_ORDER_MARK); /* of a file that was joined on */
        if (at_comment(*place, separator)) {
            span_take_line(&place->rest);
            place->lines++;
            continue;
        }
        TRY(take_row(place, separator, row));
        if (filled_width(row)) {
            place->rows++;
            return GGSD_OK;
        }
    }
    row->count = 0;
    return GGSD_OK;
}

/* ---- The separator --------------------------------------------------------------------------- */

/* As "1 2" or "a b {'weight': 1" are: cells that blanks part, whatever else follows. */
static bool hides_cells(span cell) {
    uint64_t id = 0;
    if (memmem(cell.at, span_length(cell), " {'", 3))
        return true;
    if (!span_to_whole(span_take_until(&cell, ' '), &id))
        return false;
    cell = span_trim(cell);
    return span_to_whole(span_take_until(&cell, ' '), &id);
}

/* As `1,"a` does, when the row 1,"a;b" is parted at semicolons. */
static bool ends_within_quotes(span cell) {
    bool within = false;
    for (const char *at = cell.at; at < cell.end; at++)
        if (*at == '"' && at > cell.at)
            within = !within && strchr(",;\t \"", at[-1]);
    return within;
}

static bool is_parted_well(const table_row *row, char separator) {
    return row->count > 1 && !ends_within_quotes(row->cells[0]) &&
           (separator == '\t' || !hides_cells(row->cells[0]));
}

/* How many rows at the top `separator` parts into equally many cells. */
static ggsd_status count_votes(table *rows, char separator, size_t *votes, size_t *width) {
    size_t widths[TABLE_SAMPLE_ROWS], count = 0;
    *votes = 0;
    *width = 1;
    table_place place = rows->next;
    for (size_t i = 0; i < TABLE_SAMPLE_ROWS && span_length(place.rest); i++) {
        const ggsd_status status = take_filled_row(&place, separator, &rows->row);
        if (status == GGSD_ERROR_MEMORY)
            return status;
        if (status != GGSD_OK)
            span_take_line(&place.rest);
        else if (is_parted_well(&rows->row, separator))
            widths[count++] = rows->row.count;
    }
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = 0; j < count; j++)
            same += widths[j] == widths[i];
        if (same >= *votes) { /* the later row wins a tie, as titles come first */
            *votes = same;
            *width = widths[i];
        }
    }
    return GGSD_OK;
}

/* Before the trials, which would each go through such a line. */
static ggsd_status refuse_long_line(span text) {
    for (const char *at = text.at; text.end - at > TABLE_MAX_ROW_BYTES; at += TABLE_MAX_ROW_BYTES)
        if (!memchr(at, '\n', TABLE_MAX_ROW_BYTES + 1) &&
            !memchr(at, '\r', TABLE_MAX_ROW_BYTES + 1))
            return at_line(FAIL_LONG_ROW(), span_line_of((span){text.at, at}, at));
    return GGSD_OK;
}

ggsd_status table_open(span text, table *rows) {
    *rows = (table){.separator = ',', .width = 1};
    TRY(refuse_long_line(text));
    TRY(span_check_text(&text));
    rows->next.rest = text;
    size_t most = 0;
    /* A cell is likelier to hold each of these than the one before, and far likelier a blank. */
    for (const char *separator = "\t;, "; *separator; separator++) {
        size_t votes = 0, width = 0;
        TRY(count_votes(rows, *separator, &votes, &width));
        if (votes > (*separator == ' ' ? 2 * most : most)) {
            most = votes;
            rows->separator = *separator;
            rows->width = width;
        }
    }
    rows->row.count = 0;
    return GGSD_OK;
}

void table_close(table *rows) {
    free(rows->row.cells);
    free(rows->row.unquoted.bytes);
    free(rows->header.cells);
    free(rows->header.unquoted.bytes);
}

/* ---- Rows and the header --------------------------------------------------------------------- */

ggsd_status table_next(table *rows) {
    const table_place before = rows->next;
    table_row *row = &rows->row;
    TRY(take_filled_row(&rows->next, rows->separator, row));
    if (rows->separator == '\t' && row->count == 1 && hides_cells(row->cells[0])) {
        rows->next = before; /* an editor turned this row's tab into blanks */
        TRY(take_filled_row(&rows->next, ' ', row));
    }
    if (rows->header.count && filled_width(row) > rows->header.count)
        return FAIL(GGSD_ERROR_FORMAT,
                    "line %zu: the row has %zu cells, but the header on line %zu has %zu: name "
                    "every column, and put quotes around a cell that holds the separator",
                    row->line, filled_width(row), rows->header.line, rows->header.count);
    return GGSD_OK;
}

size_t table_column(const table_row *row, const char *names) {
    for (size_t column = 0; column < row->count; column++)
        if (span_is_one_of(row->cells[column], names))
            return column;
    return TABLE_NO_COLUMN;
}

void table_take_header(table *rows) {
    const table_row spare = rows->header;
    rows->header = rows->row;
    rows->row = spare;
    rows->titles = rows->next.rows - 1;
    rows->row.count = 0;
}

/* A stray quote in a comment must not swallow the lines below. */
static ggsd_status take_comment_as_row(table_place *place, char separator, table_row *row) {
    table_place line = {span_take_line(&place->rest), place->lines++, 0};
    line.rest.at++;
    const ggsd_status status = take_row(&line, separator, row);
    if (status != GGSD_OK)
        row->count = 0;
    return status == GGSD_ERROR_MEMORY ? status : GGSD_OK;
}

ggsd_status table_find_header(table *rows, const char *names, const char *other_names) {
    table_place place = rows->next;
    table_row *row = &rows->row;
    for (size_t full = 0;
         full <= MOST_FULL_TITLES && place.rows < TABLE_SAMPLE_ROWS && span_length(place.rest);) {
        /* NumPy and SNAP write the header as a comment. */
        const bool comment = is_comment_mark(*place.rest.at) && at_comment(place, rows->separator);
        const ggsd_status status =
            (comment ? take_comment_as_row : take_row)(&place, rows->separator, row);
        if (status == GGSD_ERROR_MEMORY)
            return status;
        place.rows += !comment && filled_width(row);
        full += !comment && rows->width > 1 && filled_width(row) == rows->width;
        if (status != GGSD_OK) {
            span_take_line(&place.rest);
        } else if (table_column(row, names) != TABLE_NO_COLUMN &&
                   (!other_names || table_column(row, other_names) != TABLE_NO_COLUMN) &&
                   (row->count == rows->width || (!comment && rows->separator != ' '))) {
            rows->next = place;
            table_take_header(rows);
            rows->titles = place.rows - !comment;
            break;
        }
    }
    row->count = 0;
    return GGSD_OK;
}

bool table_number(const table *rows, span cell, double *value) {
    char copy[64];
    const size_t length = span_length(cell);
    const char *comma = rows->separator == ';' ? memchr(cell.at, ',', length) : NULL;
    if (!comma || length > sizeof copy)
        return span_to_number(cell, value);
    memcpy(copy, cell.at, length);
    copy[comma - cell.at] = '.';
    return span_to_number((span){copy, copy + length}, value);
}

void table_add_cell(text_buffer *out, const char *cell) {
    if (*cell && !strpbrk(cell, " \t\r\n,;\"#%{") && !span_starts(span_of(cell), BYTE_ORDER_MARK)) {
        text_add(out, cell);
        return;
    }
    text_add_char(out, '"');
    for (; *cell; cell++) {
        if (*cell == '"')
            text_add_char(out, '"');
        text_add_char(out, *cell);
    }
    text_add_char(out, '"');
}
