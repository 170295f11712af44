#include "help.h"

enum { HELP_COLUMN = 31, SPELLING_BYTES = 128 };

static const char PURPOSE[] = "Learn from example graphs and generate new ones";

static const char EXAMPLES[] = "  ggsd sample planar -n 12 -o new.g6    # a ready model\n"
                               "  ggsd draw new.g6 -o new.svg\n"
                               "  ggsd train graphs.g6 -o model.h5 --time 10m\n"
                               "  ggsd sample model.h5 -n 100 -o new.g6\n"
                               "  ggsd score new.g6 held-out.g6 --report report.html\n";

typedef struct {
    char text[SPELLING_BYTES];
} spelling;

/* As "-o OUT", or in full as "-o, --output OUT". */
static spelling spell(const argument *entry, bool in_full) {
    const bool both = in_full && entry->alias;
    spelling result;
    (void)snprintf(result.text, sizeof result.text, "%s%s%s%s%s", short_name(entry),
                   both ? ", " : "", both ? entry->name : "", entry->placeholder ? " " : "",
                   entry->placeholder ? entry->placeholder : "");
    return result;
}

static void print_synopsis(const command *chosen, int (*print)(const char *, FILE *)) {
    printf("ggsd %s ", chosen->name);
    for (const argument *entry = chosen->arguments; entry->name; entry++)
        if (entry->required) {
            print(spell(entry, false).text, stdout);
            putchar(' ');
        }
    puts("[OPTIONS]");
}

void help_print_overview(const command *const *commands, FILE *stream) {
    fprintf(stream, "Usage: ggsd COMMAND [ARGUMENTS]\n\n%s.\n\n", PURPOSE);
    for (; *commands; commands++)
        fprintf(stream, "  %-9s%s\n", (*commands)->name, (*commands)->summary);
    fprintf(stream,
            "\n'ggsd COMMAND --help' lists a command's options. 'ggsd --version' prints the "
            "version,\nand 'ggsd --man | man -l -' shows the manual.\n\nExamples:\n%s",
            EXAMPLES);
}

void help_print_command(const command *chosen) {
    fputs("Usage: ", stdout);
    print_synopsis(chosen, fputs);
    printf("\n%s.\n\n", chosen->summary);
    for (const argument *entry = chosen->arguments; entry->name; entry++) {
        int width = printf("  %s", spell(entry, true).text);
        if (width >= HELP_COLUMN) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", entry->help);
    }
    printf("\nExamples:\n%s", chosen->examples);
}

/* Like fputs, for text that roff must show as it is. */
static int print_roff(const char *text, FILE *stream) {
    fputs("\\&", stream);
    for (; *text; text++)
        if (*text == '\\')
            fputs("\\e", stream);
        else
            fprintf(stream, "%s%c", *text == '-' ? "\\" : "", *text);
    return 0;
}

static void print_roff_between(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_roff(text, stdout);
    fputs(after, stdout);
}

static void print_man_section(const command *chosen) {
    fputs(".SS\n", stdout);
    print_synopsis(chosen, print_roff);
    print_roff_between("", chosen->summary, ".\n");
    for (const argument *entry = chosen->arguments; entry->name; entry++) {
        print_roff_between(".TP\n\\fB", spell(entry, true).text, "\\fR\n");
        print_roff_between("", entry->help, "\n");
    }
    print_roff_between(".PP\n.nf\n", chosen->examples, ".fi\n");
}

void help_print_man_page(const command *const *commands) {
    printf(".TH GGSD 1 \"\" \"libggsd %s\" \"User Commands\"\n"
           ".SH NAME\nggsd \\- %s\n"
           ".SH SYNOPSIS\n.B ggsd\n.I COMMAND\n.RI [ ARGUMENTS ]\n.br\n"
           ".B ggsd\n.RI [ COMMAND ]\n.B \\-\\-help\n.br\n.B ggsd \\-\\-version\n"
           ".SH DESCRIPTION\n"
           "A file's extension picks its format, and \\- is standard input or output.\n"
           "An output is checked before the work starts, and replaced atomically.\n"
           "Results go to standard output, and messages to standard error.\n"
           ".SH COMMANDS\n",
           ggsd_version(), PURPOSE);
    for (; *commands; commands++)
        print_man_section(*commands);
    print_roff_between(".SH EXIT STATUS\n"
                       ".TP\n.B 0\nDone.\n"
                       ".TP\n.B 1\nNot done: a file is missing, malformed or unwritable, a limit "
                       "was passed,\nor training was stopped.\n"
                       ".TP\n.B 2\nThe request is impossible: an unknown option or a bad value.\n"
                       ".SH ENVIRONMENT\n"
                       ".TP\n.B GGSD_PROGRESS\nProgress shows only on a terminal.\n"
                       "With 1 it also goes to a log, and with 0 nowhere.\n"
                       ".SH EXAMPLES\n.nf\n",
                       EXAMPLES, ".fi\n");
}
