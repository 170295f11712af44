#include "io/formats/reader.h"

#include "core/memory.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* What even an empty graph costs in memory, in nodes. */
enum { ITEMS_PER_GRAPH = 16 };

ggsd_status reader_spend(graph_reader *reader, uint64_t items) {
    const uint64_t most = GGSD_MAX_NODES + READER_ITEMS_PER_BYTE * reader->bytes;
    if ((reader->items += items) > most)
        return FAIL(GGSD_ERROR_LIMIT,
                    "the graphs so far have more nodes and values than the %" PRIu64
                    " that a file of this size may make",
                    most);
    return GGSD_OK;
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

ggsd_status reader_admit(graph_reader *reader, uint64_t nodes, uint64_t numbers) {
    if (nodes > GGSD_MAX_NODES)
        return FAIL(GGSD_ERROR_LIMIT, "the graph has %" PRIu64 " nodes; the most is %u", nodes,
                    GGSD_MAX_NODES);
    if (++reader->graphs > READER_MAX_GRAPHS)
        return FAIL(GGSD_ERROR_LIMIT, "a file may hold at most %d graphs", READER_MAX_GRAPHS);
    return reader_spend(reader, ITEMS_PER_GRAPH + nodes + numbers);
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
    (void)vsnprintf(message, sizeof message, format, arguments);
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
