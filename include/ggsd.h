/* libggsd: learn from example graphs and generate new ones by diffusing their Laplacian spectra.
 *
 * Conventions that hold for every function:
 *  - A call that can fail returns a ggsd_status, and ggsd_last_error() then names the cause.
 *    A NULL or out-of-range argument is GGSD_ERROR_ARGUMENT; any call that allocates may give
 *    GGSD_ERROR_MEMORY. After a failure, output handles are NULL and existing files are untouched.
 *  - A handle that a call gives through a pointer argument belongs to the caller, who passes it to
 *    the matching _free. Every _free accepts NULL.
 *  - Graphs, spectra and models never change, so threads may share them. A set may be shared while
 *    nobody adds to it. A sampler or a writer serves one thread at a time.
 *  - Structs begin with struct_size and only ever grow at the end. Fill one with its _init
 * function, passing its sizeof, and then change what you need. NULL options mean the defaults.
 *  - The library never prints, exits, or installs a signal handler.
 *
 * SPDX-License-Identifier: MIT */
#ifndef GGSD_H
#define GGSD_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define GGSD_API __attribute__((visibility("default")))
#else
#define GGSD_API
#endif

/* ---- Status ---------------------------------------------------------------------------------- */

typedef enum ggsd_status {
    GGSD_OK = 0,
    GGSD_ERROR_ARGUMENT = 1, /* an argument or option is missing or impossible */
    GGSD_ERROR_MEMORY = 2,
    GGSD_ERROR_IO = 3,      /* the system refused to read or write a file */
    GGSD_ERROR_FORMAT = 4,  /* a file is malformed, damaged, or of an unknown kind or version */
    GGSD_ERROR_LIMIT = 5,   /* the input is past a stated limit */
    GGSD_ERROR_NUMERIC = 6, /* a computation did not converge or gave no finite result */
    GGSD_ERROR_DEVICE = 7,  /* the requested device is missing or failed */
    GGSD_CANCELLED = 8      /* a callback stopped the call before it had a result */
} ggsd_status;

/* The message of this thread's latest failure, or "". Valid until the thread's next call. */
GGSD_API const char *ggsd_last_error(void);

/* The library's version, as "major.minor.patch". */
GGSD_API const char *ggsd_version(void);

/* Receives one line about a choice that the library made and the user should know of. It is called
 * on the thread that called the library. */
typedef void (*ggsd_notice_fn)(const char *message, void *user);

/* ---- Graphs ---------------------------------------------------------------------------------- */

/* The most nodes that a graph may have. */
#define GGSD_MAX_NODES (1U << 24)

/* The most nodes in a graph that is encoded, trained on, sampled or scored. */
#define GGSD_MAX_SPECTRAL_NODES (1U << 20)

/* A simple undirected graph on the nodes 0 to nodes - 1. */
typedef struct ggsd_graph ggsd_graph;

/* Edge e joins ends[2 * e] and ends[2 * e + 1]. Repeated edges are merged and self-loops dropped.
 * An end that is not a node is GGSD_ERROR_ARGUMENT. O(nodes + edges log edges). */
GGSD_API ggsd_status ggsd_graph_new(size_t nodes, const uint32_t *ends, size_t edges,
                                    ggsd_graph **graph);
GGSD_API void ggsd_graph_free(ggsd_graph *graph);

/* Both give 0 for NULL. */
GGSD_API size_t ggsd_graph_node_count(const ggsd_graph *graph);
GGSD_API size_t ggsd_graph_edge_count(const ggsd_graph *graph);

/* Writes each edge once, smaller end first, in ascending order. `ends` has room for `capacity`
 * edges of two values each; too little room is GGSD_ERROR_ARGUMENT. */
GGSD_API ggsd_status ggsd_graph_edges(const ggsd_graph *graph, uint32_t *ends, size_t capacity);

/* A category for each node or for each edge: item i has the label names[codes[i]]. */
typedef struct ggsd_labels {
    const uint32_t *codes; /* NULL for no labels */
    const char *const *names;
    size_t name_count;
} ggsd_labels;

/* Named numbers: one row for each node, or a single row for the graph. */
typedef struct ggsd_numbers {
    const double *values;     /* rows of `count` finite numbers */
    const char *const *names; /* one for each column, all different */
    size_t count;             /* 0 for none */
} ggsd_numbers;

