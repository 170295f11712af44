/* The files of a folder or of a zip archive, seen alike. Names are paths within it. */
#ifndef GGSD_IO_FORMATS_BUNDLE_H
#define GGSD_IO_FORMATS_BUNDLE_H

#include "io/file.h"
#include "io/formats/sink.h"
#include "io/formats/zip.h"
#include "io/output.h"

enum { BUNDLE_MAX_FILES = ZIP_MAX_FILES, BUNDLE_MAX_DEPTH = 16 };

typedef struct {
    graph_reader *reader;
    const char *folder; /* NULL for an archive */
    zip_archive *archive;
    dictionary names;
    const char **files; /* those that are not hidden, with 2.gml before 10.gml */
    size_t count;
} bundle;

/* Opens the folder, or the archive in `bytes` if that is NULL. Close it even after a failure. */
ggsd_status bundle_open(const char *folder, span bytes, graph_reader *reader, bundle *files);
void bundle_close(bundle *files);

bool bundle_has(const bundle *files, span name);

/* Replaces what `out` holds with a file that the bundle has. */
ggsd_status bundle_load(const bundle *files, const char *name, text_buffer *out);

/* Where files are put. */
typedef struct {
    new_folder *folder;
    zip_archive *archive; /* if there is no folder */
    scratch_home home;
    uint64_t *largest; /* the size of the largest so far */
} bundle_output;

/* Starts a file there. If that succeeds, bundle_end must follow, which is as sink_end. */
ggsd_status bundle_begin(bundle_output into, const char *name, sink *out);
ggsd_status bundle_end(bundle_output into, sink *out, ggsd_status status);

#endif
