#include "io/formats/molecules.h"

#include "core/memory.h"
#include "io/formats/smiles.h"

static const char SMILES_NAMES[] = "smiles,canonicalsmiles,isomericsmiles,smi,smile,smiles1";
static const char INDEX_NAMES[] = "id,index,idx,unnamed:0";
static const char MISSING_MARKS[] = "na,n/a,#n/a,nan,null,none,?";

/* ---- Records --------------------------------------------------------------------------------- */

enum { MOST_LISTED_LINES = 10 };

typedef struct {
    size_t count, first[MOST_LISTED_LINES];
} line_list;

typedef struct {
    size_t records, flawed, molecules, with_stereo, with_isotopes;
    line_list by_flaw[FLAWS];
} account;

typedef struct {
    graph_reader *reader;
    smiles_parser parser;
    account seen;
} record_reader;

static void note_line(line_list *list, size_t line) {
    if (list->count < MOST_LISTED_LINES)
        list->first[list->count] = line;
    list->count++;
}

static void add_lines(text_buffer *out, const line_list *list) {
    text_add(out, list->count == 1 ? "line" : "lines");
    for (size_t i = 0; i < MIN(list->count, MOST_LISTED_LINES); i++)
        text_add_format(out, "%s %zu", i ? "," : "", list->first[i]);
    if (list->count > MOST_LISTED_LINES)
        text_add_format(out, " and %zu more", list->count - MOST_LISTED_LINES);
}

/* Takes `graph`, which may be NULL if there is a flaw. */
static ggsd_status add_record(record_reader *job, ggsd_graph *graph, flaw found, size_t line) {
    job->seen.records++;
    if (found) {
        job->seen.flawed++;
        note_line(&job->seen.by_flaw[found], line);
    }
    if (found && !job->reader->options->keep_invalid) {
        ggsd_graph_free(graph);
        return GGSD_OK;
    }
    if (graph) {
        job->seen.molecules++;
        job->seen.with_stereo += job->parser.had_stereo;
        job->seen.with_isotopes += job->parser.had_isotope;
    } else {
        TRY(ggsd_graph_new(0, NULL, 0, &graph));
    }
    TRY(graph_set_take(job->reader->set, graph));
    return at_line(reader_admit(job->reader, graph->nodes), line);
}

static ggsd_status read_record(record_reader *job, span smiles, const ggsd_attributes *rest,
                               size_t line) {
    ggsd_graph *graph = NULL;
    TRY(at_line(reader_spend_names(job->reader, rest, 0, 0), line));
    TRY(at_line(smiles_parse(&job->parser, smiles, rest, &graph), line));
    return add_record(job, graph, job->parser.found, line);
}

static void report_marks(const record_reader *job, const char *kind, size_t count) {
    if (count)
        reader_notice(job->reader, "dropped the %s marks of %zu molecule%s", kind, count,
                      count == 1 ? "" : "s");
}

static ggsd_status report_records(const record_reader *job) {
    const account *seen = &job->seen;
    text_buffer reasons = {0};
    for (int found = 0; found < FLAWS; found++)
        if (seen->by_flaw[found].count) {
            text_add_format(&reasons, "%s%s on ", reasons.size ? "; " : "", flaw_describe(found));
            add_lines(&reasons, &seen->by_flaw[found]);
        }
    ggsd_status status = reasons.status;
    if (status == GGSD_OK && seen->flawed && !seen->molecules)
        status = FAIL(GGSD_ERROR_FORMAT, "no record can be used as a molecule: %.*s",
                      (int)reasons.size, reasons.bytes);
    else if (status == GGSD_OK && seen->flawed)
        reader_notice(job->reader, "%s %zu of %zu records: %.*s",
                      job->reader->options->keep_invalid ? "kept, with their flaws," : "skipped",
                      seen->flawed, seen->records, (int)reasons.size, reasons.bytes);
    free(reasons.bytes);
    report_marks(job, "stereo", seen->with_stereo);
    report_marks(job, "isotope", seen->with_isotopes);
    return status;
}

/* ---- A SMILES on each line ------------------------------------------------------------------- */

/* No SMILES holds a quote, a comma or a semicolon, so a spreadsheet's may be left in. */
static span take_first_word(span *line) {
    span_skip(line, "\"");
    span word = {line->at, line->at};
    while (word.end < line->end && !is_blank(*word.end) && *word.end != '"' && *word.end != ',' &&
           *word.end != ';')
        word.end++;
    for (line->at = word.end; span_length(*line) && strchr("\",; \t", *line->at);)
        line->at++;
    return word;
}

/* What stood above the header was a title. */
static void forget_records(record_reader *job, size_t graphs_before) {
    ggsd_graph_set *set = job->reader->set;
    while (set->count > graphs_before)
        ggsd_graph_free(set->graphs[--set->count]);
    job->seen = (account){0};
}

