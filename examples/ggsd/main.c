/* The ggsd command. It uses only the library's public header. */
#include "help.h"
#include "output.h"
#include "values.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_MISUSE = 2 };

static const command *const COMMANDS[] = {&train_command,  &sample_command,  &score_command,
                                          &draw_command,   &info_command,    &convert_command,
                                          &encode_command, &dataset_command, NULL};

static ggsd_status run_command(const command *chosen, char **words) {
    if (arguments_ask_for_help(words)) {
        help_print_command(chosen);
        return GGSD_OK;
    }
    const ggsd_status status = arguments_parse(chosen, words);
    if (status != GGSD_OK)
        return COMPLAIN(status, "see 'ggsd %s --help'", chosen->name);
    return chosen->run();
}

static const command *find_command(const char *name) {
    for (const command *const *each = COMMANDS; *each; each++)
        if (strcmp(name, (*each)->name) == 0)
            return *each;
    return NULL;
}

static ggsd_status refuse_command(const char *word) {
    suggestion meant = {0};
    suggestion_consider(&meant, word, "--help");
    suggestion_consider(&meant, word, "--version");
    for (const command *const *each = COMMANDS; *each; each++)
        suggestion_consider(&meant, word, (*each)->name);
    if (meant.name)
        say("unknown command '%s': did you mean %s?", word, meant.name);
    else
        say("unknown command '%s': see 'ggsd --help'", word);
    return GGSD_ERROR_ARGUMENT;
}

static ggsd_status help_with(const char *topic) {
    if (!topic || topic[0] == '-')
        help_print_overview(COMMANDS, stdout);
    else if (find_command(topic))
        help_print_command(find_command(topic));
    else
        return refuse_command(topic);
    return GGSD_OK;
}

static ggsd_status dispatch(char **words) {
    if (!words[0]) {
        help_print_overview(COMMANDS, stderr);
        return GGSD_ERROR_ARGUMENT;
    }
    if (find_command(words[0]))
        return run_command(find_command(words[0]), words + 1);
    if (strcmp(words[0], "help") == 0 || strcmp(words[0], "--help") == 0 ||
        strcmp(words[0], "-h") == 0)
        return help_with(words[1]);
    if (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)
        printf("ggsd %s\n", ggsd_version());
    else if (strcmp(words[0], "--man") == 0)
        help_print_man_page(COMMANDS);
    else
        return refuse_command(words[0]);
    return GGSD_OK;
}

int main(int argc, char **argv) {
    /* A write past the file size limit then fails like any other, and is cleaned up. */
    (void)signal(SIGXFSZ, SIG_IGN);
    ggsd_status status = dispatch(argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout))
        status = COMPLAIN(GGSD_ERROR_IO, "cannot write to standard output: %m");
    if (status == GGSD_ERROR_ARGUMENT)
        return EXIT_MISUSE;
    return status == GGSD_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
