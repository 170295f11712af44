#include "io/formats/document.h"
#include "io/formats/graphml.h"

#include <expat.h>

/* Expat starts over on a tag that a chunk cuts, so a tag's length has a limit. */
enum { CHUNK_BYTES = 1 << 20, LONGEST_TAG = 1 << 24 };

typedef enum {
    IN_NODE = ON_NODE,
    IN_EDGE = ON_EDGE,
    IN_GRAPH = ON_GRAPH,
    IN_NOTHING,
    IN_ROOT,
    IN_KEY,
    IN_DEFAULT,
    IN_DATA,
    IN_DRAWING, /* the elements that yEd puts in data */
    IN_CAPTION, /* the one among them with the text that the user typed */
    IN_IGNORED
} context;

typedef struct {
    context inside;
    attribute_domain domain; /* of the innermost node, edge or graph */
    size_t item, key;
    bool directed; /* the edges' default */
    bool nested, has_children;
} frame;

typedef struct {
    const char *name, *fallback; /* the default value, or NULL */
    attribute_role stated;
    bool textual;
    uint32_t attribute; /* DOCUMENT_ABSENT until it is used */
    size_t last_item;   /* one more than the last that had it */
} key;

typedef struct {
    XML_Parser xml;
    span text;
    document *whole;
    ggsd_status status;
    bool located; /* the failure's message has its line */
    frame stack[DOCUMENT_MAX_DEPTH + 1], *top;
    dictionary key_ids, words;
    key *keys;
    size_t key_capacity;
    size_t declared[DOMAINS]; /* by the key element at hand, or SIZE_MAX */
    index_list with_fallback[DOMAINS];
    text_buffer content;
} parser;

static const char *xml_attribute(const char **pairs, const char *name) {
    for (; *pairs; pairs += 2)
        if (**pairs == *name && strcmp(*pairs, name) == 0)
            return pairs[1];
    return NULL;
}

static bool is(const char *text, const char *other) { return text && strcmp(text, other) == 0; }

static size_t offset(const parser *state) { return (size_t)XML_GetCurrentByteIndex(state->xml); }

static ggsd_status keep(parser *state, span text, const char **kept) {
    uint32_t code = 0;
    TRY(dictionary_add(&state->words, text.at, span_length(text), &code));
    *kept = state->words.names[code];
    return GGSD_OK;
}

/* ---- Keys and data --------------------------------------------------------------------------- */

static attribute_role role_of(const char *id) {
    if (is(id, GRAPHML_NODE_LABEL) || is(id, GRAPHML_EDGE_LABEL) || is(id, GRAPHML_CLASS))
        return ROLE_LABEL;
    if (span_starts(span_of(id), GRAPHML_FEATURE) || span_starts(span_of(id), GRAPHML_PROPERTY))
        return ROLE_NUMBER;
    return is(id, GRAPHML_NODE_NAME) ? ROLE_NAME : ROLE_NONE;
}

/* Some writers declare one id for nodes and again for edges, so each domain has its own ids. */
static ggsd_status find_key(parser *state, attribute_domain domain, const char *id, size_t *index) {
    text_buffer *name = &state->content;
    const size_t known = state->key_ids.count;
    uint32_t code = 0;
    name->size = 0;
    text_add_char(name, (char)('a' + domain));
    text_add(name, id);
    TRY(name->status);
    TRY(RESERVE(state->keys, state->key_capacity, known + 1));
    TRY(dictionary_add(&state->key_ids, name->bytes, name->size, &code));
    if (code == DOMAINS * DOCUMENT_MAX_ATTRIBUTES)
        return FAIL_MANY_ATTRIBUTES();
    if (code == known) /* data may use a key that was never declared */
        state->keys[code] = (key){
            .name = state->key_ids.names[code] + 1, .textual = true, .attribute = DOCUMENT_ABSENT};
    name->size = 0;
    *index = code;
    return GGSD_OK;
}

static ggsd_status declare_key(parser *state, const char **pairs) {
    const char *id = xml_attribute(pairs, "id"), *name = xml_attribute(pairs, "attr.name"),
               *type = xml_attribute(pairs, "attr.type"), *scope = xml_attribute(pairs, "for");
    if (!id)
        return FAIL(GGSD_ERROR_FORMAT, "a key has no id");
    for (attribute_domain domain = ON_NODE; domain < DOMAINS; domain++) {
        state->declared[domain] = SIZE_MAX;
        if (scope && !is(scope, "all") && !is(scope, domain_name(domain)))
            continue;
        TRY(find_key(state, domain, id, &state->declared[domain]));
        key *made = &state->keys[state->declared[domain]];
        TRY(keep(state, span_of(name ? name : id), &made->name));
        made->stated = role_of(id);
        made->textual = !type || !span_is_one_of(span_of(type), "int,integer,long,float,double");
    }
    return GGSD_OK;
}

static ggsd_status declare_fallback(parser *state) {
    for (attribute_domain domain = ON_NODE; domain < DOMAINS; domain++) {
        const size_t index = state->declared[domain];
        if (index == SIZE_MAX)
            continue;
        TRY(keep(state, text_span(&state->content), &state->keys[index].fallback));
        TRY(index_list_add(&state->with_fallback[domain], (uint32_t)index));
    }
    return GGSD_OK;
}

