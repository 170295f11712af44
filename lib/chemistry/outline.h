/* A molecule as a file states it, with aromatic rings and hydrogens, and its way to a graph. */
#ifndef GGSD_CHEMISTRY_OUTLINE_H
#define GGSD_CHEMISTRY_OUTLINE_H

#include "chemistry/molecule.h"

/* Why a record gives no sound molecule. */
typedef enum {
    FLAW_NONE,
    FLAW_EMPTY,
    FLAW_TOO_LONG,
    FLAW_SYNTAX,
    FLAW_ELEMENT,
    FLAW_BOND,
    FLAW_BRANCH,
    FLAW_OPEN_RING,
    FLAW_RING_BOND,
    FLAW_STRAY_AROMATIC,
    FLAW_KEKULE,
    FLAW_VALENCE,
    FLAW_HYDROGENS,
    FLAW_ROW,
    FLAWS
} flaw;

/* What the record has, such as "an impossible valence". */
const char *flaw_describe(flaw found);

typedef struct {
    atom atom;
    bool aromatic;
    bool all_stated;    /* it has no more hydrogens than are stated */
    uint32_t hydrogens; /* stated ones */
    uint32_t degree, node;
} outline_atom;

typedef struct {
    uint32_t ends[2];
    uint8_t order; /* 1 to 3, AROMATIC, or 0 to go by the atoms */
} outline_bond;

/* Start from zeros. Setting the counts to 0 makes it ready for the next molecule. */
typedef struct {
    outline_atom *atoms;
    outline_bond *bonds;
    size_t atom_count, atom_capacity, bond_count, bond_capacity;
} outline;

ggsd_status outline_add_atom(outline *stated, outline_atom added);
ggsd_status outline_add_bond(outline *stated, uint32_t first, uint32_t second, uint8_t order);
void outline_clear(outline *stated);

/* Uses the outline up. The graph has the molecule's labels and the other attributes of `rest`.
 * With a flaw there is no graph, unless molecule_test_valid would judge it as it should the
 * outline: for most impossible valences, and for FLAW_HYDROGENS. */
ggsd_status outline_finish(outline *stated, const ggsd_attributes *rest, ggsd_graph **graph,
                           flaw *found);

#endif
