#include "conditions.h"

#include "graph_files.h"
#include "output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char SEPARATORS[] = ", ";

static bool parse_eigenvalues(const char *text, double *values, size_t *count) {
    for (char *end = NULL; *(text += strspn(text, SEPARATORS)); text = end) {
        if (*count == LONGEST_LIST)
            return false;
        values[(*count)++] = strtod(text, &end);
        if (end == text || (*end && !strchr(SEPARATORS, *end)))
            return false;
    }
    return *count > 0;
}

/* 0 if the text doesn't begin with a number from 1 to LONGEST_LIST. */
static uint32_t take_position(const char **text) {
    char *end = NULL;
    if (!isdigit((unsigned char)**text))
        return 0;
    const unsigned long position = strtoul(*text, &end, 10);
    *text = end;
    return position <= LONGEST_LIST ? (uint32_t)position : 0;
}

/* "3" is the first three; "1,3" and "2-4" choose. */
static bool parse_eigenvectors(const char *text, uint32_t *columns, size_t *count) {
    const bool only_a_count = !strpbrk(text, ",-");
    do {
        const uint32_t first = only_a_count ? 1 : take_position(&text);
        const bool range = *text == '-' && !only_a_count;
        text += range;
        const uint32_t last = range || only_a_count ? take_position(&text) : first;
        if (!first || last < first || *count + last - first >= LONGEST_LIST)
            return false;
        for (uint32_t position = first; position <= last; position++)
            columns[(*count)++] = position - 1;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

/* Cuts `text` into the names, which may have commas of their own. */
static bool parse_properties(char *text, conditions *held, size_t *count) {
    for (char *end = NULL; *count < LONGEST_LIST; text = end + 1 + strspn(end + 1, " ")) {
        char *sign = strchr(text, '=');
        if (!sign)
            return false;
        *sign = '\0';
        held->property_names[*count] = text;
        held->property_values[(*count)++] = strtod(sign + 1, &end);
        if (end == sign + 1 || *end != ',')
            return end != sign + 1 && !*end;
    }
    return false;
}

static ggsd_status read_scaffold(const char *smiles, ggsd_graph_set **set) {
    ggsd_graph *graph = NULL;
    ggsd_status status = ggsd_graph_from_smiles(smiles, &graph);
    if (status == GGSD_OK)
        status = ggsd_graph_set_new(set);
    if (status == GGSD_OK)
        status = ggsd_graph_set_add(*set, graph);
    ggsd_graph_free(graph);
    return status == GGSD_OK ? GGSD_OK : COMPLAIN(status, "--scaffold: %s", ggsd_last_error());
}

ggsd_status conditions_read(const condition_arguments *given, conditions *held,
                            ggsd_sample_options *options) {
    if (given->keep && given->scaffold)
        return COMPLAIN(GGSD_ERROR_ARGUMENT, "give --keep or --scaffold, not both");
    if (given->eigenvalue_list &&
        !parse_eigenvalues(given->eigenvalue_list, held->eigenvalues, &options->eigenvalue_count))
        return COMPLAIN(GGSD_ERROR_ARGUMENT,
                        "--eigenvalue-list takes numbers such as 0.3,0.5,2.1,2.4, not '%s'",
                        given->eigenvalue_list);
    if (given->eigenvectors && !parse_eigenvectors(given->eigenvectors, held->eigenvectors,
                                                   &options->like_eigenvector_count))
        return COMPLAIN(
            GGSD_ERROR_ARGUMENT,
            "--eigenvectors takes a count such as 3, or a choice such as 1,3 or 2-4, not '%s'",
            given->eigenvectors);
    if (given->properties && !(held->property_text = strdup(given->properties)))
        return COMPLAIN_OF_MEMORY();
    if (given->properties &&
        !parse_properties(held->property_text, held, &options->properties.count))
        return COMPLAIN(GGSD_ERROR_ARGUMENT,
                        "--property takes names and numbers such as weight=120,rings=2, not '%s'",
                        given->properties);
    options->properties.names = held->property_names;
    options->properties.values = held->property_values;
    options->class_name = given->class_name;
    ggsd_status status = read_graphs(given->like, &held->like);
    if (status == GGSD_OK)
        status = given->scaffold ? read_scaffold(given->scaffold, &held->keep)
                                 : read_graphs(given->keep, &held->keep);
    options->like = held->like;
    options->like_eigenvalues = given->eigenvalues;
    options->like_eigenvectors = held->eigenvectors;
    options->eigenvalues = given->eigenvalue_list ? held->eigenvalues : NULL;
    options->keep = held->keep;
    return status;
}

void conditions_clear(conditions *held) {
    ggsd_graph_set_free(held->like);
    ggsd_graph_set_free(held->keep);
    free(held->property_text);
}
