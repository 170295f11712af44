/* The ggsd command. It uses only the library's public header. */
#include "command.h"
#include "output.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_MISUSE = 2 };

static const command *const COMMANDS[] = {
    &train_command,   &sample_command, &score_command,   &info_command,
    &convert_command, &encode_command, &dataset_command, NULL};

static void print_overview(FILE *stream) {
    fputs("Usage: ggsd COMMAND [ARGUMENTS]\n\n"
          "Learn from example graphs and generate new ones.\n\n",
          stream);
    for (const command *const *each = COMMANDS; *each; each++)
        fprintf(stream, "  %-9s%s\n", (*each)->name, (*each)->summary);
    fputs(
        "\n'ggsd COMMAND --help' lists a command's options. 'ggsd --version' prints the version.\n"
        "\nExamples:\n"
        "  ggsd dataset planar -n 128 -o train.g6\n"
        "  ggsd train train.g6 -o model.h5 --time 10m\n"
        "  ggsd sample model.h5 -n 100 -o new.g6\n"
        "  ggsd score new.g6 train.g6 --valid planar\n",
        stream);
}

static ggsd_status run_command(const command *chosen, char **words) {
    if (arguments_ask_for_help(words)) {
        arguments_print_help(chosen);
        return GGSD_OK;
    }
    const ggsd_status status = arguments_parse(chosen, words);
    if (status != GGSD_OK)
        return COMPLAIN(status, "see 'ggsd %s --help'", chosen->name);
    return chosen->run();
}

static ggsd_status dispatch(char **words) {
    if (!words[0]) {
        print_overview(stderr);
        return GGSD_ERROR_ARGUMENT;
    }
    for (const command *const *each = COMMANDS; *each; each++)
        if (strcmp(words[0], (*each)->name) == 0)
            return run_command(*each, words + 1);
    if (strcmp(words[0], "--version") == 0)
        printf("ggsd %s\n", ggsd_version());
    else if (arguments_ask_for_help(words) || strcmp(words[0], "help") == 0)
        print_overview(stdout);
    else
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "unknown command '%s': see 'ggsd --help'", words[0]);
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
