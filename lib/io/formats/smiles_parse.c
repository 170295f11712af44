#include "io/formats/smiles.h"

#include "core/memory.h"

enum { MOST_RING_DIGITS = 5 };

static const uint32_t NO_ATOM = UINT32_MAX;

typedef struct open_ring {
    uint32_t number, atom;
    uint8_t order;
} open_ring;

/* The state between two tokens. */
typedef struct {
    smiles_parser *parser;
    span rest;
    uint32_t previous; /* the atom that the next one bonds to */
    uint8_t order;     /* as in outline_bond */
    enum { AFTER_ATOM, AFTER_BOND, AFTER_OPENING, AFTER_OPENING_BOND, AFTER_DOT } state;
} scanner;

static char peek(const scanner *scan, size_t ahead) {
    return span_length(scan->rest) > ahead ? scan->rest.at[ahead] : '\0';
}

static ggsd_status flag(scanner *scan, flaw found) {
    scan->parser->found = found;
    return GGSD_OK;
}

/* Gives the number of digits taken. */
static size_t take_number(scanner *scan, size_t most_digits, uint32_t *number) {
    size_t digits = 0;
    for (*number = 0; digits < most_digits && is_digit(peek(scan, 0)); digits++)
        *number = 10 * *number + (uint32_t)(*scan->rest.at++ - '0');
    return digits;
}

/* ---- Atoms ----------------------------------------------------------------------------------- */

static bool may_be_aromatic(uint8_t element) {
    static const char *const SYMBOLS[] = {"C", "N", "O", "S", "P", "B", "Se", "As", "Te", "Si"};
    for (size_t i = 0; i < COUNT_OF(SYMBOLS); i++)
        if (strcmp(element_symbol(element), SYMBOLS[i]) == 0)
            return true;
    return false;
}

/* The longest symbol that is allowed here: "Sc" is scandium only in brackets. */
static flaw take_element(scanner *scan, outline_atom *found) {
    const char first = peek(scan, 0), second = peek(scan, 1);
    if (!is_letter(first))
        return first == '*' ? FLAW_ELEMENT : FLAW_SYNTAX;
    found->aromatic = first >= 'a';
    const bool may_be_long = second >= 'a' && (found->all_stated || second == 'l' || second == 'r');
    for (size_t letters = 1 + may_be_long; letters; letters--) {
        const uint8_t element = element_find((char)(first & ~' '), letters == 2 ? second : '\0');
        if (element && (found->all_stated || element_is_organic(element)) &&
            (!found->aromatic || may_be_aromatic(element))) {
            found->atom.element = element;
            scan->rest.at += letters;
            return FLAW_NONE;
        }
    }
    return FLAW_ELEMENT;
}

static void skip_chirality(scanner *scan) {
    static const char *const CLASSES[] = {"TH", "AL", "SP", "TB", "OH"};
    if (!span_skip(&scan->rest, "@"))
        return;
    scan->parser->had_stereo = true;
    if (span_skip(&scan->rest, "@"))
        return;
    uint32_t number = 0;
    for (size_t i = 0; i < COUNT_OF(CLASSES); i++)
        if (span_skip(&scan->rest, CLASSES[i])) {
            take_number(scan, 2, &number);
            return;
        }
}

/* After the "[": an isotope, the element, chirality, hydrogens, a charge and a class. */
static flaw take_bracket_atom(scanner *scan, outline_atom *found) {
    uint32_t number = 0;
    int charge = 0;
    found->all_stated = true;
    scan->parser->had_isotope |= take_number(scan, 3, &number) > 0;
    const flaw problem = take_element(scan, found);
    if (problem)
        return problem;
    skip_chirality(scan);
    if (span_skip(&scan->rest, "H") && !take_number(scan, 1, &found->hydrogens))
        found->hydrogens = 1;
    scan->rest.at = charge_parse(scan->rest.at, scan->rest.end, &charge);
    if (abs(charge) > MOST_CHARGE)
        return FLAW_VALENCE;
    found->atom.charge = (int8_t)charge;
    if (span_skip(&scan->rest, ":") && !take_number(scan, 9, &number))
        return FLAW_SYNTAX;
    if (span_skip(&scan->rest, "]"))
        return FLAW_NONE;
    return span_length(scan->rest) ? FLAW_SYNTAX : FLAW_BRANCH;
}

static ggsd_status take_atom(scanner *scan) {
    outline *stated = &scan->parser->stated;
    outline_atom found = {0};
    const flaw problem =
        span_skip(&scan->rest, "[") ? take_bracket_atom(scan, &found) : take_element(scan, &found);
    if (problem)
        return flag(scan, problem);
    const uint32_t added = (uint32_t)stated->atom_count;
    TRY(outline_add_atom(stated, found));
    if (scan->previous != NO_ATOM)
        TRY(outline_add_bond(stated, scan->previous, added, scan->order));
    scan->previous = added;
    scan->order = 0;
    scan->state = AFTER_ATOM;
    return GGSD_OK;
}

/* ---- Bonds, rings and branches --------------------------------------------------------------- */

static ggsd_status take_bond(scanner *scan, uint8_t order) {
    if (scan->state != AFTER_ATOM && scan->state != AFTER_OPENING)
        return flag(scan, FLAW_SYNTAX);
    scan->rest.at++;
    scan->order = order;
    scan->state = scan->state == AFTER_ATOM ? AFTER_BOND : AFTER_OPENING_BOND;
    return GGSD_OK;
}

