#include "core/utf8.h"
#include "io/formats/document.h"
#include "io/formats/gml.h"

#define IS(text, word) span_equals((text), span_of(word))

typedef enum { BARE, STRING, LIST, END_OF_LIST } value_kind;

typedef struct {
    span key, value; /* a string is still encoded */
    value_kind kind;
} pair;

/* A key that is repeated at once makes a list. */
typedef struct {
    span key;
    size_t count;
} repetition;

typedef struct {
    span text, rest;
    document *whole;
    bool located;                /* the failure's message has its line */
    index_list numbers[DOMAINS]; /* the attributes that this graph's lists of names announce */
    text_buffer decoded[2], name;
} parser;

/* ---- Strings --------------------------------------------------------------------------------- */

/* Those of ISO 8859-1, from U+00A0 on. */
static const char ENTITIES[] =
    "nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn "
    "sup2 sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave "
    "Aacute Acirc Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml "
    "ETH Ntilde Ograve Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN "
    "szlig agrave aacute acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave "
    "iacute icirc iuml eth ntilde ograve oacute ocirc otilde ouml divide oslash ugrave uacute "
    "ucirc uuml yacute thorn yuml";

/* 0 if there is no such character. */
static uint32_t character_named(span name) {
    static const char *const MARKUP[] = {"\"quot", "&amp", "<lt", ">gt", "'apos"};
    uint64_t point = 0;
    if (span_skip(&name, "#x")) {
        for (; name.at < name.end; name.at++) {
            const char c = (char)(*name.at | ' ');
            if (!is_digit(*name.at) && (c < 'a' || c > 'f'))
                return 0;
            point = point * 16 + (uint64_t)(is_digit(c) ? c - '0' : c - 'a' + 10);
        }
    } else if (span_skip(&name, "#") && !span_to_whole(name, &point)) {
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(MARKUP) && !point; i++)
        point = IS(name, MARKUP[i] + 1) ? (uint64_t)MARKUP[i][0] : 0;
    span known = span_of(ENTITIES);
    for (uint32_t next = 0xA0; span_length(known) && !point; next++)
        point = span_equals(span_take_until(&known, ' '), name) ? next : 0;
    return point > 0x10FFFF || (point >= 0xD800 && point < 0xE000) ? 0 : (uint32_t)point;
}

/* An ampersand that starts no entity stands for itself. */
static ggsd_status decode(span *text, text_buffer *out) {
    enum { LONGEST_ENTITY = 10 };
    if (!memchr(text->at, '&', span_length(*text)))
        return GGSD_OK;
    out->size = 0;
    for (span rest = *text; rest.at < rest.end;) {
        const char c = *rest.at++;
        const char *end =
            c == '&' ? memchr(rest.at, ';', MIN(span_length(rest), LONGEST_ENTITY)) : NULL;
        const uint32_t point = end ? character_named((span){rest.at, end}) : 0;
        char bytes[UTF8_MOST_BYTES] = {c};
        text_add_span(out, (span){bytes, bytes + (point ? utf8_encode(point, bytes) : 1)});
        rest.at = point ? end + 1 : rest.at;
    }
    *text = text_span(out);
    return out->status;
}

/* ---- Pairs ----------------------------------------------------------------------------------- */

static void skip_space(span *rest) {
    while (rest->at < rest->end && (is_space(*rest->at) || *rest->at == '#'))
        if (*rest->at == '#')
            span_take_line(rest);
        else
            rest->at++;
}

static span take_bare(span *rest) {
    span word = {rest->at, rest->at};
    while (word.end < rest->end && (unsigned char)*word.end > ' ' && *word.end != '[' &&
           *word.end != ']' && *word.end != '"')
        word.end++;
    rest->at = word.end;
    return word;
}

