#include "io/formats/formats.h"

#include "core/memory.h"
#include "core/options.h"
#include "io/formats/dot.h"
#include "io/formats/edges.h"
#include "io/formats/gml.h"
#include "io/formats/graph6.h"
#include "io/formats/graphml.h"
#include "io/formats/hdf5_graphs.h"
#include "io/formats/matrix_market.h"
#include "io/formats/molecules.h"
#include "io/seal.h"

enum {
    PLAIN_SETS = GGSD_CONTENT_SEVERAL_GRAPHS | GGSD_CONTENT_ISOLATED_NODES,
    ANY_SET = PLAIN_SETS | GGSD_CONTENT_ATTRIBUTES,
    EDGES = GGSD_CONTENT_SEVERAL_GRAPHS | GGSD_CONTENT_EDGE_LABELS | GGSD_CONTENT_NODE_NAMES,
    MOLECULES =
        PLAIN_SETS | GGSD_CONTENT_MOLECULES | GGSD_CONTENT_NODE_LABELS | GGSD_CONTENT_EDGE_LABELS,
    MOLECULE_TABLES = MOLECULES | GGSD_CONTENT_CLASSES | GGSD_CONTENT_PROPERTIES
};

static ggsd_status parse_table(span text, graph_reader *reader) {
    table rows;
    ggsd_status status = table_open(text, &rows);
    if (status == GGSD_OK)
        status = molecule_table_find_header(&rows);
    if (status == GGSD_OK)
        status = (rows.header.count ? molecule_table_parse : edges_parse)(&rows, reader);
    table_close(&rows);
    return status;
}

/* An error suggests the first that holds the data, and an extension means the last that has it. */
static const file_format FORMATS[] = {
    {"graph6", "g6,graph6", PLAIN_SETS, graph6_parse, graph6_print, NULL},
    {"sparse6", "s6,sparse6", PLAIN_SETS, graph6_parse, sparse6_print, NULL},
    {"SMILES", "smi,smiles", MOLECULES, molecule_lines_parse, molecule_lines_print, NULL},
    {"a table of molecules", "csv", MOLECULE_TABLES, parse_table, NULL, molecule_csv_print},
    {"a table of molecules", "tsv", MOLECULE_TABLES, parse_table, NULL, molecule_tsv_print},
    {"GraphML", "graphml,xml", ANY_SET, graphml_parse, NULL, graphml_print},
    {"GML", "gml", ANY_SET & ~GGSD_CONTENT_SEVERAL_GRAPHS, gml_parse, gml_print, NULL},
    {"an edge list", "csv", EDGES, parse_table, NULL, edges_csv_print},
    {"an edge list", "tsv,tab", EDGES, parse_table, NULL, edges_tsv_print},
    {"an edge list", "txt,edges,edgelist,el,ncol", EDGES, parse_table, NULL, edges_text_print},
    {"Matrix Market", "mtx,mm", GGSD_CONTENT_ISOLATED_NODES, matrix_market_parse,
     matrix_market_print, NULL},
    {"a TU data set", "zip,tu", ANY_SET & ~GGSD_CONTENT_NODE_NAMES, NULL, NULL, NULL},
    {"DOT", "dot,gv", ANY_SET, NULL, dot_print, NULL},
    {"HDF5", "h5,hdf5", ANY_SET, hdf5_graphs_parse, NULL, hdf5_graphs_print},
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
    for (size_t i = COUNT_OF(FORMATS); i--;)
        if (span_is_one_of(name, FORMATS[i].extensions))
            return &FORMATS[i];
    return NULL;
}

static ggsd_status refuse_name(ggsd_status status, const char *what, span name) {
    set_last_error("the %s '%.*s' is no graph format: they are", what, SPAN_SHOWN(name));
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        if (FORMATS[i].holds != MOLECULE_TABLES)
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

static bool starts_like_graph6(span line) {
    if (span_starts(line, ">>"))
        return true;
    const bool marked = span_skip(&line, ":") || span_skip(&line, ";") || span_skip(&line, "&");
    for (const char *at = line.at; at < line.end; at++)
        if (*at < DIGIT_ZERO || *at > DIGIT_MAX)
            return false;
    return marked || !span_is_one_of(line, "smiles");
}

static bool starts_like_gml(span text) {
    if (span_skip(&text, "graph"))
        return span_starts(span_trim(text), "[");
    return span_starts(text, "Creator ") || span_starts(text, "Version ");
}

static const char *recognise(span text) {
    if (seal_is_hdf5("", text.at, span_length(text)))
        return "h5";
    span_skip(&text, BYTE_ORDER_MARK);
    text = span_trim(text);
    span rest = text;
    if (span_starts(text, "<?") || span_starts(text, "<!") || span_starts(text, "<graphml"))
        return "graphml";
    if (span_skip(&rest, "%") && (span_skip(&rest, "%"), span_starts(rest, "MatrixMarket")))
        return "mtx";
    if (starts_like_graph6(span_trim(span_take_line(&(span){text.at, text.end}))))
        return "g6";
    for (rest = text; span_starts(rest, "#"); rest = span_trim(rest))
        span_take_line(&rest);
    return starts_like_gml(rest) ? "gml" : "csv";
}

const file_format *format_recognise(span text) { return format_named(span_of(recognise(text))); }
