#include "command.h"
#include "graph_files.h"
#include "output.h"

#include <stdio.h>
#include <unistd.h>

enum { VALUE_COLUMN = 22, INDENT = 2 };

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

static void print_members(json_t *object, int indent) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        printf("%*s%-*s", indent, "", json_is_object(value) ? 0 : VALUE_COLUMN - indent, key);
        if (json_is_string(value))
            printf(" %s", json_string_value(value));
        else if (json_is_number(value))
            printf(" %.15g", json_number_value(value));
        else if (json_is_null(value))
            printf(" none");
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
    ggsd_graph_set_free(set);
    return print_facts(json_pack("{ss sI sI sI sI sI}", "kind", "graphs", "graphs", graphs, "nodes",
                                 nodes, "edges", edges, "min_nodes", fewest, "max_nodes", most));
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