/* What a graph may carry beside its edges. Any part may be left empty. All text is UTF-8. */
typedef struct ggsd_attributes {
    size_t struct_size;
    ggsd_labels node_labels;
    ggsd_labels edge_labels;
    ggsd_numbers node_features;
    const char *class_name;        /* a category for the whole graph, or NULL */
    ggsd_numbers properties;       /* of the whole graph */
    const char *const *node_names; /* ids that files keep and models ignore, or NULL */
} ggsd_attributes;

GGSD_API void ggsd_attributes_init(ggsd_attributes *attributes, size_t struct_size);

/* ggsd_graph_new with a copy of `attributes`, whose edge labels follow `ends`. A repeated edge
 * keeps its first label. A code with no name, a number that is not finite, or text that is not
 * UTF-8 is GGSD_ERROR_ARGUMENT. Its time does not depend on the names that go unused. */
GGSD_API ggsd_status ggsd_graph_new_attributed(size_t nodes, const uint32_t *ends, size_t edges,
                                               const ggsd_attributes *attributes,
                                               ggsd_graph **graph);

/* Lives as long as the graph, and is NULL only for NULL. Edge labels follow ggsd_graph_edges, and
 * a graph with no edges has none. Label names are the distinct ones that this graph uses, in strcmp
 * order, so compare graphs by name and not by code. */
GGSD_API const ggsd_attributes *ggsd_graph_attributes(const ggsd_graph *graph);

/* An ordered collection that owns its graphs. */
typedef struct ggsd_graph_set ggsd_graph_set;

GGSD_API ggsd_status ggsd_graph_set_new(ggsd_graph_set **set);
GGSD_API void ggsd_graph_set_free(ggsd_graph_set *set);

/* Appends a copy of `graph`. */
GGSD_API ggsd_status ggsd_graph_set_add(ggsd_graph_set *set, const ggsd_graph *graph);

/* 0 for NULL. */
GGSD_API size_t ggsd_graph_set_count(const ggsd_graph_set *set);

/* The graph at `index`, which lives as long as the set, or NULL if there is none. */
GGSD_API const ggsd_graph *ggsd_graph_set_get(const ggsd_graph_set *set, size_t index);

/* Draws `count` graphs of the benchmark family "planar", "sbm", "tree" or "community". Graph i
 * depends only on the family, the seed and i. More than a million is GGSD_ERROR_LIMIT. */
GGSD_API ggsd_status ggsd_graph_set_generate(const char *family, size_t count, uint64_t seed,
                                             ggsd_graph_set **set);

/* ---- Files ----------------------------------------------------------------------------------- */

typedef enum ggsd_file_kind {
    GGSD_FILE_GRAPHS = 0,
    GGSD_FILE_MODEL = 1,
    GGSD_FILE_SPECTRA = 2
} ggsd_file_kind;

/* Tells what an existing file holds. */
GGSD_API ggsd_status ggsd_file_identify(const char *path, ggsd_file_kind *kind);

/* Checks that a file of this kind could be written at `path`, so that a long job can fail first.
 * Changes nothing. */
GGSD_API ggsd_status ggsd_file_check_output(const char *path, ggsd_file_kind kind);

/* The largest graph file that is read, once it is unpacked, or printed to memory. A larger one
 * can be written, with a notice. */
#define GGSD_MAX_FILE_BYTES (1U << 30)

/* What a set of graphs may have that not every format can hold. */
typedef enum ggsd_content {
    GGSD_CONTENT_NODE_LABELS = 1,
    GGSD_CONTENT_EDGE_LABELS = 2,
    GGSD_CONTENT_NODE_FEATURES = 4,
    GGSD_CONTENT_CLASSES = 8,
    GGSD_CONTENT_PROPERTIES = 16,
    GGSD_CONTENT_NODE_NAMES = 32,
    GGSD_CONTENT_ATTRIBUTES = 63, /* all of the above */
    GGSD_CONTENT_SEVERAL_GRAPHS = 64,
    GGSD_CONTENT_ISOLATED_NODES = 128, /* or a graph with no nodes */
    GGSD_CONTENT_MOLECULES = 256       /* every graph is one, which SMILES needs */
} ggsd_content;

/* The ggsd_content bits that any of its graphs has. 0 for NULL. O(nodes). */
GGSD_API uint32_t ggsd_graph_set_contents(const ggsd_graph_set *set);

