#include "chemistry/atom.h"

#include "core/memory.h"

#include <string.h>

static const char SYMBOLS[][3] = {
    "",   "H",  "He", "Li", "Be", "B",  "C",  "N",  "O",  "F",  "Ne", "Na", "Mg", "Al", "Si",
    "P",  "S",  "Cl", "Ar", "K",  "Ca", "Sc", "Ti", "V",  "Cr", "Mn", "Fe", "Co", "Ni", "Cu",
    "Zn", "Ga", "Ge", "As", "Se", "Br", "Kr", "Rb", "Sr", "Y",  "Zr", "Nb", "Mo", "Tc", "Ru",
    "Rh", "Pd", "Ag", "Cd", "In", "Sn", "Sb", "Te", "I",  "Xe", "Cs", "Ba", "La", "Ce", "Pr",
    "Nd", "Pm", "Sm", "Eu", "Gd", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu", "Hf", "Ta", "W",
    "Re", "Os", "Ir", "Pt", "Au", "Hg", "Tl", "Pb", "Bi", "Po", "At", "Rn", "Fr", "Ra", "Ac",
    "Th", "Pa", "U",  "Np", "Pu", "Am", "Cm", "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr", "Rf",
    "Db", "Sg", "Bh", "Hs", "Mt", "Ds", "Rg", "Cn", "Nh", "Fl", "Mc", "Lv", "Ts", "Og"};

enum { BORON = 5, FLUORINE = 9, PHOSPHORUS = 15, SULFUR = 16, ARSENIC = 33, SELENIUM = 34 };

/* Bit v is set if the neutral element may have the valence v. With none set, it may have any. */
#define V(valence) (1 << (valence))
#define V24 (V(2) | V(4))
#define V35 (V(3) | V(5))
// clang-format off
static const uint8_t VALENCES[COUNT_OF(SYMBOLS)] = {
    [1] = V(1), V(0),
    [4] = V(2), V(3), V(4), V(3), V(2), V(1), V(0),                   /* Be to Ne */
    [13] = V(3), V(4), V35, V24 | V(6), V(1), V(0),                   /* Al to Ar */
    [31] = V(3), V(4), V35, V24 | V(6), V(1), V(0),                   /* Ga to Kr */
    [49] = V(3), V24, V35, V24 | V(6), V(1) | V35, V(0) | V24 | V(6), /* In to Xe */
    [55] = V(1),
    [82] = V24, V35, V24 | V(6), V(1) | V35, V(0), V(1)};             /* Pb to Fr */
// clang-format on

const char *const BOND_LABELS[BOND_ORDERS] = {"single", "double", "triple"};

uint8_t element_find(char first, char second) {
    for (size_t element = 1; element < COUNT_OF(SYMBOLS); element++)
        if (SYMBOLS[element][0] == first && SYMBOLS[element][1] == second)
            return (uint8_t)element;
    return 0;
}

const char *element_symbol(uint8_t element) { return SYMBOLS[element]; }

bool element_is_organic(uint8_t element) {
    return (element >= BORON && element <= FLUORINE) ||
           (element >= PHOSPHORUS && element <= CHLORINE) || element == BROMINE ||
           element == IODINE;
}

const char *charge_parse(const char *text, const char *end, int *charge) {
    *charge = 0;
    if (text == end || (*text != '+' && *text != '-'))
        return text;
    const char *sign = text++;
    int size = 0;
    for (; text < end && *text >= '0' && *text <= '9' && size <= MOST_CHARGE; text++)
        size = 10 * size + *text - '0';
    if (text == sign + 1)
        for (size = 1; text < end && *text == *sign && size <= MOST_CHARGE; text++)
            size++;
    *charge = *sign == '+' ? size : -size;
    return text;
}

size_t atom_label(atom named, char label[ATOM_LABEL_BYTES]) {
    char *at = stpcpy(label, SYMBOLS[named.element]);
    const int size = abs(named.charge);
    if (size)
        *at++ = named.charge > 0 ? '+' : '-';
    if (size > 9)
        *at++ = (char)('0' + size / 10);
    if (size > 1)
        *at++ = (char)('0' + size % 10);
    *at = '\0';
    return (size_t)(at - label);
}

bool atom_from_label(const char *label, atom *found) {
    if (!*label)
        return false;
    const bool two_letters = label[1] >= 'a' && label[1] <= 'z';
    int charge = 0;
    charge_parse(label + 1 + two_letters, label + strlen(label), &charge);
    const uint8_t element = element_find(label[0], two_letters ? label[1] : '\0');
    if (!element || abs(charge) > MOST_CHARGE)
        return false;
    *found = (atom){element, (int8_t)charge};
    char spelling[ATOM_LABEL_BYTES];
    atom_label(*found, spelling);
    return strcmp(label, spelling) == 0;
}

/* An ion bonds as the neutral element with as many electrons does, with a few exceptions. */
static unsigned valences_of(atom given) {
    const int element = given.element, alike = element - given.charge;
    if (!VALENCES[element] || alike < 0 || alike >= (int)COUNT_OF(VALENCES))
        return 0;
    if (element == HYDROGEN && given.charge == -1)
        return V(0) | V(1) | V(2);
    /* These anions keep the high valences that the halogens after them lack. */
    if (((element == PHOSPHORUS || element == SULFUR) && alike > SULFUR) ||
        ((element == ARSENIC || element == SELENIUM) && alike > SELENIUM))
        return MAX(VALENCES[element] >> -given.charge, V(0));
    return VALENCES[alike];
}

uint32_t atom_most_bonds(atom given) {
    const unsigned valences = valences_of(given);
    return valences ? 31 - (uint32_t)__builtin_clz(valences) : ANY_VALENCE;
}

uint32_t atom_hydrogens(atom given, uint32_t bonds) {
    const unsigned within_reach = bonds < 8 ? valences_of(given) >> bonds : 0;
    return within_reach ? (uint32_t)__builtin_ctz(within_reach) : 0;
}

uint8_t bond_order(const char *label) {
    for (size_t i = 0; i < BOND_ORDERS; i++)
        if (strcmp(label, BOND_LABELS[i]) == 0)
            return (uint8_t)(i + 1);
    return 0;
}
