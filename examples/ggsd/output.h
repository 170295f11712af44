/* What the subcommands write: messages on stderr, JSON on stdout, and files. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "overwrite.h"

#include <ggsd.h>
#include <jansson.h>
#include <stdbool.h>

/* One line on stderr, after the command's name. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For the ranks that would only repeat the first one. */
void mute(bool silent);

#define COMPLAIN(status, ...) (say(__VA_ARGS__), (status))
#define COMPLAIN_OF_MEMORY() COMPLAIN(GGSD_ERROR_MEMORY, "out of memory")

/* Passes on a library call's status, saying its message if it failed. */
ggsd_status reported(ggsd_status status);

/* A ggsd_notice_fn. */
void say_notice(const char *message, void *user);

/* Prints and releases `object`. NULL means that there was no memory for it. */
ggsd_status print_json(json_t *object);

#endif
