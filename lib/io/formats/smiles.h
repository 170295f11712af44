/* One molecule as one SMILES string. See docs/molecules.md. */
#ifndef GGSD_IO_FORMATS_SMILES_H
#define GGSD_IO_FORMATS_SMILES_H

#include "chemistry/outline.h"
#include "io/formats/text.h"

enum { SMILES_MAX_BYTES = 1 << 16 };

/* Room that serves one string after another, and what the latest had. Start from zeros. */
typedef struct {
    outline stated;
    uint32_t *branches; /* the atom that each open branch leaves from */
    struct open_ring *rings;
    size_t branch_count, branch_capacity, ring_count, ring_capacity;

    flaw found;
    const char *place; /* of the flaw, or NULL */
    bool had_stereo, had_isotope;
} smiles_parser;

/* A flaw is no failure. `rest` and the graph are as for outline_finish. */
ggsd_status smiles_parse(smiles_parser *parser, span text, const ggsd_attributes *rest,
                         ggsd_graph **graph);
void smiles_parser_clear(smiles_parser *parser);

/* The graph is a molecule, possible or not. */
ggsd_status smiles_print(const ggsd_graph *graph, text_buffer *out);

#endif