typedef struct ggsd_file_options {
    size_t struct_size;
    /* Overrides the extension, and is spelled like one: "csv", "graphml.gz". */
    const char *format;
    ggsd_notice_fn notice; /* hears what was changed or left out */
    void *user;
    /* Reading: the attributes or columns to take for each part of ggsd_attributes, by their names
     * in the file. NULL lets the library choose. Commas part the names in the two lists. */
    const char *node_labels;
    const char *edge_labels;
    const char *node_features; /* a list */
    const char *classes;
    const char *properties; /* a list */
    uint32_t drop;          /* the GGSD_CONTENT_ATTRIBUTES bits to leave out on purpose */
    /* Reading SMILES. Non-zero: skip no record, so that scores count it. An impossible valence
     * stays, a radical is read as saturated, and what cannot be read becomes a graph of no nodes.
     */
    uint32_t keep_invalid;
} ggsd_file_options;

GGSD_API void ggsd_file_options_init(ggsd_file_options *options, size_t struct_size);

/* Reads a file, a pipe or a folder, in any format of docs/graph-files.md. With no format and no
 * extension, the content tells. Directions, weights, repeated edges and self-loops are dropped with
 * a notice. "/dev/stdin" is descriptor 0. GGSD_ERROR_FORMAT names the file, the line and the cause.
 */
GGSD_API ggsd_status ggsd_graph_set_read(const char *path, const ggsd_file_options *options,
                                         ggsd_graph_set **set);

/* The same from memory. */
GGSD_API ggsd_status ggsd_graph_set_parse(const void *bytes, size_t size,
                                          const ggsd_file_options *options, ggsd_graph_set **set);

/* Replaces `path` atomically. A format that cannot hold the set is GGSD_ERROR_ARGUMENT, and the
 * message names one that can. Only node names are dropped instead, with a notice. A path that
 * ends in / is a new folder, with a TU data set or else a file of `format` for each graph. */
GGSD_API ggsd_status ggsd_graph_set_write(const ggsd_graph_set *set, const char *path,
                                          const ggsd_file_options *options);

/* The same to memory: `size` bytes and then a NUL, for ggsd_bytes_free. With no format, it is
 * graph6, or else SMILES, a CSV table of molecules or GraphML: the first that holds the set. */
GGSD_API ggsd_status ggsd_graph_set_print(const ggsd_graph_set *set,
                                          const ggsd_file_options *options, char **bytes,
                                          size_t *size);
GGSD_API void ggsd_bytes_free(char *bytes);

/* Checks that graphs with these ggsd_content bits could be written to `path`, or printed if it is
 * NULL, so that a long job can fail first. Changes nothing. */
GGSD_API ggsd_status ggsd_file_check_graph_output(const char *path,
                                                  const ggsd_file_options *options,
                                                  uint32_t contents);

/* Writes graphs as they come, in constant memory, with the same result as ggsd_graph_set_write of
 * them all. graph6, sparse6, SMILES and DOT are printed at once. For the other formats the graphs
 * wait in a file with no name beside the output, or in TMPDIR for a stream. */
typedef struct ggsd_graph_writer ggsd_graph_writer;

/* `contents` are the ggsd_content bits to expect, so that a format that cannot hold them is refused
 * now, or 0 if they are not known. `path` stays as it is until the writer finishes. */
GGSD_API ggsd_status ggsd_graph_writer_new(const char *path, const ggsd_file_options *options,
                                           uint32_t contents, ggsd_graph_writer **writer);

/* The same to a blocking file descriptor, such as a pipe, which stays open. With no format,
 * `contents` pick one as in ggsd_graph_set_print; if they are 0 too, the graphs do, at the end. */
GGSD_API ggsd_status ggsd_graph_writer_new_stream(int descriptor, const ggsd_file_options *options,
                                                  uint32_t contents, ggsd_graph_writer **writer);

/* Takes the next graphs. After a failure to write them, the output is dropped. */
GGSD_API ggsd_status ggsd_graph_writer_add(ggsd_graph_writer *writer, const ggsd_graph_set *set);

/* Writes the rest, and replaces the path atomically. Only _free may follow. */
GGSD_API ggsd_status ggsd_graph_writer_finish(ggsd_graph_writer *writer);

/* An unfinished writer leaves no file behind, whether it is freed or its process is killed before
 * _finish. */
GGSD_API void ggsd_graph_writer_free(ggsd_graph_writer *writer);

/* ---- Molecules ------------------------------------------------------------------------------- */

/* A molecule is a graph whose node labels are elements with their formal charge ("C", "N+", "Fe+2")
 * and whose edge labels are "single", "double" or "triple". Hydrogens are implied. */

