/* The sizes, classes and properties of some training graphs. These go together in most data, so a
 * sample takes those that were not asked for from a profile that fits the rest. */
#ifndef GGSD_MODEL_PROFILES_H
#define GGSD_MODEL_PROFILES_H

#include "model/codebook.h"

enum { MOST_PROFILES = 4096 + CODEBOOK_MOST_NAMES };

/* A profile is a row of floats. Its properties are normals, or PROFILE_MISSING. */
enum { PROFILE_NODES, PROFILE_CLASS, PROFILE_PROPERTIES };
#define PROFILE_MISSING 1000.0F

/* A model with neither classes nor properties has none. */
typedef struct {
    float *rows;
    size_t count;
} profile_table;

static inline size_t profile_columns(const codebook *book) {
    return PROFILE_PROPERTIES + book->names[PROPERTIES].count;
}

/* A class that is not given is PROFILE_MISSING too. GGSD_ERROR_ARGUMENT for an unknown name. */
ggsd_status profile_encode(const codebook *book, size_t nodes, const char *class_name,
                           ggsd_numbers properties, float *row);

/* Fills a zeroed condition. */
void profile_to_condition(const codebook *book, const float *row, float *condition);

/* Every class gets at least one. */
ggsd_status profiles_gather(profile_table *table, const codebook *book,
                            const ggsd_graph_set *graphs);

/* The profiles of the wanted class, with at least `fewest_nodes`, that are nearest to the wanted
 * properties and, unless that is 0, node count. `chosen` has room for all. Gives their number. */
typedef struct {
    const float *row;
    float distance;
} profile_match;

size_t profiles_match(const profile_table *table, const codebook *book, const float *wanted,
                      size_t fewest_nodes, profile_match *chosen);

#endif