static ggsd_status set_value(parser *state, key *which, span value) {
    const frame *owner = state->top;
    if (which->attribute == DOCUMENT_ABSENT)
        TRY(document_attribute(state->whole, owner->domain, which->stated, span_of(which->name),
                               &which->attribute));
    which->last_item = owner->item + 1;
    return document_set(state->whole, which->attribute, owner->item,
                        which->stated && which->textual ? value : span_trim(value), which->textual);
}

static ggsd_status apply_fallbacks(parser *state) {
    const index_list *keys = &state->with_fallback[state->top->domain];
    for (size_t i = 0; i < keys->count; i++) {
        key *which = &state->keys[keys->items[i]];
        const span value = span_of(which->fallback);
        TRY(reader_spend(state->whole->reader, 1 + span_length(value) / sizeof(double)));
        const bool given = which->last_item == state->top->item + 1 ||
                           (which->attribute != DOCUMENT_ABSENT &&
                            attribute_value(&state->whole->attributes[which->attribute],
                                            state->top->item) != DOCUMENT_ABSENT);
        if (!given)
            TRY(set_value(state, which, value));
    }
    return GGSD_OK;
}

/* ---- Elements -------------------------------------------------------------------------------- */

static void enter_item(parser *state, attribute_domain domain) {
    state->top->inside = (context)domain;
    state->top->domain = domain;
    state->top->item = document_count(state->whole, domain);
}

static ggsd_status start_node(parser *state, const char **pairs) {
    const char *id = xml_attribute(pairs, "id");
    enter_item(state, ON_NODE);
    return id ? document_add_node(state->whole, span_of(id), offset(state))
              : FAIL(GGSD_ERROR_FORMAT, "a node has no id");
}

static ggsd_status start_edge(parser *state, const char **pairs) {
    const char *source = xml_attribute(pairs, "source"), *target = xml_attribute(pairs, "target"),
               *directed = xml_attribute(pairs, "directed");
    if (!source || !target)
        return FAIL(GGSD_ERROR_FORMAT, "an edge has no %s", source ? "target" : "source");
    enter_item(state, ON_EDGE);
    state->whole->reader->directed +=
        directed ? is(directed, "true") || is(directed, "1") : state->top->directed;
    return document_add_edge(state->whole, span_of(source), span_of(target), offset(state));
}

/* A graph inside a node or an edge joins the outermost one. */
static ggsd_status start_graph(parser *state, const char **pairs, context outside) {
    enter_item(state, ON_GRAPH);
    state->top->directed = is(xml_attribute(pairs, "edgedefault"), "directed");
    state->top->nested = outside != IN_ROOT;
    return state->top->nested
               ? reader_leave_out(state->whole->reader, "the nesting of graphs", span_of(""))
               : GGSD_OK;
}

static ggsd_status start_data(parser *state, const char **pairs) {
    const char *id = xml_attribute(pairs, "key");
    state->top->inside = IN_DATA;
    return id ? find_key(state, state->top->domain, id, &state->top->key)
              : FAIL(GGSD_ERROR_FORMAT, "a data element has no key");
}

static ggsd_status start_element(parser *state, const char *name, const char **pairs) {
    if (state->top == state->stack + DOCUMENT_MAX_DEPTH)
        return FAIL(GGSD_ERROR_LIMIT, "elements may nest at most %d deep", DOCUMENT_MAX_DEPTH);
    frame *parent = state->top++, *top = state->top;
    const context outside = parent->inside;
    const char *colon = strchr(name, ':');
    name = colon ? colon + 1 : name;
    parent->has_children = true;
    *top = *parent;
    top->has_children = false;
    top->inside = IN_IGNORED;
    if (outside == IN_GRAPH && is(name, "edge"))
        return start_edge(state, pairs);
    if (outside == IN_GRAPH && is(name, "node"))
        return start_node(state, pairs);
    if (outside <= IN_GRAPH && is(name, "data") && !(outside == IN_GRAPH && top->nested))
        return start_data(state, pairs);
    if ((outside == IN_ROOT || outside <= IN_EDGE) && is(name, "graph"))
        return start_graph(state, pairs, outside);
    if (outside == IN_GRAPH && is(name, "hyperedge"))
        return FAIL(GGSD_ERROR_FORMAT, "a graph has no place for a hyperedge: turn it into edges");
    if (outside <= IN_GRAPH && is(name, "locator"))
        return FAIL(GGSD_ERROR_FORMAT, "a locator points to another file, which is not followed");
    if (outside == IN_NOTHING && !is(name, "graphml"))
        return FAIL(GGSD_ERROR_FORMAT, "the outermost element is <%.*s>, not <graphml>",
                    SPAN_SHOWN(span_of(name)));
    if (outside == IN_ROOT && (is(name, "node") || is(name, "edge")))
        return FAIL(GGSD_ERROR_FORMAT, "this %s is in no graph", name);
    if (outside == IN_ROOT && is(name, "key")) {
        top->inside = IN_KEY;
        return declare_key(state, pairs);
    }
    if (outside == IN_NOTHING)
        top->inside = IN_ROOT;
    else if (outside == IN_KEY && is(name, "default"))
        top->inside = IN_DEFAULT;
    else if (outside == IN_DATA || outside == IN_DRAWING)
        top->inside = is(name, "NodeLabel") || is(name, "EdgeLabel") ? IN_CAPTION : IN_DRAWING;
    if (top->inside != IN_IGNORED)
        state->content.size = 0;
    return GGSD_OK;
}

