/* Atoms and bonds as labels, and the valences that RDKit allows. See docs/molecules.md. */
#ifndef GGSD_CHEMISTRY_ATOM_H
#define GGSD_CHEMISTRY_ATOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HYDROGEN = 1, NITROGEN = 7, OXYGEN = 8, CHLORINE = 17, BROMINE = 35, IODINE = 53 };
enum { ATOM_LABEL_BYTES = 8, MOST_CHARGE = 15, BOND_ORDERS = 3 };

/* The most bonds of a metal. */
#define ANY_VALENCE UINT32_MAX

typedef struct {
    uint8_t element; /* the atomic number */
    int8_t charge;
} atom;

/* The atomic number for these one or two letters, or 0. */
uint8_t element_find(char first, char second);
const char *element_symbol(uint8_t element);

/* Whether SMILES may give it without brackets. */
bool element_is_organic(uint8_t element);

/* Reads a charge as SMILES gives it, "+", "--", "+2" or none, and gives what follows. */
const char *charge_parse(const char *text, const char *end, int *charge);

/* Labels are "C", "N+", "O-", "Fe+2" and so on, with one spelling for each atom. */
bool atom_from_label(const char *label, atom *found);
size_t atom_label(atom named, char label[ATOM_LABEL_BYTES]);

/* "Bonds" are counted by their order here, so a double bond is two. */
uint32_t atom_most_bonds(atom given);

/* The hydrogens that bring `bonds` up to the atom's next valence. 0 for metals. */
uint32_t atom_hydrogens(atom given, uint32_t bonds);

/* "single", "double" and "triple". */
extern const char *const BOND_LABELS[BOND_ORDERS];

/* 1, 2 or 3, or 0 for a label that is no bond. */
uint8_t bond_order(const char *label);

#endif