/* "1", "%12" or "%(123)". */
static bool take_ring_number(scanner *scan, uint32_t *number) {
    if (span_skip(&scan->rest, "%("))
        return take_number(scan, MOST_RING_DIGITS, number) && span_skip(&scan->rest, ")");
    const size_t digits = 1 + span_skip(&scan->rest, "%");
    return take_number(scan, digits, number) == digits;
}

static ggsd_status take_ring(scanner *scan) {
    smiles_parser *parser = scan->parser;
    open_ring here = {.atom = scan->previous, .order = scan->order};
    if ((scan->state != AFTER_ATOM && scan->state != AFTER_BOND) ||
        !take_ring_number(scan, &here.number))
        return flag(scan, FLAW_SYNTAX);
    scan->order = 0;
    scan->state = AFTER_ATOM;
    for (size_t i = 0; i < parser->ring_count; i++) {
        const open_ring there = parser->rings[i];
        if (there.number != here.number)
            continue;
        parser->rings[i] = parser->rings[--parser->ring_count];
        if (here.order && there.order && here.order != there.order)
            return flag(scan, FLAW_RING_BOND);
        return outline_add_bond(&parser->stated, there.atom, here.atom,
                                MAX(here.order, there.order));
    }
    TRY(RESERVE(parser->rings, parser->ring_capacity, parser->ring_count + 1));
    parser->rings[parser->ring_count++] = here;
    return GGSD_OK;
}

/* One of "(", ")" and ".". */
static ggsd_status take_punctuation(scanner *scan, char mark) {
    smiles_parser *parser = scan->parser;
    if (scan->state != AFTER_ATOM && (mark != '.' || scan->state != AFTER_OPENING))
        return flag(scan, FLAW_SYNTAX);
    if (mark == '(') {
        TRY(RESERVE(parser->branches, parser->branch_capacity, parser->branch_count + 1));
        parser->branches[parser->branch_count++] = scan->previous;
        scan->state = AFTER_OPENING;
    } else if (mark == '.') {
        scan->previous = NO_ATOM;
        scan->state = AFTER_DOT;
    } else if (parser->branch_count) {
        scan->previous = parser->branches[--parser->branch_count];
    } else {
        return flag(scan, FLAW_BRANCH);
    }
    scan->rest.at++;
    return GGSD_OK;
}

static ggsd_status take_token(scanner *scan) {
    const char next = *scan->rest.at;
    switch (next) {
    case '/':
    case '\\':
        scan->parser->had_stereo = true;
        return take_bond(scan, 0);
    case '-':
        return take_bond(scan, 1);
    case '=':
        return take_bond(scan, 2);
    case '#':
        return take_bond(scan, 3);
    case ':':
        return take_bond(scan, AROMATIC);
    case '$':
    case '~':
    case '<':
    case '>':
        return flag(scan, FLAW_BOND);
    case '(':
    case ')':
    case '.':
        return take_punctuation(scan, next);
    default:
        return next == '%' || is_digit(next) ? take_ring(scan) : take_atom(scan);
    }
}

static ggsd_status take_all(scanner *scan) {
    smiles_parser *parser = scan->parser;
    if (!span_length(scan->rest) || span_length(scan->rest) > SMILES_MAX_BYTES)
        return flag(scan, span_length(scan->rest) ? FLAW_TOO_LONG : FLAW_EMPTY);
    while (span_length(scan->rest) && !parser->found)
        TRY(take_token(scan));
    if (parser->found) {
        parser->place = scan->rest.at;
        return GGSD_OK;
    }
    if (parser->branch_count || parser->ring_count)
        return flag(scan, parser->branch_count ? FLAW_BRANCH : FLAW_OPEN_RING);
    return flag(scan, scan->state == AFTER_ATOM ? FLAW_NONE : FLAW_SYNTAX);
}

ggsd_status smiles_parse(smiles_parser *parser, span text, const ggsd_attributes *rest,
                         ggsd_graph **graph) {
    *graph = NULL;
    parser->stated.atom_count = parser->stated.bond_count = 0;
    parser->branch_count = parser->ring_count = 0;
    parser->had_stereo = parser->had_isotope = false;
    parser->found = FLAW_NONE;
    parser->place = NULL;
    scanner scan = {parser, text, NO_ATOM, 0, AFTER_DOT};
    TRY(take_all(&scan));
    return parser->found ? GGSD_OK : outline_finish(&parser->stated, rest, graph, &parser->found);
}

void smiles_parser_clear(smiles_parser *parser) {
    outline_clear(&parser->stated);
    free(parser->branches);
    free(parser->rings);
}

ggsd_status ggsd_graph_from_smiles(const char *smiles, ggsd_graph **graph) {
    REQUIRE(graph);
    *graph = NULL;
    REQUIRE(smiles);
    const span text = span_trim(span_of(smiles));
    smiles_parser parser = {0};
    const ggsd_status status = smiles_parse(&parser, text, &GRAPH_NO_ATTRIBUTES, graph);
    smiles_parser_clear(&parser);
    if (status != GGSD_OK || !parser.found)
        return status;
    ggsd_graph_free(*graph);
    *graph = NULL;
    set_last_error("\"%.*s\" has %s", SPAN_SHOWN(text), flaw_describe(parser.found));
    if (parser.place)
        set_last_error("%s, at character %zu", ggsd_last_error(),
                       (size_t)(parser.place - smiles) + 1);
    return parser.found == FLAW_TOO_LONG ? GGSD_ERROR_LIMIT : GGSD_ERROR_FORMAT;
}
