#include "io/formats/columns.h"

#include "core/memory.h"
#include "io/formats/walk.h"

#include <math.h>
#include <string.h>

/* The graph with the most columns sets their order, which the first might give with gaps. */
static ggsd_status name_widest(number_columns *columns, const ggsd_graph_set *set, bool of_nodes) {
    ggsd_numbers widest = {0};
    for (size_t i = 0, rows = 0; i < set->count; i++) {
        const ggsd_numbers numbers = numbers_of(set->graphs[i], of_nodes, &rows);
        widest = numbers.count > widest.count ? numbers : widest;
    }
    uint32_t column = 0;
    for (size_t i = 0; i < widest.count; i++)
        TRY(dictionary_add(&columns->names, widest.names[i], strlen(widest.names[i]), &column));
    return GGSD_OK;
}

/* Until there are `values`, it only learns the names and counts the rows. */
static ggsd_status fill(number_columns *columns, const ggsd_graph_set *set, bool of_nodes) {
    const size_t width = columns->names.count;
    columns->rows = 0;
    for (size_t i = 0, rows = 0; i < set->count; i++, columns->rows += rows) {
        const ggsd_numbers numbers = numbers_of(set->graphs[i], of_nodes, &rows);
        for (size_t own = 0; own < numbers.count; own++) {
            const char *name = numbers.names[own];
            uint32_t column = 0;
            TRY(dictionary_add(&columns->names, name, strlen(name), &column));
            for (size_t row = 0; columns->values && row < rows; row++)
                columns->values[(columns->rows + row) * width + column] =
                    numbers.values[row * numbers.count + own];
        }
    }
    return GGSD_OK;
}

ggsd_status columns_gather(number_columns *columns, const ggsd_graph_set *set, bool of_nodes) {
    *columns = (number_columns){0};
    TRY(name_widest(columns, set, of_nodes));
    TRY(fill(columns, set, of_nodes));
    const size_t width = columns->names.count;
    if (width && columns->rows > GGSD_MAX_FILE_BYTES / sizeof(double) / width)
        return FAIL(GGSD_ERROR_LIMIT, "%zu rows of %zu numbers would pass the limit of %u bytes",
                    columns->rows, width, GGSD_MAX_FILE_BYTES);
    if (!(columns->values = NEW(double, columns->rows *width)))
        return FAIL_MEMORY();
    for (size_t i = 0; i < columns->rows * width; i++)
        columns->values[i] = NAN;
    return fill(columns, set, of_nodes);
}

void columns_clear(number_columns *columns) {
    dictionary_free(&columns->names);
    free(columns->values);
}
