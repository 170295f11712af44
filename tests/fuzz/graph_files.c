/* The targets for graph files. An input's first byte picks the options, and the rest is the file.
 */
#include "targets.h"

#include "core/memory.h"
#include "graph/graph.h"
#include "io/formats/zip.h"

/* Bits of the first byte. */
enum { UNNAMED = 1, CHOSEN_LABELS = 2, CHOSEN_NUMBERS = 4, KEEP_INVALID = 8, VARIANT = 16 };

/* Writing more would only slow the search. */
enum { MOST_ITEMS = 1000 };

static size_t count_items(const ggsd_graph_set *set) {
    size_t items = set->count;
    for (size_t i = 0; i < set->count; i++)
        items += set->graphs[i]->nodes + set->graphs[i]->edges;
    return items;
}

static void check_round_trip(const ggsd_graph_set *set) {
    const ggsd_file_options options = {sizeof options, .format = "graphml"};
    ggsd_graph_set *again = NULL;
    char *bytes = NULL;
    size_t size = 0;
    if (ggsd_graph_set_print(set, &options, &bytes, &size) != GGSD_OK)
        return;
    INSIST(ggsd_graph_set_parse(bytes, size, &options, &again) == GGSD_OK);
    INSIST(again->count == set->count);
    for (size_t i = 0; i < set->count; i++)
        INSIST(graph_compare(again->graphs[i], set->graphs[i]) == 0);
    ggsd_graph_set_free(again);
    ggsd_bytes_free(bytes);
}

bool fuzz_graph_file(span bytes, const ggsd_file_options *options) {
    ggsd_graph_set *set = NULL;
    const ggsd_status status = ggsd_graph_set_parse(bytes.at, span_length(bytes), options, &set);
    const bool names_columns = options && (options->classes || options->properties);
    const bool accepted =
        !(names_columns && status == GGSD_ERROR_ARGUMENT) && fuzz_accepted(status);
    INSIST(accepted == (set != NULL));
    if (accepted && count_items(set) <= MOST_ITEMS)
        check_round_trip(set);
    ggsd_graph_set_free(set);
    return accepted;
}

static ggsd_file_options options_of(unsigned choice, const char *format) {
    ggsd_file_options options = {sizeof options, .format = choice & UNNAMED ? NULL : format,
                                 .keep_invalid = choice & KEEP_INVALID};
    if (choice & CHOSEN_LABELS)
        options.node_labels = options.edge_labels = options.classes = "kind";
    if (choice & CHOSEN_NUMBERS)
        options.node_features = options.properties = "energy,x";
    return options;
}

static bool fuzz_format(span input, const char *format, const char *variant) {
    const unsigned choice = take_byte(&input);
    const ggsd_file_options options = options_of(choice, choice & VARIANT ? variant : format);
    return fuzz_graph_file(input, &options);
}

bool fuzz_graph6(span input) { return fuzz_format(input, "g6", "s6"); }
bool fuzz_edges(span input) { return fuzz_format(input, "csv", "txt"); }
bool fuzz_gml(span input) { return fuzz_format(input, "gml", "gml"); }
bool fuzz_graphml(span input) { return fuzz_format(input, "graphml", "xml"); }
bool fuzz_matrix_market(span input) { return fuzz_format(input, "mtx", "mm"); }
bool fuzz_molecules(span input) { return fuzz_format(input, "smi", "csv"); }

/* Form feeds part the files, and the first line of each is its name. */
static void pack(span files, text_buffer *packed) {
    zip_archive *archive = NULL;
    scratch_file bytes = scratch_in((scratch_home){.directory = SCRATCH_IN_MEMORY});
    INSIST(zip_create(&bytes, &archive) == GGSD_OK);
    while (span_length(files)) {
        span file = span_take_until(&files, '\f');
        const span line = span_take_line(&file);
        char name[64];
        (void)snprintf(name, sizeof name, "%.*s", (int)span_length(line), line.at);
        INSIST(zip_begin(archive, name) == GGSD_OK && zip_write(archive, file) == GGSD_OK);
    }
    zip_close(archive);
    text_add_span(packed, (span){bytes.bytes, bytes.bytes + bytes.size});
    scratch_clear(&bytes);
}

/* A change to an archive seldom gets past its CRC, so only the variant takes one as it is. */
bool fuzz_bundles(span input) {
    const unsigned choice = take_byte(&input);
    const ggsd_file_options options = options_of(choice, NULL);
    text_buffer packed = {0};
    if (!(choice & VARIANT))
        pack(input, &packed);
    const bool accepted = fuzz_graph_file(choice & VARIANT ? input : text_span(&packed), &options);
    free(packed.bytes);
    return accepted;
}
