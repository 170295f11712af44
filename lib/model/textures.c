#include "model/textures.h"

#include "core/memory.h"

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

texture textures_draw(const texture_table *table, size_t nodes, random_stream *random) {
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
    return table->rows[first + random_below(random, end - first)].texture;
}