static ggsd_status read_lines(record_reader *job, span text) {
    const size_t graphs_before = job->reader->set->count;
    bool named = false;
    for (size_t number = 1; span_length(text); number++) {
        span_skip(&text, BYTE_ORDER_MARK);
        span line = span_trim(span_take_line(&text));
        const span word = take_first_word(&line);
        if (span_starts(word, "#") || (!span_length(word) && !span_length(line)))
            continue;
        if (!span_is_one_of(word, SMILES_NAMES)) {
            named |= span_length(line) > 0;
            TRY(read_record(job, word, &GRAPH_NO_ATTRIBUTES, number));
        } else if (!job->seen.molecules && number <= TABLE_SAMPLE_ROWS) {
            forget_records(job, graphs_before);
            named = false;
        }
    }
    if (named)
        TRY(reader_leave_out(job->reader, "the text after each SMILES", span_of("")));
    return report_records(job);
}

ggsd_status molecule_lines_parse(span text, graph_reader *reader) {
    if (reader->options->classes || reader->options->properties)
        reader_notice(reader, "a SMILES file has no classes or properties; a CSV file can");
    /* Names are not kept, so their encoding matters only if it is the SMILES' too. */
    if (memchr(text.at, '\0', span_length(text)))
        TRY(span_check_text(&text));
    record_reader job = {.reader = reader};
    const ggsd_status status = read_lines(&job, text);
    smiles_parser_clear(&job.parser);
    return status;
}

/* ---- Tables ---------------------------------------------------------------------------------- */

typedef struct {
    size_t numbers, words;
    const char *property; /* its name, if it is one */
    line_list gaps;
} column;

typedef struct {
    record_reader records;
    table *rows;
    size_t smiles, classes;
    column *columns;
    dictionary property_names;
    /* Of the current row. */
    const char **names;
    double *values;
    text_buffer class_name;
} table_reader;

ggsd_status molecule_table_find_header(table *rows) {
    return table_find_header(rows, SMILES_NAMES, NULL);
}

/* Gives GGSD_ERROR_FORMAT for a broken row, and moves past its first line. */
static ggsd_status next_row(const table_reader *job) {
    table *rows = job->rows;
    const table_place before = rows->next;
    const ggsd_status status = table_next(rows);
    if (status != GGSD_ERROR_FORMAT && status != GGSD_ERROR_LIMIT)
        return status;
    const char *reached = rows->next.rest.at;
    for (rows->next = before; rows->next.lines < rows->row.line; rows->next.lines++)
        span_take_line(&rows->next.rest);
    /* Stray quotes can make each row run on through all the later ones. */
    const size_t again = (size_t)(MAX(reached, rows->next.rest.at) - rows->next.rest.at);
    TRY(at_line(reader_spend(job->records.reader, again / sizeof(uint32_t)), rows->row.line));
    return GGSD_ERROR_FORMAT;
}

static bool is_missing(span cell) {
    return !span_length(cell) || span_equals(cell, span_of("-")) ||
           span_is_one_of(cell, MISSING_MARKS);
}

static ggsd_status count_numbers(table_reader *job) {
    table *rows = job->rows;
    const table_place start = rows->next;
    while (span_length(rows->next.rest)) {
        const ggsd_status status = next_row(job);
        if (status == GGSD_ERROR_FORMAT)
            continue;
        TRY(status);
        double value = 0;
        for (size_t i = 0; i < MIN(rows->row.count, rows->header.count); i++)
            if (table_number(rows, rows->row.cells[i], &value))
                job->columns[i].numbers++;
            else
                job->columns[i].words += !is_missing(rows->row.cells[i]);
    }
    rows->next = start;
    return GGSD_OK;
}

static ggsd_status check_asked_for(const table_row *header, const char *list) {
    for (span names = span_of(list ? list : ""); span_length(names);) {
        const span name = span_take_until(&names, ',');
        bool found = false;
        for (size_t i = 0; i < header->count && span_length(name); i++)
            found |= span_same_name(header->cells[i], name);
        if (!found)
            return FAIL(GGSD_ERROR_ARGUMENT, "line %zu: the header has no column '%.*s'",
                        header->line, SPAN_SHOWN(name));
    }
    return GGSD_OK;
}

