#include "model/textures.h"

#include "core/memory.h"
#include "core/select.h"

#include <math.h>

#define SMALL_VARIANCE 0.01
#define LEAST_SLOPE 0.6

static int by_size(const void *first, const void *second) {
    const texture_row *a = first, *b = second;
    int order = (a->nodes > b->nodes) - (a->nodes < b->nodes);
    for (int c = 0; !order && c < TEXTURE_COLUMNS; c++)
        order = (a->texture.columns[c] > b->texture.columns[c]) -
                (a->texture.columns[c] < b->texture.columns[c]);
    return order;
}

void textures_gather(texture_table *table, const ggsd_graph *const *graphs, size_t count,
                     float edges_per_node) {
    table->count = (uint32_t)MIN(count, MOST_TEXTURES);
    for (size_t r = 0; r < table->count; r++) {
        const ggsd_graph *graph = graphs[r * count / table->count];
        table->rows[r] = (texture_row){(float)graph->nodes, texture_of(graph, edges_per_node)};
    }
    qsort(table->rows, table->count, sizeof *table->rows, by_size);
}

texture textures_pick(const texture_table *table, size_t nodes, double share) {
    if (!table->count)
        return (texture){{0}};
    size_t smaller = 0, no_larger = 0;
    for (const texture_row *row = table->rows; row < table->rows + table->count; row++) {
        smaller += row->nodes < (float)nodes;
        no_larger += row->nodes <= (float)nodes;
    }
    const size_t margin = table->count / 64 + (smaller == no_larger);
    const size_t first = smaller - MIN(smaller, margin),
                 end = MIN(no_larger + margin, table->count);
    uint64_t keys[MOST_TEXTURES] = {0};
    for (size_t r = first; r < end; r++) {
        const float density = table->rows[r].texture.columns[TEXTURE_DENSITY];
        keys[r - first] = (uint64_t)(1e6F * (fminf(fmaxf(density, -100), 100) + 100)) << 32 | r;
    }
    const int count = (int)(end - first);
    return table->rows[(uint32_t)select_rank(keys, count, (int)(share * count))].texture;
}

void texture_response_add(texture_response *response, texture told, texture got) {
    if (!told.columns[0] || !got.columns[0])
        return;
    response->count++;
    for (int c = 0; c < TEXTURE_COLUMNS; c++) {
        response->columns[c].told += told.columns[c];
        response->columns[c].got += got.columns[c];
        response->columns[c].square += told.columns[c] * told.columns[c];
        response->columns[c].product += told.columns[c] * got.columns[c];
    }
}

void textures_compensate(texture_table *table, const texture_response *response) {
    const double count = response->count;
    for (int c = 1; count && c < TEXTURE_COLUMNS; c++) {
        const double told = response->columns[c].told / count,
                     got = response->columns[c].got / count;
        const double variance = response->columns[c].square / count - told * told,
                     covariance = response->columns[c].product / count - told * got;
        /* A column that hardly varies is only shifted. */
        const double slope =
            fmin(fmax((covariance + SMALL_VARIANCE) / (variance + SMALL_VARIANCE), LEAST_SLOPE),
                 1 / LEAST_SLOPE);
        for (texture_row *row = table->rows; row < table->rows + table->count; row++)
            if (row->texture.columns[0])
                row->texture.columns[c] = (float)(told + (row->texture.columns[c] - got) / slope);
    }
}
