/* The graph file formats, and how a name picks one. */
#ifndef GGSD_IO_FORMATS_FORMATS_H
#define GGSD_IO_FORMATS_FORMATS_H

#include "io/formats/reader.h"
#include "io/formats/spool.h"

/* Appends the text's graphs to the reader's set. A failure's message starts with the line, if there
 * is one, and the caller adds the file's name. */
typedef ggsd_status (*parse_fn)(span text, graph_reader *reader);

/* A format prints each graph by itself, given its place from 0, or else needs to see them all. They
 * have nothing that it does not hold, but for node names. The caller checks the status of `out`
 * and of the spool. */
typedef ggsd_status (*print_one_fn)(const ggsd_graph *graph, size_t index, text_buffer *out);
typedef ggsd_status (*print_all_fn)(graph_spool *graphs, sink *out);

typedef struct {
    const char *title;      /* for messages */
    const char *extensions; /* a list such as "g6,graph6"; they are its names too */
    uint32_t holds; /* ggsd_content bits; with GGSD_CONTENT_MOLECULES, it holds only those */
    parse_fn parse; /* NULL if it is only written */
    print_one_fn print_one;
    print_all_fn print_all;
} file_format;

/* It alone is several files, and so has no function here. */
static inline bool format_is_tu(const file_format *format) {
    return !format->print_one && !format->print_all;
}

/* The arguments for "%.*s" that give a format's usual extension. */
#define FORMAT_EXTENSION(format) (int)strcspn((format)->extensions, ","), (format)->extensions

typedef struct {
    const file_format *format; /* NULL if the name has no extension */
    bool gzip;
} format_choice;

/* By `name`, such as "csv" or "csv.gz", or if that is NULL by the extension of `path`. */
ggsd_status format_choose(const char *path, const char *name, format_choice *choice);

/* By how the text starts. */
const file_format *format_recognise(span text);

/* The plainest that holds these ggsd_content bits, or NULL. */
const file_format *format_holding(uint32_t contents);

/* The format with the same extensions that is meant for molecules, or else `format` itself. */
const file_format *format_for_molecules(const file_format *format);

/* Lays `given`, which may be NULL, over the defaults. */
ggsd_status format_options_read(const ggsd_file_options *given, ggsd_file_options *options);

/* Puts `name`, unless that is NULL, before a failure's message. */
ggsd_status format_blame(ggsd_status status, const char *name);

#endif