static ggsd_status take_pair(span *rest, pair *found) {
    skip_space(rest);
    found->kind = END_OF_LIST;
    if (span_skip(rest, "]"))
        return GGSD_OK;
    if (!span_length(*rest))
        return FAIL(GGSD_ERROR_FORMAT, "the file ends inside a list: a ] is missing");
    if (!is_letter(*rest->at) && *rest->at != '_')
        return FAIL(GGSD_ERROR_FORMAT, "a key should start here, not '%.*s'", SPAN_SHOWN(*rest));
    found->key = take_bare(rest);
    skip_space(rest);
    if (span_skip(rest, "[")) {
        found->kind = LIST;
    } else if (span_starts(*rest, "\"")) {
        const char *end = memchr(rest->at + 1, '"', span_length(*rest) - 1);
        if (!end)
            return FAIL(GGSD_ERROR_FORMAT, "a quote is never closed");
        found->kind = STRING;
        found->value = (span){rest->at + 1, end};
        rest->at = end + 1;
    } else {
        found->kind = BARE;
        found->value = take_bare(rest);
        if (!span_length(found->value))
            return FAIL(GGSD_ERROR_FORMAT, "the key '%.*s' has no value", SPAN_SHOWN(found->key));
    }
    return GGSD_OK;
}

static ggsd_status skip_list(span *rest) {
    for (size_t depth = 1; depth;) {
        pair next;
        TRY(take_pair(rest, &next));
        depth += (size_t)(next.kind == LIST) - (next.kind == END_OF_LIST);
        if (depth > DOCUMENT_MAX_DEPTH)
            return FAIL(GGSD_ERROR_LIMIT, "lists may nest at most %d deep", DOCUMENT_MAX_DEPTH);
    }
    return GGSD_OK;
}

/* ---- Graphs ---------------------------------------------------------------------------------- */

static ggsd_status find_attribute(parser *state, attribute_domain domain, span key, size_t repeats,
                                  uint32_t *index) {
    static const char *const LABELS[] = {GML_NODE_LABEL, GML_EDGE_LABEL, GML_CLASS};
    const index_list *numbers = &state->numbers[domain];
    if (repeats < numbers->count && IS(key, domain == ON_NODE ? GML_FEATURES : GML_PROPERTIES)) {
        *index = numbers->items[repeats];
        return GGSD_OK;
    }
    if (repeats) {
        state->name.size = 0;
        text_add_format(&state->name, "%.*s_%zu", (int)span_length(key), key.at, repeats + 1);
        TRY(state->name.status);
        key = text_span(&state->name);
    }
    const attribute_role stated = IS(key, LABELS[domain])  ? ROLE_LABEL
                                  : IS(key, GML_NODE_NAME) ? ROLE_NAME
                                                           : ROLE_NONE;
    return document_attribute(state->whole, domain, stated, key, index);
}

static ggsd_status add_attribute(parser *state, attribute_domain domain, pair given,
                                 repetition *run) {
    document *whole = state->whole;
    uint32_t index = 0;
    if (given.kind == LIST) {
        TRY(document_leave_out(whole, domain, given.key));
        return skip_list(&state->rest);
    }
    if (IS(given.value, "_networkx_list_start"))
        return GGSD_OK;
    TRY(decode(&given.value, &state->decoded[0]));
    if (domain == ON_GRAPH &&
        (IS(given.key, GML_FEATURE_NAMES) || IS(given.key, GML_PROPERTY_NAMES))) {
        domain = IS(given.key, GML_FEATURE_NAMES) ? ON_NODE : ON_GRAPH;
        TRY(document_attribute(whole, domain, ROLE_NUMBER, given.value, &index));
        return index_list_add(&state->numbers[domain], index);
    }
    *run = (repetition){given.key,
                        run->count && span_equals(run->key, given.key) ? run->count + 1 : 1};
    TRY(find_attribute(state, domain, given.key, run->count - 1, &index));
    return document_set(whole, index, document_count(whole, domain), given.value,
                        given.kind == STRING);
}

