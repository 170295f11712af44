/* The textures of a model's training graphs, which its samples take after. */
#ifndef GGSD_MODEL_TEXTURES_H
#define GGSD_MODEL_TEXTURES_H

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

/* That of one of the graphs nearest in size: the sparsest for a `share` of 0, the densest near 1.
 */
texture textures_pick(const texture_table *table, size_t nodes, double share);

/* Sums over samples, of the textures that they were told and those that they got. */
typedef struct {
    double count;
    struct {
        double told, got, square, product;
    } columns[TEXTURE_COLUMNS];
} texture_response;

void texture_response_add(texture_response *response, texture told, texture got);

/* Networks follow a texture only in part, and with a bias. This fits a line to that for each
 * column, and changes the rows to what they must be told to give the real ones. */
void textures_compensate(texture_table *table, const texture_response *response);

#endif
