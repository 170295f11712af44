/* What a model knows of attributes, and how they become the networks' numbers and back. */
#ifndef GGSD_MODEL_CODEBOOK_H
#define GGSD_MODEL_CODEBOOK_H

#include "core/dictionary.h"
#include "graph/graph.h"
#include "graph/spectrum.h"
#include "model/roles.h"
#include "model/scale.h"
#include "nn/encoding.h"
#include "predictor/draft.h"

typedef enum { NODE_LABELS, EDGE_LABELS, CLASSES, FEATURES, PROPERTIES, NAME_KINDS } name_kind;

/* As files and descriptions call them. */
extern const char *const name_kinds[NAME_KINDS];

/* Of each kind. */
enum { CODEBOOK_MOST_NAMES = 256 };

/* All zeros is that of plain graphs. */
typedef struct {
    dictionary names[NAME_KINDS]; /* edge labels have the most common first */
    scale *scales[NAME_KINDS];    /* for each feature and property */
    /* If not 0, a node's last traits are its role; see model/roles.h. */
    uint32_t degree_ranges;
} codebook;

/* Refuses sets whose graphs don't all have the same kinds of attribute; only a property may be
 * missing. `validation` may be NULL. Clear the book even after a failure. */
ggsd_status codebook_learn(codebook *book, const ggsd_graph_set *graphs,
                           const ggsd_graph_set *validation);
void codebook_clear(codebook *book);

attribute_shape codebook_shape(const codebook *book);

/* GGSD_ERROR_ARGUMENT, listing the names that there are, if this is not one. */
ggsd_status codebook_find(const codebook *book, name_kind kind, const char *name, uint32_t *code);

/* Writes the traits of the nodes, and an edge label's code beside each neighbour. What the graph
 * lacks is left as it was. */
ggsd_status codebook_encode(const codebook *book, const ggsd_graph *graph, float *traits,
                            uint8_t *edge_labels);

/* Writes the rest of the traits, which hold only for a whole graph. */
void codebook_encode_roles(const codebook *book, const ggsd_graph *graph, float *traits);

/* A condition starts as zeros, which say nothing of the properties. */
void codebook_encode_class(const codebook *book, uint32_t code, float *condition);
void codebook_encode_property(const codebook *book, uint32_t code, float normal, float *condition);

/* Gives each node the label and the role nearest to its traits, and makes them exactly those. */
void codebook_settle(const codebook *book, spectrum drawn, uint32_t *node_labels);

/* A sample's attributes, as codes and traits. */
typedef struct {
    size_t nodes;
    const uint32_t *node_labels;
    const float *traits;
    uint32_t class_code;
    const ggsd_graph *kept; /* if not NULL, the first nodes take its features exactly */
} coded_nodes;

/* The graph of the draft's drawn pairs. */
ggsd_status codebook_decode(const codebook *book, coded_nodes coded, const draft *edges,
                            ggsd_graph **graph);

static inline ggsd_labels codebook_labels(const codebook *book, name_kind kind,
                                          const uint32_t *codes) {
    const dictionary *words = &book->names[kind];
    return (ggsd_labels){words->count ? codes : NULL, words->names, words->count};
}

#endif
