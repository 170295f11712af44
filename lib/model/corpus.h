/* Graphs with their spectra, to draw examples from. */
#ifndef GGSD_MODEL_CORPUS_H
#define GGSD_MODEL_CORPUS_H

#include "core/pool.h"
#include "core/random.h"
#include "nn/objective.h"

/* The spectra that a model's networks take. */
typedef struct {
    ggsd_spectrum_end end;
    size_t k;
    /* One spectrum for each graph: no random weights, and the signs that make sums of cubes
     * positive. */
    bool canonical;
} spectrum_form;

spectrum_form form_of(const ggsd_model *model);

/* spectral_encode, into that form. */
ggsd_status encode_for_networks(const ggsd_graph *graph, spectrum_form form, random_stream *random,
                                double jitter, spectrum out);

/* Node counts, each taken as at least 1. */
typedef struct {
    double mean;
    double typical; /* the mean over nodes, not graphs */
    bool equal;
} corpus_sizes;

/* Unless the form is canonical, each graph is encoded several times with random edge weights, which
 * keeps the networks from learning its spectrum by heart. */
typedef struct {
    const ggsd_graph **graphs;
    spectrum_form form;
    size_t count, variants;
    size_t nodes; /* in all, counting at least 1 a graph */
    corpus_sizes sizes;
    spectrum *spectra; /* [variants, count] */
    float *numbers;
    uint8_t **edge_labels, *codes; /* each graph's, as in an example, and their memory */
    float *traits, *conditions;
    uint64_t key;
} corpus;

/* Without a validation set, holds out a part of `graphs`; too few to spare any serve as both.
 * There are as many variants as one core can encode in about `seconds`.
 * corpus_clear is safe after a failure, and on a zeroed struct. */
ggsd_status corpus_split(const ggsd_graph_set *graphs, const ggsd_graph_set *validation,
                         const ggsd_model *model, double seconds, corpus *train, corpus *held_out);
void corpus_clear(corpus *c);

/* Encodes a small part, from spectrum `*done` on, and advances it. All are ready once it reaches
 * count * variants. */
ggsd_status corpus_encode_some(corpus *c, thread_pool *pool, size_t *done);

/* Examples go through the graphs in turn if `in_turn`, and pick them at random otherwise. */
example corpus_example(const corpus *c, uint64_t key, uint64_t index, bool in_turn);

#endif
