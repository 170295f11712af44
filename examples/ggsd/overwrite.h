/* An output never overwrites an input. Each call says its own refusal. */
#ifndef OVERWRITE_H
#define OVERWRITE_H

#include <ggsd.h>

/* Refuses a path that is one of the inputs under any name, or a file of one that is a folder. An
 * input may be NULL, and "-" is whatever file the standard stream is. */
ggsd_status check_not_input(const char *path, const char *input, const char *other_input);

/* The same, and refuses a path that cannot be written. */
ggsd_status check_output(const char *path, ggsd_file_kind kind, const char *input,
                         const char *other_input);

/* Refuses two outputs that would be one file, whether it exists yet or not. */
ggsd_status check_apart(const char *path, const char *other_output);

#endif
