/* Graphs that wait on disk for a format that must know them all before it can print the first. */
#ifndef GGSD_IO_FORMATS_SPOOL_H
#define GGSD_IO_FORMATS_SPOOL_H

#include "io/formats/contents.h"
#include "io/formats/sink.h"

/* Start with `records`. */
typedef struct {
    scratch_file records;
    size_t count;
    uint32_t contents;  /* ggsd_content bits, which the owner keeps */
    text_buffer window; /* the records that are not written yet, or those being read */
    bool reading;
    uint64_t window_offset;
    const char **names; /* of the graph being read */
    size_t name_capacity;
} graph_spool;

/* Not after a pass has begun. */
ggsd_status spool_add(graph_spool *spool, const ggsd_graph *graph);
void spool_clear(graph_spool *spool);

/* A failure ends this pass and all later ones early, and the spool's owner checks for one. */
static inline ggsd_status spool_status(const graph_spool *spool) { return spool->records.status; }

/* for (spool_pass each = {.spool = spool}; spool_next(&each);) visits the graphs in order. Passes
 * cannot nest. */
typedef struct {
    graph_spool *spool;
    sink *out;               /* if set, it is drained on the way, and its failure ends the pass */
    const ggsd_graph *graph; /* valid until the next step */
    size_t index;
    uint64_t offset;
    graph_view view;
} spool_pass;

bool spool_next(spool_pass *each);

#endif