/* Nodes follow the atoms, and aromatic rings are kekulised. Stereo and isotope marks are dropped.
 * Bad syntax, an impossible valence or a radical is GGSD_ERROR_FORMAT, and over 65,536 characters
 * GGSD_ERROR_LIMIT. */
GGSD_API ggsd_status ggsd_graph_from_smiles(const char *smiles, ggsd_graph **graph);

/* A string for ggsd_bytes_free, which is not canonical. Impossible valences and several fragments
 * are written as they are. A graph that is not a molecule is GGSD_ERROR_ARGUMENT. */
GGSD_API ggsd_status ggsd_graph_to_smiles(const ggsd_graph *graph, char **smiles);

/* ---- Spectra --------------------------------------------------------------------------------- */

/* Eigenpairs are counted from one end of the spectrum inward. */
typedef enum ggsd_spectrum_end {
    GGSD_SPECTRUM_SMALLEST = 0, /* so eigenvalues ascend */
    GGSD_SPECTRUM_LARGEST = 1,  /* so they descend */
    GGSD_SPECTRUM_AUTO = 2      /* for training only, where it is the default */
} ggsd_spectrum_end;

/* As the k of a set of graphs: all the eigenpairs of the largest, and so of every one. */
#define GGSD_FULL_SPECTRUM UINT32_MAX

/* The k eigenpairs at one end of the spectrum of the Laplacian D - A, leaving out the constant
 * vector. `values` gets k numbers, and `vectors` nodes rows of k, whose columns have unit length.
 * The full spectrum has nodes - 1 pairs: later values and columns are 0. A few pairs take time that
 * is about linear in the edges, and many O(nodes^3). Above 8,192 nodes, a k over 256 or over 2^26 /
 * nodes is GGSD_ERROR_LIMIT. Above 2,048, the vectors of crowded eigenvalues may have residuals
 * near 1e-3. */
GGSD_API ggsd_status ggsd_graph_spectrum(const ggsd_graph *graph, ggsd_spectrum_end end, size_t k,
                                         double *values, double *vectors);

/* The eigenpairs of each graph of a set: true ones, or those that a sampler generated. */
typedef struct ggsd_spectra ggsd_spectra;

/* Every graph's ggsd_graph_spectrum. `k` may be GGSD_FULL_SPECTRUM, and `threads` is 0 for all
 * cores. An empty set is GGSD_ERROR_ARGUMENT. */
GGSD_API ggsd_status ggsd_spectra_encode(const ggsd_graph_set *set, ggsd_spectrum_end end, size_t k,
                                         uint32_t threads, ggsd_spectra **spectra);

/* A truncated or altered file, or one of a newer format version, is GGSD_ERROR_FORMAT. */
GGSD_API ggsd_status ggsd_spectra_read(const char *path, ggsd_spectra **spectra);

/* Writes an HDF5 file, replacing `path` atomically. */
GGSD_API ggsd_status ggsd_spectra_write(const ggsd_spectra *spectra, const char *path);
GGSD_API void ggsd_spectra_free(ggsd_spectra *spectra);

/* ggsd_spectra_write piece by piece, in the manner of a ggsd_graph_writer. There must be a piece,
 * and all have the same k and end. */
typedef struct ggsd_spectra_writer ggsd_spectra_writer;

GGSD_API ggsd_status ggsd_spectra_writer_new(const char *path, ggsd_spectra_writer **writer);
GGSD_API ggsd_status ggsd_spectra_writer_add(ggsd_spectra_writer *writer,
                                             const ggsd_spectra *spectra);
GGSD_API ggsd_status ggsd_spectra_writer_finish(ggsd_spectra_writer *writer);
GGSD_API void ggsd_spectra_writer_free(ggsd_spectra_writer *writer);

/* The number of graphs, and which eigenpairs each has. All give 0 for NULL. */
GGSD_API size_t ggsd_spectra_count(const ggsd_spectra *spectra);
GGSD_API size_t ggsd_spectra_k(const ggsd_spectra *spectra);
GGSD_API ggsd_spectrum_end ggsd_spectra_end(const ggsd_spectra *spectra);

/* The size of the graph at `index`, or 0 if there is none. */
GGSD_API size_t ggsd_spectra_node_count(const ggsd_spectra *spectra, size_t index);
GGSD_API size_t ggsd_spectra_edge_count(const ggsd_spectra *spectra, size_t index);