static ggsd_status end_element(parser *state) {
    const frame *top = state->top;
    const span content = text_span(&state->content);
    if (top->inside == IN_DEFAULT)
        return declare_fallback(state);
    if (top->inside == IN_DATA && top->has_children)
        return reader_leave_out(state->whole->reader, "the drawing data", span_of(""));
    if (top->inside == IN_DATA)
        return set_value(state, &state->keys[top->key], content);
    if (top->inside == IN_CAPTION) {
        key caption = {.name = "label", .textual = true, .attribute = DOCUMENT_ABSENT};
        return set_value(state, &caption, content);
    }
    if (top->inside > IN_GRAPH || (top->inside == IN_GRAPH && top->nested))
        return GGSD_OK;
    TRY(apply_fallbacks(state));
    if (top->inside != IN_GRAPH)
        return GGSD_OK;
    const ggsd_status status = document_end_graph(state->whole, state->text);
    state->located = status == GGSD_ERROR_FORMAT;
    return status;
}

/* ---- Expat's side ---------------------------------------------------------------------------- */

static void conclude(parser *state, ggsd_status status) {
    if (status == GGSD_OK)
        return;
    state->status = state->located ? status : at_line(status, XML_GetCurrentLineNumber(state->xml));
    XML_StopParser(state->xml, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **pairs) {
    parser *state = user;
    if (state->status == GGSD_OK)
        conclude(state, start_element(state, name, pairs));
}

static void on_end(void *user, const char *name) {
    parser *state = user;
    (void)name;
    if (state->status != GGSD_OK)
        return;
    conclude(state, end_element(state));
    state->top--;
}

static void on_text(void *user, const char *text, int length) {
    parser *state = user;
    const context inside = state->top->inside;
    if (state->status == GGSD_OK &&
        (inside == IN_DATA || inside == IN_DEFAULT || inside == IN_CAPTION)) {
        text_add_span(&state->content, (span){text, text + length});
        conclude(state, state->content.status);
    }
}

/* Entities and default attributes could make a tiny file expand without end. */
static void on_doctype(void *user, const char *name, const char *system_id, const char *public_id,
                       int has_declarations) {
    (void)name, (void)system_id, (void)public_id;
    if (has_declarations)
        conclude(user, FAIL(GGSD_ERROR_FORMAT, "the DOCTYPE declares entities or other markup of "
                                               "its own, which GraphML has no need of: remove it"));
}

static ggsd_status run_expat(parser *state) {
    XML_Parser xml = state->xml;
    XML_SetUserData(xml, state);
    XML_SetElementHandler(xml, on_start, on_end);
    XML_SetCharacterDataHandler(xml, on_text);
    XML_SetStartDoctypeDeclHandler(xml, on_doctype);
    const size_t size = span_length(state->text);
    for (size_t done = 0, chunk = 1; chunk; done += chunk) {
        chunk = MIN(size - done, CHUNK_BYTES);
        if (XML_Parse(xml, state->text.at + done, (int)chunk, !chunk) != XML_STATUS_OK) {
            TRY(state->status);
            if (XML_GetErrorCode(xml) == XML_ERROR_NO_MEMORY)
                return FAIL_MEMORY();
            return FAIL(GGSD_ERROR_FORMAT, "line %lu: the XML is %s: %s",
                        (unsigned long)XML_GetCurrentLineNumber(xml),
                        chunk ? "malformed" : "cut short", XML_ErrorString(XML_GetErrorCode(xml)));
        }
        const XML_Index parsed = XML_GetCurrentByteIndex(xml);
        if (parsed >= 0 && done > (size_t)parsed + LONGEST_TAG)
            return at_line(FAIL(GGSD_ERROR_LIMIT, "a tag may have at most %d bytes", LONGEST_TAG),
                           XML_GetCurrentLineNumber(xml));
    }
    return GGSD_OK;
}

ggsd_status graphml_parse(span text, graph_reader *reader) {
    parser state = {.text = text, .stack = {{.inside = IN_NOTHING}}};
    state.top = state.stack;
    TRY(document_of(reader, text, &state.whole));
    if (!(state.xml = XML_ParserCreate(NULL)))
        return FAIL_MEMORY();
    const ggsd_status status = run_expat(&state);
    XML_ParserFree(state.xml);
    dictionary_free(&state.key_ids);
    dictionary_free(&state.words);
    for (size_t i = 0; i < DOMAINS; i++)
        free(state.with_fallback[i].items);
    free(state.keys);
    free(state.content.bytes);
    return status;
}
