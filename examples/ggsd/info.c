#include "command.h"
#include "graph_files.h"
#include "output.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALUE_COLUMN = 22, INDENT = 2, MOST_LISTED = 40 };

static struct {
    const char *file;
    bool json;
} given;

static const argument ARGUMENTS[] = {
    {"FILE", .help = "graphs, spectra, a model or a checkpoint", .required = true,
     .text = &given.file},
    JSON_ARGUMENT(given.json),
    READ_ARGUMENTS,
    {0},
};

static void print_scalar(json_t *value) {
    if (json_is_string(value))
        printf(" %s", json_string_value(value));
    else if (json_is_number(value))
        printf(" %.15g", json_number_value(value));
    else if (json_is_boolean(value))
        printf(json_is_true(value) ? " yes" : " no");
    else
        printf(" none");
}

static void print_value(json_t *value) {
    const size_t count = json_array_size(value);
    if (!count)
        print_scalar(value);
    for (size_t i = 0; i < count && i < MOST_LISTED; i++) {
        fputs(i ? "," : "", stdout);
        print_scalar(json_array_get(value, i));
    }
    if (count > MOST_LISTED)
        printf(" and %zu more", count - MOST_LISTED);
}

static void print_members(json_t *object, int indent) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        printf("%*s%-*s", indent, "", json_is_object(value) ? 0 : VALUE_COLUMN - indent, key);
        if (!json_is_object(value))
            print_value(value);
        putchar('\n');
        if (json_is_object(value))
            print_members(value, indent + INDENT);
    }
}

/* Takes `facts` as print_json does. */
static ggsd_status print_facts(json_t *facts) {
    if (given.json || !facts)
        return print_json(facts);
    print_members(facts, 0);
    json_decref(facts);
    return GGSD_OK;
}

enum { NODE_LABELS, EDGE_LABELS, CLASSES, FEATURES, PROPERTIES, NAME_LISTS };

static const char *const *names_of(const ggsd_attributes *has, int list, size_t *count) {
    const char *const *const names[NAME_LISTS] = {has->node_labels.names, has->edge_labels.names,
                                                  &has->class_name, has->node_features.names,
                                                  has->properties.names};
    const size_t counts[NAME_LISTS] = {has->node_labels.name_count, has->edge_labels.name_count,
                                       has->class_name != NULL, has->node_features.count,
                                       has->properties.count};
    *count = counts[list];
    return names[list];
}