/* Its eigenpairs, laid out as by ggsd_graph_spectrum, or NULL if there is no such graph. They live
 * as long as `spectra`. */
GGSD_API const double *ggsd_spectra_values(const ggsd_spectra *spectra, size_t index);
GGSD_API const double *ggsd_spectra_vectors(const ggsd_spectra *spectra, size_t index);

/* ---- Models ---------------------------------------------------------------------------------- */

/* A trained generator: a denoiser that draws spectra and a predictor that turns them into edges. */
typedef struct ggsd_model ggsd_model;

typedef enum ggsd_preset {
    GGSD_PRESET_DEFAULT = 0,
    /* The published method. Its predictor is dense, so over 512 nodes is GGSD_ERROR_LIMIT. */
    GGSD_PRESET_PAPER = 1
} ggsd_preset;

/* Where a training run stands. */
typedef struct ggsd_progress {
    size_t struct_size;
    uint64_t step;       /* optimiser steps so far; 0 while the graphs are being encoded */
    double done;         /* the share of the budget that is spent, from 0 to 1 */
    double seconds;      /* spent so far, including earlier runs that this one resumes */
    double seconds_left; /* an estimate; negative while there is none */
    double
        denoiser_loss; /* the validation losses of the best weights so far; NaN before the first */
    double predictor_loss;
} ggsd_progress;

/* Called often, on the thread that called ggsd_model_train. Return non-zero to stop. */
typedef int (*ggsd_progress_fn)(const ggsd_progress *progress, void *user);

/* Replaces `values` by their sums over all ranks, which must be the same to the bit on each: an
 * in-place MPI_Allreduce. Called on the thread that called ggsd_model_train. Non-zero is a failure.
 */
typedef int (*ggsd_all_reduce_fn)(float *values, size_t count, void *user);

typedef struct ggsd_train_options {
    size_t struct_size;
    /* The budget: wall-clock seconds or optimiser steps, not both. With neither, it is 10 minutes,
     * or the checkpoint's budget when resuming. */
    double seconds;
    uint64_t steps;
    uint64_t seed;
    /* Picks the best weights, and then the sampler's settings. If NULL, a part of the training
     * graphs is held out. */
    const ggsd_graph_set *validation;
    /* "auto" or NULL, "cpu", "cuda" or "cuda:N". */
    const char *device;
    /* If not NULL, the whole state is saved here every checkpoint_seconds (60 by default) and when
     * the run is stopped. A checkpoint is also a model file. The caller removes it. */
    const char *checkpoint;
    double checkpoint_seconds;
    ggsd_progress_fn progress;
    ggsd_notice_fn notice;
    void *user;       /* passed to all callbacks */
    uint32_t threads; /* 0 for all cores */
    uint32_t resume;  /* non-zero: continue from `checkpoint`, with its seed and the same graphs */

    /* The model's shape. 0 and GGSD_SPECTRUM_AUTO leave it to be chosen from the graphs, or to the
     * checkpoint when resuming. */
    uint32_t k;               /* eigenpairs, or GGSD_FULL_SPECTRUM; over 256 is GGSD_ERROR_LIMIT */
    uint32_t spectrum_end;    /* a ggsd_spectrum_end */
    uint32_t width;           /* the denoiser's channels: a multiple of 16, up to 512 */
    uint32_t depth;           /* its layers, up to 32 */
    uint32_t predictor_width; /* a multiple of 32, up to 512 */
    uint32_t predictor_depth; /* up to 32 */
    uint32_t preset;          /* a ggsd_preset */

    /* The graphs in a step of either network, over all ranks, up to 65,536. 0 is the checkpoint's,
     * or else chosen for each rank from the graphs' sizes. */
    uint32_t batch;
    /* If not NULL, a model to fine-tune. The new one has its shape, and starts from its weights. */
    const ggsd_model *fine_tune;

    /* Data-parallel training. Each of `ranks` processes, numbered from 0, makes the same call, and
     * all get the same model or all fail. Only rank 0 writes the checkpoint. */
    ggsd_all_reduce_fn all_reduce;
    uint32_t rank;
    uint32_t ranks;
} ggsd_train_options;

GGSD_API void ggsd_train_options_init(ggsd_train_options *options, size_t struct_size);

