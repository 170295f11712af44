/* A subcommand is a table of arguments and a function. The table drives parsing, --help and the
 * man page. */
#ifndef COMMAND_H
#define COMMAND_H

#include <ggsd.h>
#include <stdbool.h>

/* At most one of the pointers is set: it gives the value's type and where it goes. */
typedef struct {
    const char *name;        /* "--seed", or "DATA" for a positional argument */
    const char *alias;       /* "-o" */
    const char *placeholder; /* for the value in --help */
    const char *help;
    bool required;
    bool *flag;
    const char **text;
    uint32_t *count;  /* at least 1, so that 0 can mean "not given" */
    uint32_t *k;      /* a count, or "full" */
    uint32_t *choice; /* which word of a placeholder like "this|that", from 0 */
    uint64_t *whole;  /* from 0 */
    double *seconds;
} argument;

typedef struct {
    const char *name, *summary, *examples;
    const argument *arguments; /* ends with one that has no name */
    ggsd_status (*run)(void);  /* has reported any failure */
} command;

extern const command train_command, sample_command, score_command, info_command, encode_command,
    convert_command, draw_command, dataset_command;

static inline const char *short_name(const argument *entry) {
    return entry->alias ? entry->alias : entry->name;
}

/* Fills the command's variables from `words`, which ends with NULL. */
ggsd_status arguments_parse(const command *chosen, char **words);
bool arguments_ask_for_help(char **words);

#define OUTPUT_ARGUMENT(variable, what, about)                                                     \
    { "--output", "-o", what, about, .required = true, .text = &(variable) }
#define COUNT_ARGUMENT(variable)                                                                   \
    { "--count", "-n", "COUNT", "how many graphs to make", .required = true, .count = &(variable) }
#define SEED_ARGUMENT(variable)                                                                    \
    { "--seed", NULL, "N", "the seed of all random choices (default 0)", .whole = &(variable) }
#define THREADS_ARGUMENT(variable)                                                                 \
    { "--threads", NULL, "N", "threads to use (default: all cores)", .count = &(variable) }
#define DEVICE_ARGUMENT(variable)                                                                  \
    { "--device", NULL, "NAME", "auto (the default), cpu, cuda or cuda:N", .text = &(variable) }
#define K_ARGUMENT(variable, about)                                                                \
    { "-k", NULL, "N|full", about, .k = &(variable) }
#define JSON_ARGUMENT(variable)                                                                    \
    { "--json", .help = "print one JSON object", .flag = &(variable) }

#endif