static int compare_names(const void *first, const void *second) {
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* The keys of an object as an array, or NULL if there is no memory. */
static json_t *list_keys(json_t *object, bool sorted) {
    const char **keys = (const char **)calloc(json_object_size(object), sizeof *keys), *key = NULL;
    if (!keys)
        return NULL;
    size_t count = 0;
    json_t *value = NULL, *list = json_array();
    json_object_foreach(object, key, value) keys[count++] = key;
    if (sorted)
        qsort((void *)keys, count, sizeof *keys, compare_names);
    for (size_t i = 0; i < count && list; i++)
        if (json_array_append_new(list, json_string(keys[i]))) {
            json_decref(list);
            list = NULL;
        }
    free((void *)keys);
    return list;
}

/* Adds the names that the graphs use, if there are any. Gives false if there is no memory. */
static bool add_names(json_t *facts, const ggsd_graph_set *set, int list) {
    static const char *const KEYS[NAME_LISTS] = {"node_labels", "edge_labels", "classes",
                                                 "features", "properties"};
    json_t *seen = json_object();
    bool added = seen != NULL;
    for (size_t i = 0, count = 0; added && i < ggsd_graph_set_count(set); i++) {
        const ggsd_attributes *has = ggsd_graph_attributes(ggsd_graph_set_get(set, i));
        const char *const *names = names_of(has, list, &count);
        for (size_t name = 0; added && name < count; name++)
            added = json_object_set(seen, names[name], json_null()) == 0;
    }
    if (added && json_object_size(seen))
        added = json_object_set_new(facts, KEYS[list], list_keys(seen, list <= CLASSES)) == 0;
    json_decref(seen);
    return added;
}

/* Takes `facts`, and gives them back or NULL. */
static json_t *add_attributes(json_t *facts, const ggsd_graph_set *set) {
    const uint32_t contents = ggsd_graph_set_contents(set);
    bool added = facts != NULL;
    if (added && contents & GGSD_CONTENT_MOLECULES && ggsd_graph_set_count(set))
        added = json_object_set(facts, "molecules", json_true()) == 0;
    for (int list = 0; added && list < NAME_LISTS; list++)
        added = add_names(facts, set, list);
    if (added && contents & GGSD_CONTENT_NODE_NAMES)
        added = json_object_set(facts, "node_names", json_true()) == 0;
    if (!added)
        json_decref(facts);
    return added ? facts : NULL;
}

static ggsd_status describe_graphs(void) {
    ggsd_graph_set *set = NULL;
    const ggsd_status status = read_graphs(given.file, &set);
    if (status != GGSD_OK)
        return status;
    const json_int_t graphs = (json_int_t)ggsd_graph_set_count(set);
    json_int_t nodes = 0, edges = 0, fewest = 0, most = 0;
    for (json_int_t i = 0; i < graphs; i++) {
        const ggsd_graph *graph = ggsd_graph_set_get(set, (size_t)i);
        const json_int_t size = (json_int_t)ggsd_graph_node_count(graph);
        nodes += size;
        edges += (json_int_t)ggsd_graph_edge_count(graph);
        fewest = i == 0 || size < fewest ? size : fewest;
        most = size > most ? size : most;
    }
    json_t *facts = json_pack("{ss sI sI sI sI sI}", "kind", "graphs", "graphs", graphs, "nodes",
                              nodes, "edges", edges, "min_nodes", fewest, "max_nodes", most);
    facts = add_attributes(facts, set);
    ggsd_graph_set_free(set);
    return print_facts(facts);
}

static ggsd_status describe_spectra(void) {
    ggsd_spectra *spectra = NULL;
    const ggsd_status status = reported(ggsd_spectra_read(given.file, &spectra));
    if (status != GGSD_OK)
        return status;
    const size_t graphs = ggsd_spectra_count(spectra);
    json_int_t nodes = 0, edges = 0;
    for (size_t i = 0; i < graphs; i++) {
        nodes += (json_int_t)ggsd_spectra_node_count(spectra, i);
        edges += (json_int_t)ggsd_spectra_edge_count(spectra, i);
    }
    json_t *facts =
        json_pack("{ss sI sI sI sI ss}", "kind", "spectra", "graphs", (json_int_t)graphs, "nodes",
                  nodes, "edges", edges, "k", (json_int_t)ggsd_spectra_k(spectra), "spectrum_end",
                  ggsd_spectra_end(spectra) == GGSD_SPECTRUM_LARGEST ? "largest" : "smallest");
    ggsd_spectra_free(spectra);
    return print_facts(facts);
}

static ggsd_status describe_model(void) {
    ggsd_model *model = NULL;
    ggsd_status status = reported(ggsd_model_load(given.file, &model));
    if (status != GGSD_OK)
        return status;
    /* Jansson's integers are signed, so a seed might not survive a round trip. */
    if (given.json)
        puts(ggsd_model_describe(model));
    else
        status = print_facts(json_loads(ggsd_model_describe(model), JSON_DECODE_INT_AS_REAL, NULL));
    ggsd_model_free(model);
    return status;
}

static ggsd_status run_info(void) {
    ggsd_file_kind kind = GGSD_FILE_GRAPHS;
    if (is_standard_stream(given.file))
        return describe_graphs();
    if (access(given.file, F_OK) != 0 && reported(ggsd_model_find(given.file, &given.file)))
        return GGSD_ERROR_IO;
    const ggsd_status status = reported(ggsd_file_identify(given.file, &kind));
    if (status != GGSD_OK)
        return status;
    if (kind == GGSD_FILE_MODEL)
        return describe_model();
    return kind == GGSD_FILE_SPECTRA ? describe_spectra() : describe_graphs();
}

const command info_command = {"info", "Check a file and say what it holds",
                              "  ggsd info graphs.g6\n"
                              "  ggsd info model.h5 --json\n",
                              ARGUMENTS, run_info};
