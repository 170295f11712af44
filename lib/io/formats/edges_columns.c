/* Where an edge list's rows start, and what its columns mean. Only a header with known names is
 * certain, so each other choice gets a notice. */
#include "core/memory.h"
#include "io/formats/edges.h"

static const char *const END_NAMES[][2] = {
    {"source,sourceid,sourcenode,sourcenodeid,sourcename,src,srcid",
     "target,targetid,targetnode,targetnodeid,targetname,dst,dstid,tgt,trg,dest,destination"},
    {"from,fromid,fromnode,fromnodeid", "to,toid,tonode,tonodeid"},
    {"origin,sender,parent", "destination,dest,receiver,recipient,child"},
    {"head,subject", "tail,object"},
    {"start,startid,startnode,:startid", "end,endid,endnode,:endid"},
};

static const char GRAPH_NAMES[] = "graph,graphid,graphindex,graphname,gid,network,networkid";

static bool is_number(const table *rows, span cell) {
    double value = 0;
    return table_number(rows, cell, &value);
}

static bool is_word(const table *rows, size_t column) {
    return span_length(table_cell(rows, column)) && !is_number(rows, table_cell(rows, column));
}

/* The common start of names such as "user1_id" and "user2_id", or an empty span. */
static span stem_of_pair(span first, span second) {
    span stem = {first.at, first.at};
    while (stem.end < first.end && second.at < second.end && *stem.end == *second.at)
        stem.end++, second.at++;
    if (stem.end == first.end || second.at == second.end || !strchr("01aA", *stem.end) ||
        *second.at != *stem.end + 1 ||
        !span_equals((span){stem.end + 1, first.end}, (span){second.at + 1, second.end}))
        stem.end = stem.at;
    return stem;
}

/* The first of two neighbouring cells that are named as a pair, or TABLE_NO_COLUMN. */
static size_t find_pair(const table_row *row) {
    for (size_t column = 0; column + 1 < row->count; column++) {
        const span first = row->cells[column], second = row->cells[column + 1];
        if (span_length(stem_of_pair(first, second)) ||
            (span_is_one_of(first, "u") && span_is_one_of(second, "v")))
            return column;
    }
    return TABLE_NO_COLUMN;
}

/* Whether a cell could be a node in the same series as the pair. */
static bool is_like_pair(span cell, span first, span second) {
    const span stem = stem_of_pair(first, second);
    if (!span_length(stem))
        return span_length(cell) == 1 && is_letter(*cell.at);
    return span_length(cell) >= span_length(stem) && !memcmp(cell.at, stem.at, span_length(stem));
}

/* Whether the current row differs in kind from those that follow: it has words over columns of
 * numbers, or a pair of names like no node's, or nothing over the index that pandas writes. */
static ggsd_status check_heads_the_rest(const table *rows, bool *heads) {
    const table_row *top = &rows->row;
    const size_t pair = find_pair(top), width = MIN(top->count, 64);
    uint64_t numeric = UINT64_MAX; /* a bit for each column */
    bool pair_is_unlike = pair != TABLE_NO_COLUMN && is_word(rows, pair);
    table below = {.next = rows->next, .separator = rows->separator};
    size_t count = 0;
    ggsd_status status = GGSD_OK;
    for (; count < TABLE_SAMPLE_ROWS && (status = table_next(&below)) == GGSD_OK && below.row.count;
         count++) {
        for (size_t column = 0; column < width; column++)
            numeric &= ~((uint64_t)!is_number(rows, table_cell(&below, column)) << column);
        for (size_t end = 0; end < 2 && pair_is_unlike; end++)
            pair_is_unlike = !is_like_pair(table_cell(&below, pair + end), top->cells[pair],
                                           top->cells[pair + 1]);
    }
    table_close(&below);
    *heads = pair_is_unlike || (!span_length(top->cells[0]) && top->count > 2 && numeric & 1);
    for (size_t column = 0; column < width && is_word(rows, 0) && is_word(rows, 1); column++)
        *heads |=
            numeric >> column & 1 && is_word(rows, column) && (column > 1 || numeric % 4 == 3);
    *heads &= count > 0;
    return status == GGSD_ERROR_MEMORY ? status : GGSD_OK; /* a bad row is refused in its turn */
}

static bool has_one_cell(const table *rows) {
    for (size_t column = 1; column < rows->row.count; column++)
        if (span_length(rows->row.cells[column]))
            return false;
    return true;
}

/* Leaves the table before its first edge. */
static ggsd_status guess_header(table *rows) {
    table_place first_edge = rows->next;
    for (bool certain = true; rows->next.rows < TABLE_SAMPLE_ROWS;) {
        bool heads = false;
        TRY(table_next(rows));
        if (!rows->row.count)
            break;
        const bool lone = has_one_cell(rows), fits = rows->row.count == rows->width;
        if (!lone)
            TRY(check_heads_the_rest(rows, &heads));
        if (heads && fits) {
            table_take_header(rows);
            return GGSD_OK;
        }
        if (!lone && (fits || !is_word(rows, 0)))
            break;
        certain = heads || (certain && lone);
        if (certain)
            first_edge = rows->next;
    }
    rows->next = first_edge;
    return GGSD_OK;
}

