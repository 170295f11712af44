#include "model/profiles.h"

#include "core/random.h"

/* A request is served by its nearest one in so many profiles, but no fewer than FEWEST_NEAR. */
enum { NEAR_ONE_IN = 32, FEWEST_NEAR = 8 };

ggsd_status profile_encode(const codebook *book, size_t nodes, const char *class_name,
                           ggsd_numbers properties, float *row) {
    for (size_t c = 0; c < profile_columns(book); c++)
        row[c] = PROFILE_MISSING;
    row[PROFILE_NODES] = (float)nodes;
    uint32_t code = 0;
    if (class_name) {
        TRY(codebook_find(book, CLASSES, class_name, &code));
        row[PROFILE_CLASS] = (float)code;
    }
    for (size_t p = 0; p < properties.count; p++) {
        TRY(codebook_find(book, PROPERTIES, properties.names[p], &code));
        row[PROFILE_PROPERTIES + code] =
            scale_encode(&book->scales[PROPERTIES][code], properties.values[p]);
    }
    return GGSD_OK;
}

void profile_to_condition(const codebook *book, const float *row, float *condition) {
    if (row[PROFILE_CLASS] != PROFILE_MISSING)
        codebook_encode_class(book, (uint32_t)row[PROFILE_CLASS], condition);
    for (uint32_t p = 0; p < book->names[PROPERTIES].count; p++)
        if (row[PROFILE_PROPERTIES + p] != PROFILE_MISSING)
            codebook_encode_property(book, p, row[PROFILE_PROPERTIES + p], condition);
}

ggsd_status profiles_gather(profile_table *table, const codebook *book,
                            const ggsd_graph_set *graphs) {
    if (!codebook_shape(book).condition)
        return GGSD_OK;
    const size_t columns = profile_columns(book);
    if (!(table->rows = NEW(float, (MOST_PROFILES + 1) * columns)))
        return FAIL_MEMORY();
    bool seen[CODEBOOK_MOST_NAMES] = {0};
    size_t wanted = MOST_PROFILES - CODEBOOK_MOST_NAMES;
    random_stream random = random_start(0, RANDOM_SPLIT, 0);
    for (size_t g = 0; g < graphs->count; g++) {
        const ggsd_graph *graph = graphs->graphs[g];
        float *row = table->rows + table->count * columns;
        TRY(profile_encode(book, graph->nodes, graph->attributes->class_name,
                           graph->attributes->properties, row));
        const size_t code = graph->attributes->class_name ? (size_t)row[PROFILE_CLASS] : 0;
        const bool drawn = random_below(&random, graphs->count - g) < wanted;
        wanted -= drawn;
        table->count += drawn || !seen[code];
        seen[code] = true;
    }
    return GGSD_OK;
}

static int nearest_first(const void *first, const void *second) {
    const profile_match *a = first, *b = second;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

size_t profiles_match(const profile_table *table, const codebook *book, const float *wanted,
                      size_t fewest_nodes, profile_match *chosen) {
    const size_t columns = profile_columns(book);
    size_t count = 0;
    for (const float *row = table->rows; row < table->rows + table->count * columns;
         row += columns) {
        if (row[PROFILE_NODES] < (float)fewest_nodes ||
            (wanted[PROFILE_CLASS] != PROFILE_MISSING &&
             wanted[PROFILE_CLASS] != row[PROFILE_CLASS]))
            continue;
        const float growth = wanted[PROFILE_NODES] > 0
                                 ? 3 * logf((1 + row[PROFILE_NODES]) / (1 + wanted[PROFILE_NODES]))
                                 : 0.0F;
        chosen[count] = (profile_match){row, growth * growth};
        for (size_t c = PROFILE_PROPERTIES; c < columns; c++)
            chosen[count].distance +=
                wanted[c] != PROFILE_MISSING ? (row[c] - wanted[c]) * (row[c] - wanted[c]) : 0.0F;
        count++;
    }
    qsort(chosen, count, sizeof *chosen, nearest_first);
    size_t near = MIN(MAX(count / NEAR_ONE_IN, FEWEST_NEAR), count);
    while (near < count && chosen[near].distance == chosen[near - 1].distance)
        near++;
    return near;
}