/* By default, a property is a named column of mostly numbers that is not the rows' index. */
static ggsd_status choose_property(table_reader *job, size_t index) {
    graph_reader *reader = job->records.reader;
    const char *asked = reader->options->properties;
    const span name = job->rows->header.cells[index];
    column *facts = &job->columns[index];
    const bool wanted = asked ? span_is_one_of(name, asked)
                              : facts->numbers > facts->words && !span_is_one_of(name, INDEX_NAMES);
    if (asked && wanted && !facts->numbers && facts->words)
        return FAIL(GGSD_ERROR_ARGUMENT, "the column '%.*s' has no numbers", SPAN_SHOWN(name));
    const size_t known = job->property_names.count;
    uint32_t code = 0;
    if (wanted && span_length(name))
        TRY(dictionary_add(&job->property_names, name.at, span_length(name), &code));
    if (job->property_names.count > known)
        facts->property = job->property_names.names[code];
    else if (facts->numbers || facts->words)
        TRY(reader_leave_out(reader, span_length(name) ? "column" : "an unnamed column", name));
    return GGSD_OK;
}

static ggsd_status choose_columns(table_reader *job) {
    const ggsd_file_options *options = job->records.reader->options;
    const table_row *header = &job->rows->header;
    TRY(check_asked_for(header, options->classes));
    TRY(check_asked_for(header, options->properties));
    job->smiles = table_column(header, "smiles");
    if (job->smiles == TABLE_NO_COLUMN)
        job->smiles = table_column(header, SMILES_NAMES);
    const bool class_is_property =
        options->properties && span_is_one_of(span_of("class"), options->properties);
    job->classes = options->classes    ? table_column(header, options->classes)
                   : class_is_property ? TABLE_NO_COLUMN
                                       : table_column(header, "class");
    TRY(count_numbers(job));
    for (size_t i = 0; i < header->count; i++)
        if (i != job->smiles && i != job->classes)
            TRY(choose_property(job, i));
    return GGSD_OK;
}

static ggsd_status read_row(table_reader *job) {
    const table *rows = job->rows;
    const span smiles = span_trim(table_cell(rows, job->smiles));
    if (span_equals(smiles, rows->header.cells[job->smiles]))
        return GGSD_OK; /* the header of a file that was joined on */
    const size_t missing = rows->header.count - MIN(rows->row.count, rows->header.count);
    TRY(at_line(reader_spend(job->records.reader, missing), rows->row.line));
    ggsd_attributes rest = {.properties = {job->values, job->names, 0}};
    size_t *count = &rest.properties.count;
    for (size_t i = 0; i < rows->header.count; i++) {
        if (!job->columns[i].property)
            continue;
        if (table_number(rows, table_cell(rows, i), &job->values[*count]))
            job->names[(*count)++] = job->columns[i].property;
        else
            note_line(&job->columns[i].gaps, rows->row.line);
    }
    if (span_length(table_cell(rows, job->classes))) {
        job->class_name.size = 0;
        text_add_span(&job->class_name, table_cell(rows, job->classes));
        text_add_char(&job->class_name, '\0');
        TRY(job->class_name.status);
        rest.class_name = job->class_name.bytes;
    }
    /* Some programs put a name or extensions after the SMILES. */
    span words = smiles;
    return read_record(&job->records, span_take_until(&words, ' '), &rest, rows->row.line);
}

static ggsd_status report_gaps(const table_reader *job) {
    text_buffer gaps = {0};
    for (size_t i = 0; i < job->rows->header.count; i++)
        if (job->columns[i].gaps.count) {
            text_add_format(&gaps, "%s'%s' on ", gaps.size ? "; " : "", job->columns[i].property);
            add_lines(&gaps, &job->columns[i].gaps);
        }
    if (gaps.size && gaps.status == GGSD_OK)
        reader_notice(job->records.reader,
                      "some molecules lack a property, as it is no number: %.*s", (int)gaps.size,
                      gaps.bytes);
    free(gaps.bytes);
    return gaps.status;
}

static ggsd_status read_rows(table_reader *job) {
    TRY(choose_columns(job));
    while (span_length(job->rows->next.rest)) {
        const ggsd_status status = next_row(job);
        if (status == GGSD_ERROR_FORMAT)
            TRY(add_record(&job->records, NULL, FLAW_ROW, job->rows->row.line));
        else
            TRY(status == GGSD_OK && job->rows->row.count ? read_row(job) : status);
    }
    TRY(report_records(&job->records));
    return report_gaps(job);
}

ggsd_status molecule_table_parse(table *rows, graph_reader *reader) {
    const size_t width = rows->header.count;
    table_reader job = {.records = {.reader = reader},
                        .rows = rows,
                        .columns = NEW(column, width),
                        .names = NEW(const char *, width),
                        .values = NEW(double, width)};
    const ggsd_status status =
        job.columns && job.names && job.values ? read_rows(&job) : FAIL_MEMORY();
    smiles_parser_clear(&job.records.parser);
    dictionary_free(&job.property_names);
    free(job.columns);
    free((void *)job.names);
    free(job.values);
    free(job.class_name.bytes);
    return status;
}
