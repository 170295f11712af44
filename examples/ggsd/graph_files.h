/* Graph files as every command reads and writes them. "-" is standard input or output. Each call
 * says its own notices and failures. */
#ifndef GRAPH_FILES_H
#define GRAPH_FILES_H

#include "command.h"

/* What the arguments below fill. */
typedef struct {
    ggsd_file_options reading, writing;
    const char *drop;
} file_arguments;

extern file_arguments given_files;

/* For a command that reads graphs. They hold for all of its inputs. */
#define READ_ARGUMENTS                                                                             \
    {"--input-format", NULL, "FORMAT", "read this format, whatever the extension",                 \
     .text = &given_files.reading.format},                                                         \
        {"--node-labels", NULL, "NAME", "the attribute that labels nodes",                         \
         .text = &given_files.reading.node_labels},                                                \
        {"--edge-labels", NULL, "NAME", "the attribute or column that labels edges",               \
         .text = &given_files.reading.edge_labels},                                                \
        {"--features", NULL, "A,B,...", "the attributes that are node features",                   \
         .text = &given_files.reading.node_features},                                              \
        {"--classes", NULL, "NAME", "the attribute or column with each graph's class",             \
         .text = &given_files.reading.classes},                                                    \
        {"--properties", NULL, "A,B,...", "those with each graph's properties",                    \
         .text = &given_files.reading.properties},                                                 \
        DROP_ARGUMENT

/* READ_ARGUMENTS has it. It holds for inputs and outputs. */
#define DROP_ARGUMENT                                                                              \
    {                                                                                              \
        "--drop", NULL, "WHAT,...", "all, labels, features, classes, properties, names",           \
            .text = &given_files.drop                                                              \
    }

/* For a command that writes graphs. */
#define WRITE_ARGUMENT                                                                             \
    {                                                                                              \
        "--output-format", NULL, "FORMAT", "write this format, whatever the extension",            \
            .text = &given_files.writing.format                                                    \
    }

/* A NULL path gives a NULL set. */
ggsd_status read_graphs(const char *path, ggsd_graph_set **set);

/* For graphs that will have these ggsd_content bits. */
ggsd_status open_graph_writer(const char *path, uint32_t contents, ggsd_graph_writer **writer);

ggsd_status write_graphs(const ggsd_graph_set *set, const char *path);

/* check_output, for graphs that will have these ggsd_content bits. */
ggsd_status check_graph_output(const char *path, uint32_t contents, const char *input,
                               const char *other_input);

bool is_standard_stream(const char *path);

#endif
