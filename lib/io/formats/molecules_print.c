#include "io/formats/molecules.h"

#include "io/formats/columns.h"
#include "io/formats/smiles.h"

#include <math.h>

ggsd_status molecule_lines_print(const ggsd_graph_set *set, text_buffer *out) {
    for (size_t i = 0; i < set->count; i++) {
        TRY(smiles_print(set->graphs[i], out));
        text_add_char(out, '\n');
    }
    return GGSD_OK;
}

static ggsd_status print_rows(const ggsd_graph_set *set, const number_columns *properties,
                              char separator, text_buffer *out) {
    const bool classes = ggsd_graph_set_contents(set) & GGSD_CONTENT_CLASSES;
    text_add(out, "smiles");
    if (classes)
        text_add_format(out, "%cclass", separator);
    for (size_t column = 0; column < properties->names.count; column++) {
        text_add_char(out, separator);
        table_add_cell(out, properties->names.names[column]);
    }
    text_add_char(out, '\n');
    const double *value = properties->values;
    for (size_t i = 0; i < set->count; i++) {
        TRY(smiles_print(set->graphs[i], out));
        if (classes)
            text_add_char(out, separator);
        if (set->graphs[i]->attributes->class_name)
            table_add_cell(out, set->graphs[i]->attributes->class_name);
        for (size_t column = 0; column < properties->names.count; column++, value++) {
            text_add_char(out, separator);
            if (!isnan(*value))
                text_add_number(out, *value);
        }
        text_add_char(out, '\n');
    }
    return GGSD_OK;
}

static ggsd_status print_table(const ggsd_graph_set *set, char separator, text_buffer *out) {
    number_columns properties;
    ggsd_status status = columns_gather(&properties, set, false);
    if (status == GGSD_OK)
        status = print_rows(set, &properties, separator, out);
    columns_clear(&properties);
    return status;
}

ggsd_status molecule_csv_print(const ggsd_graph_set *set, text_buffer *out) {
    return print_table(set, ',', out);
}

ggsd_status molecule_tsv_print(const ggsd_graph_set *set, text_buffer *out) {
    return print_table(set, '\t', out);
}
