#include "io/formats/molecules.h"

#include "io/formats/columns.h"
#include "io/formats/smiles.h"

#include <math.h>

ggsd_status molecule_lines_print(const ggsd_graph *graph, size_t index, text_buffer *out) {
    (void)index;
    TRY(smiles_print(graph, out));
    text_add_char(out, '\n');
    return GGSD_OK;
}

static ggsd_status print_rows(graph_spool *graphs, number_columns *properties, char separator,
                              sink *file) {
    const bool classes = graphs->contents & GGSD_CONTENT_CLASSES;
    text_buffer *out = &file->text;
    text_add(out, "smiles");
    if (classes)
        text_add_format(out, "%cclass", separator);
    for (size_t column = 0; column < properties->names.count; column++) {
        text_add_char(out, separator);
        table_add_cell(out, properties->names.names[column]);
    }
    text_add_char(out, '\n');
    for (spool_pass each = {.spool = graphs, .out = file}; spool_next(&each);) {
        TRY(columns_fill(properties, each.graph));
        TRY(smiles_print(each.graph, out));
        if (classes)
            text_add_char(out, separator);
        if (each.graph->attributes->class_name)
            table_add_cell(out, each.graph->attributes->class_name);
        for (size_t column = 0; column < properties->names.count; column++) {
            text_add_char(out, separator);
            if (!isnan(properties->values[column]))
                text_add_number(out, properties->values[column]);
        }
        text_add_char(out, '\n');
    }
    return GGSD_OK;
}

static ggsd_status print_table(graph_spool *graphs, char separator, sink *out) {
    number_columns properties;
    ggsd_status status = columns_find(&properties, graphs, false);
    if (status == GGSD_OK)
        status = print_rows(graphs, &properties, separator, out);
    columns_clear(&properties);
    return status;
}

ggsd_status molecule_csv_print(graph_spool *graphs, sink *out) {
    return print_table(graphs, ',', out);
}

ggsd_status molecule_tsv_print(graph_spool *graphs, sink *out) {
    return print_table(graphs, '\t', out);
}
