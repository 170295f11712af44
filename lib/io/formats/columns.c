#include "io/formats/columns.h"

#include "core/memory.h"
#include "io/formats/walk.h"

#include <math.h>
#include <string.h>

static ggsd_status add_names(number_columns *columns, ggsd_numbers numbers) {
    uint32_t column = 0;
    for (size_t i = 0; i < numbers.count; i++)
        TRY(dictionary_add(&columns->names, numbers.names[i], strlen(numbers.names[i]), &column));
    return GGSD_OK;
}

/* The graph with the most columns sets their order, which the first might give with gaps. */
static ggsd_status name_widest(number_columns *columns, graph_spool *graphs) {
    for (spool_pass each = {.spool = graphs}; spool_next(&each);) {
        const ggsd_numbers numbers = numbers_of(each.graph, columns->of_nodes, &columns->rows);
        if (numbers.count > columns->names.count) {
            dictionary_free(&columns->names);
            TRY(add_names(columns, numbers));
        }
    }
    return GGSD_OK;
}

ggsd_status columns_find(number_columns *columns, graph_spool *graphs, bool of_nodes) {
    *columns = (number_columns){.of_nodes = of_nodes};
    if (!(graphs->contents & (of_nodes ? GGSD_CONTENT_NODE_FEATURES : GGSD_CONTENT_PROPERTIES)))
        return GGSD_OK;
    TRY(name_widest(columns, graphs));
    size_t rows = 0, filled = 0;
    for (spool_pass each = {.spool = graphs}; spool_next(&each); rows += columns->rows) {
        const ggsd_numbers numbers = numbers_of(each.graph, of_nodes, &columns->rows);
        TRY(add_names(columns, numbers));
        filled += columns->rows * numbers.count;
    }
    /* Graphs with names of their own would make a matrix that is nearly all gaps. */
    const size_t width = columns->names.count;
    if (width && rows > (filled + GGSD_MAX_FILE_BYTES / sizeof(double)) / width)
        return FAIL(GGSD_ERROR_LIMIT,
                    "the gaps in %zu rows of %zu numbers would pass the limit of %u bytes", rows,
                    width, GGSD_MAX_FILE_BYTES);
    return spool_status(graphs);
}

ggsd_status columns_fill(number_columns *columns, const ggsd_graph *graph) {
    const ggsd_numbers numbers = numbers_of(graph, columns->of_nodes, &columns->rows);
    const size_t width = columns->names.count;
    TRY(RESERVE(columns->values, columns->capacity, columns->rows * width + 1));
    for (size_t i = 0; i < columns->rows * width; i++)
        columns->values[i] = NAN;
    for (size_t own = 0; own < numbers.count; own++) {
        const char *name = numbers.names[own];
        const uint32_t column = dictionary_find(&columns->names, name, strlen(name));
        for (size_t row = 0; row < columns->rows; row++)
            columns->values[row * width + column] = numbers.values[row * numbers.count + own];
    }
    return GGSD_OK;
}

void columns_clear(number_columns *columns) {
    dictionary_free(&columns->names);
    free(columns->values);
}