/* Learns from `graphs`, which may differ in size, be disconnected, or be a single graph.
 * Their attributes are learned too, up to 256 names of each kind; docs/attributes.md has more.
 * Up to 9 graphs, of which one has 1,000 nodes or more, are learned through subgraphs, with a
 * notice. A job that can't fit in the memory at hand is GGSD_ERROR_MEMORY before its first step. If
 * `progress` stops the run, the result is GGSD_OK and the best model so far, or GGSD_CANCELLED if
 * no step had been taken. With a step budget, the same graphs, seed, thread count and machine give
 * the same weights, resumed or not. */
GGSD_API ggsd_status ggsd_model_train(const ggsd_graph_set *graphs,
                                      const ggsd_train_options *options, ggsd_model **model);

/* Writes an HDF5 file, replacing `path` atomically. */
GGSD_API ggsd_status ggsd_model_save(const ggsd_model *model, const char *path);

/* A truncated or altered file, or one of a newer format version, is GGSD_ERROR_FORMAT. */
GGSD_API ggsd_status ggsd_model_load(const char *path, ggsd_model **model);
GGSD_API void ggsd_model_free(ggsd_model *model);

/* A JSON object with the totals of the training data ("graphs", "nodes", "edges") and the model's
 * settings and history, as numbers, strings, lists of strings and objects of those. It lives as
 * long as the model. "trial" has the "samples" that were drawn after training, and how many of them
 * were "copies" of a training graph. NULL for NULL. */
GGSD_API const char *ggsd_model_describe(const ggsd_model *model);

/* The path to load a model from. It is `name` itself if that is an existing file, and otherwise
 * that of the ready model with this name, such as "planar". A bare word that is neither is
 * GGSD_ERROR_IO, and the message lists the ready models. `path` is valid until this thread calls
 * the function again. */
GGSD_API ggsd_status ggsd_model_find(const char *name, const char **path);

/* Reads a positive time such as "90", "90s", "10m", "1.5h" or "1h30m", for a budget. */
GGSD_API ggsd_status ggsd_duration_parse(const char *text, double *seconds);

/* The ggsd_content bits of the attributes that its samples have. 0 for NULL. */
GGSD_API uint32_t ggsd_model_contents(const ggsd_model *model);

/* ---- Sampling -------------------------------------------------------------------------------- */

/* An endless, seeded stream of graphs from one model. It takes the training graphs' sizes evenly,
 * or at random if the model has classes or properties. On one CPU, graph i of the stream depends on
 * the model and the options, but not on `threads`, `batch` or `first`. */
typedef struct ggsd_sampler ggsd_sampler;

/* Where a sample's edges come from. */
typedef enum ggsd_decoding {
    GGSD_DECODE_PREDICTOR = 0, /* the predictor, given a generated spectrum */
    /* The entries below -1/2 of the Laplacian that a generated spectrum adds up to. That is exact
     * on a true full spectrum, and finds few edges in the smallest few pairs. Not with `keep`. */
    GGSD_DECODE_THRESHOLD = 1,
    /* The predictor, given Gaussian noise for a spectrum: an ablation. Not with `like` or
     * `eigenvalues`. */
    GGSD_DECODE_NOISE = 2
} ggsd_decoding;

/* Trades time for quality. The default is the settings that training chose and stored. */
typedef enum ggsd_quality {
    GGSD_QUALITY_DEFAULT = 0,
    GGSD_QUALITY_FAST = 1, /* about half the steps */
    GGSD_QUALITY_BEST = 2  /* twice the steps, and more for a graph that is still in doubt */
} ggsd_quality;

