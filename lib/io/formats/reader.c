#include "io/formats/reader.h"

#include "core/c_locale.h"
#include "core/memory.h"

#include <inttypes.h>

/* What even an empty graph costs in memory, in nodes. */
enum { ITEMS_PER_GRAPH = 16 };

enum { FREE_NAME_BYTES = 32 };

ggsd_status reader_foresee(const graph_reader *reader, uint64_t items) {
    const uint64_t most = GGSD_MAX_NODES + READER_ITEMS_PER_BYTE * reader->bytes;
    if (reader->items + items > most)
        return FAIL(GGSD_ERROR_LIMIT,
                    "the graphs so far have more nodes and values than the %" PRIu64
                    " that a file of this size may make",
                    most);
    return GGSD_OK;
}

ggsd_status reader_spend(graph_reader *reader, uint64_t items) {
    reader->items += items;
    return reader_foresee(reader, 0);
}

ggsd_status reader_spend_edges(graph_reader *reader, uint64_t edges) {
    const uint64_t most = READER_FREE_EDGES + READER_EDGES_PER_BYTE * reader->bytes;
    if (edges > GRAPH_MAX_EDGES)
        return FAIL(GGSD_ERROR_LIMIT, "the graph has %" PRIu64 " edges; the most is %d", edges,
                    GRAPH_MAX_EDGES);
    if ((reader->edges += edges) > most)
        return FAIL(GGSD_ERROR_LIMIT,
                    "the graphs so far have more edges than the %" PRIu64
                    " that a file of this size may make: if you trust it, unpack it first",
                    most);
    return GGSD_OK;
}

/* The names that `codes` pick, or without codes the first `count`. */
static ggsd_status spend_on_long_names(graph_reader *reader, const char *const *names,
                                       const uint32_t *codes, size_t count) {
    for (size_t i = 0; names && i < count; i++) {
        if (codes && i && codes[i] == codes[i - 1])
            continue;
        const size_t length = strlen(names[codes ? codes[i] : i]);
        if (length > FREE_NAME_BYTES)
            TRY(reader_spend(reader, (length - FREE_NAME_BYTES) / sizeof(double)));
    }
    return GGSD_OK;
}

ggsd_status reader_spend_names(graph_reader *reader, const ggsd_attributes *attributes,
                               size_t nodes, size_t edges) {
    const ggsd_labels on_nodes = attributes->node_labels, on_edges = attributes->edge_labels;
    const ggsd_numbers features = attributes->node_features, properties = attributes->properties;
    TRY(spend_on_long_names(reader, on_nodes.names, on_nodes.codes, on_nodes.codes ? nodes : 0));
    TRY(spend_on_long_names(reader, on_edges.names, on_edges.codes, on_edges.codes ? edges : 0));
    TRY(spend_on_long_names(reader, attributes->node_names, NULL, nodes));
    TRY(spend_on_long_names(reader, features.names, NULL, features.count));
    TRY(spend_on_long_names(reader, properties.names, NULL, properties.count));
    return spend_on_long_names(reader, &attributes->class_name, NULL,
                               attributes->class_name != NULL);
}

ggsd_status reader_unpack(graph_reader *reader, uint64_t more, uint64_t packed, uint64_t size) {
    if (size > GGSD_MAX_FILE_BYTES)
        return FAIL(GGSD_ERROR_LIMIT, "it unpacks to more than the limit of %u bytes",
                    GGSD_MAX_FILE_BYTES);
    reader->unpacked += more;
    if (size > READER_FREE_BYTES + READER_UNPACKED_PER_BYTE * packed ||
        reader->unpacked > READER_FREE_BYTES + READER_UNPACKED_PER_BYTE * reader->bytes)
        return FAIL(GGSD_ERROR_LIMIT,
                    "it unpacks to more than %d times its size: if you trust it, unpack it first",
                    READER_UNPACKED_PER_BYTE);
    return GGSD_OK;
}

