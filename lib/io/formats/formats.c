#include "io/formats/formats.h"

#include "core/memory.h"
#include "core/options.h"
#include "io/formats/graph6.h"
#include "io/formats/hdf5_graphs.h"
#include "io/formats/molecules.h"
#include "io/seal.h"

enum { PLAIN_SETS = GGSD_CONTENT_SEVERAL_GRAPHS | GGSD_CONTENT_ISOLATED_NODES };
enum {
    MOLECULES =
        PLAIN_SETS | GGSD_CONTENT_MOLECULES | GGSD_CONTENT_NODE_LABELS | GGSD_CONTENT_EDGE_LABELS,
    MOLECULE_TABLES = MOLECULES | GGSD_CONTENT_CLASSES | GGSD_CONTENT_PROPERTIES
};

static ggsd_status parse_molecule_table(span text, graph_reader *reader) {
    table rows;
    ggsd_status status = table_open(text, &rows);
    if (status == GGSD_OK)
        status = molecule_table_find_header(&rows);
    if (status == GGSD_OK)
        status = rows.header.count ? molecule_table_parse(&rows, reader)
                                   : FAIL(GGSD_ERROR_FORMAT, "no column is named SMILES");
    table_close(&rows);
    return status;
}

/* An error suggests the first that holds the data. */
static const file_format FORMATS[] = {
    {"graph6", "g6,graph6", PLAIN_SETS, graph6_parse, graph6_print},
    {"sparse6", "s6,sparse6", PLAIN_SETS, graph6_parse, sparse6_print},
    {"SMILES", "smi,smiles", MOLECULES, molecule_lines_parse, molecule_lines_print},
    {"a table of molecules", "csv", MOLECULE_TABLES, parse_molecule_table, molecule_csv_print},
    {"a table of molecules", "tsv", MOLECULE_TABLES, parse_molecule_table, molecule_tsv_print},
    {"HDF5", "h5,hdf5", PLAIN_SETS | GGSD_CONTENT_ATTRIBUTES, hdf5_graphs_parse, hdf5_graphs_print},
};

static const ggsd_file_options DEFAULTS = {.struct_size = sizeof DEFAULTS};

void ggsd_file_options_init(ggsd_file_options *options, size_t struct_size) {
    options_init(options, struct_size, &DEFAULTS);
}

ggsd_status format_options_read(const ggsd_file_options *given, ggsd_file_options *options) {
    *options = DEFAULTS;
    TRY(options_read(options, given));
    if (options->drop & ~(uint32_t)GGSD_CONTENT_ATTRIBUTES)
        return FAIL(GGSD_ERROR_ARGUMENT, "only attributes can be dropped");
    return GGSD_OK;
}

ggsd_status format_blame(ggsd_status status, const char *name) {
    return status == GGSD_OK || !name ? status : FAIL(status, "%s: %s", name, ggsd_last_error());
}

static const file_format *format_named(span name) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (span_is_one_of(name, FORMATS[i].extensions))
            return &FORMATS[i];
    return NULL;
}

static ggsd_status refuse_name(ggsd_status status, const char *what, span name) {
    set_last_error("the %s '%.*s' is no graph format: they are", what, SPAN_SHOWN(name));
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        set_last_error("%s%s .%.*s", ggsd_last_error(), i ? "," : "",
                       FORMAT_EXTENSION(&FORMATS[i]));
    return status;
}

/* Without its dot, and empty if there is none. */
static span extension_of(span path) {
    const char *dot = memrchr(path.at, '.', span_length(path));
    const bool found = dot && !memchr(dot, '/', (size_t)(path.end - dot));
    return (span){found ? dot + 1 : path.end, path.end};
}

ggsd_status format_choose(const char *path, const char *name, format_choice *choice) {
    span named = span_of(name ? name : ""), stem = span_of(path ? path : "");
    choice->gzip = span_drop_suffix(&named, ".gz");
    choice->gzip |= span_drop_suffix(&stem, ".gz");
    const span extension = extension_of(stem);
    choice->format = format_named(name ? named : extension);
    if (!choice->format && name)
        return refuse_name(GGSD_ERROR_ARGUMENT, "name", named);
    if (!choice->format && span_length(extension))
        return format_blame(refuse_name(GGSD_ERROR_FORMAT, "extension", extension), path);
    return GGSD_OK;
}

ggsd_status format_check_extension(const char *path) {
    format_choice choice;
    TRY(format_choose(path, NULL, &choice));
    if (!choice.format)
        return FAIL(GGSD_ERROR_FORMAT, "%s has no extension, such as .g6, to name its format",
                    path);
    return GGSD_OK;
}

const file_format *format_holding(uint32_t contents) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (!(contents & ~(FORMATS[i].holds | GGSD_CONTENT_MOLECULES)) &&
            !(FORMATS[i].holds & ~contents & GGSD_CONTENT_MOLECULES))
            return &FORMATS[i];
    return NULL;
}

const file_format *format_for_molecules(const file_format *format) {
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].holds & GGSD_CONTENT_MOLECULES &&
            span_is_one_of(span_of(FORMATS[i].extensions), format->extensions))
            return &FORMATS[i];
    return format;
}

const file_format *format_recognise(span text) {
    if (seal_is_hdf5("", text.at, span_length(text)))
        return format_named(span_of("h5"));
    return &FORMATS[0];
}