static ggsd_status guess_ends(const table *rows, graph_reader *reader, edge_columns *columns) {
    const table_row *header = &rows->header;
    size_t first = find_pair(header), unknown = 0;
    const bool paired = first != TABLE_NO_COLUMN;
    for (size_t column = 0; column < header->count && !paired; column++)
        if (span_length(header->cells[column]) && column != columns->graph &&
            column != columns->weight && column != columns->label && !unknown++)
            first = column;
    if (!paired && (unknown != 2 || first + 1 == columns->graph || first + 1 == columns->weight ||
                    first + 1 == columns->label))
        return FAIL(GGSD_ERROR_FORMAT,
                    "line %zu: the header does not say which columns hold an edge's ends: name "
                    "them source and target, or name a column of molecules smiles",
                    header->line);
    columns->source = first;
    columns->target = first + 1;
    reader_notice(reader, "took line %zu as a header, with the ends under '%.*s' and '%.*s'",
                  header->line, SPAN_SHOWN(header->cells[first]),
                  SPAN_SHOWN(header->cells[first + 1]));
    return GGSD_OK;
}

/* Gephi's "Type" says Directed or Undirected. */
static ggsd_status find_direction(table *rows, edge_columns *columns) {
    const size_t column = table_column(&rows->header, "type");
    const table_place first = rows->next;
    TRY(table_next(rows));
    rows->next = first;
    if (span_is_one_of(table_cell(rows, column), "directed,undirected"))
        columns->direction = column;
    return GGSD_OK;
}

static ggsd_status find_label(const table_row *header, const char *asked, edge_columns *columns) {
    columns->label = table_column(header, asked ? asked : "edgelabel");
    columns->label_is_certain = columns->label != TABLE_NO_COLUMN;
    if (asked && !columns->label_is_certain)
        return FAIL(GGSD_ERROR_FORMAT, "no header names a column '%s' for the edge labels", asked);
    for (span names = span_of(EDGE_LABEL_NAMES); span_length(names);) {
        const span name = span_take_until(&names, ',');
        for (size_t column = 0; column < header->count; column++)
            if (columns->label == TABLE_NO_COLUMN && column != columns->direction &&
                span_same_name(header->cells[column], name))
                columns->label = column;
    }
    return GGSD_OK;
}

/* A table of nodes would pass for edges between ids and names. */
static ggsd_status refuse_nodes(table *rows) {
    TRY(table_find_header(rows, "id,nodeid,node", "label,name"));
    if (rows->header.count && find_pair(&rows->header) == TABLE_NO_COLUMN)
        return FAIL(GGSD_ERROR_FORMAT,
                    "line %zu: this is a table of nodes: an edge list has the columns source and "
                    "target",
                    rows->header.line);
    return GGSD_OK;
}

static ggsd_status leave_out_others(const table *rows, graph_reader *reader, edge_columns used) {
    for (size_t column = 0; column < rows->header.count; column++)
        if (column != used.source && column != used.target && column != used.graph &&
            column != used.label && column != used.weight && column != used.direction &&
            span_length(rows->header.cells[column]))
            TRY(reader_leave_out(reader, "column", rows->header.cells[column]));
    if (!rows->header.count && rows->width > 3)
        TRY(reader_leave_out(reader, "the columns after the third", span_of("")));
    return GGSD_OK;
}

ggsd_status edges_find_columns(table *rows, graph_reader *reader, edge_columns *columns) {
    const table_row *header = &rows->header;
    const char *const *names = NULL;
    for (size_t i = 0; i < COUNT_OF(END_NAMES) && !names; i++) {
        TRY(table_find_header(rows, END_NAMES[i][0], END_NAMES[i][1]));
        names = header->count ? END_NAMES[i] : NULL;
    }
    if (!names)
        TRY(refuse_nodes(rows));
    if (!header->count)
        TRY(guess_header(rows));
    const size_t titles = header->count ? rows->titles : rows->next.rows;
    if (titles)
        reader_notice(reader, "skipped %zu line%s at the top as a title", titles,
                      titles == 1 ? "" : "s");
    *columns = (edge_columns){
        .source = names ? table_column(header, names[0]) : 0,
        .target = names ? table_column(header, names[1]) : 1,
        .graph = table_column(header, GRAPH_NAMES),
        .weight = header->count ? table_column(header, WEIGHT_NAMES) : 2,
        .direction = TABLE_NO_COLUMN,
    };
    TRY(find_direction(rows, columns));
    TRY(find_label(header, reader->options->edge_labels, columns));
    if (columns->weight == columns->label)
        columns->weight = TABLE_NO_COLUMN;
    if (header->count && !names)
        TRY(guess_ends(rows, reader, columns));
    return leave_out_others(rows, reader, *columns);
}