typedef struct ggsd_sample_options {
    size_t struct_size;
    uint64_t seed;
    const char *device; /* as in ggsd_train_options */
    ggsd_notice_fn notice;
    void *user;
    uint32_t threads;         /* 0 for all cores */
    uint32_t batch;           /* the most graphs that a thread works on at once; 0 to choose */
    uint32_t nodes;           /* 0: sizes follow the training set */
    uint32_t quality;         /* a ggsd_quality */
    uint32_t denoiser_steps;  /* 0: as `quality` says */
    uint32_t predictor_steps; /* likewise; a graph that is still in doubt then gets more */
    uint32_t unconstrained;   /* non-zero: ignore the model's rules */

    /* Conditioning. Graph i of the stream takes after donor i % count of `like`, and has its node
     * count unless `nodes` is given. The sampler copies all that it needs of these. */
    const ggsd_graph_set *like;
    uint32_t like_eigenvalues; /* non-zero: take the donor's eigenvalues */
    /* The donor's eigenvectors to take, counting from 0 in the order of ggsd_graph_spectrum. Node j
     * of a sample then stands for node j of its donor. */
    const uint32_t *like_eigenvectors;
    size_t like_eigenvector_count;
    /* Eigenvalues to take instead of a donor's, in the order of ggsd_graph_spectrum at the model's
     * end: the model's k, or nodes - 1 if `nodes` is given and that is fewer. */
    const double *eigenvalues;
    size_t eigenvalue_count;
    /* Completion. The first nodes of graph i have exactly the edges of graph i % count of `keep`
     * among them, and the rest is generated. It does not combine with like_eigenvectors. */
    const ggsd_graph_set *keep;

    uint32_t decoding;       /* a ggsd_decoding */
    uint32_t orthonormalise; /* non-zero: replace the eigenvectors by their QR's Q */
    /* Keep the most nearly orthonormal of this many spectra. 0: 4 for the paper preset, else 1. */
    uint32_t candidates;
    /* Paper preset only. Non-zero: DDPM, with 1,000 steps by default, in place of DDIM with 200. */
    uint32_t ancestral;

    /* The class of every sample, or NULL for classes as in the training data. */
    const char *class_name;
    /* Values to aim for, of any of the model's properties. Samples don't carry them. */
    ggsd_numbers properties;

    /* Start at this graph of the stream, counting from 0 and below 2^63, at no cost. Samplers that
     * differ only in this draw the shards of one run. */
    uint64_t first;
} ggsd_sample_options;

GGSD_API void ggsd_sample_options_init(ggsd_sample_options *options, size_t struct_size);

/* `model` must outlive the sampler. A request that doesn't fit it is GGSD_ERROR_ARGUMENT, and
 * one that doesn't fit in the memory at hand is GGSD_ERROR_MEMORY. */
GGSD_API ggsd_status ggsd_sampler_new(const ggsd_model *model, const ggsd_sample_options *options,
                                      ggsd_sampler **sampler);
GGSD_API void ggsd_sampler_free(ggsd_sampler *sampler);

/* Appends the stream's next `count` graphs to `set`. A failure changes neither.
 * A model's rules are what all of its training graphs kept, out of: connected, planar, acyclic,
 * bipartite, within valences. A sample that breaks one is repaired, or failing that drawn again;
 * 100 failures in a row are GGSD_ERROR_NUMERIC. */
GGSD_API ggsd_status ggsd_sampler_draw(ggsd_sampler *sampler, size_t count, ggsd_graph_set *set);

/* The same, and gives the spectra that those `count` graphs were decoded from. Row j of a graph's
 * vectors is its node j. They are only nearly orthonormal, and their values only nearly sorted. */
GGSD_API ggsd_status ggsd_sampler_draw_with_spectra(ggsd_sampler *sampler, size_t count,
                                                    ggsd_graph_set *set, ggsd_spectra **spectra);

/* How many graphs to draw next in a long run: enough to keep every thread or the GPU busy, and
 * fewer if they are large, so that they take little memory. At least 1, but 0 for NULL. */
GGSD_API size_t ggsd_sampler_chunk(const ggsd_sampler *sampler);

/* How many of the samples so far were repaired, and how many draws were thrown away. 0 for NULL. */
GGSD_API uint64_t ggsd_sampler_repairs(const ggsd_sampler *sampler);
GGSD_API uint64_t ggsd_sampler_redraws(const ggsd_sampler *sampler);

/* ---- Scoring --------------------------------------------------------------------------------- */

typedef struct ggsd_score_options {
    size_t struct_size;
    const ggsd_graph_set *train; /* if given: novelty, floors and the ratio */
    const char *valid;           /* if given, a test: "planar", "tree", "sbm" or "molecule" */
    uint32_t threads;            /* 0 for all cores */
    uint32_t classifier;         /* non-zero: the classifier score; each set needs 8 graphs */
    const ggsd_spectra *spectra; /* if given, those that the generated graphs were decoded from */
} ggsd_score_options;

GGSD_API void ggsd_score_options_init(ggsd_score_options *options, size_t struct_size);

/* Named figures, in a fixed order. */
typedef struct ggsd_scores ggsd_scores;

