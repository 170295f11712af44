/* --help and the man page, both made from the commands' tables. A list of commands ends with NULL.
 */
#ifndef HELP_H
#define HELP_H

#include "command.h"

#include <stdio.h>

void help_print_overview(const command *const *commands, FILE *stream);
void help_print_command(const command *chosen);
void help_print_man_page(const command *const *commands);

#endif
