/* Which format an output gets, and whether that can hold the graphs. */
#ifndef GGSD_IO_FORMATS_PLAN_H
#define GGSD_IO_FORMATS_PLAN_H

#include "io/formats/formats.h"

typedef struct {
    const char *path; /* NULL for memory or a descriptor */
    ggsd_file_options options;
    format_choice choice;      /* as it was asked for, so the format may be NULL */
    const file_format *format; /* for the graphs so far */
    bool folder, loses_names;
} output_plan;

/* `contents` are the ggsd_content bits to expect, or 0 if they are not known. */
ggsd_status plan_output(const char *path, const ggsd_file_options *given, uint32_t contents,
                        output_plan *plan);

/* Sets the format for graphs with these bits, or says why none will do. */
ggsd_status plan_fit(output_plan *plan, uint32_t contents);

/* Checks the plan's path. Changes nothing. */
ggsd_status plan_check_path(const output_plan *plan);

#endif