static ggsd_status parse_item(parser *state, attribute_domain domain) {
    const size_t offset = (size_t)(state->rest.at - state->text.at);
    span ids[2] = {{0}};
    repetition run = {0};
    for (pair next;;) {
        TRY(take_pair(&state->rest, &next));
        if (next.kind == END_OF_LIST)
            break;
        if (next.kind != LIST && (domain == ON_NODE ? IS(next.key, "id") : IS(next.key, "source")))
            ids[0] = next.value;
        else if (next.kind != LIST && domain == ON_EDGE && IS(next.key, "target"))
            ids[1] = next.value;
        else if (next.kind == LIST || !(IS(next.key, "id") || IS(next.key, "directed") ||
                                        (domain == ON_EDGE && IS(next.key, "key"))))
            TRY(add_attribute(state, domain, next, &run));
    }
    for (size_t i = 0; i < 2 && ids[i].at; i++)
        TRY(decode(&ids[i], &state->decoded[i]));
    if (domain == ON_EDGE)
        return ids[0].at && ids[1].at
                   ? document_add_edge(state->whole, ids[0], ids[1], offset)
                   : FAIL(GGSD_ERROR_FORMAT, "an edge has no %s", ids[0].at ? "target" : "source");
    if (!ids[0].at) { /* an isolated node needs none */
        state->name.size = 0;
        text_add_format(&state->name, "unnamed %zu", document_count(state->whole, ON_NODE));
        TRY(state->name.status);
        ids[0] = text_span(&state->name);
    }
    return document_add_node(state->whole, ids[0], offset);
}

static ggsd_status parse_graph(parser *state) {
    const size_t edges_before = document_count(state->whole, ON_EDGE);
    bool directed = false;
    repetition run = {0};
    state->numbers[ON_NODE].count = state->numbers[ON_GRAPH].count = 0;
    for (pair next;;) {
        TRY(take_pair(&state->rest, &next));
        if (next.kind == END_OF_LIST)
            break;
        if (next.kind == LIST && (IS(next.key, "edge") || IS(next.key, "node")))
            TRY(parse_item(state, IS(next.key, "edge") ? ON_EDGE : ON_NODE));
        else if (next.kind != LIST && IS(next.key, "directed"))
            directed = !IS(next.value, "0");
        else if (next.kind == LIST || !IS(next.key, "multigraph"))
            TRY(add_attribute(state, ON_GRAPH, next, &run));
    }
    if (directed)
        state->whole->reader->directed += document_count(state->whole, ON_EDGE) - edges_before;
    const ggsd_status status = document_end_graph(state->whole, state->text);
    state->located = status == GGSD_ERROR_FORMAT;
    return status;
}

static ggsd_status parse_file(parser *state) {
    size_t graphs = 0;
    for (pair next; skip_space(&state->rest), span_length(state->rest);) {
        TRY(take_pair(&state->rest, &next));
        if (next.kind == END_OF_LIST)
            return FAIL(GGSD_ERROR_FORMAT, "this ] closes no list");
        if (next.kind == LIST && IS(next.key, "graph")) {
            TRY(parse_graph(state));
            graphs++;
        } else if (next.kind == LIST) {
            TRY(skip_list(&state->rest));
        }
    }
    return graphs ? GGSD_OK : FAIL(GGSD_ERROR_FORMAT, "the file ends with no 'graph [' in it");
}

ggsd_status gml_parse(span text, graph_reader *reader) {
    TRY(span_check_text(&text));
    parser state = {.text = text, .rest = text};
    TRY(document_of(reader, text, &state.whole));
    const ggsd_status status = parse_file(&state);
    free(state.numbers[ON_NODE].items);
    free(state.numbers[ON_GRAPH].items);
    free(state.decoded[0].bytes);
    free(state.decoded[1].bytes);
    free(state.name.bytes);
    return status == GGSD_OK || state.located ? status
                                              : at_line(status, span_line_of(text, state.rest.at));
}