/* Compares `generated` with `reference`. The figures always include the set sizes "graphs" and
 * "reference_graphs", the MMDs "degree", "clustering", "spectrum", "orbit" and "wavelet", and the
 * share "unique". `train` adds "novel", a floor for each MMD, such as "degree_floor", and "ratio"
 * unless all floors are near zero; `valid` adds "valid"; both together add "vun"; `classifier` adds
 * "classifier". `spectra` adds "orthogonality", the mean RMS of V'V - I, and "dirichlet_1",
 * "dirichlet_2" and so on, the mean of v'Lv for each eigenvector that some graph has.
 * Where both sets have them, attributes add the distances "node_labels", "edge_labels",
 * "label_pairs", "ring_sizes", "classes", "node_features" and "properties", with floors. Labels
 * count in "unique" and "novel". Read generated SMILES with `keep_invalid`, or all are valid.
 * All are finite, and none depends on `threads`. An empty set is GGSD_ERROR_ARGUMENT, as are
 * spectra whose node and edge counts are not those of `generated`.
 * O(nodes^3) for each graph of up to 2,048 nodes. Larger sparse ones get estimated spectra and
 * wavelets, and "estimated_graphs" counts them. Time, but not memory, is quadratic in the set
 * sizes. */
GGSD_API ggsd_status ggsd_scores_new(const ggsd_graph_set *generated,
                                     const ggsd_graph_set *reference,
                                     const ggsd_score_options *options, ggsd_scores **scores);
GGSD_API void ggsd_scores_free(ggsd_scores *scores);

/* The protocol whose set sizes these scores have: "paper", "field" or else "custom". Figures
 * compare only between equal sizes; docs/scoring.md has each protocol's. NULL for NULL. */
GGSD_API const char *ggsd_scores_protocol(const ggsd_scores *scores);

/* The name of the figure at `index`, or NULL past the last. */
GGSD_API const char *ggsd_scores_name(const ggsd_scores *scores, size_t index);

/* The figure with this name, or NaN if there is none. */
GGSD_API double ggsd_scores_get(const ggsd_scores *scores, const char *name);

/* ---- Pictures -------------------------------------------------------------------------------- */

/* A place in the unit square for each node: `positions` gets nodes rows of x and y. It depends only
 * on the edges. About O(nodes + edges). */
GGSD_API ggsd_status ggsd_graph_layout(const ggsd_graph *graph, double *positions);

/* An SVG sheet of graphs, or an HTML report. It needs no other file, and has no script. */
typedef struct ggsd_picture ggsd_picture;

typedef enum ggsd_picture_kind {
    GGSD_PICTURE_SHEET = 0,
    GGSD_PICTURE_REPORT = 1
} ggsd_picture_kind;

typedef struct ggsd_draw_options {
    size_t struct_size;
    const char *title;            /* UTF-8, or NULL */
    const ggsd_graph_set *beside; /* if given, a second panel, with the same colours */
    const char *beside_title;
    uint32_t count;   /* draw the first so many graphs of each set; 0 for 24 */
    uint32_t columns; /* in each panel; 0 to choose */
    uint32_t size;    /* a graph's side in pixels, from 32 to 8,192; 0 to choose */
} ggsd_draw_options;

GGSD_API void ggsd_draw_options_init(ggsd_draw_options *options, size_t struct_size);

/* A sheet, with node and edge labels as colours. An empty set is GGSD_ERROR_ARGUMENT. More than two
 * million graphs, nodes and edges on one sheet is GGSD_ERROR_LIMIT. */
GGSD_API ggsd_status ggsd_picture_draw(const ggsd_graph_set *set, const ggsd_draw_options *options,
                                       ggsd_picture **picture);

/* A report on the `scores` that ggsd_scores_new gave for the other arguments: graphs of both sets,
 * each statistic's distributions, and the scores beside those of a configuration model. */
GGSD_API ggsd_status ggsd_picture_report(const ggsd_graph_set *generated,
                                         const ggsd_graph_set *reference,
                                         const ggsd_score_options *options,
                                         const ggsd_scores *scores, ggsd_picture **picture);
GGSD_API void ggsd_picture_free(ggsd_picture *picture);

/* UTF-8 that lives as long as the picture. NULL for NULL. */
GGSD_API const char *ggsd_picture_text(const ggsd_picture *picture);

/* Replaces `path` atomically. It ends in .svg for a sheet, and in .html for a report. */
GGSD_API ggsd_status ggsd_picture_write(const ggsd_picture *picture, const char *path);

/* Fails where ggsd_picture_write would, so that a long job can fail first. Changes nothing. */
GGSD_API ggsd_status ggsd_picture_check_output(const char *path, ggsd_picture_kind kind);

#ifdef __cplusplus
}
#endif

#endif