ggsd_status reader_admit(graph_reader *reader, uint64_t nodes) {
    if (nodes > GGSD_MAX_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "the graph has %" PRIu64 " nodes; the most is %u", nodes,
                    GGSD_MAX_NODES);
    if (++reader->graphs > READER_MAX_GRAPHS)
        return FAIL(GGSD_ERROR_LIMIT, "a file may hold at most %d graphs", READER_MAX_GRAPHS);
    return reader_spend(reader, ITEMS_PER_GRAPH + nodes);
}

static size_t count_relabelled(const ggsd_graph *graph, const uint32_t *ends, size_t edges,
                               ggsd_labels given) {
    size_t count = 0;
    for (size_t edge = 0; edge < edges; edge++) {
        const uint32_t at = graph_find_edge(graph, ends[2 * edge], ends[2 * edge + 1]);
        count += at != GRAPH_NO_EDGE &&
                 strcmp(graph->attributes->edge_labels.names[graph->neighbour_labels[at]],
                        given.names[given.codes[edge]]) != 0;
    }
    return count;
}

ggsd_status reader_add(graph_reader *reader, size_t nodes, const uint32_t *ends, size_t edges,
                       const ggsd_attributes *attributes) {
    ggsd_graph *graph = NULL;
    if (attributes)
        TRY(reader_spend_names(reader, attributes, nodes, edges));
    TRY(ggsd_graph_new_attributed(nodes, ends, edges, attributes, &graph));
    size_t loops = 0;
    for (size_t edge = 0; edge < edges; edge++)
        loops += ends[2 * edge] == ends[2 * edge + 1];
    reader->loops += loops;
    reader->repeated += edges - loops - graph->edges;
    if (attributes && graph->neighbour_labels && edges > loops + graph->edges)
        reader->relabelled += count_relabelled(graph, ends, edges, attributes->edge_labels);
    return graph_set_take(reader->set, graph);
}

ggsd_status reader_leave_out(graph_reader *reader, const char *what, span name) {
    char phrase[MESSAGE_BYTES];
    uint32_t code = 0;
    const int length = snprintf(phrase, sizeof phrase, span_length(name) ? "%s '%.*s'" : "%s%.*s",
                                what, SPAN_SHOWN(name));
    return dictionary_add(&reader->left_out, phrase, (size_t)length, &code);
}

void reader_notice(const graph_reader *reader, const char *format, ...) {
    char message[MESSAGE_BYTES], line[2 * MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    c_locale_print(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)snprintf(line, sizeof line, "%s%s%s", reader->name ? reader->name : "",
                   reader->name ? ": " : "", message);
    if (reader->options->notice)
        reader->options->notice(line, reader->options->user);
}

static void add_change(text_buffer *line, const char *verb, uint64_t count, const char *noun) {
    if (!count)
        return;
    text_add(line, line->size ? ", " : "");
    text_add(line, verb);
    text_add_whole(line, count);
    text_add(line, noun);
    text_add(line, count == 1 ? "" : "s");
}

ggsd_status reader_report(const graph_reader *reader) {
    text_buffer line = {0};
    add_change(&line, "ignored the direction of ", reader->directed, " edge");
    add_change(&line, "merged ", reader->repeated, " repeated or reverse edge");
    add_change(&line, "dropped ", reader->relabelled, " conflicting edge label");
    add_change(&line, "dropped ", reader->loops, " self-loop");
    add_change(&line, "ignored the weight of ", reader->weighted, " edge");
    if (line.size && line.status == GGSD_OK)
        reader_notice(reader, "%.*s", (int)line.size, line.bytes);
    line.size = 0;
    const size_t listed = MIN(reader->left_out.count, READER_MOST_LISTED);
    for (size_t i = 0; i < listed; i++) {
        text_add(&line, i ? ", " : "left out ");
        const char *const *phrases = reader->left_out.names;
        const size_t what = strcspn(phrases[i], "'"); /* said once for a run of names */
        text_add(&line,
                 phrases[i] + (i && !strncmp(phrases[i - 1], phrases[i], what + 1) ? what : 0));
    }
    add_change(&line, "and ", reader->left_out.count - listed, " other");
    if (line.size && line.status == GGSD_OK)
        reader_notice(reader, "%.*s", (int)line.size, line.bytes);
    free(line.bytes);
    return line.status;
}
