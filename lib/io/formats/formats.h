/* Graph file formats, chosen by a path's extension. */
#ifndef GGSD_IO_FORMATS_FORMATS_H
#define GGSD_IO_FORMATS_FORMATS_H

#include "core/status.h"

/* The largest graph file that is read or written. */
enum { FORMAT_MAX_BYTES = 1 << 30 };

/* Refuses a path whose extension names no graph format. */
ggsd_status format_check_extension(const char *path);

#endif
