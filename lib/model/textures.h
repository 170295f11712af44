/* The textures of a model's training graphs, which its samples take after. */
#ifndef GGSD_MODEL_TEXTURES_H
#define GGSD_MODEL_TEXTURES_H

#include "core/random.h"
#include "graph/texture.h"

enum { MOST_TEXTURES = 1024 };

typedef struct {
    float nodes;
    texture texture;
} texture_row;

/* Rows ascend by size. A model without any is not told textures. */
typedef struct {
    uint32_t count;
    texture_row rows[MOST_TEXTURES];
} texture_table;

void textures_gather(texture_table *table, const ggsd_graph *const *graphs, size_t count,
                     float edges_per_node);

/* That of one of the graphs nearest in size. */
texture textures_draw(const texture_table *table, size_t nodes, random_stream *random);

#endif
