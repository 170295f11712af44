/* Graphs with their spectra, to draw examples from. */
#ifndef GGSD_MODEL_CORPUS_H
#define GGSD_MODEL_CORPUS_H

#include "core/pool.h"
#include "core/random.h"
#include "model/codebook.h"
#include "model/team.h"
#include "nn/objective.h"

/* The spectra that a model's networks take. */
typedef struct {
    ggsd_spectrum_end end;
    size_t k;
    /* One spectrum for each graph: no random weights, and the signs that make sums of cubes
     * positive. */
    bool canonical;
    /* Components are joined by an edge each, as their null vectors would say nothing of the layout.
     */
    bool bridged;
    float edges_per_node; /* that a corpus measures textures against; 0 for none */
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
    size_t largest;
} corpus_sizes;

/* Unless the form is canonical, each graph is encoded several times with random edge weights, which
 * keeps the networks from learning its spectrum by heart. */
typedef struct {
    const ggsd_graph **graphs;
    const codebook *book;
    spectrum_form form;
    size_t count, variants;
    size_t nodes; /* in all, counting at least 1 a graph */
    corpus_sizes sizes;
    size_t part, parts; /* this rank holds the spectra of graph g if g % parts is `part` */
    size_t strata;      /* random example e has a graph g with e % strata == g % strata */
    spectrum *spectra;  /* [variants, count] */
    float *numbers;
    uint8_t **edge_labels, *codes; /* each graph's, as in an example, and their memory */
    float *traits, *conditions;
    uint64_t key;
} corpus;

/* Without a validation set, holds out a part of `graphs`; too few to spare any serve as both. Both
 * start as zeros, but for any `variants`. corpus_clear is safe after a failure. */
ggsd_status corpus_split(const ggsd_graph_set *graphs, const ggsd_graph_set *validation,
                         const ggsd_model *model, corpus *train, corpus *held_out);
void corpus_clear(corpus *c);

/* Leaves this rank its part, unless there are too few graphs to share. */
void corpus_share(corpus *c, const team *crew);

/* Then makes random example e one that rank e % ranks holds. With a `batch` that is not 0, the
 * examples are the same for 1, 2, 4 or 8 ranks. */
ggsd_status corpus_stratify(corpus *c, size_t batch);

/* The memory that this rank needs for each variant, at most. */
double corpus_variant_bytes(const corpus *c);

/* How many variants one core can encode in about `seconds`, and keep in `bytes` beyond the first.
 */
size_t corpus_affordable_variants(const corpus *c, size_t most, double seconds, double bytes);

/* Once `variants` is set. */
ggsd_status corpus_allocate(corpus *c);

/* Encodes a small part, from spectrum `*done` on, and advances it. All are ready once it reaches
 * count * variants. */
ggsd_status corpus_encode_some(corpus *c, thread_pool *pool, size_t *done);

/* Examples go through the graphs in turn if `in_turn`, and pick them at random otherwise. */
example corpus_example(const corpus *c, uint64_t key, uint64_t index, bool in_turn);

/* One of the largest graph that this rank holds. */
example corpus_largest_example(const corpus *c);

/* Gives all ranks the same few spectra, whichever holds them. `common` starts as zeros. */
ggsd_status corpus_gather(const corpus *c, team *crew, corpus *common);

#endif
